"""`citebus up`, and commands that start the system for themselves."""

import asyncio
import os
import pty
import signal
import socket
import sys
from pathlib import Path

import pytest

from citebus.client.channel import read_admin_key
from citebus.runtime.running import find_running
from citebus.system.cluster import free_port
from tests.support.commands import CITEBUS, citebus, run, serving
from tests.support.system import EXAMPLES, NOTICE, eventually


@pytest.fixture
def env(tmp_path):
    return {"CITEBUS_DATA_DIR": str(tmp_path / "data"), "CITEBUS_GRPC_PORT": "0"}


def is_closed(address):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(address.rpartition(":")[2]))) != 0


async def test_commands_take_turns_on_a_data_folder_and_a_delete_leaves_nothing(env, tmp_path):
    files = "quillfeather-nda.txt", "harbourline-services-agreement.md"
    results = await asyncio.gather(*(citebus("ingest", EXAMPLES / name, env=env) for name in files))
    assert [result.code for result in results] == [0, 0]
    assert "ninety (90) days" in (await citebus("ask", NOTICE, env=env)).out
    assert (await citebus("documents", "delete", files[0], env=env)).out == "Deleted quillfeather-nda.txt.\n"
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"Delaware" in path.read_bytes()]
    assert (await citebus("reindex", env=env)).out.startswith("Reindexed 1 document")


async def test_up_runs_a_private_nats_that_others_can_join_and_that_dies_with_it(env, nats_program):
    async with serving(*CITEBUS, "up", env=env, ready=b"Answers") as up:
        assert "(private)" in up.said
        assert read_admin_key(Path(env["CITEBUS_DATA_DIR"])) not in up.said
        running = find_running(Path(env["CITEBUS_DATA_DIR"]))
        async with serving(*CITEBUS, "serve", "planner", env=env):
            [status] = (await citebus("status", "--json", env=env)).lines
        assert {each["name"]: len(each["replicas"]) for each in status["services"]}["planner"] == 2
        assert "already running" in (await citebus("up", env=env)).err
        up.kill()
    await eventually(lambda: is_closed(running.nats_url))
    assert find_running(Path(env["CITEBUS_DATA_DIR"])) is None


async def test_with_no_nats_up_says_so_serves_the_blocking_client_and_stops_on_ctrl_c(env):
    script = f"""if True:
        import citebus
        with citebus.Client() as client:
            client.ingest({str(EXAMPLES / "harbourline-services-agreement.md")!r})
            next(client.stream("Is an unfinished stream harmless?"))
            print("".join(event.token for event in client.stream({NOTICE!r})))
            try:
                client.ask("")
            except citebus.CitebusError as error:
                print(error)
    """
    async with serving(*CITEBUS, "up", env=env | {"PATH": os.devnull}, ready=b"Answers") as up:
        assert "in-process" in up.said
        result = await run(sys.executable, "-c", script, env=env)
        up.send_signal(signal.SIGINT)
        assert (await up.stdout.read(), await up.wait()) == (b"", 0)
    assert result.err == ""
    assert "ninety (90) days" in result.out
    assert "question is empty" in result.out


async def test_on_a_terminal_up_prints_a_link_that_signs_in(env):
    screen, terminal = pty.openpty()
    up = await asyncio.create_subprocess_exec(
        *CITEBUS, "up", env=os.environ | env | {"CITEBUS_HTTP_PORT": "0"}, stdout=terminal
    )
    os.close(terminal)
    try:
        said = b""
        while b"Answers" not in said:
            said += await asyncio.to_thread(os.read, screen, 1024)
    finally:
        up.terminate()
        await up.wait()
        os.close(screen)
    assert f"/#token={read_admin_key(Path(env['CITEBUS_DATA_DIR']))}" in said.decode()


async def test_tls(env, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    subject = "-subj", "/CN=citebus", "-addext", "subjectAltName=IP:127.0.0.1"
    await run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-out", cert, "-keyout", key, *subject)
    server = {"CITEBUS_TLS__CERT_FILE": str(cert), "CITEBUS_TLS__KEY_FILE": str(key)}
    async with serving(*CITEBUS, "up", env=env | server):
        trusting = await citebus("documents", "list", env=env | {"CITEBUS_TLS__CA_FILE": str(cert)})
        plain = await citebus("documents", "list", env=env)
    assert (trusting.code, plain.code) == (0, 1)


async def test_a_port_in_use_is_named(env):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = await citebus("up", env=env | {"CITEBUS_GRPC_PORT": str(port)})
    assert result.code == 1
    assert f"port {port}: Address already in use" in result.err
    assert "CITEBUS_GRPC_PORT" in result.err


@pytest.mark.parametrize(
    ("command", "extra", "cause"),
    [
        ("status", {"CITEBUS_ADDRESS": "127.0.0.1:PORT", "CITEBUS_API_KEY": "k"}, "cannot be reached"),
        ("serve rerank", {}, "CITEBUS_NATS__URL"),
        ("ask rent", {"CITEBUS_MODELS__RERANKING": "a/b", "HF_ENDPOINT": "http://127.0.0.1:PORT"}, "a/b is no folder"),
        ("status", {"CITEBUS_DATA_DIR": f"{os.devnull}/data"}, "Not a directory"),
    ],
)
async def test_what_stops_a_command_is_one_sentence(env, command, extra, cause):
    extra = {name: value.replace("PORT", str(free_port())) for name, value in extra.items()}
    result = await citebus(*command.split(), env=env | extra)
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert cause in result.err
