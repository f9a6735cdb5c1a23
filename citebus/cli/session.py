"""Runs a command: finds or starts the system, and turns every failure into a sentence."""

import asyncio
import io
import logging
import os
import signal
import sys
from collections.abc import AsyncIterator, Collection, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING, Any

from citebus.cli.output import fail
from citebus.errors import CitebusError
from citebus.settings import Settings, TlsSettings, load_settings
from citebus.system.running import find_running

# Imported where they are used, so that --help and a service's process don't wait for them.
if TYPE_CHECKING:
    from citebus.client import AsyncClient

INTERRUPTED = 130


def run(command: Coroutine[Any, Any, bool | None], *, interrupted: int = INTERRUPTED) -> None:
    """Exits with 1 when the command raises or returns False."""
    logging.basicConfig(format="%(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A document may have letters that the terminal lacks.
    # It logs each retry of a download that is reported anyway.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        succeeded = asyncio.run(_stoppable(command))
    except (KeyboardInterrupt, asyncio.CancelledError):
        sys.exit(interrupted)
    except BrokenPipeError:
        raise  # Click knows how to end quietly.
    except CitebusError as error:
        fail(str(error))
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
    except Exception as error:
        if os.environ.get("CITEBUS_DEBUG"):
            raise
        fail(f"Citebus failed ({type(error).__name__}: {error}). Set CITEBUS_DEBUG=1 to see where.")
    sys.exit(1 if succeeded is False else 0)


async def _stoppable(command: Coroutine[Any, Any, bool | None]) -> bool | None:
    """The first signal starts an orderly stop. After it, only Ctrl-C counts, and ends the process at once."""
    loop, task = asyncio.get_running_loop(), asyncio.current_task()

    def stop(received: signal.Signals) -> None:
        if received is signal.SIGINT:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
        if task and not task.cancelling():
            task.cancel()

    for each in signal.SIGINT, signal.SIGTERM:
        loop.add_signal_handler(each, stop, each)
    return await command


def is_running(settings: Settings | None = None) -> bool:
    """False when a command would start the system for itself."""
    settings = settings or load_settings()
    return bool(settings.address or find_running(settings.data_dir))


@asynccontextmanager
async def connected(
    services: Collection[str] | None = None, settings: Settings | None = None
) -> AsyncIterator["AsyncClient"]:
    """If the system has to be started, `services` names those that the command needs."""
    from citebus.client import AsyncClient
    from citebus.client.channel import own_admin_key

    settings = settings or load_settings()
    async with AsyncExitStack() as stack:
        address = key = None
        if not is_running(settings):
            from citebus.bus import MemoryTransport
            from citebus.system.embedded import started, turn
            from citebus.system.services import service_names

            if await stack.enter_async_context(turn(settings)) is None:
                own = settings.model_copy(
                    update={
                        "host": "127.0.0.1",
                        "grpc_port": 0,
                        "http_port": 0,
                        "drain_seconds": 0,
                        "tls": TlsSettings(),
                    }
                )
                names = service_names() if services is None else services
                address = (await stack.enter_async_context(started(own, MemoryTransport(), names))).address
                key = None if settings.api_key else own_admin_key(settings)
        yield await stack.enter_async_context(AsyncClient(address, key, tls=False if address else None))
