"""The gateway's routes, and their port."""

import logging
import socket
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from starlette.responses import FileResponse
from starlette.routing import BaseRoute, Route

from citebus.catalog import Catalog
from citebus.errors import SetupError
from citebus.kit import Host
from citebus.monitoring.probes import probe_routes
from citebus.runtime.http_server import serving_http
from citebus.runtime.listening import listen
from citebus.settings import Settings

from .dispatch import Rpc
from .protocol_routes import protocol_routes
from .web.layout_routes import layout_routes
from .web.original_routes import original_routes
from .web.rpc_routes import RpcRoute
from .web.sign_in_routes import sign_in_routes
from .web.studio_routes import studio_routes

log = logging.getLogger(__name__)

OPENAPI = Path(__file__).with_name("openapi.json")


def serving(rpcs: Sequence[Rpc], host: Host, catalog: Catalog) -> AbstractAsyncContextManager[str]:
    routes: list[BaseRoute] = [*probe_routes(host.readiness), *layout_routes(rpcs, host.settings.limits)]
    routes += protocol_routes(rpcs, host)
    routes += sign_in_routes(rpcs[0].keys.sessions, host.settings)
    routes.append(Route("/openapi.json", lambda _: FileResponse(OPENAPI)))
    routes += [*studio_routes(), *original_routes(rpcs[0].keys, catalog)]
    routes += [Route(f"/{rpc.name}", RpcRoute(rpc), methods=["POST"]) for rpc in rpcs]
    return serving_http(routes, _listen(host.settings), host.settings, host.settings.tls)


def _listen(settings: Settings) -> socket.socket:
    """Several systems can share a machine with only their gRPC ports set."""
    try:
        return listen(settings.host, settings.http_port, "CITEBUS_HTTP_PORT")
    except SetupError:
        if "http_port" in settings.model_fields_set:
            raise
    log.warning("Port %d is in use, so HTTP is on a free one. Set CITEBUS_HTTP_PORT to choose.", settings.http_port)
    return listen(settings.host, 0, "CITEBUS_HTTP_PORT")
