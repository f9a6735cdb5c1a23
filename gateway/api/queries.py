from collections.abc import Sequence

from google.protobuf import any_pb2

from citebus import telemetry
from citebus.errors import InvalidInputError
from citebus.v1 import query_pb2 as pb
from citebus.v1.artifacts_pb2 import Answer, Evidence

from ..compiler import EVIDENCE
from ..keys import Caller
from ..plan import Step
from ..runner import Runner
from . import Stream


class QueryApi:
    descriptor = pb.DESCRIPTOR.services_by_name["QueryService"]

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    async def search(self, request: pb.SearchRequest, caller: Caller) -> pb.SearchResponse:
        run = await self._runner.run(request.query, request.options, caller.scope, _Events(_discard), search=True)
        return pb.SearchResponse(
            hits=run.ledger.frozen.values(),
            warnings=run.execution.warnings,
            partial=run.execution.partial,
            trace_id=telemetry.trace_id(),
            stages=run.execution.stages,
        )

    async def ask(self, request: pb.AskRequest, caller: Caller, send: Stream[pb.AskResponse]) -> None:
        run = await self._runner.run(request.question, request.options, caller.scope, _Events(send), search=False)
        if (claimed := run.execution.last(Answer)) is None:
            raise InvalidInputError("No stage of the pipeline that writes an answer is switched on.")
        answer, refused = run.ledger.verify(claimed)
        result = pb.AskResult(
            answer=answer.text,
            answered=answer.answered,
            citations=answer.citations,
            warnings=run.execution.warnings,
            partial=run.execution.partial,
            trace_id=telemetry.trace_id(),
            stages=run.execution.stages,
        )
        if refused:
            result.warnings.append(f"Citations that did not match the evidence were removed: {refused}.")
        await send(pb.AskResponse(result=result))


class _Events:
    def __init__(self, send: Stream[pb.AskResponse]) -> None:
        self._send = send

    async def stage(self, event: pb.StageEvent) -> None:
        await self._send(pb.AskResponse(stage=event))

    async def token(self, text: str) -> None:
        await self._send(pb.AskResponse(token=text))

    async def finished(self, step: Step, outputs: Sequence[any_pb2.Any]) -> None:
        if step.id == EVIDENCE:
            await self._send(pb.AskResponse(evidence=Evidence.FromString(outputs[0].value)))


async def _discard(_: pb.AskResponse) -> None:
    """A search streams nothing."""
