"""/mcp, up to the SDK. Each request is exactly one RPC, so it needs a key and counts once against the key's rate."""

import asyncio
import json
from contextlib import suppress
from functools import cache
from importlib import import_module
from types import ModuleType

from starlette.responses import Response

from citebus.errors import AuthenticationError, CitebusError, ForbiddenError
from citebus.settings import Settings
from citebus.v1.access_pb2 import WhoAmIRequest

from ..addresses import RESOURCE_METADATA, is_own_origin, public_url
from ..exchanges import Exchange, reshaped
from ..json_messages import error_json

# Small, since the body says which RPC will check the key, and so is read first.
LARGEST_REQUEST = 256 * 1024
_JSON_RPC_SERVER_ERROR = -32000


async def serve(settings: Settings, exchange: Exchange) -> None:
    request = exchange.request
    if "origin" in request.headers and not is_own_origin(settings, request, request.headers["origin"]):
        raise ForbiddenError("A page of another origin may not call /mcp. CITEBUS_PUBLIC_URL names this server's own.")
    try:
        await _respond(exchange)
    except AuthenticationError as error:
        response = refusal(error)
        if settings.oidc.issuer and settings.oidc.audience:
            metadata = f"{public_url(settings, request)}{RESOURCE_METADATA}/mcp"
            response.headers["www-authenticate"] = f'Bearer resource_metadata="{metadata}"'
        await exchange.reply(response)


async def _respond(exchange: Exchange) -> None:
    body = await exchange.body(LARGEST_REQUEST)
    if not _calls_a_tool(body):
        await exchange.call("WhoAmI", WhoAmIRequest())
    reply = await (await asyncio.to_thread(_server)).respond(exchange, body)
    if not exchange.calls:  # No such tool, or wrong arguments.
        await exchange.call("WhoAmI", WhoAmIRequest())
    # Other errors are the tool's result, for the model to read. This one is for the client.
    if isinstance(error := exchange.calls[0].exception(), AuthenticationError):
        raise error
    for message in reply:
        await exchange.send(message)


def refusal(error: CitebusError) -> Response:
    said = {"code": _JSON_RPC_SERVER_ERROR, "message": error_json(error)["message"]}
    return reshaped(error, {"jsonrpc": "2.0", "id": None, "error": said})


def _calls_a_tool(body: bytes) -> bool:
    with suppress(ValueError, RecursionError):
        message = json.loads(body)
        return isinstance(message, dict) and message.get("method") == "tools/call"
    return False


@cache
def _server() -> ModuleType:
    """The SDK is slow to load and large, and most systems never use it."""
    return import_module(".server", __package__)
