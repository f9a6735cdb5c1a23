"""Lists that come in pages.

A page's token holds the key of its last item, and the next page starts after that key. So nothing is skipped or
repeated when items come and go between two pages.
"""

import base64
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, Protocol, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from citebus.catalog.tables import LARGEST_INTEGER
from citebus.errors import InvalidInputError

T = TypeVar("T")
Key = TypeVar("Key", bound=tuple[Any, ...])

PAGE_SIZE = 100
FOREIGN_TOKEN = "The page token is not one that this server gave."


class Paged(Protocol):
    page_size: int
    page_token: str


def to_fetch(request: Paged) -> int:
    """One more than a page, to see whether another follows."""
    return min(request.page_size or PAGE_SIZE, PAGE_SIZE) + 1


def page(request: Paged, found: Sequence[T], token_of: Callable[[T], object]) -> tuple[Sequence[T], str]:
    items = found[: to_fetch(request) - 1]
    return items, str(token_of(items[-1])) if len(found) > len(items) else ""


def whole_or_page(request: Paged, found: Iterable[T], name_of: Callable[[T], str]) -> tuple[Sequence[T], str]:
    """For a short list, which comes whole unless a page is asked for. Its pages are in the order of the names."""
    if not (request.page_size or request.page_token):
        return list(found), ""
    after = key_in(request, tuple[str])
    later = [each for each in sorted(found, key=name_of) if after is None or name_of(each) > after[0]]
    return page(request, later, lambda last: token_for((name_of(last),)))


def number_in(request: Paged) -> int | None:
    """For a list whose key is one number."""
    token = request.page_token
    if token and not (token.isascii() and token.isdecimal() and len(token) < 10):
        raise InvalidInputError(FOREIGN_TOKEN)
    return int(token) if token else None


def token_for(key: tuple[Any, ...]) -> str:
    """For a list whose key is a named tuple."""
    return base64.urlsafe_b64encode(to_json(list(key))).decode()


def key_in(request: Paged, kind: type[Key]) -> Key | None:
    """The key that `token_for` was given."""
    if not request.page_token:
        return None
    try:
        key: Key = _adapter(kind).validate_json(base64.b64decode(request.page_token, b"-_", validate=True))
    except ValueError:
        raise InvalidInputError(FOREIGN_TOKEN) from None
    if any(isinstance(part, int) and abs(part) > LARGEST_INTEGER for part in key):
        raise InvalidInputError(FOREIGN_TOKEN)
    return key


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
