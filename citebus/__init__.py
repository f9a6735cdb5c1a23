"""Citebus: cited answers from your own documents."""

import os
from typing import TYPE_CHECKING, Any

from citebus.errors import CitebusError

if TYPE_CHECKING:
    from citebus.client import AsyncClient, Client

__all__ = ["AsyncClient", "CitebusError", "Client"]

# gRPC's core would write its own notes to stderr, beside errors that are raised anyway.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")


def __getattr__(name: str) -> Any:
    """Services import this package too, and have no use for gRPC."""
    if name not in __all__:
        raise AttributeError(f"module 'citebus' has no attribute {name!r}")
    from citebus import client

    return getattr(client, name)
