"""Flags, the matrix of contracts by rules, and the register, as tables."""

from collections import Counter
from collections.abc import Iterator, Sequence

from citebus.contracts import register
from citebus.formats.names import spoken
from citebus.formats.spreadsheets import as_csv
from citebus.v1 import flags_pb2 as pb
from citebus.v1.playbooks_pb2 import Severity
from citebus.v1.scan_pb2 import Contract

_WORDS = {pb.OUTCOME_PASSED: "passed", pb.OUTCOME_INAPPLICABLE: "not applicable", pb.OUTCOME_UNCHECKED: "not checked"}
SIGNS = {
    "high": "H",
    "medium": "M",
    "low": "L",
    "doubtful": "d",
    "passed": "✓",
    "not applicable": "·",
    "not checked": "?",
    "settled": "s",
}
LEGEND = ", ".join(f"{sign} {word}" for word, sign in SIGNS.items())
_FLAG_COLUMNS = (
    *("document", "playbook", "rule_id", "severity", "status", "reason", "clause_text", "page", "section"),
    *("confidence", "guidance", "fallback", "decided_by", "decided_at", "note", "id", "earlier_decisions"),
)
_STANDING = pb.FLAG_STATUS_OPEN, pb.FLAG_STATUS_ESCALATED


def severity_of(finding: pb.Flag | pb.RuleResult) -> str:
    return spoken(Severity.Name(finding.severity))


def status_of(flag: pb.Flag | pb.Decision) -> str:
    return spoken(pb.FlagStatus.Name(flag.status))


def place_of(flag: pb.Flag) -> str:
    return ", ".join(filter(None, (f"page {flag.page}" if flag.page else "", flag.section)))


def caveat_of(flag: pb.Flag) -> str:
    """What to know before relying on a flag."""
    if flag.former:
        return "The newest scan no longer raises it."
    if flag.unconfirmed:
        return "It is from an earlier scan, and its rule has not been checked since."
    if flag.doubtful:
        return "This flag is doubtful. Read the text before you rely on it."
    return ""


def side_of(scan: pb.Scan) -> str:
    """For whom the rules about one side were judged. It is empty if the playbook has none."""
    if scan.party:
        return f"Reviewed for {scan.party.rstrip('.')}."
    return scan.party_note and f"{scan.party_note} Rules about one side were judged for any party, or left out."


def standing(scan: pb.Scan) -> list[pb.Flag]:
    """Neither resolved nor dismissed."""
    return [flag for flag in scan.flags if flag.status in _STANDING]


def unchecked(scan: pb.Scan) -> list[pb.RuleResult]:
    return [rule for rule in scan.rules if rule.outcome == pb.OUTCOME_UNCHECKED]


def nothing_checked(scan: pb.Scan) -> bool:
    """No rule passed or was flagged, and some could not be checked."""
    outcomes = {rule.outcome for rule in scan.rules}
    return pb.OUTCOME_UNCHECKED in outcomes and outcomes.isdisjoint((pb.OUTCOME_PASSED, pb.OUTCOME_FLAGGED))


def tally(scan: pb.Scan) -> str:
    """A scan's result in a few sentences. It says "No flags" only if every rule was checked."""
    if scan.outdated:
        return "The document has been replaced since it was scanned. Scan it again."
    version = f", version {scan.playbook_version}" if scan.playbook_version else ""
    sentences = [f"{_verdict(scan)} against the playbook {scan.playbook}{version}."]
    if doubtful := sum(flag.doubtful for flag in standing(scan)):
        sentences.append(f"{doubtful} of them {'is' if doubtful == 1 else 'are'} doubtful.")
    if settled := len(scan.flags) - len(standing(scan)):
        sentences.append(f"{settled} more resolved or dismissed.")
    if open_rules := unchecked(scan):
        sentences.append(f"{len(open_rules)} of its {len(scan.rules)} rules could not be checked.")
    return " ".join(sentences)


