"""Thin, typed clients of the gRPC API. They raise `CitebusError` and its subclasses."""

from citebus.client.asynchronous import AsyncClient, Ingested
from citebus.client.blocking import Client

__all__ = ["AsyncClient", "Client", "Ingested"]
