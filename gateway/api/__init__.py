"""The API's handlers: a class for each service, and a method for each RPC, with no gRPC in them.

A method takes the request (or an iterator of them) and the caller. It returns the response, or, if
it streams, takes a third argument that sends one.
"""

from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar

T = TypeVar("T")
Stream = Callable[[T], Awaitable[None]]

FILE_PIECE = 512 * 1024


def pieces(data: bytes) -> Iterator[bytes]:
    """Cuts a file that is to be streamed."""
    for start in range(0, len(data), FILE_PIECE):
        yield data[start : start + FILE_PIECE]
