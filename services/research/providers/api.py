"""What a scholarly API must say of itself. Pace, retries and the cache are in `fetching`."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from citebus.v1.papers_pb2 import Paper

T = TypeVar("T")

# What reading a reply of an unforeseen shape raises.
MISSHAPEN = ValueError, KeyError, IndexError, TypeError, AttributeError, SyntaxError, RecursionError


class ProviderError(Exception):
    """Its message is a sentence about the provider, such as "It answered 500."."""


class Get(Protocol):
    async def __call__(self, path: str, parameters: Mapping[str, object], parse: Callable[[bytes], T], /) -> T:
        """Parameters that are empty or None are left out."""


@dataclass(frozen=True)
class Search:
    query: str
    # 0 for no limit.
    year_from: int
    year_to: int
    page_size: int

    @property
    def has_years(self) -> bool:
        return bool(self.year_from or self.year_to)

    @property
    def years(self) -> tuple[int, int]:
        """For the APIs that need both ends."""
        return self.year_from or 1800, self.year_to or 2999


@dataclass(frozen=True)
class Credentials:
    api_key: str
    mailto: str


class Api(ABC):
    name: str
    public_url: str
    is_on_by_default = False
    largest_page = 100
    takes_one_connection = False

    def __init__(self, credentials: Credentials) -> None:
        self.credentials = credentials

    @property
    def seconds_between_requests(self) -> float:
        return 1

    @property
    def own_parameters(self) -> dict[str, str]:
        """Sent with every request, and no part of what the cache knows it by."""
        return {}

    @property
    def headers(self) -> dict[str, str]:
        return {}

    @abstractmethod
    def pages(self, search: Search, get: Get) -> AsyncGenerator[list[Paper], None]:
        """Until there are no more. The caller stops when it has enough."""

    def complaint(self, body: Any) -> str:
        """The cause in an error's body, which is parsed if it is JSON."""
        return str(body.get("message") or body.get("error") or body.get("errMsg") or "")

    def papers(self, items: Iterable[T], read: Callable[[T], tuple[object, Paper]]) -> list[Paper]:
        """`read` gives an item's id and its paper. An item that it fails on, such as one with no title, is left out."""
        papers = []
        for item in items:
            with suppress(*MISSHAPEN):
                own_id, paper = read(item)
                paper.origins.add(provider=self.name, id=str(own_id))
                papers.append(paper)
        return papers
