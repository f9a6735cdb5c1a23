"""Serves the routes over HTTP, on the gateway's own event loop."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from citebus.errors import SetupError
from citebus.settings import Settings

from ..dispatch import Rpc
from ..grpc_server import GRACE_SECONDS
from ..listening import address, listen
from .layout_routes import layout_routes
from .rpc_routes import RpcRoute

log = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """The command that runs the gateway deals with signals."""
        return nullcontext()


@asynccontextmanager
async def serving(rpcs: Sequence[Rpc], settings: Settings) -> AsyncIterator[str]:
    """Yields the URL."""
    routes = [Route("/healthz", _health), *layout_routes(rpcs, settings.limits)]
    routes += [Route(f"/{rpc.name}", RpcRoute(rpc), methods=["POST"]) for rpc in rpcs]
    config = uvicorn.Config(
        Starlette(routes=routes),
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        headers=[("x-content-type-options", "nosniff"), ("cache-control", "no-store")],
        timeout_graceful_shutdown=GRACE_SECONDS,
        ssl_certfile=settings.tls.cert_file,
        ssl_keyfile=settings.tls.key_file,
    )
    with _listen(settings) as listener:
        url = f"{'https' if config.is_ssl else 'http'}://{address(settings.host, listener.getsockname()[1])}"
        server = _Server(config)
        running = asyncio.create_task(server.serve([listener]))
        try:
            yield url
        finally:
            server.should_exit = True
            await running


def _listen(settings: Settings) -> socket.socket:
    """Several systems can share a machine with only their gRPC ports set."""
    try:
        return listen(settings.host, settings.http_port, "CITEBUS_HTTP_PORT")
    except SetupError:
        if "http_port" in settings.model_fields_set:
            raise
    log.warning("Port %d is in use, so HTTP is on a free one. Set CITEBUS_HTTP_PORT to choose.", settings.http_port)
    return listen(settings.host, 0, "CITEBUS_HTTP_PORT")


async def _health(_: Request) -> JSONResponse:
    return JSONResponse({"status": "ok"})
