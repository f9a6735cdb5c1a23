"""What a new scan does to the flags that are stored."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from sqlalchemy import Connection, delete, insert, select, update

from citebus.catalog.tables import decisions, flag_quotes, flags
from citebus.v1.flags_pb2 import OUTCOME_UNCHECKED, Flag, Scan

# A clause's own number, which changes when another is put in before it.
_NUMBERING = re.compile(r"(?i)^\W*(?:(?:section|article|clause)\s+)?(?:\d[\d.]*|[a-z]{1,4}(?=\)))")
# Each rule has positions of its own, so a rule that gains or loses flags moves no other rule's in a paged list.
POSITIONS_OF_A_RULE = 1000


def lasting_id(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def store(db: Connection, scan: Scan) -> None:
    """Stores the scan's flags. An earlier one goes only if its rule was checked, and nobody decided on it."""
    raised = dict(_with_ids(scan))
    of_scan = flags.c.scan_id == scan.id
    db.execute(delete(flags).where(of_scan, flags.c.id.in_(raised)))
    of_other_drafts = flag_quotes.c.version_id != scan.version_id
    db.execute(delete(flag_quotes).where(flag_quotes.c.flag_id.in_(select(flags.c.id).where(of_scan)), of_other_drafts))

    unchecked = {rule.rule_id for rule in scan.rules if rule.outcome == OUTCOME_UNCHECKED}
    decided = set(db.scalars(select(decisions.c.flag_id).where(decisions.c.scan_id == scan.id)))
    for row in db.execute(select(flags).where(of_scan, ~flags.c.former)).all():
        this_flag = flags.c.id == row.id
        if Flag.FromString(row.body).rule_id in unchecked:
            db.execute(update(flags).where(this_flag).values(unconfirmed=True))
        elif row.id in decided:
            db.execute(update(flags).where(this_flag).values(former=True, unconfirmed=False))
        else:
            db.execute(delete(flags).where(this_flag))

    rule_numbers = {rule.rule_id: number for number, rule in enumerate(scan.rules)}
    inserted = Counter[str]()
    for flag_id, flag in raised.items():
        position = rule_numbers.get(flag.rule_id, len(scan.rules)) * POSITIONS_OF_A_RULE + inserted[flag.rule_id]
        inserted[flag.rule_id] += 1
        _insert(db, scan, flag_id, flag, position)


def _with_ids(scan: Scan) -> Iterator[tuple[str, Flag]]:
    """Only another rule or other words change a flag's id."""
    repeats = Counter[tuple[str, str]]()
    for flag in scan.flags:
        # A tool that passes on a stored scan also passes on the flags that were carried over into it.
        if flag.unconfirmed:
            continue
        words = unicodedata.normalize("NFKC", _NUMBERING.sub("", flag.clause_text)).casefold()
        key = flag.rule_id, re.sub(r"[^\w$€£%]+", "", words)
        repeats[key] += 1
        yield lasting_id(scan.id, *key, str(repeats[key])), flag


def _insert(db: Connection, scan: Scan, flag_id: str, flag: Flag, position: int) -> None:
    from_playbook = Flag(
        rule_id=flag.rule_id,
        rule=flag.rule,
        severity=flag.severity,
        clause_type=flag.clause_type,
        guidance=flag.guidance,
        fallback=flag.fallback,
    )
    from_document = Flag(
        reason=flag.reason,
        clause_text=flag.clause_text,
        start=flag.start,
        end=flag.end,
        page=flag.page or None,
        section=flag.section,
        confidence=flag.confidence,
        doubtful=flag.doubtful,
        sentence=flag.sentence if flag.HasField("sentence") else None,
        fallback_adds=flag.fallback_adds,
    )
    place = {"scan_id": scan.id, "severity": flag.severity, "position": position}
    state = {"unconfirmed": False, "former": False}
    db.execute(insert(flags).values(id=flag_id, body=from_playbook.SerializeToString(), **place, **state))
    quote = {"version_id": scan.version_id, "quote": from_document.SerializeToString()}
    db.execute(insert(flag_quotes).values(flag_id=flag_id, **quote))
