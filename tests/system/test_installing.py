"""Installs the package as users do, in a new environment outside the checkout."""

import shutil
import sys
import zipfile

import pytest

from tests.support.commands import run
from tests.support.system import EXAMPLES, NOTICE, ROOT

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


async def succeed(*command, **options):
    result = await run(*command, **options)
    assert result.code == 0, result.err
    return result


@pytest.mark.parametrize("source", ["wheel", "git"])
async def test_a_new_installation_gives_a_cited_answer_with_no_pytorch(tmp_path, source):
    # A copy, so that the build leaves nothing in the checkout and sees changes that are not committed.
    copy = shutil.copytree(ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "*.egg-info", "build"))
    await succeed(sys.executable, "-m", "venv", tmp_path / "venv")
    pip, citebus = tmp_path / "venv/bin/pip", tmp_path / "venv/bin/citebus"
    if source == "wheel":
        await succeed(pip, "wheel", "--no-deps", "-w", tmp_path, copy)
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
