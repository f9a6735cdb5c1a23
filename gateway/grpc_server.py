"""Serves the API over gRPC. Keys, spans and status codes are dealt with here, once for every RPC."""

import asyncio
import logging
import re
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, Protocol

import grpc
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from opentelemetry.trace import SpanKind, Tracer

from citebus import telemetry
from citebus.errors import RETRYABLE_KEY, CitebusError, SetupError, unexpected
from citebus.settings import Settings

from .keys import Keys

log = logging.getLogger(__name__)

GRACE_SECONDS = 2
_STATUS = {status.value[0]: status for status in grpc.StatusCode}


class Api(Protocol):
    @property
    def descriptor(self) -> Any: ...


@asynccontextmanager
async def serving(apis: Sequence[Api], keys: Keys, settings: Settings, tracer: Tracer) -> AsyncIterator[str]:
    """Yields the address."""
    # With port reuse, a second gateway would silently take half of the first one's requests.
    server = grpc.aio.server(options=[("grpc.so_reuseport", 0)])
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    for api in apis:
        handlers = {method.name: _handler(api, method, keys, tracer) for method in api.descriptor.methods}
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(api.descriptor.full_name, handlers)])
        await checks.set(api.descriptor.full_name, health_pb2.HealthCheckResponse.SERVING)
    names = [api.descriptor.full_name for api in apis]
    reflection.enable_server_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    address = _bind(server, settings)
    await server.start()
    try:
        yield address
    finally:
        await checks.enter_graceful_shutdown()
        await server.stop(GRACE_SECONDS)


def check_port(settings: Settings) -> None:
    """gRPC itself says only that it failed to bind."""
    try:
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        socket.create_server((settings.host, settings.grpc_port), family=family).close()
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {settings.host} port {settings.grpc_port}: {str(error.strerror).partition(' (')[0]}. "
            "Stop what uses it, or set CITEBUS_GRPC_PORT or CITEBUS_HOST."
        ) from None


def _bind(server: grpc.aio.Server, settings: Settings) -> str:
    check_port(settings)
    host, tls = f"[{settings.host}]" if ":" in settings.host else settings.host, settings.tls
    wanted = f"{host}:{settings.grpc_port}"
    if not (tls.cert_file and tls.key_file):
        return f"{host}:{server.add_insecure_port(wanted)}"
    credentials = grpc.ssl_server_credentials([(tls.key_file.read_bytes(), tls.cert_file.read_bytes())])
    try:
        return f"{host}:{server.add_secure_port(wanted, credentials)}"
    except RuntimeError:
        raise SetupError(f"{tls.cert_file} and {tls.key_file} are not a PEM certificate and its key.") from None


def _handler(api: Api, method: Any, keys: Keys, tracer: Tracer) -> "grpc.RpcMethodHandler[Any, Any]":
    handle = getattr(api, re.sub(r"(?<!^)(?=[A-Z])", "_", method.name).lower())
    name = f"{api.descriptor.full_name}/{method.name}"
    attributes = {telemetry.RPC_SYSTEM: "grpc", telemetry.RPC_METHOD: name}

    async def serve(request: Any, context: "grpc.aio.ServicerContext[Any, Any]") -> Any:
        headers = {key: value for key, value in context.invocation_metadata() or () if isinstance(value, str)}
        writing = asyncio.Lock()

        async def send(response: Message) -> None:
            # gRPC allows one write at a time, and stages run side by side.
            async with writing:
                await context.write(response)

        try:
            with telemetry.span(tracer, name, attributes, SpanKind.SERVER, headers):
                caller = await keys.authenticate(headers.get("authorization", ""))
                requests = aiter(request) if method.client_streaming else request
                return await (handle(requests, caller, send) if method.server_streaming else handle(requests, caller))
        except CitebusError as error:
            problem = error
        except grpc.aio.BaseError:
            raise  # The client has gone.
        except Exception as error:
            log.exception("%s failed", name)
            problem = unexpected("gateway", error)
        # Clients refuse trailers of more than a few kilobytes, and a message may repeat a long name.
        trailers = ((RETRYABLE_KEY, str(problem.retryable).lower()),)
        return await context.abort(
            _STATUS[problem.code], str(problem).encode()[:2000].decode(errors="ignore"), trailers
        )

    kind = "_".join("stream" if streams else "unary" for streams in (method.client_streaming, method.server_streaming))
    make: Any = getattr(grpc, f"{kind}_rpc_method_handler")
    handler: grpc.RpcMethodHandler[Any, Any] = make(
        serve, GetMessageClass(method.input_type).FromString, GetMessageClass(method.output_type).SerializeToString
    )
    return handler
