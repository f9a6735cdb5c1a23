"""Runs that outlive their caller, and their gateway."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest

from citebus import AsyncClient
from citebus.client.channel import read_admin_key
from citebus.errors import NotFoundError
from citebus.gateway.review.many_scans import DOCUMENTS_AT_ONCE
from citebus.runtime.running import find_running
from citebus.system.cluster import free_port
from citebus.v1.history_pb2 import RUN_STATE_CANCELLED, RUN_STATE_DONE, RUN_STATE_FAILED
from tests.support.commands import CITEBUS, against, citebus, serving
from tests.support.contracts import SUPPLY
from tests.support.papers import HANG, PAPERS, TOPIC, openalex_page, provider_server
from tests.support.system import eventually


@asynccontextmanager
async def hanging_research(system):
    async with provider_server() as providers:
        providers.replies = {"openalex": [HANG]}
        await system.start("research", research=providers.settings(request_timeout_seconds=200))
        yield providers


async def test_a_detached_scan_is_watched_by_its_id_and_by_nobody_else(system, tmp_path):
    citebus, folder = against(system), tmp_path / "contracts"
    folder.mkdir()
    for number in range(3):
        (folder / f"{number}.txt").write_text(f"{SUPPLY}\n\nOrder {number}.")
    [started] = (await citebus("scan", folder, "--detach", "--json")).lines
    assert (await citebus("runs", "watch", started["id"])).code == 0
    run = await system.client.run(started["id"])
    assert (run.state, [bool(each.scan_id) for each in run.scanned]) == (RUN_STATE_DONE, [True] * 3)
    with pytest.raises(NotFoundError):
        await (await system.user("al", "*:restricted", role="admin")).watch_run(started["id"])


async def test_a_caller_who_is_interrupted_before_the_runs_id_has_come_still_stops_the_run(system, monkeypatch):
    await system.add("supply.txt", SUPPLY)
    start_scans, interrupted = system.client.start_scans, asyncio.Event()

    async def slow_start(*args, **options):
        run_id = await start_scans(*args, **options)
        waiting.cancel()
        await interrupted.wait()
        return run_id

    async def cancel_run(run_id):
        cancelled.append(run_id)

    cancelled = []
    monkeypatch.setattr(system.client, "start_scans", slow_start)
    monkeypatch.setattr(system.client, "cancel_run", cancel_run)
    waiting = asyncio.create_task(system.client.scan_many(["supply.txt"]))
    await eventually(waiting.cancelling)
    interrupted.set()
    await asyncio.wait([waiting])
    assert (waiting.cancelled(), cancelled) == (True, [run.info.id for run in await system.client.runs()])


async def test_a_cancelled_run_stops_its_work_and_stays_listed(system):
    async with hanging_research(system) as providers:
        run_id = await system.client.start_research(TOPIC, providers=["openalex"])
        await eventually(lambda: providers.requests)
        assert (await against(system)("runs", "cancel", run_id)).code == 0
        await asyncio.wait_for(providers.disconnected.wait(), 30)
    assert [run.state for run in await system.client.runs()] == [RUN_STATE_CANCELLED]
    assert (await against(system)("runs", "watch", run_id)).code == 1


async def test_a_run_that_is_taken_over_checks_its_key_again(system):
    async with hanging_research(system) as providers:
        reader = await system.user("al")
        run_id = await reader.start_research(TOPIC, providers=["openalex"])
        await eventually(lambda: providers.requests)
        await system.start("gateway", runs={"take_over": False})
        await system.client.revoke_key(reader.key_id)
        await system.start("gateway")
        run = await (await system.user("al")).watch_run(run_id)
    assert (run.state, "key" in run.error) == (RUN_STATE_FAILED, True)


@pytest.mark.slow
async def test_a_scan_of_99_and_a_research_run_end_whole_after_their_gateway_is_killed(tmp_path, nats_program):
    data, folder = tmp_path / "data", tmp_path / "contracts"
    folder.mkdir()
    for number in range(99):
        (folder / f"{number}.txt").write_text(f"{SUPPLY * 4}\n\nOrder {number}.")
    async with provider_server() as providers:
        providers.replies = {"openalex": [HANG, openalex_page(PAPERS)]}
        env = {"CITEBUS_DATA_DIR": str(data), "CITEBUS_GRPC_PORT": "0", "CITEBUS_HTTP_PORT": "0"}
        env["CITEBUS_RESEARCH"] = json.dumps(providers.settings(request_timeout_seconds=200))
        async with serving(*CITEBUS, "up", env=env):
            survivor = AsyncClient(find_running(data).address, read_admin_key(data))
            await survivor.set_connection("deals", review=True)
            assert (await citebus("ingest", folder, "--connection", "deals", env=env)).code == 0
            port = free_port()
            doomed = serving(*CITEBUS, "serve", "gateway", env=env | {"CITEBUS_GRPC_PORT": str(port)})
            async with survivor, doomed as gateway, AsyncClient(f"127.0.0.1:{port}", read_admin_key(data)) as client:
                research = await client.start_research(TOPIC, providers=["openalex"])
                await eventually(lambda: providers.requests)
                scanning = await client.start_scans([f"{number}.txt" for number in range(99)])

                async def is_under_way():
                    return len(await survivor.scans()) >= 5

                await eventually(is_under_way)
                gateway.kill()
                await gateway.wait()
                finished = {each.id for each in await survivor.scans()}
                scan_run, research_run = await asyncio.gather(
                    survivor.watch_run(scanning), survivor.watch_run(research)
                )

                assert (scan_run.state, scan_run.progress.attempt, len(finished) < 99) == (RUN_STATE_DONE, 2, True)
                scan_ids = {each.scan_id for each in scan_run.scanned}
                assert len(scan_ids - {""}) == 99
                # Only those that were in hand at the kill may have been scanned again.
                assert len(finished - scan_ids) <= DOCUMENTS_AT_ONCE
                assert (research_run.state, research_run.progress.attempt) == (RUN_STATE_DONE, 2)
                assert (await survivor.report(research)).report.papers
