"""Serves HTTP routes on the process's own event loop."""

import asyncio
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from math import ceil

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citebus.runtime.listening import address
from citebus.settings import Settings, TlsSettings


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """The command that runs the service deals with signals."""
        return nullcontext()


def _unstored(app: ASGIApp) -> ASGIApp:
    """No cache may keep a reply, unless its route says otherwise."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).setdefault("cache-control", "no-store")
            await send(message)

        await app(scope, receive, marked)

    return serve


@asynccontextmanager
async def serving_http(
    routes: Sequence[BaseRoute], listener: socket.socket, settings: Settings, tls: TlsSettings
) -> AsyncIterator[str]:
    """Yields the URL. At the end it lets the requests in hand finish."""
    config = uvicorn.Config(
        _unstored(Starlette(routes=routes)),
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        headers=[("x-content-type-options", "nosniff")],
        timeout_graceful_shutdown=ceil(settings.drain_seconds),
        ssl_certfile=tls.cert_file,
        ssl_keyfile=tls.key_file,
    )
    with listener:
        server = _Server(config)
        running = asyncio.create_task(server.serve([listener]))
        try:
            yield f"{'https' if config.is_ssl else 'http'}://{address(settings.host, listener.getsockname()[1])}"
        finally:
            server.should_exit = True
            await running
