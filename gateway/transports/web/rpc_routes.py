"""Each RPC as POST /SERVICE/METHOD. A streamed request is JSON lines, and a streamed reply server-sent events."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

from google.protobuf.message import Message
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from citebus.errors import CitebusError, InvalidInputError
from citebus.runtime.tasks import cancel

from ..dispatch import Rpc
from ..json_messages import LARGEST_MESSAGE, as_json, error_json, error_response, parsed, pieces


@dataclass(frozen=True)
class RpcRoute:
    rpc: Rpc

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = _Exchange(self.rpc, Request(scope, receive), send)
        work, leaving = asyncio.create_task(exchange.serve()), asyncio.create_task(exchange.client_left())
        try:
            await asyncio.wait([work, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await cancel([work, leaving])


@dataclass
class _Exchange:
    rpc: Rpc
    request: Request
    send: Send
    body_read: asyncio.Event = field(default_factory=asyncio.Event)
    streaming: bool = False

    async def serve(self) -> None:
        try:
            response = await self.rpc.call("http", self.request.headers, self._received, self._event)
            if not self.rpc.method.server_streaming:
                return await JSONResponse(as_json(response))(self.request.scope, self.request.receive, self.send)
        except CitebusError as error:
            if not self.streaming:
                return await error_response(error)(self.request.scope, self.request.receive, self.send)
            await self._write(f"event: error\ndata: {json.dumps(error_json(error))}\n\n")
        return await self._write("")

    async def client_left(self) -> None:
        """Once the body has been read, all that can come is a disconnection."""
        await self.body_read.wait()
        await self.request.receive()

    async def _received(self) -> Any:
        if self.rpc.method.client_streaming:
            return self._messages()
        [only] = [each async for each in self._messages()]
        return only

    async def _messages(self) -> AsyncIterator[Message]:
        too_large = InvalidInputError(f"The request is too large: a message may have {LARGEST_MESSAGE:,} bytes.")
        separator = b"\n" if self.rpc.method.client_streaming else b""
        async for piece in pieces(self.request, too_large, LARGEST_MESSAGE, separator):
            if piece.strip() or not separator:
                yield parsed(piece, self.rpc.request_class())
        self.body_read.set()

    async def _event(self, message: Message) -> None:
        await self._write(f"data: {json.dumps(as_json(message))}\n\n")

    async def _write(self, text: str) -> None:
        """An empty text ends the stream."""
        if not self.streaming:
            self.streaming = True
            headers = [(b"content-type", b"text/event-stream"), (b"x-accel-buffering", b"no")]
            await self.send({"type": "http.response.start", "status": 200, "headers": headers})
        await self.send({"type": "http.response.body", "body": text.encode(), "more_body": bool(text)})
