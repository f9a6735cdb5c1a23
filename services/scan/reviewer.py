"""One contract against one playbook."""

import asyncio
from collections.abc import Sequence

from citebus.contracts.clause_types import known_types
from citebus.contracts.corrections import READ_COLUMNS
from citebus.errors import CitebusError
from citebus.kit import Context
from citebus.v1 import flags_pb2 as pb
from citebus.v1.endpoints_pb2 import RunDocument
from citebus.v1.playbooks_pb2 import ClauseType, Playbook, Rule

from .checks import Contract, Verdict, check, precondition, unchecked
from .conditions import check_condition
from .finding import findings, is_english
from .likeness import Embed, Likeness
from .model import shipped_model
from .segments import Segments
from .terms.row import terms_of

NOT_ENGLISH = "The contract is not in English, which is the only language that a scan reads."


async def scan_of(document: RunDocument, playbook: Playbook, likeness: Likeness, context: Context) -> pb.Scan:
    scan = pb.Scan(version_id=document.version_id, playbook=playbook.name, playbook_version=playbook.version)
    if not is_english(document.text):
        scan.warnings.append(NOT_ENGLISH)
        scan.terms.CopyFrom(pb.Terms(**{column: pb.Fact(note=NOT_ENGLISH) for column in READ_COLUMNS}))  # type: ignore[arg-type]
        _record(scan, playbook.rules, [unchecked(NOT_ENGLISH)] * len(playbook.rules))
        return scan
    await context.progress(f"{document.name}: finding the clauses.")
    contract = await read_contract(document, _types_for(playbook), likeness, context.embed)
    clauses = [each.clause for listed in contract.findings.found.values() for each in listed]
    scan.clauses.extend(sorted(clauses, key=lambda each: (each.start, each.type)))
    scan.terms.CopyFrom(await asyncio.to_thread(terms_of, contract))
    scan.warnings.extend(dict.fromkeys(contract.unsought.values()))

    await context.progress(f"{document.name}: checking {len(playbook.rules)} rules.")
    local = await asyncio.to_thread(lambda: [_without_llm(rule, contract) for rule in playbook.rules])
    verdicts = [
        verdict or await check_condition(rule, contract, shipped_model().vocabulary, context)
        for rule, verdict in zip(playbook.rules, local, strict=True)
    ]
    if gap := unreadable_pages(document):
        scan.warnings.append(gap)
        verdicts = [each if each.certain else unchecked(f"{gap} What decides it may stand there.") for each in verdicts]
        if not scan.terms.renewal_term.quote:
            scan.terms.renewal_term.note = gap
    _record(scan, playbook.rules, verdicts)
    return scan


def _types_for(playbook: Playbook) -> dict[str, ClauseType]:
    """A type that is defined by examples costs embeddings, so a known one is sought only if a rule names it."""
    named = {name for rule in playbook.rules for name in (rule.clause, rule.when)}
    types = known_types() | {each.name: each for each in playbook.clause_types}
    return {
        name: each for name, each in types.items() if not each.examples or name in named or name not in known_types()
    }


async def read_contract(
    document: RunDocument, types: dict[str, ClauseType], likeness: Likeness, embed: Embed
) -> Contract:
    model = await asyncio.to_thread(shipped_model)
    segments = await asyncio.to_thread(Segments, document.text)
    by_example = [each for each in types.values() if each.examples]
    candidates, unsought = await asyncio.to_thread(model.candidates, segments), {}
    try:
        candidates += await likeness.candidates(segments, by_example, model.vocabulary, embed)
    except CitebusError as error:
        why = f"The clause types that are defined by examples could not be looked for. {error}"
        unsought = {each.name: why for each in by_example}
    found = await asyncio.to_thread(findings, document, segments, candidates, types)
    return Contract(document, segments, found, model.sureness_of_absence, unsought)


def _without_llm(rule: Rule, contract: Contract) -> Verdict | None:
    return precondition(rule, contract) or (None if rule.check.condition else check(rule, contract))


def unreadable_pages(document: RunDocument) -> str:
    numbers = [str(page.number) for page in document.pages if page.unreadable]
    listed = ", ".join(numbers[:10]) + f" and {len(numbers) - 10} more" * (len(numbers) > 10)
    return f"Page{'s' * (len(numbers) > 1)} {listed} could not be read." if numbers else ""


def _record(scan: pb.Scan, rules: Sequence[Rule], verdicts: Sequence[Verdict]) -> None:
    for rule, verdict in zip(rules, verdicts, strict=True):
        about = pb.RuleResult(rule_id=rule.id, rule=rule.description, severity=rule.severity)
        scan.rules.add(outcome=verdict.outcome, reason=verdict.reason).MergeFrom(about)
        for breach in verdict.breaches:
            clause = breach.clause or pb.Clause()
            scan.flags.add(
                rule_id=rule.id,
                rule=rule.description,
                severity=rule.severity,
                reason=breach.reason,
                clause_text=clause.text,
                clause_type=rule.clause,
                start=clause.start,
                end=clause.end,
                page=clause.page or None,
                section=clause.section,
                confidence=breach.confidence,
                guidance=rule.guidance,
                fallback=rule.fallback,
            )
    scan.flags.sort(key=lambda flag: -flag.severity)
