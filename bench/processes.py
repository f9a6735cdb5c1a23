"""`citebus up` or `citebus cluster` as a user starts it, with no cache of model results, and the peers beside it."""

import asyncio
import json
import os
import sys
import time
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE

import psutil

from citebus import AsyncClient
from citebus.client.channel import read_admin_key
from citebus.runtime.running import find_running


@dataclass
class Served:
    client: AsyncClient
    process: psutil.Process
    start_seconds: float
    # What runs its command line, with its settings.
    program: list[str]
    environment: dict[str, str]

    async def command(self, *arguments):
        process = await asyncio.create_subprocess_exec(*self.program, *arguments, env=self.environment, stdout=PIPE)
        await process.communicate()
        if process.returncode:
            sys.exit(f"citebus {arguments[0]} failed.")

    def resident_bytes(self):
        """With its NATS and its parsers."""
        total = 0
        for each in self.process, *self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += each.memory_info().rss
        return total


@asynccontextmanager
async def served(data_dir, *command, python=sys.executable, **settings):
    own = {"DATA_DIR": str(data_dir), "GRPC_PORT": "0", "HTTP_PORT": "0", "MODELS__CACHE_ENTRIES": "0"}
    own["LIMITS__REQUESTS_PER_SECOND"] = "10000"
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("CITEBUS_", "OTEL_"))}
    environment |= {f"CITEBUS_{name}": value for name, value in (own | settings).items()}
    start = time.perf_counter()
    # With -P, another interpreter runs the Citebus that it has installed, and not the one in this folder.
    program = [python, "-P", "-m", "citebus"]
    process = await asyncio.create_subprocess_exec(*program, *command, env=environment, stdout=PIPE)
    try:
        if b"is ready" not in await process.stdout.readline():
            sys.exit("Citebus did not start.")
        seconds, running = time.perf_counter() - start, find_running(data_dir)
        if not running.nats_url:
            sys.exit("Put nats-server on PATH.")
        async with AsyncClient(running.address, read_admin_key(data_dir)) as client:
            yield Served(client, psutil.Process(process.pid), seconds, program, environment)
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
        await process.communicate()


@dataclass
class Peer:
    process: asyncio.subprocess.Process
    versions: dict[str, str]

    async def ask(self, task, argument=None):
        """Gives the seconds that the task took inside the peer, and its result."""
        self.process.stdin.write(json.dumps([task, argument]).encode() + b"\n")
        return json.loads(await self.process.stdout.readline())


@asynccontextmanager
async def peer(python, script, *arguments):
    command = python, Path(__file__).with_name(script), *arguments
    process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)
    try:
        yield Peer(process, json.loads(await process.stdout.readline()))
    finally:
        process.stdin.close()
        await process.wait()


def processor():
    """Its name, and the instructions that decide how fast int8 is."""
    described = Path("/proc/cpuinfo").read_text()
    name = described.partition("model name")[2].partition("\n")[0].strip("\t: ")
    kinds = [each for each in ("avx2", "avx512_vnni", "avx_vnni", "asimddp") if each in described.split()]
    return f"{os.cpu_count()} cores of {name}, with {', '.join(kinds) or 'no vector instructions for int8'}"


async def timed(work):
    start = time.perf_counter()
    result = await work
    return time.perf_counter() - start, result


def held(name, value, *, at_least=None, at_most=None):
    """Prints a figure beside its target, and says whether it meets it."""
    met = value >= at_least if at_most is None else value <= at_most
    target = f"at least {at_least:.3g}" if at_most is None else f"at most {at_most:.3g}"
    print(f"{name}: {value:.3f} ({target}{'' if met else '; MISSED'})", flush=True)
    return met