def _verdict(scan: pb.Scan) -> str:
    if by_severity := Counter(map(severity_of, standing(scan))):
        counts = ", ".join(f"{count} {severity}" for severity, count in by_severity.items())
        noun = "flag" if by_severity.total() == 1 else "flags"
        return f"{by_severity.total()} {noun} ({counts})"
    if nothing_checked(scan):
        return "Not checked"
    if unchecked(scan):
        return "Only partly checked"
    return "No flags"


def matrix(scans: Sequence[pb.Scan]) -> tuple[list[str], list[list[str]]]:
    """The rules' ids, and a row for each scan. A flagged rule shows its severity, until all its flags are settled."""
    ids = list(dict.fromkeys(rule.rule_id for scan in scans for rule in scan.rules))
    rows = []
    for scan in scans:
        words = {rule.rule_id: _WORDS.get(rule.outcome, "settled") for rule in scan.rules}
        words |= {flag.rule_id: "doubtful" for flag in standing(scan) if flag.doubtful}
        words |= {flag.rule_id: severity_of(flag) for flag in standing(scan) if not flag.doubtful}
        rows.append([words.get(each, "not checked") for each in ids])
    return ids, rows


def matrix_csv(scans: Sequence[pb.Scan]) -> str:
    ids, rows = matrix(scans)
    return as_csv([["document", *ids], *([scan.document, *row] for scan, row in zip(scans, rows, strict=True))])


def flags_csv(scans: Sequence[pb.Scan]) -> str:
    """A rule that could not be checked has a row too, and so has an outdated scan, so that neither seems to pass."""
    rows = [[row.get(column, "") for column in _FLAG_COLUMNS] for scan in scans for row in _flag_rows(scan)]
    return as_csv([_FLAG_COLUMNS, *rows])


def _flag_rows(scan: pb.Scan) -> Iterator[dict[str, object]]:
    of_scan: dict[str, object] = {"document": scan.document, "playbook": scan.playbook}
    if scan.outdated:
        yield of_scan | {"status": "not checked", "reason": tally(scan)}
    for flag in scan.flags:
        yield of_scan | {
            "rule_id": flag.rule_id,
            "severity": severity_of(flag),
            "status": status_of(flag),
            "reason": f"{flag.reason} {caveat_of(flag)}".strip(),
            "clause_text": " ".join(flag.clause_text.split()),
            "page": flag.page or "",
            "section": flag.section,
            "confidence": round(flag.confidence, 2),
            "guidance": flag.guidance,
            "fallback": flag.fallback,
            "decided_by": flag.decided_by,
            "decided_at": flag.decided_at.ToJsonString() if flag.decisions else "",
            "note": flag.note,
            "id": flag.id,
            "earlier_decisions": "\n".join(map(decision_text, flag.decisions[:-1])),
        }
    for rule in unchecked(scan):
        yield of_scan | {
            "rule_id": rule.rule_id,
            "severity": severity_of(rule),
            "status": "not checked",
            "reason": rule.reason,
        }


def decision_text(decision: pb.Decision) -> str:
    day = decision.decided_at.ToDatetime().date()
    return f"{verb_of(decision)} by {decision.decided_by} on {day}. {decision.note}".strip()


def verb_of(decision: pb.Decision) -> str:
    return "Reopened" if decision.status == pb.FLAG_STATUS_OPEN else status_of(decision).capitalize()


def register_csv(contracts: Sequence[Contract]) -> str:
    header = [f"{column}{part}" for part in ("", "_note", "_quote") for column in register.COLUMNS]
    rows = []
    for row in contracts:
        cells = [register.cell(row, column) for column in register.COLUMNS]
        values = [each.value or "not determined" for each in cells]
        sources = [*(register.explanation(each) for each in cells), *(" ".join(each.quote.split()) for each in cells)]
        notice = register.notice_text(row.notice) if row.HasField("notice") else ""
        rows.append([row.document, row.connection, *values, *sources, register.standing(row), notice])
    return as_csv([["document", "connection", *header, "standing", "notice_given"], *rows])
