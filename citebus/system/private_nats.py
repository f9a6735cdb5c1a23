"""Runs a nats-server on loopback with a random token. It is started again if it dies, and ends with this process."""

import asyncio
import json
import logging
import re
import secrets
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import SecretStr

from citebus.errors import SetupError
from citebus.runtime.tasks import background
from citebus.settings import NatsSettings

log = logging.getLogger(__name__)

# The program after these words gets SIGTERM when our end of its stdin closes, which even SIGKILL brings about.
TIED_TO_STDIN = "sh", "-c", 'exec 3<&0; (read -r _ <&3; kill $$) >/dev/null 2>&1 & exec "$@"', "sh"

HOST = "127.0.0.1"
# This is how nats-server is asked to pick a free port.
ANY_PORT = -1
PAUSE_AFTER_FAILED_START_SECONDS = 1


@dataclass(frozen=True)
class _Server:
    port: int
    output: asyncio.StreamReader

    async def wait_for_end(self) -> None:
        """Its output ends when it does. Reading that output also keeps the pipe from filling up."""
        while await self.output.read(65536):
            pass


@asynccontextmanager
async def private_nats(program: str) -> AsyncIterator[NatsSettings]:
    token = secrets.token_hex(24)
    async with AsyncExitStack() as current:
        first = await current.enter_async_context(_running(program, ANY_PORT, token))
        async with background(_keep_running(first, current, program, token)):
            yield NatsSettings(url=f"nats://{HOST}:{first.port}", token=SecretStr(token))


async def _keep_running(server: _Server, current: AsyncExitStack, program: str, token: str) -> None:
    """Each new server has the same port and token, so that every service reconnects by itself."""
    while True:
        await server.wait_for_end()
        await current.aclose()
        log.warning("The private NATS server is not running, so it is started again.")
        try:
            server = await current.enter_async_context(_running(program, server.port, token))
        except (SetupError, OSError) as error:
            log.warning("%s", error)
            await asyncio.sleep(PAUSE_AFTER_FAILED_START_SECONDS)


@asynccontextmanager
async def _running(program: str, port: int, token: str) -> AsyncIterator[_Server]:
    # Its store can be thrown away, since unfinished jobs are published again from the catalog.
    with tempfile.TemporaryDirectory(prefix="citebus-nats-") as folder:
        config = Path(folder, "nats.conf")
        options = {"host": HOST, "port": port, "authorization": {"token": token}}
        await asyncio.to_thread(config.write_text, json.dumps(options, indent=1))
        process = await asyncio.create_subprocess_exec(
            *(*TIED_TO_STDIN, program, "-c", config, "-js", "-sd", folder),
            stdin=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            # In a session of its own it does not get Ctrl-C, which must stop the services first.
            start_new_session=True,
        )
        assert process.stdin
        assert process.stderr
        try:
            yield _Server(await _port_once_ready(process.stderr, program), process.stderr)
        finally:
            process.stdin.close()
            await process.wait()


async def _port_once_ready(output: asyncio.StreamReader, program: str) -> int:
    port, last_line = 0, ""
    async for line in output:
        last_line = line.decode(errors="replace").strip()
        if listening := re.search(r"client connections on \S+:(\d+)", last_line):
            port = int(listening[1])
        if "Server is ready" in last_line:
            return port
    raise SetupError(f"{program} did not start: {last_line or 'it gave no reason'}.")
