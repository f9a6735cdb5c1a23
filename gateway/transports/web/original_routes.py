"""/api/documents/original: the bytes that were uploaded, for whoever may read the document's text."""

import asyncio

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from citebus.catalog import Catalog, document_audit, reading
from citebus.errors import CitebusError, InvalidInputError
from citebus.formats.names import checked_name

from ...api.keys import Keys
from ...evidence.scope import scope_for
from ..json_messages import error_response

# Whatever the file is, no browser may show it as a page of this origin.
_HEADERS = {"content-disposition": "attachment", "content-security-policy": "default-src 'none'; sandbox"}


def original_routes(keys: Keys, catalog: Catalog) -> list[Route]:
    async def read(request: Request) -> bytes:
        caller = await keys.authenticate(request.headers)
        name = checked_name("document's name", request.query_params.get("name", ""))
        connection, conversation = (_optional(request, each) for each in ("connection", "conversation_id"))
        scope = await catalog.read(scope_for, caller, conversation)
        document = await catalog.read(reading.find_document, scope, name, connection)
        if not document.version_id:
            raise InvalidInputError(f"{document.name} has no version that is ready.")
        content = await asyncio.to_thread(catalog.originals.read, document.sha256)
        await catalog.write(document_audit.record, caller.actor, "document.download", document.id)
        return content

    async def original(request: Request) -> Response:
        try:
            return Response(await read(request), media_type="application/octet-stream", headers=_HEADERS)
        except CitebusError as error:
            return error_response(error)

    return [Route("/api/documents/original", original)]


def _optional(request: Request, parameter: str) -> str:
    value = request.query_params.get(parameter, "")
    return value and checked_name(parameter, value)
