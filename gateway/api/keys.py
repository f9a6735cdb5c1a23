"""Who is calling, whether their role is enough, and how often they may call."""

import asyncio
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING

from citebus.catalog import Catalog, keys, people
from citebus.catalog.keys import Caller, UnknownKeyError
from citebus.errors import AuthenticationError, BusyError, SetupError
from citebus.runtime.datafiles import locked, write_atomically
from citebus.runtime.running import admin_key_file
from citebus.settings import Settings

if TYPE_CHECKING:
    from ..identity.sessions import Sessions


class Keys:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._settings = settings
        self._catalog = catalog
        # For each key, the requests that it had left, and when.
        self._buckets: dict[str, tuple[float, float]] = {}
        self.sessions: Sessions | None = None
        if settings.oidc.issuer:
            # Its libraries are slow to load.
            from ..identity import sessions

            self.sessions = sessions.Sessions(settings.oidc, catalog)

    async def start(self) -> None:
        await self._catalog.write(keys.set_admin_key, self._admin_key())
        await self._catalog.write(people.end_all_but, self._settings.oidc.issuer)

    def _admin_key(self) -> bytes:
        if self._settings.admin_key:
            return self._settings.admin_key.get_secret_value().strip().encode()
        file = admin_key_file(self._settings.data_dir)
        with locked(self._settings.data_dir / "catalog.lock", wait=True):
            if not file.exists():
                write_atomically(file, f"{keys.new_secret()}\n".encode())
        if secret := file.read_bytes().strip():
            return secret
        raise SetupError(f"{file} is empty. Delete it, and the next start writes a new key.")

    async def authenticate(self, headers: Mapping[str, str]) -> Caller:
        scheme, _, secret = headers.get("authorization", "").strip().partition(" ")
        if scheme.lower() != "bearer" or not secret:
            raise AuthenticationError(
                "The request has no API key. Set CITEBUS_API_KEY, or send 'authorization: Bearer KEY'."
            )
        caller = await self._holder(secret.strip())
        self._count(caller)
        return caller

    async def _holder(self, secret: str) -> Caller:
        try:
            caller = await keys.remembered_holder(self._catalog, secret.encode())
        except UnknownKeyError as error:
            if self.sessions and self.sessions.may_be_a_token(secret):
                return await self.sessions.holder_of_token(secret)
            raise AuthenticationError(str(error)) from None
        if self.sessions and caller.recheck_at is not None and caller.recheck_at <= time.time():
            # A caller who leaves must not cut a renewal short, which would lose the new refresh token.
            return await asyncio.shield(self.sessions.confirmed(caller, secret.encode()))
        return caller

    def _count(self, caller: Caller) -> None:
        """A key may save up one second's worth of requests. A person's sessions and tokens count as one key."""
        key = caller.key
        bucket = caller.principal_id if key.kind else key.id
        rate, now = key.requests_per_second or self._settings.limits.requests_per_second, time.monotonic()
        left, then = self._buckets.get(bucket, (float("inf"), now))
        left = min(left + (now - then) * rate, max(rate, 1))
        if left < 1:
            whose = "its own" if key.requests_per_second else "CITEBUS_LIMITS__REQUESTS_PER_SECOND"
            raise BusyError(f"The key is over the limit of {rate:g} requests a second ({whose}). Wait, and try again.")
        self._buckets[bucket] = left - 1, now
