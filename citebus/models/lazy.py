"""Loads a model at its first use, so that a service starts, and does its other work, without it."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import Any, Generic, Self, TypeVar

from citebus.errors import SetupError
from citebus.runtime.tasks import cancel

T = TypeVar("T")

# A download that cannot succeed takes long to fail, so the failure stands for this long.
RETRY_SECONDS = 300


class Lazy(Generic[T]):
    def __init__(self, load: Callable[[], Coroutine[Any, Any, T]], variable: str) -> None:
        self._load = load
        self._variable = variable
        self._loading: asyncio.Task[T | SetupError] | None = None
        self._retry_at = float("inf")

    async def get(self) -> T:
        """The loading goes on when a caller gives up, so a long download serves a later request."""
        if self._loading is None or time.monotonic() > self._retry_at:
            self._loading, self._retry_at = asyncio.create_task(self._attempt()), float("inf")
        loaded = await asyncio.shield(self._loading)
        if isinstance(loaded, SetupError):
            advice = "" if self._variable in str(loaded) else f" {self._variable} chooses that model."
            raise SetupError(f"{loaded}{advice}")
        return loaded

    async def _attempt(self) -> T | SetupError:
        try:
            return await self._load()
        except (SetupError, OSError) as error:
            self._retry_at = time.monotonic() + RETRY_SECONDS
            return SetupError(str(error))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await cancel([self._loading] if self._loading else [])
