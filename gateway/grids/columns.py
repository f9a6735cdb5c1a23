"""Decides once for each question of a grid how its cells are filled."""

import re
from copy import deepcopy
from dataclasses import dataclass

from citebus.v1.answering_pb2 import QUESTION_KIND_CLAUSE, Intent
from citebus.v1.artifacts_pb2 import Queries, Question
from citebus.v1.node_pb2 import RECOVERY_FAIL
from citebus.v1.settings_pb2 import PipelineLimits

from ..evidence.search_state import SearchState
from ..planning.built_in import built_in_types
from ..planning.plan import Step
from ..runs.executor import Execution
from ..runs.passes import Pass
from ..runs.run import Run, RunStart

RECOGNISE = "intent.recognise"

_ASKS_FOR_A_LENGTH = re.compile(r"(?i)\bhow (?:long|much notice|many|soon)\b|\bwhat\b.*\b(?:period|length|duration)\b")


@dataclass(frozen=True)
class Column:
    question: str
    # With these, a contract's profile has the answer. With none, the question is put to each document's text.
    clause_types: tuple[str, ...]

    @property
    def asks_for_a_length(self) -> bool:
        return bool(_ASKS_FOR_A_LENGTH.search(self.question))


@dataclass(frozen=True)
class Recognition:
    """A run of the one node that tells what a question asks for."""

    question: str
    start: RunStart

    async def plan(self, run: Run) -> Pass:
        recognise = deepcopy(built_in_types()[RECOGNISE])
        recognise.recovery = RECOVERY_FAIL
        state = SearchState(run.ledger, run.start.scope, PipelineLimits(), 0)
        return Pass({"recognise": Step("recognise", recognise)}, [Question(text=self.question), Queries()], state)

    async def finish(self, run: Run, execution: Execution) -> Column:
        intent = execution.last(Intent) or Intent()
        return Column(self.question, tuple(intent.clause_types) if intent.kind == QUESTION_KIND_CLAUSE else ())
