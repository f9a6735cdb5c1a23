import os
import shutil

import aiohttp
import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from citebus.system.private_nats import private_nats
from tests.support.chat_server import chat_server
from tests.support.portfolio import PORTFOLIO
from tests.support.system import EXAMPLES, running_system

pytest_plugins = ["tests.support.servers"]

hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")

# The developer's own settings must not reach the system under test.
for name in [name for name in os.environ if name.startswith(("CITEBUS_", "OTEL_"))]:
    del os.environ[name]
# No test, and no process that one starts, may call a scholarly API at its public address.
os.environ["CITEBUS_RESEARCH__PUBLIC_APIS"] = "false"


@pytest.fixture(scope="session")
def nats_program():
    if program := shutil.which("nats-server"):
        return program
    if os.environ.get("CI"):
        pytest.fail("nats-server is not on PATH")
    pytest.skip("nats-server is not on PATH")


@pytest.fixture
async def nats(nats_program):
    async with private_nats(nats_program) as settings:
        yield settings


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("each_catalog") and "catalog" in metafunc.fixturenames:
        metafunc.parametrize("catalog", ["sqlite", pytest.param("postgres", marks=pytest.mark.servers)], indirect=True)


@pytest.fixture
def catalog(request):
    """Its settings."""
    return request.getfixturevalue("postgres") if getattr(request, "param", "") == "postgres" else {}


@pytest.fixture
async def system(tmp_path, catalog):
    """An empty system of the test's own."""
    async with running_system(tmp_path, catalog=catalog) as running:
        yield running


@pytest.fixture(scope="session")
async def library(tmp_path_factory):
    """A system that holds the example documents, for tests that change nothing."""
    async with running_system(tmp_path_factory.mktemp("library")) as running:
        for path in sorted(EXAMPLES.iterdir()):
            await running.client.ingest(path)
        yield running


@pytest.fixture(scope="session")
async def firm(tmp_path_factory):
    """A system that holds a few contracts and other documents, for tests that change no document."""
    async with running_system(tmp_path_factory.mktemp("firm")) as running:
        for name, text in PORTFOLIO.items():
            await running.add(name, text)
        yield running


@pytest.fixture
async def chat():
    async with chat_server() as server:
        yield server


@pytest.fixture(scope="module")
async def workshop(tmp_path_factory):
    """The example documents and a scripted LLM, for a module whose tests apply pipelines but change no document."""
    async with running_system(tmp_path_factory.mktemp("workshop")) as running, chat_server() as running.chat:
        for path in sorted(EXAMPLES.iterdir()):
            await running.client.ingest(path)
        await running.use_llm(running.chat)
        yield running


@pytest.fixture
async def http():
    async with aiohttp.ClientSession() as session:
        yield session
