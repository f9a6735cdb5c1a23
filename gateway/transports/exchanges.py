"""One HTTP request to `/v1` or `/mcp`: its way to the RPCs, and its end when the client leaves."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from google.protobuf.message import Message
from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from citebus.errors import CitebusError, InvalidInputError
from citebus.runtime.tasks import cancel

from ..api import Stream
from .dispatch import Rpc
from .json_messages import error_response, pieces


@dataclass
class Exchange:
    rpcs: Mapping[str, Rpc]
    request: Request
    send: Send
    calls: list[asyncio.Task[Any]] = field(default_factory=list)
    body_read: asyncio.Event = field(default_factory=asyncio.Event)

    async def body(self, most: int) -> bytes:
        too_large = InvalidInputError(f"The request is too large: it may have {most:,} bytes.")
        [body] = [each async for each in pieces(self.request, too_large, most)]
        self.body_read.set()
        return body

    async def call(
        self, name: str, request: Message | Callable[[], Awaitable[Message]], send: Stream[Any] | None = None
    ) -> Any:
        """A request that is a function is not made until the caller is known."""

        async def received() -> Message:
            return request if isinstance(request, Message) else await request()

        # Only the route cancels it, and once. The MCP SDK cancels at every await, which would cut its clean-up short.
        self.calls.append(asyncio.create_task(self.rpcs[name].call("http", self.request.headers, received, send)))
        return await asyncio.shield(self.calls[-1])

    async def reply(self, response: Response) -> None:
        await response(self.request.scope, self.request.receive, self.send)

    async def client_left(self) -> None:
        await self.body_read.wait()
        await self.request.receive()


@dataclass(frozen=True)
class ProtocolRoute:
    rpcs: Mapping[str, Rpc]
    # An error in the protocol's own shape.
    refusal: Callable[[CitebusError], Response]
    serve: Callable[[Exchange], Awaitable[None]]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = Exchange(self.rpcs, Request(scope, receive), send)
        tasks = [asyncio.create_task(self._answer(exchange)), asyncio.create_task(exchange.client_left())]
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            await cancel(tasks)
            await cancel(exchange.calls)  # Only now can no more of them begin.
        for task in ended:
            task.result()

    async def _answer(self, exchange: Exchange) -> None:
        try:
            await self.serve(exchange)
        except CitebusError as error:
            await exchange.reply(self.refusal(error))


def invalid(what: str, error: ValidationError) -> InvalidInputError:
    """Names the first fault and its place, and quotes no value."""
    fault = error.errors(include_input=False)[0]
    place = f" at {'.'.join(map(str, fault['loc']))}" if fault["loc"] else ""
    return InvalidInputError(f"{what}{place}: {fault['msg']}.")


def reshaped(error: CitebusError, body: object) -> Response:
    """With the status and headers that the error has on every other route."""
    usual = error_response(error)
    headers = {name: value for name, value in usual.headers.items() if not name.startswith("content-")}
    return JSONResponse(body, usual.status_code, headers)
