"""How scans and flags are shown."""

import json
import shutil
import textwrap
from collections.abc import Iterator, Sequence

from citebus.cli.output import fields, when
from citebus.contracts import exports
from citebus.v1.flags_pb2 import FLAG_STATUS_ESCALATED, Decision, Flag, Scan

LONGEST_QUOTE, LONGEST_NAME = 400, 40
INDENT = " " * 8


def json_line(name: str, result: Scan | str) -> str:
    """A file that failed has the same fields, empty, and its error."""
    scan, error = (Scan(document=name), result) if isinstance(result, str) else (result, "")
    return json.dumps(fields(scan) | {"error": error}) + "\n"


def scan_text(scan: Scan) -> str:
    parts = [
        f"{scan.document}: {exports.tally(scan)}\n{exports.side_of(scan)}".strip(),
        *(flag_text(flag) for flag in exports.standing(scan)),
    ]
    for reason in dict.fromkeys(rule.reason for rule in exports.unchecked(scan)):
        rules = ", ".join(rule.rule_id for rule in exports.unchecked(scan) if rule.reason == reason)
        parts.append(f"NOT CHECKED\n{wrapped(rules)}\n{wrapped(reason)}")
    for flag in scan.earlier_flags:
        if flag.status == FLAG_STATUS_ESCALATED:
            parts.append(f"ESCALATED EARLIER\n{flag_text(flag)}")
    return "\n\n".join(parts)


def flag_text(flag: Flag, *, whole: bool = False) -> str:
    sureness = "" if flag.earlier_draft else f"{flag.confidence:.0%} sure, "
    if flag.doubtful:
        sureness = "doubtful, "
    head = f"{exports.severity_of(flag).upper():<7} {flag.rule_id}  ({sureness}flag {flag.id})"
    return "\n".join([head, *map(wrapped, filter(None, _details(flag, whole)))])


def _details(flag: Flag, whole: bool) -> Iterator[str]:
    yield flag.reason
    yield exports.caveat_of(flag)
    if flag.clause_text:
        quote = flag.clause_text if whole else textwrap.shorten(flag.clause_text, LONGEST_QUOTE, placeholder=" …")
        yield ": ".join(filter(None, (exports.place_of(flag), f"“{quote}”")))
    yield flag.guidance
    if whole and flag.fallback:
        yield f"Wording to propose: {flag.fallback}"
    for number, decision in enumerate(flag.decisions, 1):
        yield f"Decision {number}: {decision_line(decision)}"


def decision_line(decision: Decision) -> str:
    return f"{exports.verb_of(decision)} by {decision.decided_by}, {when(decision.decided_at)}. {decision.note}".strip()


def wrapped(text: str) -> str:
    width = max(min(shutil.get_terminal_size((100, 0)).columns, 110), 40)
    return textwrap.fill(" ".join(text.split()), width, initial_indent=INDENT, subsequent_indent=INDENT)


def matrix_text(scans: Sequence[Scan]) -> str:
    ids, rows = exports.matrix(scans)
    names = [
        name if len(name) <= LONGEST_NAME else f"{name[:24]}…{name[-15:]}" for name in (each.document for each in scans)
    ]
    width = max(map(len, names))
    lines = [" " * width + "".join(f"{number:>3}" for number in range(1, len(ids) + 1))]
    lines += [
        name.ljust(width) + "".join(f"{exports.SIGNS[word]:>3}" for word in row)
        for name, row in zip(names, rows, strict=True)
    ]
    key = textwrap.fill(
        ", ".join(f"{number}\u00a0{rule}" for number, rule in enumerate(ids, 1)), 110, break_on_hyphens=False
    )
    return "\n".join(
        [*lines, "", exports.LEGEND, key, "", "`citebus flags list --document NAME` lists a contract's flags."]
    )
