"""Who is calling, whether their role is enough, and how often they may call."""

import time
from collections.abc import Mapping

from citebus.catalog import Catalog, keys
from citebus.catalog.keys import Caller
from citebus.errors import AuthenticationError, BusyError, SetupError
from citebus.runtime.datafiles import locked, write_atomically
from citebus.runtime.running import admin_key_file
from citebus.settings import Settings
from citebus.v1.access_pb2 import Key


class Keys:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._settings = settings
        self._catalog = catalog
        # For each key, the requests that it had left, and when.
        self._buckets: dict[str, tuple[float, float]] = {}

    async def start(self) -> None:
        await self._catalog.write(keys.set_admin_key, self._admin_key())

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
        caller = await self._catalog.read(keys.holder, secret.strip().encode())
        self._count(caller.key)
        return caller

    def _count(self, key: Key) -> None:
        """A key may save up one second's worth of requests."""
        rate, now = key.requests_per_second or self._settings.limits.requests_per_second, time.monotonic()
        left, then = self._buckets.get(key.id, (float("inf"), now))
        left = min(left + (now - then) * rate, max(rate, 1))
        if left < 1:
            whose = "its own" if key.requests_per_second else "CITEBUS_LIMITS__REQUESTS_PER_SECOND"
            raise BusyError(f"The key is over the limit of {rate:g} requests a second ({whose}). Wait, and try again.")
        self._buckets[key.id] = left - 1, now
