"""The real gateway and services on the in-process bus, where a test can stop and start each."""

import asyncio
import inspect
import time
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from citebus import AsyncClient
from citebus.bus import MemoryTransport
from citebus.client.channel import read_admin_key
from citebus.gateway import pipelines
from citebus.settings import Settings
from citebus.system.services import load_service, service_names

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "documents"
NOTICE = "How much notice is needed to terminate the Harbourline agreement?"


class System:
    def __init__(self, folder, overrides):
        self.folder = folder
        self.data_dir = folder / "data"
        self.transport = MemoryTransport()
        self.states = {}
        self._overrides = {"data_dir": self.data_dir, "grpc_port": 0, **overrides}
        self._stacks = {}

    async def start(self, service, **overrides):
        """Takes a built-in service's name, or a Service."""
        service = load_service(service) if isinstance(service, str) else service
        await self.stop(service.name)
        stack = self._stacks[service.name] = AsyncExitStack()
        running = service.running(Settings(**self._overrides | overrides), self.transport)
        self.states[service.name] = await stack.enter_async_context(running)
        if service.name == "gateway":
            self.address, self.key = self.states["gateway"].address, read_admin_key(self.data_dir)
            self.client = await stack.enter_async_context(AsyncClient(self.address, self.key))

    async def stop(self, *names):
        for name in names or list(reversed(self._stacks)):
            if name in self._stacks:
                await self._stacks.pop(name).aclose()

    async def add(self, name, content, **options):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return await self.client.ingest(path, **options)

    async def found(self, query, **options):
        """The names of the documents that a search returns."""
        return {hit.document for hit in (await self.client.search(query, **options)).hits}

    def add_pipeline(self, source):
        pipeline = pipelines.parse(source)
        self.states["gateway"].runner.pipelines[pipeline.name] = pipeline


@asynccontextmanager
async def running_system(folder, **overrides):
    system = System(folder, overrides)
    try:
        for name in service_names():
            await system.start(name)
        yield system
    finally:
        await system.stop()


async def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while True:
        value = condition()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        assert time.monotonic() < deadline, "it never came true"
        await asyncio.sleep(0.02)
