import asyncio
from contextlib import closing

import pytest
from sqlalchemy import func, select

from citebus.catalog import Catalog, run_records, tables, uploads
from citebus.catalog.run_records import Record
from citebus.v1.artifacts_pb2 import Evidence, Passage
from citebus.v1.history_pb2 import RunDetails, StoredRun
from citebus.v1.query_pb2 import RunInfo
from tests.support.system import eventually, running_system

TEXT = "The rent of the zebra stable is £900 a month."


def count_runs(db):
    return db.scalar(select(func.count()).select_from(tables.runs))


@pytest.mark.each_catalog
async def test_searches_that_end_together_are_each_stored_once(system):
    await system.add("lease.txt", TEXT)
    found = await asyncio.gather(*(system.client.search("rent", pipeline="fast") for _ in range(8)))
    assert sorted(run.info.id for run in await system.client.runs()) == sorted(each.run.id for each in found)


@pytest.mark.each_catalog
async def test_a_document_that_is_deleted_before_its_search_is_stored_leaves_no_text(system):
    stored = await system.add("lease.txt", TEXT)
    found = await system.client.search("rent", pipeline="fast")
    with system.catalog() as db:
        uploads.delete_document(db, stored.document_id)
    assert not (await system.client.run(found.run.id)).details.evidence.passages
    assert b"zebra" not in system.catalog_bytes()


@pytest.mark.servers
async def test_a_record_does_not_queue_behind_a_write_on_postgres(tmp_path, postgres):
    async with running_system(tmp_path, catalog=postgres) as system:
        await system.add("lease.txt", TEXT)
        with system.catalog() as db:
            await system.client.search("rent", pipeline="fast")
            await eventually(lambda: count_runs(db) == 1)


@pytest.mark.servers
async def test_a_delete_erases_a_record_that_was_on_its_way_in_on_postgres(tmp_path, postgres):
    async with running_system(tmp_path, catalog=postgres) as system:
        document_id = (await system.add("lease.txt", TEXT)).document_id
        evidence = Evidence(passages=[Passage(document_id=document_id, text=TEXT)])
        run = StoredRun(info=RunInfo(id="1"), details=RunDetails(evidence=evidence))
        with closing(Catalog(system.settings)) as catalog, catalog._appending() as db:
            principal_id = db.scalar(select(tables.principals.c.id))
            run_records.add(db, [Record(principal_id, run, frozenset(), frozenset([document_id]))])
            deleting = asyncio.create_task(system.client.delete("lease.txt"))
            done, _ = await asyncio.wait([deleting], timeout=0.5)
            assert not done
        await deleting
        assert b"zebra" not in system.catalog_bytes()
