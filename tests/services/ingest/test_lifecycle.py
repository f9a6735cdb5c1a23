"""Adding, replacing and deleting documents, and the faults in between."""

import asyncio
import shutil
from pathlib import Path

import pytest
from safetensors.numpy import load_file, save_file
from sqlalchemy import select

from citebus.catalog import jobs, open_catalog, tables
from citebus.errors import CitebusError, InvalidInputError, NotFoundError, UnavailableError
from citebus.gateway.api import job_watch
from citebus.models.files import ModelFiles
from citebus.runtime.tasks import background
from citebus.settings import ModelSettings
from citebus.v1.documents_pb2 import STATE_FAILED, STATE_READY
from tests.support.files import pdf
from tests.support.system import eventually

pytestmark = pytest.mark.each_catalog

OLD, NEW = "The rent is £900 a month.", "The rent is £950 a month."


async def texts(system):
    return [hit.text for hit in (await system.client.search("rent")).hits]


async def indexed(system):
    """How many entries the dense and the sparse index hold, once no job is left."""

    async def idle():
        async with open_catalog(system.settings) as catalog:
            return not await catalog.read(lambda db: db.execute(select(tables.jobs).where(jobs.UNFINISHED)).first())

    await eventually(idle)
    stages = {stage.node: stage for stage in (await system.client.search("rent")).stages}
    return stages["dense"].counts["matches"], stages["sparse"].counts["matches"]


def originals(system):
    return [path.read_text() for path in (system.data_dir / "originals").iterdir() if path.is_file()]


@pytest.fixture
def gate(system, monkeypatch):
    """Holds the dense service's next write until the gate is set."""
    gate, embedder = asyncio.Event(), system.states["dense"].embedders.current
    gate.reached, gate.armed, embed = asyncio.Event(), False, embedder.embed

    async def held(texts, *priority):
        if priority and gate.armed:
            gate.armed = False
            gate.reached.set()
            await gate.wait()
        return await embed(texts, *priority)

    monkeypatch.setattr(embedder, "embed", held)
    return gate


async def test_changed_bytes_replace_a_document_and_the_old_version_is_swept_away(system):
    first, same, second = [await system.add("lease.txt", text) for text in (OLD, OLD, NEW)]
    assert [each.change for each in (first, same, second)] == ["added", "none", "replaced"]
    assert first.document_id == second.document_id
    assert await texts(system) == [NEW]
    assert (await indexed(system), originals(system)) == ((1, 1), [NEW])


async def test_changing_metadata_keeps_the_version_and_the_other_keys(system):
    await system.add("lease.txt", OLD, metadata={"year": 2020, "signed": 1})
    [before] = await system.client.documents()
    assert (await system.add("lease.txt", OLD, metadata={"signed": True})).change == "metadata"
    [after] = await system.client.documents()
    assert after.version_id == before.version_id
    assert (after.metadata["year"].number, after.metadata["signed"].flag) == (2020, True)


async def test_a_replacement_that_fails_leaves_the_old_version_in_use(system):
    await system.add("lease.pdf", pdf("The rent is low."))
    for _ in range(2):
        with pytest.raises(CitebusError, match="damaged"):
            await system.add("lease.pdf", b"%PDF-1.4 and no more")
    [document] = await system.client.documents()
    assert (document.state, "damaged" in document.error) == (STATE_FAILED, True)
    assert await texts(system) == ["The rent is low."]


async def test_a_delete_holds_at_once_and_the_indexes_follow_when_they_can(system):
    await system.add("lease.txt", OLD)
    await system.stop("ingest")
    await system.client.delete("lease.txt")
    assert await texts(system) == []
    with pytest.raises(NotFoundError):
        await system.client.read("lease.txt")
    await system.start("ingest")
    assert (await indexed(system), originals(system)) == ((0, 0), [])
    await system.stop()
    assert b"900 a month" not in system.catalog_bytes() + b"".join(
        map(Path.read_bytes, system.data_dir.glob("catalog.db"))
    )


async def test_a_file_can_come_back_right_after_its_delete_and_be_shared_by_two_names(system):
    for name in "lease.txt", "copy.txt":
        await system.add(name, OLD)
    await system.client.delete("lease.txt")
    await system.add("lease.txt", OLD)
    await system.client.delete("copy.txt")
    assert (await indexed(system), originals(system)) == ((1, 1), [OLD])


