"""Takes a port, or says why it can't be had."""

import socket

from citebus.errors import SetupError


def listen(host: str, port: int, setting: str) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {host} port {port}: {str(error.strerror).partition(' (')[0]}. "
            f"Stop what uses it, or set {setting} or CITEBUS_HOST."
        ) from None


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
