"""Installs the package as users do, in a new environment outside the checkout."""

import re
import shutil
import sys
import zipfile

import pytest

from tests.support.commands import run, serving
from tests.support.system import EXAMPLES, NOTICE, ROOT

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
BUILT = ".*", "*.egg-info", "build", "node_modules", "gen", "static", "test-results"


async def succeed(*command, **options):
    result = await run(*command, **options)
    assert result.code == 0, result.err
    return result


@pytest.mark.parametrize("source", ["wheel", "git"])
async def test_a_new_installation_gives_a_cited_answer_with_no_pytorch(tmp_path, http, source):
    """The wheel is built with no Node.js on PATH, so only the installation from git compiles the Studio."""
    # A copy, so that the build leaves nothing in the checkout and sees changes that are not committed.
    copy = shutil.copytree(ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(*BUILT))
    await succeed(sys.executable, "-m", "venv", tmp_path / "venv")
    pip, citebus = tmp_path / "venv/bin/pip", tmp_path / "venv/bin/citebus"
    if source == "wheel":
        await succeed(pip, "wheel", "--no-deps", "-w", tmp_path, copy, env={"PATH": str(pip.parent)})
        [target] = tmp_path.glob("*.whl")
        with zipfile.ZipFile(target) as wheel:
            packed = {name.removeprefix("citebus/") for name in wheel.namelist()}
        written = [path for top in ("citebus", "gateway", "services") for path in (ROOT / top).rglob("*.py")]
        assert {path.relative_to(ROOT).as_posix().removeprefix("citebus/") for path in written} <= packed
    else:
        author = "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"
        for step in ["init"], ["add", "."], ["commit", "-m", "Copy"]:
            await succeed("git", *author, *step, cwd=copy)
        target = f"git+{copy.as_uri()}"
    await succeed(pip, "install", "-c", ROOT / "requirements/run.txt", target)
    shutil.rmtree(copy)

    place = {"env": {"CITEBUS_DATA_DIR": str(tmp_path / "data")}, "cwd": tmp_path}
    await succeed(citebus, "ingest", EXAMPLES, **place)
    [answer] = (await succeed(citebus, "ask", NOTICE, "--json", **place)).lines
    assert "ninety (90) days" in answer["citations"][0]["quote"]
    assert "torch" not in (await succeed(pip, "freeze")).out.replace(str(tmp_path), "")

    ports = {"CITEBUS_GRPC_PORT": "0", "CITEBUS_HTTP_PORT": "0"}
    async with serving(citebus, "up", env=place["env"] | ports, ready=b"Answers") as up:
        url = re.search(r"Studio +(\S+)", up.said)[1]
        async with http.get(url) as response:
            page = await response.text()
        if source == "wheel" or not shutil.which("npm"):
            assert "needs Node.js" in page
        else:
            async with http.get(url + re.search(r'src="./(assets/[^"]+)"', page)[1]) as script:
                assert (script.status, script.content_type) == (200, "text/javascript")
