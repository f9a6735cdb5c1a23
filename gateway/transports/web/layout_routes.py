"""/api/pipeline/config: the layout RPCs, in the shape that the editor's clients know."""

import json
from collections.abc import Sequence
from importlib.resources import files

from google.protobuf.message import Message
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from citebus.errors import CitebusError, InvalidInputError, past_limit
from citebus.settings import Limits
from citebus.v1.pipelines_pb2 import LayoutState, PostLayoutRequest

from ...authoring import layouts
from ..dispatch import Rpc
from ..json_messages import as_json, error_response, pieces

_METHODS = {"POST": "PostLayout", "GET": "GetLayout", "HEAD": "GetLayout", "DELETE": "EndLayout"}
_PARAMETERS = "top_k", "top_k_retrieval", "dense_weight", "sparse_weight"


def layout_routes(rpcs: Sequence[Rpc], limits: Limits) -> list[Route]:
    by_name = {rpc.method.name: rpc for rpc in rpcs}

    async def config(request: Request) -> Response:
        rpc = by_name[_METHODS[request.method]]

        async def received() -> Message:
            return await _posted(request, limits) if request.method == "POST" else rpc.request_class()

        try:
            return JSONResponse(_reply((await rpc.call("http", request.headers, received)).state))
        except CitebusError as error:
            return error_response(error, when_invalid=422)

    async def schema(_: Request) -> Response:
        return Response((files(layouts) / "schema.json").read_bytes(), media_type="application/schema+json")

    return [Route("/api/pipeline/config", config, methods=_METHODS), Route("/api/pipeline/schema", schema)]


async def _posted(request: Request, limits: Limits) -> PostLayoutRequest:
    too_large = past_limit("The layout", limits.definition_bytes, "bytes", "definition_bytes")
    posted = PostLayoutRequest(
        file=b"".join([each async for each in pieces(request, too_large, limits.definition_bytes)])
    )
    for name in _PARAMETERS:
        if name in request.query_params:
            try:
                setattr(posted, name, float(request.query_params[name]))
            except ValueError:
                raise InvalidInputError(f"{name} must be a number.") from None
    return posted


def _reply(state: LayoutState) -> dict[str, object]:
    return {
        "config": as_json(state.config),
        "validation": as_json(state.validation),
        "warnings": list(state.warnings),
        "live": state.live,
        "changes": list(state.changes),
        "layout": json.loads(state.file) if state.live else None,
    }
