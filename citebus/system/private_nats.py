"""A nats-server of our own: on loopback, with a random token, gone when this process is."""

import asyncio
import json
import re
import secrets
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from pydantic import SecretStr

from citebus.errors import SetupError
from citebus.runtime.tasks import background
from citebus.settings import NatsSettings

# The program after these words gets SIGTERM when our end of its stdin closes, which even SIGKILL brings about.
TIED_TO_STDIN = "sh", "-c", 'exec 3<&0; (read -r _ <&3; kill $$) >/dev/null 2>&1 & exec "$@"', "sh"


@asynccontextmanager
async def private_nats(program: str) -> AsyncIterator[NatsSettings]:
    token = secrets.token_hex(24)
    # Its store can be thrown away, since unfinished jobs are published again from the catalog.
    with tempfile.TemporaryDirectory(prefix="citebus-nats-") as folder:
        config = Path(folder, "nats.conf")
        options = {"host": "127.0.0.1", "port": -1, "authorization": {"token": token}}
        await asyncio.to_thread(config.write_text, json.dumps(options, indent=1))
        server = await asyncio.create_subprocess_exec(
            *(*TIED_TO_STDIN, program, "-c", config, "-js", "-sd", folder),
            stdin=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            # Ctrl-C must stop the services first.
            start_new_session=True,
        )
        assert server.stdin
        assert server.stderr
        try:
            address = await _wait_until_ready(server.stderr, program)
            async with background(server.stderr.read()):
                yield NatsSettings(url=f"nats://{address}", token=SecretStr(token))
        finally:
            server.stdin.close()
            await server.wait()


async def _wait_until_ready(log: asyncio.StreamReader, program: str) -> str:
    address = last = ""
    async for line in log:
        last = line.decode(errors="replace").strip()
        if listening := re.search(r"client connections on (\S+)", last):
            address = listening[1]
        if "Server is ready" in last:
            return address
    raise SetupError(f"{program} did not start: {last or 'it gave no reason'}.")
