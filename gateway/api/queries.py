from citebus.catalog.keys import Caller
from citebus.v1 import query_pb2 as pb

from ..questions.asking import Questions
from ..runs.journal import discard
from . import Stream


class QueryApi:
    descriptor = pb.DESCRIPTOR.services_by_name["QueryService"]

    def __init__(self, questions: Questions) -> None:
        self._questions = questions

    async def search(self, request: pb.SearchRequest, caller: Caller) -> pb.SearchResponse:
        result = await self._questions.run(request.query, request.options, caller, discard, search=True)
        return pb.SearchResponse(
            hits=result.hits,
            warnings=result.warnings,
            partial=result.partial,
            trace_id=result.trace_id,
            stages=result.stages,
            run=result.run,
            focus=result.focus,
        )

    async def ask(self, request: pb.AskRequest, caller: Caller, send: Stream[pb.AskResponse]) -> None:
        result = await self._questions.run(request.question, request.options, caller, send, search=False)
        await send(pb.AskResponse(result=result))
