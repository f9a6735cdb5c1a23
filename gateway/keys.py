"""Who is calling, and what they may see. The admin key sees every connection."""

import hmac
import secrets
from dataclasses import dataclass
from pathlib import Path

from citebus.catalog import Catalog, scopes
from citebus.datafiles import locked, write_atomically
from citebus.errors import AuthenticationError, SetupError
from citebus.system.running import admin_key_file
from citebus.v1.node_pb2 import Scope


@dataclass(frozen=True)
class Caller:
    scope: Scope


class Keys:
    def __init__(self, data_dir: Path, catalog: Catalog) -> None:
        self._catalog = catalog
        file = admin_key_file(data_dir)
        with locked(data_dir / "catalog.lock", wait=True):
            if not file.exists():
                write_atomically(file, f"cb_{secrets.token_urlsafe(32)}\n".encode())
        self._admin_key = file.read_bytes().strip()
        if not self._admin_key:
            raise SetupError(f"{file} is empty. Delete it, and the next start writes a new key.")

    async def authenticate(self, authorization: str) -> Caller:
        scheme, _, key = authorization.strip().partition(" ")
        if scheme.lower() != "bearer" or not key:
            raise AuthenticationError(
                "The request has no API key. Set CITEBUS_API_KEY, or send 'authorization: Bearer KEY'."
            )
        if not hmac.compare_digest(key.strip().encode(), self._admin_key):
            raise AuthenticationError("The API key is wrong. The admin key is in admin.key in the data folder.")
        return Caller(await self._catalog.read(scopes.everything))
