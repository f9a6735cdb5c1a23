"""The routes of OpenAI's API and of MCP."""

from collections.abc import Sequence
from functools import partial

from starlette.routing import BaseRoute, Route

from citebus.kit import Host

from .dispatch import Rpc
from .exchanges import ProtocolRoute
from .mcp import endpoint as mcp
from .openai import chat


def protocol_routes(rpcs: Sequence[Rpc], host: Host) -> list[BaseRoute]:
    by_name = {rpc.method.name: rpc for rpc in rpcs}
    openai = partial(ProtocolRoute, by_name, chat.refusal)
    return [
        Route("/v1/chat/completions", openai(partial(chat.complete, host.settings.limits)), methods=["POST"]),
        Route("/v1/models", openai(chat.list_models), methods=["GET"]),
        Route("/v1/models/", openai(chat.list_models), methods=["GET"]),
        Route("/v1/models/{model:path}", openai(chat.get_model), methods=["GET"]),
        Route("/v1/{rest:path}", openai(chat.no_such_route)),
        Route("/mcp", ProtocolRoute(by_name, mcp.refusal, partial(mcp.serve, host.settings))),
    ]
