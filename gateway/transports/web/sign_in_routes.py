"""Signing in to the Studio by authorization code with PKCE, and what programs need to find the identity provider."""

import secrets
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from citebus.errors import AuthenticationError, CitebusError
from citebus.settings import Settings

from ..addresses import RESOURCE_METADATA, public_url
from ..json_messages import error_response

if TYPE_CHECKING:
    from ...identity.sessions import Sessions

# The first holds a sign-in's state, nonce and verifier, so that any gateway can finish it, and only for this browser.
# The second hands the session's secret to the page, and keeps it out of the browser's history.
PENDING, FINISHED = "citebus_sign_in", "citebus_session"
PENDING_SECONDS, FINISHED_SECONDS = 600, 60
_PRIVATE = {"cache-control": "no-store", "referrer-policy": "no-referrer"}


def sign_in_routes(sessions: "Sessions | None", settings: Settings) -> list[Route]:
    async def methods(_: Request) -> Response:
        return JSONResponse({"single_sign_on": bool(sessions and settings.oidc.client_id)})

    async def resource(request: Request) -> Response:
        address = public_url(settings, request) + ("/mcp" if request.url.path.endswith("/mcp") else "")
        facts = {"resource": address, "resource_name": "Citebus", "bearer_methods_supported": ["header"]}
        return JSONResponse(facts | {"authorization_servers": [settings.oidc.issuer]})

    routes = [Route("/auth/methods", methods)]
    if sessions and settings.oidc.audience:
        routes += Route(RESOURCE_METADATA, resource), Route(f"{RESOURCE_METADATA}/mcp", resource)
    if sessions and settings.oidc.client_id:
        flow = _Flow(sessions, settings)
        routes += Route("/auth/sign-in", flow.start), Route("/auth/callback", flow.finish)
        routes.append(Route("/auth/session", flow.hand_over, methods=["POST"]))
    return routes


@dataclass(frozen=True)
class _Flow:
    sessions: "Sessions"
    settings: Settings

    async def start(self, request: Request) -> Response:
        state, nonce, verifier = (secrets.token_urlsafe(48) for _ in range(3))
        try:
            link = await self.sessions.provider.sign_in_link(self._callback(request), state, nonce, verifier)
        except CitebusError as error:
            return _refusal(error)
        response = RedirectResponse(link, 303, _PRIVATE)
        return self._with_cookie(response, request, PENDING, f"{state}.{nonce}.{verifier}", PENDING_SECONDS)

    async def finish(self, request: Request) -> Response:
        try:
            secret = await self._session(request)
        except CitebusError as error:
            return _refusal(error)
        response = RedirectResponse(f"{public_url(self.settings, request)}/#signed-in", 303, _PRIVATE)
        self._with_cookie(response, request, PENDING, "", 0)
        return self._with_cookie(response, request, FINISHED, secret, FINISHED_SECONDS)

    async def hand_over(self, request: Request) -> Response:
        response = JSONResponse({"key": request.cookies.get(FINISHED, "")}, headers=_PRIVATE)
        return self._with_cookie(response, request, FINISHED, "", 0)

    async def _session(self, request: Request) -> str:
        pending, given = request.cookies.get(PENDING, "").split("."), request.query_params
        if len(pending) != 3 or not secrets.compare_digest(pending[0].encode(), given.get("state", "").encode()):
            raise AuthenticationError("This sign-in was not begun in this browser, or is over. Sign in again.")
        issuer = self.settings.oidc.issuer
        if "code" not in given or given.get("iss", issuer) != issuer:
            raise AuthenticationError("The identity provider did not sign you in.")
        _, nonce, verifier = pending
        tokens = await self.sessions.provider.redeem(self._callback(request), given["code"], verifier)
        return await self.sessions.begin(tokens, nonce)

    def _callback(self, request: Request) -> str:
        return f"{public_url(self.settings, request)}/auth/callback"

    def _with_cookie(self, response: Response, request: Request, name: str, value: str, seconds: int) -> Response:
        own = urlsplit(public_url(self.settings, request))
        path, is_secure = f"{own.path}/auth", own.scheme == "https"
        response.set_cookie(name, value, seconds, path=path, secure=is_secure, httponly=True, samesite="lax")
        return response


def _refusal(error: CitebusError) -> Response:
    """A person reads this, in place of the Studio."""
    return PlainTextResponse(f"{error}\n", error_response(error).status_code, _PRIVATE)
