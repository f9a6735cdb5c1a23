"""Requests, broadcasts and work queues, the same over NATS and in one process."""

from citebus.bus.bus import Bus
from citebus.bus.memory import MemoryTransport
from citebus.bus.transport import Transport

__all__ = ["Bus", "MemoryTransport", "Transport"]
