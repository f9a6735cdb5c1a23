"""Calls one API: at its pace, again after a passing fault, and not at all for what the cache has."""

import asyncio
import json
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import quote_plus, urlencode

from citebus.runtime.times import DAY
from citebus.settings import MIB, ProviderSettings, ResearchSettings

from ..cache import Cache, key_of
from ..formats.cleaning import clean
from .api import MISSHAPEN, Api, ProviderError

if TYPE_CHECKING:
    from httpx2 import AsyncClient, Response

T = TypeVar("T")

LARGEST_REPLY = 32 * MIB
# A provider that asks for a longer wait is given up on, until that time is over.
LONGEST_WAIT = 30
FIRST_BACKOFF = 0.5
LONGEST_COMPLAINT = 200


class _PassingError(ProviderError):
    """Trying again may help."""


class Fetcher:
    """A replica has one for each API, so that its runs keep the pace together."""

    def __init__(self, api: Api, own: ProviderSettings, settings: ResearchSettings, cache: Cache) -> None:
        self.api = api
        self._url = (own.base_url or api.public_url * settings.public_apis).rstrip("/")
        pace = own.seconds_between_requests
        self._interval = api.seconds_between_requests if pace is None else pace
        self._settings = settings
        self._cache = cache
        self._turn = asyncio.Lock()
        self._connection = asyncio.Lock() if api.takes_one_connection else nullcontext()
        self._next_at = 0.0

    async def get(
        self, client: "AsyncClient", path: str, parameters: Mapping[str, object], parse: Callable[[bytes], T]
    ) -> T:
        if not self._url:
            raise ProviderError("It has no base URL, and public ones are off (CITEBUS_RESEARCH__PUBLIC_APIS).")
        url = f"{self._url}{path}?{urlencode({name: value for name, value in parameters.items() if value})}"
        for body in (await self._cache.get([key_of(url)])).values():
            return _parsed(body, parse)
        attempt = 1
        while True:
            try:
                found = _parsed(body := await self._request(client, url), parse)
            except _PassingError as error:
                if attempt == self._settings.attempts:
                    raise ProviderError(
                        f"{error} It was tried {attempt} times." if attempt > 1 else str(error)
                    ) from None
                self._hold_off(FIRST_BACKOFF * 2 ** (attempt - 1))
                attempt += 1
            else:
                await self._cache.put({key_of(url): body}, self._settings.cache_hours * 3600)
                return found

    async def _request(self, client: "AsyncClient", url: str) -> bytes:
        import httpx2

        own = urlencode({name: value for name, value in self.api.own_parameters.items() if value})
        headers = {name: value for name, value in self.api.headers.items() if value}
        seconds, body = self._settings.request_timeout_seconds, bytearray()
        async with self._connection:
            await self._wait_for_turn()
            # The library's own messages may hold the URL, and with it the key.
            try:
                async with (
                    asyncio.timeout(seconds),
                    client.stream("GET", f"{url}&{own}".rstrip("&"), headers=headers) as response,
                ):
                    async for piece in response.aiter_bytes():
                        body += piece
                        if len(body) > LARGEST_REPLY:
                            raise ProviderError(f"Its reply has more than {LARGEST_REPLY:,} bytes.")
            except TimeoutError:
                # To try again would keep the whole run waiting as long again.
                raise ProviderError(f"It did not answer in {seconds:g} seconds.") from None
            except httpx2.ConnectError:
                raise _PassingError("It cannot be reached.") from None
            except (httpx2.LocalProtocolError, httpx2.InvalidURL, UnicodeError):
                raise ProviderError("Its base URL or its API key has characters that cannot be sent.") from None
            except httpx2.HTTPError:
                raise _PassingError("Its reply was cut off.") from None
        if response.status_code != 200:
            raise self._refusal(response, bytes(body))
        return bytes(body)

    async def _wait_for_turn(self) -> None:
        async with self._turn:
            while (wait := self._next_at - time.monotonic()) > 0:
                if wait > max(LONGEST_WAIT, self._interval):
                    raise ProviderError(f"It asked for a pause, of which {wait:,.0f} seconds are left.")
                await asyncio.sleep(wait)
            self._hold_off(self._interval)

    def _hold_off(self, seconds: float) -> None:
        self._next_at = max(self._next_at, time.monotonic() + seconds)

    def _refusal(self, response: "Response", body: bytes) -> ProviderError:
        status, wait = response.status_code, _retry_after(response.headers.get("retry-after", ""))
        said = f"It answered {status}{self._complaint(body)}."
        if status != 429 and status < 500:
            return ProviderError(said)
        self._hold_off(wait)
        if wait > LONGEST_WAIT:
            return ProviderError(f"{said} It asks for a pause of {wait:,.0f} seconds.")
        # OpenAlex's budget is for a day. A limit for each second comes with a short Retry-After.
        if not wait and response.headers.get("x-ratelimit-remaining") == "0":
            return ProviderError(f"{said} Its budget of requests is spent.")
        return _PassingError(said)

    def _complaint(self, body: bytes) -> str:
        said = ""
        with suppress(*MISSHAPEN):
            said = clean(self.api.complaint(body if body.lstrip().startswith(b"<") else json.loads(body)))
        if key := self.api.credentials.api_key:
            said = said.replace(key, "…").replace(quote_plus(key), "…")
        return f" ({said[:LONGEST_COMPLAINT].rstrip('. ')})" if said else ""


def _parsed(body: bytes, parse: Callable[[bytes], T]) -> T:
    try:
        return parse(body)
    except MISSHAPEN:
        raise _PassingError("Its reply was cut off, or is not what its API should send.") from None


def _retry_after(header: str) -> float:
    """Seconds, or a date. A day at most, so that one wrong header cannot shut a provider out for good."""
    try:
        seconds = float(header) if header[:1].isdigit() else parsedate_to_datetime(header).timestamp() - time.time()
    except ValueError:
        return 0
    return min(max(seconds, 0), DAY)
