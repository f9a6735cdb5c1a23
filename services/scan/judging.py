"""Brings each rule to the check that decides it."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from citebus.kit import Context
from citebus.v1 import flags_pb2 as pb
from citebus.v1.playbooks_pb2 import ClauseType, Rule

from .checks import check, precondition
from .conditions import ask_llm, nearest_paragraphs
from .contract import Contract
from .entailed_conditions import judge_condition
from .finding import Finding
from .model import shipped_model
from .opinions import Opinions
from .sided_checks import SidedClauses
from .sides import Sides
from .verdicts import Verdict, unchecked

NEEDS_AN_LLM = "It needs an LLM. None is configured (CITEBUS_LLM__BASE_URL), or the run's calls are spent."


@dataclass(frozen=True)
class Judge:
    contract: Contract
    types: Mapping[str, ClauseType]
    sides: Sides
    # None when their models could not be loaded.
    opinions: Opinions | None
    context: Context

    async def verdict_on(self, rule: Rule) -> Verdict:
        if rule.party and not self.sides.ours and not rule.or_any_party:
            return Verdict(pb.OUTCOME_INAPPLICABLE, f"It is about one side. {self.sides.note}", certain=True)
        if verdict := precondition(rule, self.contract):
            return verdict
        if not rule.clause:
            return await self._check(rule, await asyncio.to_thread(self._whole_text, rule))
        if not (rule.party and self.sides.ours):
            return await self._check(rule, self.contract.findings.found[rule.clause])
        sided = SidedClauses(rule, self.types[rule.clause], self.sides)
        await sided.sort(self.contract, self.opinions)
        return sided.verdict() or sided.with_doubts(await self._check(rule, sided.counting))

    def _whole_text(self, rule: Rule) -> list[Finding]:
        if rule.check.condition:
            return nearest_paragraphs(rule.check.condition, self.contract, shipped_model().vocabulary)
        return self.contract.paragraphs()

    async def _check(self, rule: Rule, findings: Sequence[Finding]) -> Verdict:
        if not rule.check.condition:
            return await asyncio.to_thread(check, rule, findings, self.contract)
        if self.context.llm:
            return await ask_llm(rule, findings, self.contract, self.context, self.context.llm)
        verdict = None
        if self.opinions:
            verdict = await judge_condition(rule, findings, self.contract, shipped_model().vocabulary, self.opinions)
        return verdict or unchecked(NEEDS_AN_LLM)
