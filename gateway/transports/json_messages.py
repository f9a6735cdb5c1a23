"""Messages and errors as JSON."""

import json
from collections.abc import AsyncIterator
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse

from citebus import errors
from citebus.formats.definitions import explained

# As over gRPC.
LARGEST_MESSAGE = 4 * 1024 * 1024
_STATUS: dict[type[errors.CitebusError], tuple[int, str]] = {
    errors.InvalidInputError: (400, "invalid_argument"),
    errors.ClientGoneError: (400, "cancelled"),
    errors.AuthenticationError: (401, "unauthenticated"),
    errors.ForbiddenError: (403, "permission_denied"),
    errors.NotFoundError: (404, "not_found"),
    errors.ConflictError: (409, "aborted"),
    errors.SetupError: (412, "failed_precondition"),
    errors.BusyError: (429, "resource_exhausted"),
    errors.UnavailableError: (503, "unavailable"),
    errors.DeadlineError: (504, "deadline_exceeded"),
    errors.CitebusError: (500, "internal"),
}
_HEADERS = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}}


def as_json(message: Message) -> dict[str, Any]:
    return json_format.MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )


def parsed(body: bytes, message: Message) -> Message:
    try:
        values = json.loads(body.strip() or "{}")
        if not isinstance(values, dict):
            raise ValueError("it must be an object")
        return json_format.ParseDict(values, message)
    except (ValueError, RecursionError, json_format.ParseError) as error:
        name = message.DESCRIPTOR.name
        raise errors.InvalidInputError(f"The body is not the JSON of a {name}: {explained(error)}") from None


async def pieces(
    request: Request, too_large: errors.CitebusError, most: int, separator: bytes = b""
) -> AsyncIterator[bytes]:
    """The body, or with a separator its parts."""
    waiting = b""
    try:
        async for chunk in request.stream():
            *whole, waiting = (waiting + chunk).split(separator) if separator else [waiting + chunk]
            for piece in whole:
                yield piece
            if len(waiting) > most:
                raise too_large
    except ClientDisconnect:
        raise errors.ClientGoneError("The client has gone.") from None
    yield waiting


def error_json(error: errors.CitebusError) -> dict[str, Any]:
    return {"code": _status(error)[1], "message": str(error)[:2000], "retryable": error.retryable}


def error_response(error: errors.CitebusError, when_invalid: int = 400) -> JSONResponse:
    status = when_invalid if isinstance(error, errors.InvalidInputError) else _status(error)[0]
    return JSONResponse(error_json(error), status, _HEADERS.get(status))


def _status(error: errors.CitebusError) -> tuple[int, str]:
    return next(status for kind, status in _STATUS.items() if isinstance(error, kind))
