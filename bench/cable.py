"""A TCP relay on loopback that can be cut, as a network is: nothing passes, and neither end is told."""

import asyncio
from contextlib import suppress

from citebus.system.cluster import free_port


class Cable:
    def __init__(self, target_port):
        self.port, self._target_port = free_port(), target_port
        self._is_whole, self._ends = True, set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._connect, "127.0.0.1", self.port)
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.mend()

    def cut(self):
        self._is_whole = False

    def mend(self):
        """The old connections have lost bytes, so they end."""
        self._is_whole = True
        for writer in list(self._ends):
            writer.close()

    async def _connect(self, near_reader, near_writer):
        try:
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._target_port)
        except OSError:
            near_writer.close()
            return
        await asyncio.gather(self._carry(near_reader, far_writer), self._carry(far_reader, near_writer))

    async def _carry(self, reader, writer):
        self._ends.add(writer)
        with suppress(OSError):
            while data := await reader.read(2**16):
                if self._is_whole:
                    writer.write(data)
                    await writer.drain()
        if self._is_whole:
            writer.close()
            self._ends.discard(writer)