async def test_one_name_in_two_connections_needs_the_connection(system):
    await system.add("lease.txt", OLD, connection="a")
    await system.add("lease.txt", NEW, connection="b")
    with pytest.raises(InvalidInputError, match="Name one of them: a, b"):
        await system.client.delete("lease.txt")
    assert (await system.client.read("lease.txt", "b")).text == NEW


async def test_an_accented_name_is_found_however_it_is_composed(system):
    await system.add("cafe\u0301.txt", OLD)
    assert await system.found("rent", documents=["cafe\u0301.txt"]) == {"caf\u00e9.txt"}


@pytest.mark.parametrize(("interruption", "left"), [("deleted", []), ("replaced", [NEW])])
async def test_a_late_write_does_not_undo_what_happened_in_mid_ingestion(system, gate, interruption, left):
    gate.armed = True
    slow = asyncio.create_task(system.add("lease.txt", OLD))
    await gate.reached.wait()
    await (system.client.delete("lease.txt") if interruption == "deleted" else system.add("lease.txt", NEW))
    await indexed(system)
    gate.set()
    with pytest.raises(CitebusError, match=interruption):
        await slow

    async def swept():
        return await indexed(system) == (len(left), len(left))

    await eventually(swept)
    assert await texts(system) == left


async def test_a_late_write_does_not_bring_back_old_metadata(system, gate):
    await system.add("lease.txt", OLD, metadata={"year": 1})
    gate.armed = True
    reindexing = asyncio.create_task(system.client.reindex())
    await gate.reached.wait()
    await system.add("lease.txt", OLD, metadata={"year": 2})
    gate.set()
    await reindexing
    [hit] = (await system.client.search("rent", filter="year == 2")).hits
    assert {"dense", "sparse"} <= hit.scores.keys()


