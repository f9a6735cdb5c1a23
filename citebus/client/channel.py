"""Where the gateway is, how to get in, and what its failures mean."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import grpc

from citebus import errors
from citebus.runtime.running import admin_key_file, find_running
from citebus.settings import Settings

# A proxy that is set up for the web can't reach this machine's own loopback.
_LOOPBACK = "127.", "ipv4:127.", "localhost:", "[::1]:", "0.0.0.0:", "[::]:"
# While a call is open, the gateway is pinged. A call may take any time, but it fails when a ping gets no answer.
PING_INTERVAL_SECONDS = 5
# This is how long the gateway has to answer a ping or a new connection.
ANSWER_SECONDS = 10
# An address may stand for several gateways. When one dies before it has sent any of its reply to a question,
# the question goes to another.
_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [
        {
            "name": [{"service": "citebus.v1.QueryService"}],
            "retryPolicy": {
                "maxAttempts": 3,
                "initialBackoff": "0.05s",
                "maxBackoff": "0.2s",
                "backoffMultiplier": 2,
                "retryableStatusCodes": ["UNAVAILABLE"],
            },
        }
    ],
}


def locate(address: str | None, api_key: str | None, settings: Settings) -> tuple[str, str]:
    """The admin key on disk goes only to the gateway that runs on the same data folder."""
    address = address or settings.address
    api_key = api_key or (settings.api_key.get_secret_value() if settings.api_key else "")
    if not (address and api_key):
        running = find_running(settings.data_dir)
        if running and address.replace("localhost", "127.0.0.1") in ("", running.address):
            address, api_key = running.address, api_key or own_admin_key(settings)
    if not address:
        raise errors.UnavailableError(
            f"Citebus is not running on {settings.data_dir}. Start `citebus up`, or set CITEBUS_ADDRESS."
        )
    if "://" in address and not address.startswith(("dns:", "unix:")):
        raise errors.SetupError(f"The address must be HOST:PORT, not {address}.")
    if not (api_key.isascii() and api_key.strip().isprintable()):
        raise errors.AuthenticationError("The API key is wrong: it has characters that no key has.")
    return address, api_key.strip()


def own_admin_key(settings: Settings) -> str:
    return settings.admin_key.get_secret_value() if settings.admin_key else read_admin_key(settings.data_dir)


def read_admin_key(data_dir: Path) -> str:
    return admin_key_file(data_dir).read_text().strip()


def open_channel(address: str, tls: bool | Path) -> grpc.aio.Channel:
    options: list[tuple[str, int | str]] = [
        ("grpc.max_receive_message_length", 64 * 1024 * 1024),
        ("grpc.max_reconnect_backoff_ms", 2000),
        # Despite its name, this is the time limit for making a connection.
        ("grpc.min_reconnect_backoff_ms", ANSWER_SECONDS * 1000),
        ("grpc.keepalive_time_ms", PING_INTERVAL_SECONDS * 1000),
        ("grpc.keepalive_timeout_ms", ANSWER_SECONDS * 1000),
        ("grpc.http2.ping_timeout_ms", ANSWER_SECONDS * 1000),
        # By default, gRPC stops pinging during a call that has sent nothing for a while.
        ("grpc.http2.max_pings_without_data", 0),
        ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    ]
    if address.startswith(_LOOPBACK):
        options.append(("grpc.enable_http_proxy", 0))
    if tls:
        roots = None if tls is True else Path(tls).read_bytes()
        return grpc.aio.secure_channel(address, grpc.ssl_channel_credentials(roots), options)
    return grpc.aio.insecure_channel(address, options)


@contextmanager
def translated(address: str) -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError:
        raise errors.InvalidInputError("The name or text is not valid UTF-8.") from None
    except grpc.aio.AioRpcError as error:
        code, details = error.code(), error.details() or ""
        if errors.RETRYABLE_KEY in dict(list(error.trailing_metadata() or ())):
            raise errors.error_for(code.value[0], details) from None
        if code is grpc.StatusCode.RESOURCE_EXHAUSTED:
            raise errors.InvalidInputError(f"The request is too large ({details}).") from None
        raise errors.UnavailableError(
            f"The gateway at {address} cannot be reached ({details.rpartition(': ')[2]}). "
            "Check that it runs, and CITEBUS_ADDRESS."
        ) from None
