"""Runs the main coroutine of a process, stops it on a signal, and turns every failure into a sentence."""

import asyncio
import io
import logging
import os
import signal
import sys
from collections.abc import Coroutine
from typing import Any

from citebus.errors import CitebusError
from citebus.runtime.terminal import fail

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
