"""What every RPC goes through, over gRPC or HTTP: its span, its key and role, and its errors."""

import asyncio
import logging
import re
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, Protocol

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from opentelemetry.trace import SpanKind, Tracer

from citebus.catalog.keys import require
from citebus.errors import BusyError, CitebusError, unexpected
from citebus.monitoring import metrics, telemetry
from citebus.system.services import GATEWAY
from citebus.v1.options_pb2 import ROLE_ADMIN, open_to

from ..api import Stream
from ..api.keys import Keys
from ..api.queries import QueryApi
from ..api.research import ResearchApi
from ..api.scans import ScanApi
from ..runs.capacity import Capacity

log = logging.getLogger(__name__)


class Api(Protocol):
    @property
    def descriptor(self) -> Any: ...


@dataclass(frozen=True)
class Rpc:
    api: Api
    method: MethodDescriptor
    keys: Keys
    tracer: Tracer
    # For the RPCs that start a run.
    capacity: Capacity | None

    @property
    def name(self) -> str:
        return f"{self.api.descriptor.full_name}/{self.method.name}"

    @property
    def request_class(self) -> type[Message]:
        return GetMessageClass(self.method.input_type)

    async def call(
        self,
        system: str,
        headers: Mapping[str, str],
        request: Callable[[], Awaitable[Any]],
        send: Stream[Message] | None = None,
    ) -> Any:
        """`request` gives the request, or the iterator of them. It is not awaited until the caller is known."""
        handler = re.sub(r"(?<!^)(?=[A-Z])", "_", self.method.name).lower()
        attributes = {telemetry.RPC_SYSTEM: system, telemetry.RPC_METHOD: self.name}
        writing = asyncio.Lock()

        async def send_in_turn(response: Message) -> None:
            # A transport allows one write at a time, and stages run side by side.
            async with writing:
                if send:
                    await send(response)

        # Before the key is looked up, or refusing would take as much time as it saves.
        self._refuse_if_full()
        with telemetry.span(self.tracer, self.name, attributes, SpanKind.SERVER, headers), self._observed() as facts:
            caller = await self.keys.authenticate(headers)
            facts["key_id"] = caller.key.id
            require(caller, self.method.GetOptions().Extensions[open_to] or ROLE_ADMIN, f"call {self.method.name}")
            streams = [send_in_turn] if self.method.server_streaming else []
            with self.capacity.taken(caller.principal_id) if self.capacity else nullcontext():
                return await getattr(self.api, handler)(await request(), caller, *streams)

    def _refuse_if_full(self) -> None:
        try:
            if self.capacity:
                self.capacity.refuse_if_full()
        except BusyError:
            metrics.REQUESTS.labels(GATEWAY, self.method.name, "busy").inc()
            raise

    @contextmanager
    def _observed(self) -> Iterator[dict[str, object]]:
        """Counts and logs the call, with no word of its request. Any fault leaves it as a CitebusError."""
        started, failure, facts = time.perf_counter(), None, dict[str, object](rpc=self.name)
        try:
            with metrics.measured(GATEWAY, self.method.name):
                yield facts
        except BaseException as error:
            failure = error
            if isinstance(error, CitebusError) or not isinstance(error, Exception):
                raise
            log.exception("%s failed", self.name)
            raise unexpected(GATEWAY, error) from None
        finally:
            facts |= {"outcome": metrics.outcome_of(failure), "ms": round((time.perf_counter() - started) * 1000, 1)}
            log.info("%s: %s", self.method.name, facts["outcome"], extra=facts)


def rpcs_of(apis: Sequence[Api], keys: Keys, tracer: Tracer, capacity: int) -> list[Rpc]:
    places = {QueryApi.descriptor.full_name: Capacity(capacity)}
    # Research and scans have places of their own, since their runs are long.
    places |= dict.fromkeys(ResearchApi.runs, Capacity(capacity))
    places |= dict.fromkeys(ScanApi.runs, Capacity(capacity))
    rpcs = [
        Rpc(api, method, keys, tracer, places.get(method.full_name) or places.get(api.descriptor.full_name))
        for api in apis
        for method in api.descriptor.methods
    ]
    for rpc in rpcs:
        metrics.expect(GATEWAY, rpc.method.name)
    return rpcs
