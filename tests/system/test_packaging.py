import tomllib

from tests.support.system import ROOT


def test_every_folder_of_source_code_is_packaged():
    files = [path for top in ("citebus", "gateway", "services") for path in (ROOT / top).rglob("*.py")]
    folders = {".".join(path.parent.relative_to(ROOT).parts).removeprefix("citebus.") for path in files}
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert {name.removeprefix("citebus.") for name in listed} == folders
