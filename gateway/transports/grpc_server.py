"""Serves the API over gRPC."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import grpc
from google.protobuf.message import Message
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from citebus.errors import RETRYABLE_KEY, CitebusError, ClientGoneError, SetupError
from citebus.runtime.listening import address, listen
from citebus.settings import Settings

from .dispatch import Rpc

_STATUS = {status.value[0]: status for status in grpc.StatusCode}
_OPTIONS = [
    # With port reuse, a second gateway would silently take half of the first one's requests.
    ("grpc.so_reuseport", 0),
    # Clients ping during a long call to notice a frozen gateway. By default, gRPC would hang up on them for that.
    ("grpc.http2.min_ping_interval_without_data_ms", 500),
]


@asynccontextmanager
async def serving(rpcs: Sequence[Rpc], settings: Settings) -> AsyncIterator[str]:
    """Yields the address."""
    server = grpc.aio.server(options=_OPTIONS)
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    names = list(dict.fromkeys(rpc.api.descriptor.full_name for rpc in rpcs))
    for name in names:
        handlers = {rpc.method.name: _handler(rpc) for rpc in rpcs if rpc.api.descriptor.full_name == name}
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(name, handlers)])
        await checks.set(name, health_pb2.HealthCheckResponse.SERVING)
    reflection.enable_server_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    port = _bind(server, settings)
    await server.start()
    try:
        yield address(settings.host, port)
    finally:
        await checks.enter_graceful_shutdown()
        await server.stop(settings.drain_seconds)


def _bind(server: grpc.aio.Server, settings: Settings) -> int:
    # gRPC itself would say only that it failed to bind.
    listen(settings.host, settings.grpc_port, "CITEBUS_GRPC_PORT").close()
    wanted, tls = address(settings.host, settings.grpc_port), settings.tls
    if not (tls.cert_file and tls.key_file):
        return server.add_insecure_port(wanted)
    credentials = grpc.ssl_server_credentials([(tls.key_file.read_bytes(), tls.cert_file.read_bytes())])
    try:
        return server.add_secure_port(wanted, credentials)
    except RuntimeError:
        raise SetupError(f"{tls.cert_file} and {tls.key_file} are not a PEM certificate and its key.") from None


def _handler(rpc: Rpc) -> "grpc.RpcMethodHandler[Any, Any]":
    method = rpc.method

    async def serve(request: Any, context: "grpc.aio.ServicerContext[Any, Any]") -> Any:
        headers = {key: value for key, value in context.invocation_metadata() or () if isinstance(value, str)}

        async def received() -> Any:
            return aiter(request) if method.client_streaming else request

        async def send(response: Message) -> None:
            try:
                await context.write(response)
            except grpc.aio.BaseError:
                raise ClientGoneError("The client has gone.") from None

        try:
            return await rpc.call("grpc", headers, received, send)
        except ClientGoneError:
            return None
        except CitebusError as error:
            problem = error
        # The pushback keeps a channel from repeating a request that this gateway did answer.
        trailers = (RETRYABLE_KEY, str(problem.retryable).lower()), ("grpc-retry-pushback-ms", "-1")
        # Clients refuse trailers of more than a few kilobytes, and a message may repeat a long name.
        return await context.abort(
            _STATUS[problem.code], str(problem).encode()[:2000].decode(errors="ignore"), trailers
        )

    kind = "_".join("stream" if streams else "unary" for streams in (method.client_streaming, method.server_streaming))
    make: Any = getattr(grpc, f"{kind}_rpc_method_handler")
    handler: grpc.RpcMethodHandler[Any, Any] = make(serve, rpc.request_class.FromString, _serialised)
    return handler


def _serialised(response: Message) -> bytes:
    return response.SerializeToString()
