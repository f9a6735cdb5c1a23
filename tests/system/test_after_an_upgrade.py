"""Outdated indexes are rebuilt by themselves, and outdated readings by one command."""

import pytest
from sqlalchemy import update

from citebus.catalog.tables import versions
from citebus.errors import ForbiddenError
from citebus.services.sparse import index as embedded
from citebus.services.sparse.keywords import Wording
from tests.support.contracts import SUPPLY
from tests.support.system import eventually


def age_the_readings(system):
    with system.catalog() as db:
        db.execute(update(versions).values(reader_version=1))


async def test_an_index_that_splits_numbers_is_rebuilt_without_a_warning(system, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(embedded, "_wording_in", lambda folder: Wording.SPLIT_NUMBERS)
        await system.add("fee.txt", "The fee is £84,300.")
    await system.stop("sparse", "ingest")
    await system.start("sparse")
    found = await system.client.search("84,300")
    assert ("sparse" in found.hits[0].scores, list(found.warnings)) == (True, [])
    await system.start("ingest")

    async def finds_it_without_the_comma():
        return "sparse" in (await system.client.search("84300")).hits[0].scores

    await eventually(finds_it_without_the_comma)


@pytest.mark.each_catalog
async def test_rereading_keeps_a_documents_name_metadata_and_decisions(system):
    await system.add("supply.md", SUPPLY, metadata={"year": 2020})
    await system.add("plain.txt", "Its reader has not changed.")
    flag = (await system.client.scan("supply.md")).flags[0]
    await system.client.decide(flag.id, "dismissed", "Agreed by phone.")
    before = await system.client.documents()
    assert (await system.client.status()).outdated_documents == 0
    age_the_readings(system)
    assert (await system.client.status()).outdated_documents == 1

    run = await system.client.reread()
    assert (run.progress.done, run.progress.total, run.partial) == (1, 1, False)
    assert (await system.client.status()).outdated_documents == 0
    assert [(each.id, each.metadata) for each in await system.client.documents()] == [
        (each.id, each.metadata) for each in before
    ]
    assert [each.note for each in await system.client.flags(status="dismissed")] == ["Agreed by phone."]
    assert [scan.outdated for scan in await system.client.scans()] == [False]


async def test_only_an_editor_rereads_and_only_in_scope(system):
    await system.client.set_connection("deals", compartment="legal")
    await system.add("supply.md", SUPPLY, connection="deals")
    age_the_readings(system)
    outsider = await system.user("bo", "sales:internal", role="editor")
    assert ((await outsider.status()).outdated_documents, (await outsider.reread()).progress.total) == (0, 0)
    with pytest.raises(ForbiddenError):
        await (await system.user("al", "legal:internal", role="reader")).reread()
