"""The processes that read files."""

import asyncio
import os
import signal
import sys
from contextlib import asynccontextmanager

import psutil
import pytest

from citebus.errors import InvalidInputError, UnavailableError
from citebus.runtime.tasks import background
from citebus.services.ingest import parsers as module
from citebus.services.ingest.parsers import Parsers
from citebus.settings import MIB, Settings
from tests.support.files import drawn, scan, zipped
from tests.support.system import eventually

SERVICE = """
import asyncio, pathlib, sys
from citebus.services.ingest.parsers import Parsers
from citebus.settings import Settings
asyncio.run(Parsers(Settings()).parse("a.pdf", pathlib.Path(sys.argv[1]), lambda _: asyncio.sleep(0)))
"""


@asynccontextmanager
async def parsing(folder, **limits):
    async def parse(name, content):
        (folder / name).write_bytes(content)
        return await parsers.parse(name, folder / name, lambda _: asyncio.sleep(0))

    parsers = Parsers(Settings(limits=limits))
    async with parsers.running():
        yield parse


@pytest.fixture
def stuck(tmp_path, monkeypatch):
    """A scan whose OCR never ends. `stuck.processes()` waits for that, and gives the parser and Tesseract."""
    (tmp_path / "tesseract").write_text(f"#!/bin/sh\necho $PPID $$ > {tmp_path}/ids\nexec sleep 600\n")
    (tmp_path / "tesseract").chmod(0o700)
    (tmp_path / "ids").touch()
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    class Stuck:
        pdf = drawn(scan("Some words."))

        async def processes(self):
            return [psutil.Process(int(id)) for id in (await eventually((tmp_path / "ids").read_text)).split()]

    return Stuck()


async def ended(processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return await eventually(lambda: all(map(is_gone, processes)), 10)


async def test_one_process_reads_file_after_file_and_ends_when_idle(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "IDLE_SECONDS", 1)
    monkeypatch.setattr(module, "HEAVY_SECONDS", 600)
    others = set(psutil.Process().children())
    async with parsing(tmp_path) as parse:
        assert (await parse("a.txt", "Café 🙂".encode())).text == "Café 🙂"
        started = set(psutil.Process().children()) - others
        with pytest.raises(InvalidInputError, match="not a PDF"):
            await parse("a.pdf", b"Text.")
        assert len(started) == 1
        assert set(psutil.Process().children()) - others == started
        assert await ended(started)


async def test_a_file_that_takes_too_long_fails_alone_and_leaves_nothing_running(tmp_path, stuck):
    async with parsing(tmp_path, parse_seconds=5) as parse:
        slow = asyncio.create_task(parse("a.pdf", stuck.pdf))
        processes = await stuck.processes()
        assert (await parse("a.txt", b"Fine.")).text == "Fine."
        with pytest.raises(InvalidInputError, match=r"5 seconds \(CITEBUS_LIMITS__PARSE_SECONDS"):
            await slow
        assert await ended(processes)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
async def test_a_file_that_takes_too_much_memory_fails_alone(tmp_path):
    async with parsing(tmp_path, parse_memory_bytes=150 * MIB) as parse:
        with pytest.raises(InvalidInputError, match="CITEBUS_LIMITS__PARSE_MEMORY_BYTES"):
            await parse("a.odt", zipped({"content.xml": "<a>" + "<p a='1'/>" * 2_000_000 + "</a>"}))
        assert (await parse("a.txt", b"Fine.")).text == "Fine."


@pytest.mark.parametrize(
    ("death", "error", "cause"),
    [(signal.SIGSEGV, InvalidInputError, "Segmentation fault"), (signal.SIGTERM, UnavailableError, "was stopped")],
)
async def test_a_crash_is_the_files_fault_and_a_stop_is_not(tmp_path, stuck, death, error, cause):
    async with parsing(tmp_path) as parse:
        reading = asyncio.create_task(parse("a.pdf", stuck.pdf))
        processes = await stuck.processes()
        processes[0].send_signal(death)
        with pytest.raises(error, match=cause):
            await reading
        assert await ended(processes)


async def test_a_service_that_stops_leaves_nothing_running(tmp_path, stuck):
    async with parsing(tmp_path) as parse, background(parse("a.pdf", stuck.pdf)):
        processes = await stuck.processes()
    assert await ended(processes)


async def test_a_service_that_is_killed_leaves_nothing_running(tmp_path, stuck):
    (tmp_path / "a.pdf").write_bytes(stuck.pdf)
    service = await asyncio.create_subprocess_exec(sys.executable, "-c", SERVICE, tmp_path / "a.pdf")
    try:
        processes = await stuck.processes()
    finally:
        service.kill()
        await service.wait()
    assert await ended(processes)
