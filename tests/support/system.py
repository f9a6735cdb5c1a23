"""The real gateway and services on the in-process bus, where a test can stop and start each."""

import asyncio
import inspect
import json
import time
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from pathlib import Path

from pydantic import BaseModel

from citebus import AsyncClient
from citebus.bus import MemoryTransport
from citebus.catalog import Catalog
from citebus.catalog.tables import schema
from citebus.client.channel import read_admin_key
from citebus.formats.names import spoken
from citebus.settings import Settings
from citebus.system.services import load_service, service_names
from citebus.v1.query_pb2 import StageState

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "documents"
NOTICE = "How much notice is needed to terminate the Harbourline agreement?"
# It names no document, so all of them are searched.
ANY_NOTICE = "How much notice is needed to terminate for convenience?"


class System:
    def __init__(self, folder, overrides):
        self.folder = folder
        self.data_dir = folder / "data"
        self.transport = MemoryTransport()
        self.states = {}
        self._overrides = {"data_dir": self.data_dir, "grpc_port": 0, "http_port": 0, "drain_seconds": 0, **overrides}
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
            self.url = self.states["gateway"].url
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

    async def chain(self, *nodes, name="chain", **fields):
        """Applies a pipeline of the nodes n0, n1 and so on, each a type or a type and its settings."""
        listed = [{"type": node} if isinstance(node, str) else {"type": node[0], "settings": node[1]} for node in nodes]
        pipeline = {"name": name, "nodes": [{"id": f"n{n}", **node} for n, node in enumerate(listed)], **fields}
        return await self.client.apply(json.dumps(pipeline))

    async def use_llm(self, chat, *services):
        for service in services or ("planner", "rerank", "answer"):
            await self.start(service, llm={"base_url": chat.url})

    async def user(self, name, *grants, role="reader", **key_options):
        """A client with a new key of that principal. It is closed with the gateway."""
        await self.client.set_principal(name, role=role, grants=grants)
        made = await self.client.create_key(name, **key_options)
        client = await self._stacks["gateway"].enter_async_context(AsyncClient(self.address, made.secret))
        client.key_id, client.secret = made.key.id, made.secret
        return client

    @property
    def settings(self):
        return Settings(**self._overrides)

    @contextmanager
    def catalog(self):
        """A transaction of the test's own."""
        with closing(Catalog(self.settings)) as catalog, catalog.transaction() as db:
            yield db

    def catalog_bytes(self):
        """Every value in the catalog's tables."""
        with self.catalog() as db:
            values = [value for table in schema.tables.values() for row in db.execute(table.select()) for value in row]
        return b"\n".join(value if isinstance(value, bytes) else str(value).encode() for value in values)


def states(result):
    return {stage.node: spoken(StageState.Name(stage.state)) for stage in result.stages}


def stage(result, node):
    return next(each for each in result.stages if each.node == node)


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


def setting_names(model=Settings, prefix="CITEBUS_"):
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from setting_names(field.annotation, f"{prefix}{name.upper()}__")
        else:
            yield prefix + name.upper()