async def test_an_upload_waits_for_the_ingest_service_and_outlives_its_queue(system, monkeypatch):
    monkeypatch.setattr(job_watch, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(job_watch, "PATIENCE_SECONDS", 0)
    await system.stop("ingest")
    with pytest.raises(UnavailableError, match=r"ingest service is not running\. The job is stored"):
        await system.add("lease.txt", OLD)
    await (await system.transport.take("uploads")).ack()
    await system.start("ingest")
    assert await eventually(lambda: texts(system)) == [OLD]


async def test_a_job_says_why_it_waits_and_goes_on_when_the_service_is_back(system):
    await system.stop("sparse")
    said = []
    adding = asyncio.create_task(system.add("lease.txt", OLD, on_progress=said.append))
    await eventually(lambda: any("sparse service is not running" in detail for detail in said))
    await system.start("sparse")
    assert (await adding).change == "added"


async def test_a_job_fails_with_the_cause_when_its_attempts_run_out_and_can_be_sent_again(system):
    await system.start("ingest", ingest={"attempts": 1})
    await system.stop("dense")
    with pytest.raises(CitebusError, match="dense service is not running"):
        await system.add("lease.txt", OLD)
    await system.start("dense")
    assert (await system.add("lease.txt", OLD)).change == "added"
    assert await indexed(system) == (1, 1)


@pytest.mark.parametrize(("deaths", "state"), [(1, STATE_READY), (8, STATE_FAILED)])
async def test_a_job_whose_worker_died_is_taken_up_unless_it_kills_every_worker(system, gate, deaths, state):
    gate.armed = True
    async with background(system.add("lease.txt", OLD)):
        await gate.reached.wait()
        await system.stop("ingest")
    with system.catalog() as db:
        db.exec_driver_sql(f"UPDATE jobs SET state = 'running', attempts = {deaths}")
    await system.start("ingest")
    assert await indexed(system) == ((1, 1) if state == STATE_READY else (0, 0))
    assert [document.state for document in await system.client.documents()] == [state]


async def test_files_that_a_dead_worker_held_are_tried_one_at_a_time(system, gate):
    def attempts():
        with system.catalog() as db:
            return sorted(db.scalars(select(tables.jobs.c.attempts)))

    await system.stop("ingest")
    async with background(system.add("a.txt", OLD), system.add("b.txt", NEW)):
        await eventually(lambda: attempts() == [0, 0])
    with system.catalog() as db:
        db.exec_driver_sql("UPDATE jobs SET state = 'running', attempts = 1")
    gate.armed = True
    await system.start("ingest")
    await gate.reached.wait()
    assert attempts() == [1, 2]
    gate.set()
    assert await indexed(system) == (2, 2)


async def test_an_upload_overtakes_a_bulk_load(system, gate):
    await system.start("ingest", ingest={"workers": 1})
    gate.armed = True
    async with background(system.add("bulk.txt", OLD, bulk=True)):
        await gate.reached.wait()
        await system.add("urgent.txt", NEW)
        assert await system.found("rent") == {"urgent.txt"}


async def test_reindexing_keeps_searches_whole_and_misses_no_change_made_meanwhile(system, gate):
    await system.add("gone.txt", OLD)
    gate.armed = True
    reindexing = asyncio.create_task(system.client.reindex())
    await gate.reached.wait()
    assert await texts(system) == [OLD]
    await system.add("new.txt", NEW)
    await system.client.delete("gone.txt")
    gate.set()
    await reindexing
    assert (await texts(system), await indexed(system)) == ([NEW], (1, 1))
    assert sorted(path.name for path in system.data_dir.glob("indexes/*/[0-9]*")) == ["2", "2"]


async def test_a_version_in_flight_when_a_reindex_starts_reaches_the_new_generation(system, gate):
    gate.armed = True
    adding = asyncio.create_task(system.add("lease.txt", OLD))
    await gate.reached.wait()
    await system.client.reindex()
    gate.set()
    await adding
    assert await indexed(system) == (1, 1)


@pytest.mark.parametrize(("service", "file"), [("dense", "vectors.db"), ("sparse", "meta.json")])
@pytest.mark.parametrize("fault", ["missing", "damaged"])
async def test_a_lost_index_is_reported_and_rebuilt(system, service, file, fault):
    await system.add("lease.txt", OLD)
    await system.stop(service)
    folder = system.data_dir / "indexes" / service / "1"
    shutil.rmtree(folder) if fault == "missing" else (folder / file).write_text("rubbish" * 99)
    await system.start(service)
    assert f"is {fault}" in (await system.client.search("rent")).warnings[0]
    await system.client.reindex()
    assert await indexed(system) == (1, 1)


def other_weights(folder, change):
    shutil.copytree(ModelFiles(ModelSettings().embedding).path("config.json").parent, folder, dirs_exist_ok=True)
    weights = load_file(folder / "model.safetensors")
    weights["embeddings.LayerNorm.bias"] += change
    save_file(weights, folder / "model.safetensors")
    return {"embedding": str(folder), "cache_dir": folder}


async def test_an_index_goes_on_with_its_own_model_until_it_is_rebuilt_and_never_takes_another(system, tmp_path):
    async def searched():
        response = await system.client.search("rent", documents=["lease.txt"])
        return response.hits[0].scores.get("dense"), response.partial, " ".join(response.warnings)

    await system.add("lease.txt", OLD)
    before, _, _ = await searched()
    await system.start("dense", models=other_weights(tmp_path / "other", 0.1))
    await system.add("second.txt", NEW)
    score, partial, warning = await searched()
    assert (score, partial, "all-MiniLM-L6-v2 until `citebus reindex`" in warning) == (before, False, True)
    await system.client.reindex()
    score, *rest = await searched()
    assert (score != before, rest, await indexed(system)) == (True, [False, ""], (2, 2))

    # Now the weights that built it are gone.
    await system.start("dense", models=other_weights(tmp_path / "other", 0.2))
    score, partial, warning = await searched()
    assert (score, partial, "other weights or prompts under that name" in warning) == (None, True, True)
    with pytest.raises(CitebusError, match="citebus reindex"):
        await system.add("third.txt", NEW)


async def test_the_status_and_the_list_say_why_jobs_wait(system):
    async def reasons():
        return " ".join((await system.client.status()).waiting)

    async def says(cause):
        return cause in await reasons()

    await system.stop("ingest", "sparse")
    async with background(system.add("lease.txt", OLD)):
        await eventually(lambda: says("The ingest service is not running"))
        await system.start("ingest")
        await eventually(lambda: says("The sparse service is not running"))
        assert "sparse service" in (await system.client.documents())[0].detail


async def test_a_nul_or_a_huge_number_is_no_fault(system):
    await system.add("lease.txt", OLD)
    with pytest.raises(NotFoundError):
        await system.client.read("a\0b")
    with pytest.raises(NotFoundError):
        await system.client.revision(2**32 - 1)
    conversation = await system.client.new_conversation("a\0b")
    assert (await system.client.ask("How much is the rent?\0", conversation_id=conversation.id)).answered
