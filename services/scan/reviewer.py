"""One contract against one playbook."""

import asyncio
from collections.abc import Sequence

from citebus.contracts.clause_types import known_types
from citebus.contracts.corrections import READ_COLUMNS
from citebus.errors import SetupError
from citebus.kit import Context
from citebus.v1 import flags_pb2 as pb
from citebus.v1.endpoints_pb2 import RunDocument
from citebus.v1.playbooks_pb2 import SIDE_US, ClauseType, Playbook, Rule

from .finding import is_english
from .flagging import flag_for
from .judging import Judge
from .likeness import Likeness
from .opinions import Models, Opinions
from .reading import NOT_ENGLISH, read_contract, unreadable_pages
from .sides import Sides
from .terms.row import terms_of
from .verdicts import Verdict, unchecked

FOR_ANY_PARTY = "It was judged for any party, since no side is known."


async def scan_of(
    document: RunDocument, playbook: Playbook, likeness: Likeness, models: Models, context: Context
) -> pb.Scan:
    scan = pb.Scan(version_id=document.version_id, playbook=playbook.name, playbook_version=playbook.version)
    if not is_english(document.text):
        scan.warnings.append(NOT_ENGLISH)
        scan.terms.CopyFrom(pb.Terms(**{column: pb.Fact(note=NOT_ENGLISH) for column in READ_COLUMNS}))  # type: ignore[arg-type]
        scan.rules.extend(_result(rule, unchecked(NOT_ENGLISH)) for rule in playbook.rules)
        return scan
    await context.progress(f"{document.name}: finding the clauses.")
    named = {name for rule in playbook.rules for name in (rule.clause, rule.when)}
    first = await read_contract(document, _types_for(playbook, named), likeness, context.embed)
    # The terms are read as for a profile, so that the register and the answers agree.
    scan.terms.CopyFrom(await asyncio.to_thread(terms_of, first.contract))
    scan.warnings.extend(dict.fromkeys(first.contract.unsought.values()))

    opinions = Opinions(models, document.opinions)
    sides = await asyncio.to_thread(Sides, document.text, document.our_names)
    await context.progress(f"{document.name}: checking {len(playbook.rules)} rules.")
    try:
        judge = Judge(await first.for_rules(named, scan.terms, opinions), first.types, sides, opinions, context)
        verdicts = [await judge.verdict_on(rule) for rule in playbook.rules]
    except SetupError as error:
        scan.warnings.append(f"The flags have had no second opinion. {error}")
        judge = Judge(await first.for_rules(named, scan.terms, None), first.types, sides, None, context)
        verdicts = [await judge.verdict_on(rule) for rule in playbook.rules]
    if gap := unreadable_pages(document):
        scan.warnings.append(gap)
        verdicts = [each if each.certain else unchecked(f"{gap} What decides it may stand there.") for each in verdicts]
        if not scan.terms.renewal_term.quote:
            scan.terms.renewal_term.note = gap
    scan.opinions.extend(opinions.new)
    _record(scan, playbook.rules, verdicts, judge)
    return scan


def _types_for(playbook: Playbook, named: set[str]) -> dict[str, ClauseType]:
    """A type that is defined by examples costs embeddings, so a known one is sought only if a rule names it."""
    known = {name: each for name, each in known_types().items() if not each.examples or name in named}
    return known | {each.name: each for each in playbook.clause_types}


def _record(scan: pb.Scan, rules: Sequence[Rule], verdicts: Sequence[Verdict], judge: Judge) -> None:
    clauses = [each.clause for listed in judge.contract.findings.found.values() for each in listed]
    scan.clauses.extend(sorted(clauses, key=lambda each: (each.start, each.type)))
    if judge.sides.ours:
        scan.party = judge.sides.name_of(SIDE_US)
    elif any(rule.party for rule in rules):
        scan.party_note = judge.sides.note
    for rule, verdict in zip(rules, verdicts, strict=True):
        scan.rules.append(_result(rule, verdict))
        if rule.or_any_party and not judge.sides.ours:
            scan.rules[-1].note = FOR_ANY_PARTY
        scan.flags.extend(flag_for(rule, breach, judge.contract) for breach in verdict.breaches)
    scan.flags.sort(key=lambda flag: -flag.severity)


def _result(rule: Rule, verdict: Verdict) -> pb.RuleResult:
    return pb.RuleResult(
        rule_id=rule.id, rule=rule.description, severity=rule.severity, outcome=verdict.outcome, reason=verdict.reason
    )
