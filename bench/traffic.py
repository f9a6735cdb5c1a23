"""The fault run's users: they upload, replace, delete and ask, and remember what was acknowledged."""

import asyncio
import hashlib
import itertools
import math
import random
import time
from collections import Counter
from contextlib import contextmanager, suppress

import grpc

from citebus.client.channel import open_channel
from citebus.errors import CitebusError, NotFoundError
from citebus.v1 import documents_pb2 as pb
from citebus.v1.documents_pb2_grpc import DocumentServiceStub

QUESTION = "What is the rent of the anchor lease?"
PAUSE_SECONDS = 0.5
SETTLE_SECONDS = 240


def text_of(name, edition):
    return "".join(f"# Part {part}\n\nLocker {name} holds key {edition}-{part}.\n\n" for part in range(3)).encode()


class Traffic:
    def __init__(self, client, address, key):
        self.client, self.counts, self.faults = client, Counter(), []
        self._address, self._headers = address, [("authorization", f"Bearer {key}")]
        self._stored, self._deleted = {}, []
        self._label, self._may_fail = "steady", ()
        self._outage_ends = -math.inf
        self._ending, self._ended = False, asyncio.Event()

    @contextmanager
    def during(self, label, may_fail, is_outage):
        """In an outage, some part has no replica that works."""
        self._label, self._may_fail = label, may_fail
        if is_outage:
            self._outage_ends = math.inf
        yield
        self._label, self._may_fail = "steady", ()
        if is_outage:
            self._outage_ends = time.monotonic()

    def had_outage_since(self, moment):
        return self._outage_ends > moment

    async def begin(self, folder):
        (folder / "anchor.txt").write_text("The rent of the anchor lease is £900 a month.")
        await self.client.ingest(folder / "anchor.txt", connection="anchor")

    async def write(self):
        chance = random.Random(0)
        async with open_channel(self._address, False) as channel:
            for number in itertools.takewhile(lambda _: not self._ending, itertools.count()):
                roll, old = chance.random(), chance.choice([*self._stored][-8:] or [None])
                if old and roll < 0.2:
                    await self.until_acknowledged(self._delete, old)
                    self._deleted.append(old)
                    del self._stored[old]
                else:
                    name = old if old and roll < 0.4 else f"doc{number}x"
                    await self.until_acknowledged(
                        self._upload, DocumentServiceStub(channel), name, text_of(name, number)
                    )
                    self._stored[name] = hashlib.sha256(text_of(name, number)).hexdigest()
                self.counts["deletes" if old and roll < 0.2 else "uploads"] += 1
                await asyncio.sleep(2 * PAUSE_SECONDS)
        self._ended.set()

    async def until_acknowledged(self, change, *arguments):
        while True:
            with suppress(CitebusError, grpc.aio.AioRpcError):
                return await change(*arguments)
            await asyncio.sleep(PAUSE_SECONDS)

    async def _upload(self, stub, name, data):
        header = pb.UploadHeader(name=f"{name}.md", bulk=len(name) % 2 == 0)
        pieces = [pb.UploadDocumentRequest(header=header), pb.UploadDocumentRequest(data=data)]
        await stub.UploadDocument(iter(pieces), metadata=self._headers)

    async def _delete(self, name):
        with suppress(NotFoundError):  # The try before this one went through.
            await self.client.delete(f"{name}.md")

    async def ask(self):
        async def keep(query):
            while True:
                before, streaming = (self._label, self._may_fail), []
                try:
                    self.counts["partial" if await query(streaming) else "whole"] += 1
                except CitebusError as error:
                    excuses = {*before[1], *self._may_fail}
                    kind = "any" if "any" in excuses else "streaming" if streaming else ""
                    if kind in excuses:
                        self.counts["failed in an outage" if kind == "any" else "cut off in mid-stream"] += 1
                    else:
                        self.faults.append(f"A query failed ({before[0]}, then {self._label}): {error}")
                await asyncio.sleep(PAUSE_SECONDS)

        await asyncio.gather(keep(self._search), keep(self._answer))

    async def _search(self, _):
        gone = list(self._deleted)
        response = await self.client.search(f"Locker {' '.join(gone[-3:])}", top_k=20)
        self.faults += [f"{hit.document} came back." for hit in response.hits if hit.document[:-3] in gone]
        return response.partial

    async def _answer(self, streaming):
        async for event in self.client.stream(QUESTION, connections=["anchor"]):
            streaming.append(event)
        self.faults += [f"A wrong answer: {event.result.answer}"] * ("£900" not in event.result.answer)
        return event.result.partial

    async def expect_partial_answer(self, label):
        if not await self._answer([]):
            self.faults.append(f"An answer was not marked partial ({label}).")

    async def recovered(self):
        """Returns after three whole answers in a row."""
        whole, deadline = 0, time.monotonic() + SETTLE_SECONDS
        while whole < 3:
            assert time.monotonic() < deadline, f"Answers did not recover ({self._label})."
            try:
                whole = 0 if await self._answer([]) else whole + 1
            except CitebusError:
                whole = 0
            await asyncio.sleep(PAUSE_SECONDS)

    async def end(self):
        self._ending = True
        await self._ended.wait()

    async def audit(self):
        deadline = time.monotonic() + SETTLE_SECONDS
        while (status := await self.client.status()).unfinished_jobs and time.monotonic() < deadline:
            await asyncio.sleep(PAUSE_SECONDS)
        self.faults += [f"{status.unfinished_jobs} jobs are stuck: {dict(status.waiting)}"] * bool(
            status.unfinished_jobs
        )
        listed = {each.name[:-3]: each for each in await self.client.documents("default")}
        self.faults += [f"{name} is lost, or is back." for name in listed.keys() ^ self._stored.keys()]
        for name, document in listed.items():
            if (document.state, document.sha256) != (pb.STATE_READY, self._stored.get(name)):
                self.faults.append(f"{name} is not ready with its last upload. {document.error}")
                continue
            stages = (await self.client.search("Locker", documents=[document.name])).stages
            entries = [stage.counts["matches"] for stage in stages if stage.node in ("dense", "sparse")]
            self.faults += [f"{name} has {entries} index entries."] * (entries != [document.chunk_count] * 2)
        self.counts["documents checked"] = len(listed)
