"""Reads each file in a parser process, under a time and a memory cap, so that a bad file fails alone."""

import asyncio
import json
import os
import signal
import sys
import time
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from citebus.errors import CitebusError, InvalidInputError, UnavailableError
from citebus.runtime.tasks import background
from citebus.settings import Settings

from .extracted import Extracted
from .options import options_from

Report = Callable[[str], Awaitable[None]]

# With -P, a file such as email.py in the working folder is not imported.
PROGRAM = sys.executable, "-P", "-m", f"{__package__}.parser"
IDLE_SECONDS = 30
# After longer work a process may be holding much memory, and a new one costs little by comparison.
HEAVY_SECONDS = 3


class Parsers:
    """A process starts when a file needs one, reads the files that follow, and ends when none has for a while."""

    def __init__(self, settings: Settings) -> None:
        self._limits = settings.limits
        self._options = options_from(settings)
        self._idle: list[tuple[Process, float]] = []

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with background(self._retire()):
                yield
        finally:
            await asyncio.gather(*(_end(process) for process, _ in self._idle))

    async def parse(self, name: str, path: Path, report: Report) -> Extracted:
        process, answer, started = await self._take(), {}, time.monotonic()
        try:
            async with asyncio.timeout(self._limits.parse_seconds):
                answer = await _ask(process, {"name": name, "path": str(path), "options": self._options}, report)
        except TimeoutError:
            raise InvalidInputError(
                f"Reading the file took longer than the limit of {self._limits.parse_seconds:g} seconds "
                "(CITEBUS_LIMITS__PARSE_SECONDS). Split it, or raise the limit."
            ) from None
        finally:
            if answer and "fault" not in answer and time.monotonic() < started + HEAVY_SECONDS:
                self._idle.append((process, time.monotonic()))
            else:
                await _end(process)
        if "extracted" in answer:
            return Extracted.from_json(answer["extracted"])
        if "refusal" in answer:
            raise InvalidInputError(answer["refusal"])
        raise self._failure(answer.get("fault", ""), process.returncode or 0)

    async def _take(self) -> Process:
        while self._idle:
            if (process := self._idle.pop()[0]).returncode is None:
                return process
            await _end(process)
        caps = str(self._limits.parse_memory_bytes), str(self._limits.parse_seconds)
        no_secrets = {name: value for name, value in os.environ.items() if not name.startswith(("CITEBUS_", "AWS_"))}
        try:
            return await asyncio.create_subprocess_exec(
                *PROGRAM,
                *caps,
                stdin=PIPE,
                stdout=PIPE,
                # What a library says of a file may quote it.
                stderr=DEVNULL,
                limit=sys.maxsize,
                # The space that malloc sets aside for each thread, and NumPy for each core, counts against the cap.
                env=no_secrets | {"MALLOC_ARENA_MAX": "1", "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,
            )
        except OSError as error:
            raise UnavailableError(f"The ingest service cannot start a parser: {error.strerror}.") from None

    def _failure(self, fault: str, status: int) -> CitebusError:
        memory = (
            f"the limit of {self._limits.parse_memory_bytes:,} bytes of memory (CITEBUS_LIMITS__PARSE_MEMORY_BYTES)"
        )
        if fault == "MemoryError":
            return InvalidInputError(f"Reading the file takes more than {memory}. Split it, or raise the limit.")
        if not fault and status == -signal.SIGTERM:
            # A service manager stops every process of the service at once, which is no fault of the file's.
            return UnavailableError("The parser was stopped.")
        # Compiled libraries abort when they get no memory, just as they do at a fault.
        cause = fault or (signal.strsignal(-status) if status < 0 else f"status {status}")
        return InvalidInputError(
            f"The parser failed on this file ({cause}). It is damaged, or takes more than {memory}. "
            "Save it again, or split it."
        )

    async def _retire(self) -> None:
        while True:
            await asyncio.sleep(IDLE_SECONDS / 3)
            while self._idle and self._idle[0][1] < time.monotonic() - IDLE_SECONDS:
                await _end(self._idle.pop(0)[0])


async def _ask(process: Process, request: dict[str, Any], report: Report) -> dict[str, Any]:
    """Empty if the process ended first."""
    assert process.stdin
    assert process.stdout
    process.stdin.write(json.dumps(request).encode() + b"\n")
    while (line := await process.stdout.readline()).endswith(b"\n"):
        answer: dict[str, Any] = json.loads(line)
        if "detail" not in answer:
            return answer
        await report(answer["detail"])
    await process.wait()
    return {}


async def _end(process: Process) -> None:
    """With its group, which has any Tesseract that it started."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    await process.communicate(b"")
