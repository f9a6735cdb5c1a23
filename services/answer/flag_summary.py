"""A scan's flags in words, each citing its clause. No LLM writes this, so it says just what the scan found."""

from collections.abc import Iterator
from itertools import groupby

from citebus.contracts.exports import severity_of, side_of, standing, tally, unchecked
from citebus.text.markers import without_lookalikes
from citebus.text.passages import cite
from citebus.v1.artifacts_pb2 import Answer
from citebus.v1.flags_pb2 import Flag, Flags, Scan


def add_summary(answer: Answer, flags: Flags) -> str:
    """Gives the text that it has added."""
    summaries = ("\n".join(_lines(scan, flags, answer)) for scan in flags.scans)
    added = "\n\n".join(summaries)
    if answer.text:
        added = f"\n\n{added}"
    # Where a question was asked, this says whether that was answered.
    answer.answered |= not answer.text and bool(answer.citations)
    answer.text += added
    return added


def _lines(scan: Scan, flags: Flags, answer: Answer) -> Iterator[str]:
    yield without_lookalikes(f"{scan.document}: {tally(scan)} {side_of(scan)}".strip())
    for (severity, reason), alike in groupby(standing(scan), lambda flag: (_weight(flag), flag.reason)):
        markers = "".join(_marker(flag, scan, flags, answer) for flag in alike if flag.clause_text)
        yield f"- {severity.capitalize()}: {without_lookalikes(reason)}{markers}"
    for reason in dict.fromkeys(rule.reason for rule in unchecked(scan)):
        rules = ", ".join(rule.rule_id for rule in unchecked(scan) if rule.reason == reason)
        yield without_lookalikes(f"- Not checked ({rules}): {reason}")


def _weight(flag: Flag) -> str:
    return f"{severity_of(flag)}, but doubtful" if flag.doubtful else severity_of(flag)


def _marker(flag: Flag, scan: Scan, flags: Flags, answer: Answer) -> str:
    place = scan.document_id, flag.start, flag.end
    for citation in answer.citations:
        if (citation.document_id, citation.start, citation.end) == place:
            return f" [{citation.number}]"
    passage = next(each for each in flags.passages if (each.document_id, each.start, each.end) == place)
    number = max((citation.number for citation in answer.citations), default=0) + 1
    answer.citations.append(cite(number, passage, flag.start, flag.end))
    return f" [{number}]"
