"""/healthz, /readyz and /metrics. They need no key."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from citebus.errors import CitebusError

# Raises a CitebusError when the replica can't do its work.
Check = Callable[[], Awaitable[object]]

CHECK_SECONDS = 3


def probe_routes(checks: Sequence[Check]) -> list[Route]:
    async def alive(_: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def ready(_: Request) -> Response:
        try:
            async with asyncio.timeout(CHECK_SECONDS):
                for check in checks:
                    await check()
        except (CitebusError, TimeoutError) as error:
            return JSONResponse({"status": "not ready", "cause": str(error) or "A check gave no reply."}, 503)
        return JSONResponse({"status": "ok"})

    async def metrics(_: Request) -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    return [Route("/healthz", alive), Route("/readyz", ready), Route("/metrics", metrics)]
