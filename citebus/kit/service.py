"""A service: its node types, its endpoints, and the state that they share."""

import re
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext, suppress
from functools import partial
from typing import Any, TypeVar

from google.protobuf.message import Message

from citebus.bus import Bus, Transport
from citebus.bus.calling import Send
from citebus.bus.endpoints import ANNOUNCEMENTS, ROLL_CALL, Endpoint, Reply, Request
from citebus.bus.transport import Unsubscribe
from citebus.errors import UnavailableError
from citebus.kit.context import Context
from citebus.kit.host import Host
from citebus.kit.node import Handler, Node, Operation, PromptType, Recovery, Stage, subject_of
from citebus.kit.serving import serve_until_stopped
from citebus.models.llm import open_llm
from citebus.monitoring import metrics
from citebus.monitoring.telemetry import tracing
from citebus.runtime.listening import listen
from citebus.settings import Settings, TlsSettings
from citebus.v1 import node_pb2 as pb

H = TypeVar("H", bound=Handler)
Setup = Callable[[Host], AbstractAsyncContextManager[object]]


class Service:
    """`setup` opens what the handlers share, such as a model, and yields it as the service's state."""

    def __init__(self, name: str, setup: Setup = lambda _: nullcontext()) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
            raise ValueError(f"A service's name has lower-case letters, digits, - and _ only, unlike {name!r}.")
        self.name = name
        self.nodes: dict[str, Node] = {}
        self._setup = setup
        self._endpoints: dict[Endpoint[Any, Any], Handler] = {}

    def node(
        self,
        stage: Stage,
        *,
        timeout: float = 30,
        recovery: Recovery = Recovery.FAIL,
        uses_llm: bool = False,
        branches: Sequence[str] = (),
        version: int = 1,
        prompts: Sequence[PromptType] = (),
        evidence_manifest: Sequence[Operation] = (),
        action: bool = False,
        one_of: Sequence[type[Message]] = (),
    ) -> Callable[[H], H]:
        """Declares the node type SERVICE.FUNCTION. With `uses_llm`, the LLM's timeout is added to its own.

        `prompts` are the types of shared prompt that it takes. `evidence_manifest` is how it may add references.
        An `action` changes something outside Citebus, and no pipeline may use it. `one_of` are optional inputs
        of which it needs at least one.
        """

        def declare(handler: H) -> H:
            declaration = pb.NodeType(
                name=f"{self.name}.{handler.__name__}",
                version=version,
                stage=pb.Stage.ValueType(stage),
                branches=branches,
                uses_llm=uses_llm,
                timeout_seconds=timeout,
                recovery=pb.Recovery.ValueType(recovery),
                prompt_types=prompts,
                evidence_manifest=map(pb.Operation.ValueType, evidence_manifest),
                action=action,
            )
            self.nodes[declaration.name] = Node(handler, declaration)
            for need in declaration.needs:
                need.alternative = any(need.type == each.DESCRIPTOR.full_name for each in one_of)
            return handler

        return declare

    def include(self, *parts: "Service") -> None:
        """Takes over the node types that other files declared under the same service's name."""
        for part in parts:
            self.nodes |= part.nodes

    def endpoint(
        self, endpoint: Endpoint[Request, Reply], handler: Callable[[Any, Request], Awaitable[Reply | None]]
    ) -> None:
        """The handler takes the service's state and the request, as a method of that state does."""
        self._endpoints[endpoint] = handler

    @asynccontextmanager
    async def running(
        self, settings: Settings, transport: Transport, *, monitored: bool = False
    ) -> AsyncIterator[object]:
        """Runs one replica, and yields its state. If `monitored`, it serves its probes on the monitor port."""
        replica = f"{self.name}-{secrets.token_hex(3)}"
        async with AsyncExitStack() as stack:
            tracer = await stack.enter_async_context(tracing(self.name, replica))
            bus = await stack.enter_async_context(Bus(transport, replica, tracer, settings.bus.capacity))
            llm = None
            if settings.llm.base_url and any(node.declaration.uses_llm for node in self.nodes.values()):
                llm = await stack.enter_async_context(open_llm(settings.llm, tracer))
            host, subscriptions = Host(settings, bus, llm, [bus.check, _starting]), list[Unsubscribe]()
            metrics.CAPACITY.labels(self.name).set(settings.bus.capacity)
            if monitored:
                await stack.enter_async_context(_probes(host))
            state = await stack.enter_async_context(self._setup(host))
            stack.push_async_callback(bus.drain, subscriptions, settings.drain_seconds)
            handlers = {
                subject_of(node.declaration): partial(_run_node, node, host, state) for node in self.nodes.values()
            }
            handlers |= {
                each.subject: partial(_run_endpoint, each, run, state) for each, run in self._endpoints.items()
            }
            for subject, handler in handlers.items():
                subscriptions.append(await bus.serve(subject, handler))
            await stack.enter_async_context(self._announced(host))
            host.readiness.remove(_starting)
            yield state

    @asynccontextmanager
    async def _announced(self, host: Host) -> AsyncIterator[None]:
        types = [node.declaration for node in self.nodes.values()]
        announcement = pb.Announcement(
            service=self.name,
            replica=host.bus.replica,
            node_types=types,
            llm_timeout_seconds=host.settings.llm.timeout_seconds if host.llm else 0,
            started_at=time.time(),
        )

        async def announce(_: bytes = b"") -> None:
            await host.bus.broadcast(ANNOUNCEMENTS, announcement.SerializeToString())

        await host.bus.listen(ROLL_CALL, announce)
        await announce()
        try:
            yield
        finally:
            announcement.leaving = True
            with suppress(UnavailableError):
                await announce()

    def run(self) -> None:
        """Serves on the configured bus until Ctrl-C, as `citebus serve` does."""
        serve_until_stopped(self.name, self.running)


async def _starting() -> None:
    raise UnavailableError("It is starting.")


def _probes(host: Host) -> AbstractAsyncContextManager[str]:
    # Most replicas never need these.
    from citebus.monitoring.probes import probe_routes
    from citebus.runtime.http_server import serving_http

    listener = listen(host.settings.host, host.settings.monitor_port or 0, "CITEBUS_MONITOR_PORT")
    return serving_http(probe_routes(host.readiness), listener, host.settings, TlsSettings())


async def _run_node(node: Node, host: Host, state: object, body: bytes, send: Send) -> bytes:
    request = pb.NodeRequest.FromString(body)
    context = Context(host, request, lambda event: send(event.SerializeToString()))
    return (await node.invoke(request, context, state)).SerializeToString()


async def _run_endpoint(endpoint: Endpoint[Any, Any], handler: Handler, state: object, body: bytes, _: Send) -> bytes:
    reply = await handler(state, endpoint.request.FromString(body))
    return b"" if reply is None else bytes(reply.SerializeToString())
