"""Lists that come newest first. A page's token is the id or the number of its last item."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from citebus.errors import InvalidInputError

T = TypeVar("T")

PAGE_SIZE = 100


class Paged(Protocol):
    page_size: int
    page_token: str


def to_fetch(request: Paged) -> int:
    """One more than a page, to see whether another follows."""
    return min(request.page_size or PAGE_SIZE, PAGE_SIZE) + 1


def number_in(request: Paged) -> int | None:
    token = request.page_token
    if token and not (token.isascii() and token.isdecimal() and len(token) < 10):
        raise InvalidInputError("The page token is not one that this server gave.")
    return int(token) if token else None


def page(request: Paged, found: Sequence[T], token_of: Callable[[T], object]) -> tuple[Sequence[T], str]:
    items = found[: to_fetch(request) - 1]
    return items, str(token_of(items[-1])) if len(found) > len(items) else ""


def counted_page(request: Paged, found: Sequence[T]) -> tuple[Sequence[T], str]:
    """For a list in another order, whose token is the number of items before the page."""
    return page(request, found, lambda _: (number_in(request) or 0) + to_fetch(request) - 1)
