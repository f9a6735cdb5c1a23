"""The channel and the key that all of a client's calls share."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

from grpc.aio import UnaryUnaryMultiCallable

from citebus.client.channel import locate, open_channel, translated
from citebus.errors import BusyError
from citebus.settings import load_settings

T = TypeVar("T")
Request = TypeVar("Request")

# Each is followed by a wait of half a second on average.
TRIES_AT_THE_RATE_LIMIT = 600


class Caller:
    def __init__(
        self, address: str | None = None, api_key: str | None = None, *, tls: bool | Path | None = None
    ) -> None:
        self._settings = settings = load_settings()
        self.address, key = locate(address, api_key, settings)
        self._headers = (("authorization", f"Bearer {key}"),) if key else ()
        self._channel = open_channel(self.address, (settings.tls.ca_file or False) if tls is None else tls)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._channel.close()

    async def _call(self, rpc: "UnaryUnaryMultiCallable[Request, T]", kind: type[Request], /, **fields: Any) -> T:
        with translated(self.address):
            return await rpc(kind(**fields), metadata=self._headers)

    async def _pages(
        self,
        rpc: "UnaryUnaryMultiCallable[Request, Any]",
        kind: type[Request],
        items: str,
        limit: int | None,
        **fields: Any,
    ) -> list[Any]:
        """`items` names the list in each page."""
        page = await self._call(rpc, kind, **fields)
        found = list(getattr(page, items))
        while page.next_page_token and (limit is None or len(found) < limit):
            page = await self._patiently(partial(self._call, rpc, kind, page_token=page.next_page_token, **fields))
            found += getattr(page, items)
        return found[:limit]

    async def _patiently(self, call: Callable[[], Awaitable[T]]) -> T:
        """For the several requests that make up one method, which a key's rate limit should only slow down."""
        for _ in range(TRIES_AT_THE_RATE_LIMIT):
            with suppress(BusyError), translated(self.address):
                return await call()
            await asyncio.sleep(random.random())
        with translated(self.address):
            return await call()
