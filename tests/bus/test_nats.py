import pytest
from pydantic import SecretStr

from citebus.bus import nats as module
from citebus.bus.nats import connect_nats
from citebus.errors import SetupError, UnavailableError
from citebus.settings import NatsSettings
from citebus.system.cluster import free_port
from tests.support.commands import serving
from tests.support.system import eventually


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(module, "CONNECT_SECONDS", 0.5)


def server(program, port, *flags):
    return serving(program, "-a", "127.0.0.1", "-p", str(port), *flags, env={}, ready=b"Server is ready")


async def refusal(settings):
    with pytest.raises((SetupError, UnavailableError)) as caught:
        async with connect_nats(settings) as transport:
            await transport.backlog("jobs")
    return str(caught.value)


async def test_credentials_are_required():
    assert "needs credentials" in await refusal(NatsSettings(url=f"nats://127.0.0.1:{free_port()}"))


async def test_a_wrong_token_is_refused(nats):
    assert "its credentials" in await refusal(nats.model_copy(update={"token": SecretStr("wrong")}))


async def test_an_absent_server_is_named_without_its_password():
    port = free_port()
    message = await refusal(NatsSettings(url=f"nats://user:hunter2@127.0.0.1:{port}"))
    assert f"Cannot connect to NATS at 127.0.0.1:{port}" in message
    assert "hunter2" not in message


@pytest.mark.parametrize(("flags", "cause"), [((), "lets anyone in"), (("--auth", "t"), "JetStream")])
async def test_a_server_that_is_set_up_wrongly_is_refused(nats_program, flags, cause):
    async with server(nats_program, port := free_port(), *flags):
        assert cause in await refusal(NatsSettings(url=f"nats://127.0.0.1:{port}", token="t"))


async def test_queues_work_again_after_the_server_comes_back_with_no_store(nats_program, tmp_path):
    port = free_port()
    flags = "--user", "u", "--pass", "p", "-js", "-sd"

    async def is_empty():
        try:
            return await transport.backlog("jobs") == 0
        except UnavailableError:
            return False

    async with (
        server(nats_program, port, *flags, str(tmp_path / "first")) as first,
        connect_nats(NatsSettings(url=f"nats://127.0.0.1:{port}", user="u", password="p")) as transport,
    ):
        await transport.enqueue("jobs", b"lost")
        first.kill()
        await first.wait()
        async with server(nats_program, port, *flags, str(tmp_path / "second")):
            await eventually(is_empty)
            await transport.enqueue("jobs", b"again")
            assert (await transport.take("jobs")).data == b"again"
