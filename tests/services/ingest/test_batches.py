import asyncio
import json

import pytest
from sqlalchemy import select

from citebus.catalog.tables import jobs
from citebus.errors import InvalidInputError, NotFoundError
from citebus.services.dense.index import EmbeddedVectors
from citebus.services.ingest.work import Work
from citebus.v1 import documents_pb2 as pb
from citebus.v1.documents_pb2_grpc import DocumentServiceStub
from tests.support.system import eventually

pytestmark = pytest.mark.each_catalog
SHOPS = [{"id": f"s{n}", "text": f"The rent of shop{n} is due monthly.", "year": 2000 + n} for n in range(40)]


async def load(system, records=SHOPS):
    return await system.add("shops.jsonl", "\n".join(map(json.dumps, records)), bulk=True)


def upload(name, data=b"Rent is due.", **header):
    return pb.WholeUpload(header=pb.UploadHeader(name=name, **header), data=data)


async def send(client, *uploads):
    rpc = DocumentServiceStub(client._channel).UploadDocuments
    return await client._call(rpc, pb.UploadDocumentsRequest, uploads=uploads)


@pytest.fixture
def alone(monkeypatch):
    """The kinds of the jobs that were done one at a time."""
    seen, do = [], Work.do

    async def do_and_note(work, held):
        if len(held) == 1:
            seen.append(held[0].kind)
        await do(work, held)

    monkeypatch.setattr(Work, "do", do_and_note)
    return seen


async def test_short_records_go_together_and_each_keeps_its_own_vector_words_and_labels(system, alone):
    assert set((await load(system)).records.values()) == {"added"}
    assert alone == []
    for n in 0, 17, 39:
        [hit] = (await system.client.search(f"The rent of shop{n} is due monthly.", top_k=1)).hits
        assert (hit.document, hit.scores["dense"]) == (f"shops.jsonl#s{n}", pytest.approx(1, abs=0.02))
        assert await system.found("rent", filter=f"year == {2000 + n}") == {hit.document}

    changed = [SHOPS[0] | {"text": "A zebra."}, SHOPS[1] | {"year": 1}, *SHOPS[2:]]
    assert list((await load(system, changed)).records.values()).count("none") == 38
    assert (await system.client.search("zebra", filter="year == 2000")).hits[0].text == "A zebra."
    assert await system.found("rent", filter="year == 1") == {"shops.jsonl#s1"}


async def test_a_record_that_is_refused_or_unreadable_fails_alone(system):
    bad = {"id": "dots", "text": "..."}, {"id": "\x01", "text": "Rent."}
    done = await load(system, [*SHOPS[:33], *bad, *SHOPS[33:]])
    assert (len(done.records), [line for line, _ in done.bad_lines]) == (40, [34, 35])
    receipts = (await send(system.client, upload("good.txt"), upload("bad.pdf"))).receipts
    assert await system.client._wait(receipts[0].job_id, None) == []
    with pytest.raises(Exception, match="PDF"):
        await system.client._wait(receipts[1].job_id, None)


async def test_a_batch_outlasts_an_index_that_is_down_and_its_own_worker(system):
    def states():
        with system.catalog() as db:
            return set(db.scalars(select(jobs.c.detail)))

    await system.stop("sparse")
    loading = asyncio.create_task(load(system, SHOPS[:3]))
    await eventually(lambda: any("sparse service is not running" in detail for detail in states()))
    await system.start("ingest")
    await system.start("sparse")
    assert len((await loading).records) == 3
    assert len(await system.found("rent")) == 3


async def test_a_delete_and_new_metadata_hold_although_the_batch_was_under_way(system, monkeypatch):
    reached, go_on, write = asyncio.Event(), asyncio.Event(), EmbeddedVectors.write

    async def held_up(self, *requests):
        reached.set()
        await go_on.wait()
        await write(self, *requests)

    monkeypatch.setattr(EmbeddedVectors, "write", held_up)
    await send(system.client, *(upload(f"{name}.txt", bulk=True) for name in "abc"))
    await reached.wait()
    await system.client.delete("a.txt")
    await send(system.client, upload("b.txt", metadata={"year": {"number": 1}}))
    go_on.set()

    async def settled():
        return await system.found("rent") == {"b.txt", "c.txt"} and await system.found("rent", filter="year == 1")

    assert await eventually(settled) == {"b.txt"}


async def test_what_cannot_go_together_is_refused_whole(system):
    for uploads, cause in (
        ([], "1 to 100"),
        ([upload(f"{n}.txt") for n in range(101)], "1 to 100"),
        ([upload("a.txt", b"x" * (2**20 + 1))], "1 MiB"),
        ([upload("a.txt"), upload("a.txt")], "different names"),
        ([upload("a.txt"), upload("b.txt", connection="other")], "same connection"),
        ([upload("a.txt"), upload("b.txt", b"")], "empty"),
        ([upload("a.txt", sha256="0" * 64)], "cut off"),
    ):
        with pytest.raises(InvalidInputError, match=cause):
            await send(system.client, *uploads)
    with pytest.raises(NotFoundError):
        await send(await system.user("outsider", role="editor"), upload("a.txt"))
    assert await system.client.documents() == []
