"""What a handler can do besides returning artifacts."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

from citebus.bus.endpoints import FIND_TO_SCAN, READ_DOCUMENT
from citebus.kit.host import Host
from citebus.v1.endpoints_pb2 import RunDocument, RunDocumentRequest, ScanTargetRequest
from citebus.v1.flags_pb2 import Documents
from citebus.v1.node_pb2 import NodeEvent, NodeReply, NodeRequest

if TYPE_CHECKING:
    from citebus.models.encoders import Vectors

Emit = Callable[[NodeEvent], Awaitable[None]]


class Context:
    def __init__(self, host: Host, request: NodeRequest, emit: Emit) -> None:
        self.run = request.run
        # The prompt fragments that apply to the node, in order.
        self.instructions = list(request.instructions)
        # None when no LLM is configured, when the run's calls are spent, and on a retry without it.
        self.llm = None
        if host.llm and not request.without_llm:
            self.llm = host.llm.limited(request.llm_calls if request.HasField("llm_calls") else None, request.model)
        self.reply = NodeReply(replica=host.bus.replica)
        self._host = host
        self._emit = emit

    async def progress(self, text: str) -> None:
        await self._emit(NodeEvent(progress=text))

    async def write(self, text: str) -> None:
        """Streams the next piece of the answer to the client."""
        if text:
            await self._emit(NodeEvent(token=text))

    def warn(self, text: str, *, partial: bool = False) -> None:
        self.reply.warnings.append(text)
        self.reply.partial |= partial

    def skip(self, why: str, *, lost: bool = False) -> None:
        """Its output is then ignored, and what it was given passes on. `lost` makes it a warning."""
        self.reply.skipped = why
        self.reply.partial |= lost

    def system_prompt(self, own: str) -> str:
        return "\n\n".join([own, *self.instructions])

    async def instruct(
        self, system: str, user: str, *, max_tokens: int, json_schema: dict[str, object] | None = None
    ) -> str | None:
        """A tool's one question to the LLM, under its instructions. With no LLM, skips the node with a warning."""
        if self.llm:
            reply = await self.llm.chat(
                self.system_prompt(system), user, max_tokens=max_tokens, json_schema=json_schema
            )
            return reply.text.strip()
        why = "The run's LLM calls are spent." if self._host.llm else "No LLM is configured (CITEBUS_LLM__BASE_URL)."
        self.skip(why, lost=True)
        return None

    async def embed(self, texts: Sequence[str]) -> "Vectors":
        """A unit vector for each text, from the dense service."""
        return await self._host.embed(texts)

    async def read_document(self, document_id: str) -> RunDocument:
        """A document's whole text, if it is in the run's scope."""
        request = RunDocumentRequest(run_id=self.run.id, document_id=document_id)
        return await self._host.call(READ_DOCUMENT.at(self.run.gateway), request)

    async def find_to_scan(self, words: str) -> Documents:
        """The documents in the run's scope that the words name. The run may then scan them."""
        request = ScanTargetRequest(run_id=self.run.id, words=words)
        return await self._host.call(FIND_TO_SCAN.at(self.run.gateway), request)
