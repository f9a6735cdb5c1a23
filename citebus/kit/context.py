"""What a handler can do besides returning artifacts."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

from citebus.kit.endpoints import EMBED, READ_DOCUMENT
from citebus.kit.host import Host
from citebus.v1.endpoints_pb2 import PRIORITY_QUERY, EmbedRequest, RunDocument, RunDocumentRequest
from citebus.v1.node_pb2 import NodeEvent, NodeReply, NodeRequest

if TYPE_CHECKING:
    from citebus.models.encoders import Vectors

Emit = Callable[[NodeEvent], Awaitable[None]]


class Context:
    def __init__(self, host: Host, request: NodeRequest, emit: Emit) -> None:
        self.run = request.run
        # None when no LLM is configured, and when the executor retries the node without it.
        self.llm = None if request.without_llm else host.llm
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

    async def embed(self, texts: Sequence[str]) -> "Vectors":
        """A unit vector for each text, from the dense service."""
        import numpy as np  # Most services never need it.

        reply = await self._host.call(EMBED, EmbedRequest(texts=texts, priority=PRIORITY_QUERY))
        return np.frombuffer(reply.values, "<f4").reshape(len(texts), reply.dimensions)

    async def read_document(self, document_id: str) -> RunDocument:
        """A document's whole text, if it is in the run's scope."""
        request = RunDocumentRequest(run_id=self.run.id, document_id=document_id)
        return await self._host.call(READ_DOCUMENT.at(self.run.gateway), request)
