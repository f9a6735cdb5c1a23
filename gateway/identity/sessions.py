"""Turns a sign-in or an access token into a caller, and has the provider confirm a session from time to time."""

import base64
import hashlib
import time
from typing import Any

from cryptography.fernet import Fernet

from citebus.catalog import Catalog, audit, keys, people
from citebus.catalog.keys import Caller
from citebus.catalog.people import Credential, Person
from citebus.errors import AuthenticationError, CitebusError, ForbiddenError
from citebus.settings import OidcSettings
from citebus.v1.access_pb2 import KEY_KIND_SESSION, KEY_KIND_TOKEN

from .groups import Groups
from .provider import TIMEOUT_SECONDS, Provider

UNMAPPED = "None of your groups has access to Citebus. Ask an admin."
LONGEST_TOKEN = 16_384


class Sessions:
    def __init__(self, settings: OidcSettings, catalog: Catalog) -> None:
        self.provider = Provider(settings)
        self._settings = settings
        self._catalog = catalog
        self._groups = Groups(settings)

    async def begin(self, tokens: dict[str, Any], nonce: str) -> str:
        """Gives the secret of a new session. With no refresh token, it lasts only until its first recheck."""
        claims = await self.provider.claims_of(tokens.get("id_token", ""), self._settings.client_id)
        if claims.get("nonce") != nonce or claims.get("azp", self._settings.client_id) != self._settings.client_id:
            raise AuthenticationError("The identity provider's answer is for another sign-in. Sign in again.")
        secret, recheck_at = keys.new_secret().encode(), self._next_recheck()
        end = time.time() + self._settings.session_hours * 3600
        credential = Credential(KEY_KIND_SESSION, nonce, secret, min(end, recheck_at))
        if refresh_token := tokens.get("refresh_token"):
            renewal = _lock_of(secret).encrypt(refresh_token.encode())
            credential = Credential(KEY_KIND_SESSION, nonce, secret, end, recheck_at, renewal)
        await self._admit(await self._person(claims, tokens), credential)
        return secret.decode()

    def may_be_a_token(self, secret: str) -> bool:
        return bool(self._settings.audience) and secret.count(".") == 2 and len(secret) <= LONGEST_TOKEN

    async def holder_of_token(self, token: str) -> Caller:
        """It is checked once. From then on it is a key, which an admin can revoke."""
        claims = await self.provider.claims_of(token, self._settings.audience)
        if "nonce" in claims:
            raise AuthenticationError("That is an ID token. Send an access token.")
        if claims["exp"] <= time.time():
            raise AuthenticationError("The token has expired. Sign in again.")
        if self._groups.named_in(claims) is None:
            # It says nothing of the person's groups, so their other sessions and tokens stay as they are.
            raise ForbiddenError(f"The token names no groups (CITEBUS_OIDC__GROUPS_CLAIM). {UNMAPPED}")
        signed_part = token.rpartition(".")[0]
        credential = Credential(KEY_KIND_TOKEN, signed_part, token.encode(), float(claims["exp"]))
        return await self._admit(self._groups.person(claims), credential)

    async def confirmed(self, caller: Caller, secret: bytes) -> Caller:
        """Of a session whose recheck is due. While one request asks the provider, the others pass."""
        key_id = caller.key.id
        renewal = await self._catalog.write(people.claim_recheck, key_id, 3 * TIMEOUT_SECONDS)
        if renewal is None:
            return caller
        lock = _lock_of(secret)
        try:
            tokens = await self.provider.refresh(lock.decrypt(renewal).decode())
            if newer := tokens.get("refresh_token"):
                renewal = lock.encrypt(newer.encode())
            await self._catalog.write(people.note, await self._person_now(tokens))
        except AuthenticationError:
            await self._catalog.write(keys.revoke, audit.SYSTEM, key_id)
            raise
        except CitebusError:
            await self._catalog.write(people.set_recheck, key_id, 0, renewal)
            raise
        await self._catalog.write(people.set_recheck, key_id, self._next_recheck(), renewal)
        return await self._catalog.read(keys.again, caller)

    def _next_recheck(self) -> float:
        return time.time() + self._settings.recheck_minutes * 60

    async def _person_now(self, tokens: dict[str, Any]) -> Person:
        """A provider need not send an ID token with a renewal."""
        if "id_token" in tokens:
            return await self._person(
                await self.provider.claims_of(tokens["id_token"], self._settings.client_id), tokens
            )
        told = await self.provider.user_info(tokens["access_token"])
        if "sub" not in told:
            raise AuthenticationError("The identity provider did not confirm the session. Sign in again.")
        return self._groups.person(told | {"iss": self._settings.issuer, "iat": int(time.time())})

    async def _person(self, claims: dict[str, Any], tokens: dict[str, Any]) -> Person:
        """Some providers give the groups only when they are asked for the user's details."""
        if self._groups.named_in(claims) is None:
            told = await self.provider.user_info(tokens["access_token"])
            if told.get("sub") == claims["sub"]:
                claims = told | claims
        return self._groups.person(claims)

    async def _admit(self, person: Person, credential: Credential) -> Caller:
        caller = await self._catalog.write(people.admit, person, credential)
        if caller is None:
            raise ForbiddenError(UNMAPPED)
        return caller


def _lock_of(secret: bytes) -> Fernet:
    """The catalog has only another hash of the secret, so a copy of it gives no refresh token away."""
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(b"renewal " + secret).digest()))
