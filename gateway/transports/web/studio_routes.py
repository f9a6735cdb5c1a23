"""The Studio's page and its assets, which the package's build has compiled."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

BUNDLE = Path(__file__).with_name("static")
_POLICY = (
    "default-src 'none'",
    # WebAssembly decodes the images of scanned PDFs.
    "script-src 'self' 'wasm-unsafe-eval'",
    "style-src 'self'",
    "font-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "worker-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "content-security-policy": "; ".join(_POLICY),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
}
_MISSING = """\
The Studio is not part of this installation of Citebus. The API and the command line work without it.

It is compiled when Citebus is installed, which needs Node.js 20.19 or later, and npm with access to a registry.
Install those, and then install Citebus again: run `make run` in a checkout, or else
`pip install --force-reinstall --no-deps --no-cache-dir --verbose` with the same source as before.
"""


def studio_routes(bundle: Path = BUNDLE) -> list[Route]:
    assets = StaticFiles(directory=bundle / "assets", check_dir=False)

    async def page(_: Request) -> Response:
        if not (bundle / "index.html").exists():
            return PlainTextResponse(_MISSING, 501, _HEADERS)
        return FileResponse(bundle / "index.html", headers=_HEADERS)

    async def asset(request: Request) -> Response:
        response = await assets.get_response(request.path_params["path"], request.scope)
        # A worker takes its policy from its own script's reply.
        response.headers.update(_HEADERS)
        # All but the licences and the folders of pdf.js are named by their content, and so never change.
        is_hashed = "/" not in request.path_params["path"] and not request.url.path.endswith(".txt")
        response.headers["cache-control"] = "max-age=31536000, immutable" if is_hashed else "no-cache"
        return response

    return [Route("/", page), Route("/assets/{path:path}", asset)]
