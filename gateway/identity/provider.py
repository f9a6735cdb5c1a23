"""Talks to the identity provider, and checks what it has signed."""

import asyncio
import logging
import ssl
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from authlib.integrations.httpx_client import AsyncOAuth2Client, OAuthError
from joserfc import jwt
from joserfc.errors import ExpiredTokenError, InvalidKeyIdError, JoseError
from joserfc.jwk import KeySet

from citebus.errors import AuthenticationError, SetupError, UnavailableError
from citebus.settings import OidcSettings

log = logging.getLogger(__name__)

# Only those with a public key, so that neither "none" nor a shared secret signs a token.
ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA", "Ed25519"]
TIMEOUT_SECONDS = 10
# By which the two clocks may differ.
LEEWAY_SECONDS = 30
# A signing key that the provider has withdrawn is dropped within the first. A new one is looked for once in the second.
KEYS_KEPT_SECONDS, FEWEST_SECONDS_BETWEEN_FETCHES = 600, 2


class Provider:
    def __init__(self, settings: OidcSettings) -> None:
        self._settings = settings
        self._tls = ssl.create_default_context(cafile=settings.ca_file)
        self._metadata: dict[str, Any] = {}
        self._keys = KeySet([])
        self._fetched_at = float("-inf")
        self._fetching = asyncio.Lock()

    async def sign_in_link(self, redirect_uri: str, state: str, nonce: str, verifier: str) -> str:
        await self._fetch(KEYS_KEPT_SECONDS)
        async with self._client(redirect_uri) as client:
            link, _ = client.create_authorization_url(
                self._metadata["authorization_endpoint"], state, verifier, nonce=nonce
            )
        return str(link)

    async def redeem(self, redirect_uri: str, code: str, verifier: str) -> dict[str, Any]:
        await self._fetch(KEYS_KEPT_SECONDS)
        async with self._client(redirect_uri) as client:
            return dict(await client.fetch_token(self._metadata["token_endpoint"], code=code, code_verifier=verifier))

    async def refresh(self, refresh_token: str) -> dict[str, Any]:
        await self._fetch(KEYS_KEPT_SECONDS)
        async with self._client() as client:
            # With no scope, it asks for those that were granted.
            client.scope = None
            return dict(await client.refresh_token(self._metadata["token_endpoint"], refresh_token))

    async def user_info(self, access_token: str) -> dict[str, Any]:
        """Empty if the provider does not tell."""
        if "userinfo_endpoint" not in self._metadata:
            return {}
        async with self._client() as client:
            headers = {"authorization": f"Bearer {access_token}"}
            reply = await client.request(
                "GET", self._metadata["userinfo_endpoint"], withhold_token=True, headers=headers
            )
            return {} if reply.is_client_error else dict(reply.raise_for_status().json())

    async def claims_of(self, token: str, audience: str) -> dict[str, Any]:
        """Of a token that this provider signed for the audience, and that has not expired."""
        expected = jwt.JWTClaimsRegistry(
            leeway=LEEWAY_SECONDS,
            iss={"essential": True, "value": self._settings.issuer},
            aud={"essential": True, "value": audience},
            sub={"essential": True},
            exp={"essential": True},
            iat={"essential": True},
        )
        try:
            claims = await self._verified(token)
            expected.validate(claims)
        except ExpiredTokenError:
            raise AuthenticationError("The token has expired. Sign in again.") from None
        except (JoseError, ValueError, TypeError, AttributeError):
            raise AuthenticationError("The token is not one that the identity provider gave for Citebus.") from None
        return claims

    async def _verified(self, token: str) -> dict[str, Any]:
        await self._fetch(KEYS_KEPT_SECONDS)
        try:
            return jwt.decode(token, self._keys, ALGORITHMS).claims
        except InvalidKeyIdError:
            await self._fetch(FEWEST_SECONDS_BETWEEN_FETCHES)
            return jwt.decode(token, self._keys, ALGORITHMS).claims

    async def _fetch(self, unless_within: float) -> None:
        async with self._fetching:
            if time.monotonic() - self._fetched_at < unless_within:
                return
            async with self._client() as client:

                async def get(url: str) -> Any:
                    return (await client.request("GET", url, withhold_token=True)).raise_for_status().json()

                metadata = await get(f"{self._settings.issuer.rstrip('/')}/.well-known/openid-configuration")
                if metadata["issuer"] != self._settings.issuer:
                    raise SetupError(f"CITEBUS_OIDC__ISSUER must be as the provider spells it: {metadata['issuer']}")
                self._metadata, self._keys = metadata, KeySet.import_key_set(await get(metadata["jwks_uri"]))
            self._fetched_at = time.monotonic()

    @asynccontextmanager
    async def _client(self, redirect_uri: str | None = None) -> AsyncIterator[Any]:
        secret = self._settings.client_secret
        client = AsyncOAuth2Client(
            self._settings.client_id,
            secret.get_secret_value() if secret else None,
            scope=self._settings.scopes,
            redirect_uri=redirect_uri,
            code_challenge_method="S256",
            timeout=TIMEOUT_SECONDS,
            verify=self._tls,
        )
        try:
            async with client:
                yield client
        except OAuthError as error:
            log.warning("The identity provider refused a sign-in or its renewal: %s", error.error)
            raise AuthenticationError("The identity provider refused the sign-in. Sign in again.") from None
        except (httpx2.HTTPError, JoseError, ValueError, KeyError) as error:
            log.warning("The identity provider failed: %s", type(error).__name__)
            raise UnavailableError("The identity provider cannot be used now (CITEBUS_OIDC__ISSUER).") from None
