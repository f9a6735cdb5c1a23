"""The address at which callers reach the HTTP port."""

from urllib.parse import urlsplit

from starlette.requests import Request

from citebus.settings import Settings

RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
_LOOPBACK = "localhost", "127.0.0.1", "::1"


def public_url(settings: Settings, request: Request) -> str:
    """With no slash at its end."""
    return (settings.public_url or str(request.base_url)).rstrip("/")


def is_own_origin(settings: Settings, request: Request, origin: str) -> bool:
    """The Host header alone proves nothing, since a page can point a name of its own at this server."""
    public = urlsplit(settings.public_url.lower())
    if settings.public_url and origin.lower() == f"{public.scheme}://{public.netloc}":
        return True
    return request.url.hostname in _LOOPBACK and origin == f"{request.url.scheme}://{request.url.netloc}"
