"""A private bus that is killed comes back, and a client gives up on a gateway that is frozen."""

import asyncio
import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from citebus import AsyncClient, Client
from citebus.client import channel
from citebus.client.channel import read_admin_key
from citebus.errors import UnavailableError
from citebus.kit import Service, Stage
from citebus.runtime.running import find_running
from citebus.v1.artifacts_pb2 import Answer
from tests.support.commands import CITEBUS, serving
from tests.support.system import eventually

LEASE = "The rent is £900 a month."


@pytest.fixture
def env(tmp_path):
    return {"CITEBUS_DATA_DIR": str(tmp_path / "data"), "CITEBUS_GRPC_PORT": "0", "CITEBUS_HTTP_PORT": "0"}


@pytest.fixture
def impatient_clients(monkeypatch):
    monkeypatch.setattr(channel, "PING_INTERVAL_SECONDS", 1)
    monkeypatch.setattr(channel, "ANSWER_SECONDS", 2)


def credentials(env):
    data_dir = Path(env["CITEBUS_DATA_DIR"])
    return find_running(data_dir).address, read_admin_key(data_dir)


@pytest.mark.parametrize("command", ["up", pytest.param("cluster", marks=pytest.mark.slow)])
async def test_a_killed_private_nats_is_named_while_down_and_is_started_again(command, env, nats_program, tmp_path):
    # This stand-in notes the server's pid, and keeps it from starting while the file `held` exists.
    pid, held, wrapper = tmp_path / "pid", tmp_path / "held", tmp_path / "nats-server"
    wrapper.write_text(f'#!/bin/sh\n[ -e {held} ] && exit 1\necho $$ > {pid}\nexec {nats_program} "$@"\n')
    wrapper.chmod(0o700)
    env |= {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    (tmp_path / "lease.txt").write_text(LEASE)

    async def has_upload():
        return await client.documents()

    async def finds_lease():
        with suppress(UnavailableError):
            return (await client.search("What is the rent?")).hits

    async with serving(*CITEBUS, command, env=env), AsyncClient(*credentials(env)) as client:
        held.touch()
        os.kill(int(pid.read_text()), signal.SIGKILL)
        for request in client.search("What is the rent?"), client.ask("What is the rent?"), client.status():
            with pytest.raises(UnavailableError, match=r"^The bus \(NATS at .*\) is down") as refusal:
                await request
            assert "stage" not in str(refusal.value)
        upload = asyncio.create_task(client.ingest(tmp_path / "lease.txt"))
        await eventually(has_upload)
        held.unlink()
        await upload
        await eventually(finds_lease)
        assert all(service.replicas for service in (await client.status()).services)


async def test_clients_give_up_on_a_frozen_gateway(env, impatient_clients):
    async with serving(*CITEBUS, "up", env=env) as up, AsyncClient(*credentials(env)) as connected:
        await connected.whoami()

        def with_new_blocking_client():
            with Client(*credentials(env)) as client:
                client.status()

        up.send_signal(signal.SIGSTOP)
        try:
            calls = connected.status(), connected.ask("Rent?"), asyncio.to_thread(with_new_blocking_client)
            async with asyncio.timeout(60):
                outcomes = await asyncio.gather(*calls, return_exceptions=True)
        finally:
            up.send_signal(signal.SIGCONT)
        assert [type(outcome) for outcome in outcomes] == [UnavailableError] * 3
        assert all("The gateway at" in str(outcome) for outcome in outcomes)


async def test_a_silent_stream_outlasts_many_pings(impatient_clients, system):
    service = Service("house")

    @service.node(Stage.GENERATION)
    async def ponder() -> Answer:
        await asyncio.sleep(6)
        return Answer(text="Done.")

    await system.start(service)
    await system.chain("house.ponder")
    assert (await system.client.ask("Well?", pipeline="chain")).answer == "Done."
