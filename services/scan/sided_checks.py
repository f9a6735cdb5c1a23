"""Judges a rule that is about one side, once our side is known."""

from dataclasses import replace

from citebus.v1 import flags_pb2 as pb
from citebus.v1.playbooks_pb2 import SIDE_COUNTERPARTY, SIDE_US, ClauseType, Rule

from .actors import actors
from .checks import MAY_BE_ONE
from .contract import Contract
from .finding import Finding
from .opinions import Opinions
from .sides import Sides
from .verdicts import PASSED, PASSED_FOR_GOOD, Breach, Verdict, flagged, in_words, unchecked


class SidedClauses:
    """The clauses of one type, sorted by whether they are about a rule's side."""

    def __init__(self, rule: Rule, kind: ClauseType, sides: Sides) -> None:
        self._rule = rule
        self._kind = kind
        self._sides = sides
        self._other_side = SIDE_COUNTERPARTY if rule.party == SIDE_US else SIDE_US
        self.own: list[Finding] = []
        self.others: list[Finding] = []
        # It could not be told whom these are about.
        self.unknown: list[Finding] = []
        # The sides that a sentence is about which may be such a clause, and was not reported as one.
        self._perhaps: set[int] = set()

    async def sort(self, contract: Contract, opinions: Opinions | None) -> None:
        kind = self._kind
        found = [one for each in contract.findings.found[kind.name] for one in _sentences(each)]
        doubtful = [each for each in contract.findings.doubtful[kind.name] if each.clause.confidence >= MAY_BE_ONE]
        texts = [contract.words_of(each) for each in (*found, *doubtful)]
        readings = await opinions.read([(kind.who, text) for text in texts]) if opinions else [None] * len(texts)
        about = [actors(text, kind.who, self._sides, reading) for text, reading in zip(texts, readings, strict=True)]
        for finding, sides in zip(found, about, strict=False):
            if self._rule.party in sides:
                self.own.append(finding)
            if self._other_side in sides:
                self.others.append(finding)
            if not sides:
                self.unknown.append(finding)
        self._perhaps.update(*about[len(found) :])

    @property
    def counting(self) -> list[Finding]:
        """Those that the rule's check is applied to, each clause once."""
        first_of_each = {each.clause.start: each for each in reversed([*self.own, *self.unknown])}
        return sorted(first_of_each.values(), key=lambda each: -each.clause.confidence)

    def verdict(self) -> Verdict | None:
        """None where the rule's check decides, on the clauses that count."""
        check, name = self._rule.check, in_words(self._rule.clause)
        if check.mutual and not self.own:
            return self._undecided() if self.unknown and not self.others else PASSED
        if check.mutual:
            return PASSED_FOR_GOOD if self.others else self._one_sided(self.own[0], self._rule.party, self._other_side)
        if check.required and not self.own and self.others:
            return self._one_sided(self.others[0], self._other_side, self._rule.party)
        if check.required and not self.own and self.unknown:
            return self._undecided()
        if not (check.required or check.forbidden or self.counting):
            return Verdict(pb.OUTCOME_INAPPLICABLE, f"No {name} clause about {self._name(self._rule.party)} was found.")
        return None

    def with_doubts(self, verdict: Verdict) -> Verdict:
        """Marks the flags on clauses that may be about the other side."""
        own = {each.clause.start for each in self.own}
        breaches = [
            replace(each, reason=f"{each.reason} It is not clear which party it is about.", is_unsure=True)
            if each.finding and each.finding in self.unknown and each.finding.clause.start not in own
            else each
            for each in verdict.breaches
        ]
        return replace(verdict, breaches=breaches)

    def _name(self, side: int) -> str:
        return self._sides.name_of(side)

    def _undecided(self) -> Verdict:
        return unchecked(f"It is not clear which party the {in_words(self._rule.clause)} clause is about.")

    def _one_sided(self, finding: Finding, having: int, lacking: int) -> Verdict:
        name = in_words(self._rule.clause)
        reason = f"The {name} clause is one-sided. {self._kind.who} Only {self._name(having).rstrip('.')}."
        is_unsure = bool(self.unknown) or lacking in self._perhaps
        verdict = flagged(Breach(reason, finding.clause.confidence, finding, is_unsure, lacks_something=True))
        return replace(verdict, certain=False)


def _sentences(finding: Finding) -> list[Finding]:
    """One paragraph often has a sentence for each party."""
    return [finding, *(Finding(finding.clause, start, end) for start, end in finding.further)]
