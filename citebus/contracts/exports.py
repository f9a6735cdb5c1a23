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
    "passed": "✓",
    "not applicable": "·",
    "not checked": "?",
    "settled": "s",
}
LEGEND = ", ".join(f"{sign} {word}" for word, sign in SIGNS.items())
_STANDING = pb.FLAG_STATUS_OPEN, pb.FLAG_STATUS_ESCALATED


def severity_of(finding: pb.Flag | pb.RuleResult) -> str:
    return spoken(Severity.Name(finding.severity))


def status_of(flag: pb.Flag) -> str:
    return spoken(pb.FlagStatus.Name(flag.status))


def place_of(flag: pb.Flag) -> str:
    return ", ".join(filter(None, (f"page {flag.page}" if flag.page else "", flag.section)))


def standing(scan: pb.Scan) -> list[pb.Flag]:
    """Neither resolved nor dismissed."""
    return [flag for flag in scan.flags if flag.status in _STANDING]


def unchecked(scan: pb.Scan) -> list[pb.RuleResult]:
    return [rule for rule in scan.rules if rule.outcome == pb.OUTCOME_UNCHECKED]


def tally(scan: pb.Scan) -> str:
    if scan.outdated:
        return "The document has been replaced since it was scanned. Scan it again."
    by_severity = Counter(map(severity_of, standing(scan)))
    counts = ", ".join(f"{count} {severity}" for severity, count in by_severity.items())
    flags = f"{by_severity.total()} flag{'s' * (by_severity.total() != 1)} ({counts})" if counts else "No flags"
    version = f", version {scan.playbook_version}" if scan.playbook_version else ""
    settled, open_rules = len(scan.flags) - by_severity.total(), len(unchecked(scan))
    return (
        f"{flags} against the playbook {scan.playbook}{version}."
        + f" {settled} more resolved or dismissed." * bool(settled)
        + f" {open_rules} of its {len(scan.rules)} rules could not be checked." * bool(open_rules)
    )


def matrix(scans: Sequence[pb.Scan]) -> tuple[list[str], list[list[str]]]:
    """The rules' ids, and a row for each scan. A flagged rule shows its severity, until all its flags are settled."""
    ids = list(dict.fromkeys(rule.rule_id for scan in scans for rule in scan.rules))
    rows = []
    for scan in scans:
        flagged = {flag.rule_id for flag in standing(scan)}
        words = {
            rule.rule_id: _WORDS.get(rule.outcome) or (severity_of(rule) if rule.rule_id in flagged else "settled")
            for rule in scan.rules
        }
        rows.append([words.get(each, "not checked") for each in ids])
    return ids, rows


def matrix_csv(scans: Sequence[pb.Scan]) -> str:
    ids, rows = matrix(scans)
    return as_csv([["document", *ids], *([scan.document, *row] for scan, row in zip(scans, rows, strict=True))])


def flags_csv(scans: Sequence[pb.Scan]) -> str:
    """A rule that could not be checked has a row too, so that it is not taken for one that passed."""
    header = "document playbook rule_id severity status reason clause_text page section confidence guidance fallback"
    return as_csv([[*header.split(), "decided_by", "decided_at", "note", "id"], *_flag_rows(scans)])


def _flag_rows(scans: Sequence[pb.Scan]) -> Iterator[list[object]]:
    for scan in scans:
        for flag in scan.flags:
            yield [
                *(scan.document, scan.playbook, flag.rule_id, severity_of(flag), status_of(flag), flag.reason),
                *(" ".join(flag.clause_text.split()), flag.page or "", flag.section, round(flag.confidence, 2)),
                *(
                    flag.guidance,
                    flag.fallback,
                    flag.decided_by,
                    flag.decided_at.ToJsonString() * bool(flag.decided_by),
                ),
                *(flag.note, flag.id),
            ]
        for rule in unchecked(scan):
            yield [
                scan.document,
                scan.playbook,
                rule.rule_id,
                severity_of(rule),
                "not checked",
                rule.reason,
                *[""] * 10,
            ]


def register_csv(contracts: Sequence[Contract]) -> str:
    header = [f"{column}{part}" for part in ("", "_note", "_quote") for column in register.COLUMNS]
    rows = []
    for row in contracts:
        cells = [register.cell(row, column) for column in register.COLUMNS]
        values = [each.value or "not determined" for each in cells]
        sources = [*(each.note for each in cells), *(" ".join(each.quote.split()) for each in cells)]
        rows.append([row.document, row.connection, *values, *sources])
    return as_csv([["document", "connection", *header], *rows])
