import pytest

from tests.support.papers import papers_file, provider_server
from tests.support.system import System


@pytest.fixture
async def providers():
    async with provider_server() as server:
        yield server


@pytest.fixture(scope="package")
async def _desk(tmp_path_factory):
    system = System(tmp_path_factory.mktemp("research"), {})
    system.papers = papers_file(system.folder)
    for name in "dense", "gateway":
        await system.start(name)
    yield system
    await system.stop()


@pytest.fixture
async def desk(_desk):
    """What research on files needs, with a research service that the test may start again with other settings."""
    await _desk.start("research")
    return _desk
