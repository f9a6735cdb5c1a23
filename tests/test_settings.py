import re

import pytest

from citebus.errors import SetupError
from citebus.settings import load_settings
from tests.support.system import ROOT, setting_names


def test_the_environment_beats_the_file_which_beats_the_defaults(tmp_path, monkeypatch):
    (tmp_path / "citebus.yaml").write_text("grpc_port: 1\nllm:\nlimits: {pages: 2, top_k: 3}", encoding="utf-16")
    monkeypatch.setenv("CITEBUS_CONFIG", str(tmp_path / "citebus.yaml"))
    monkeypatch.setenv("CITEBUS_LIMITS__TOP_K", "4")
    monkeypatch.setenv("CITEBUS_PIPELINE__ENABLED_STAGES__RERANK", "false")
    settings = load_settings()
    assert (settings.grpc_port, settings.limits.pages, settings.limits.top_k, settings.limits.chunks) == (
        1,
        2,
        4,
        50_000,
    )
    assert settings.pipeline.enabled_stages == {"rerank": False}


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("CITEBUS_GRPC_PORT", "high", "CITEBUS_GRPC_PORT is wrong"),
        ("CITEBUS_LLM__BASEURL", "x", "CITEBUS_LLM__BASEURL is wrong: there is no such setting"),
        ("CITEBUS_LLM__BASE_URL", "localhost:8000", "CITEBUS_LLM__BASE_URL is wrong"),
        ("CITEBUS_INGEST__LEGACY_ENCODING", "klingon", "unknown encoding"),
        ("CITEBUS_LLM", "{", "llm"),
        ("CITEBUS_CONFIG", "no/such/file", "no/such/file cannot be read"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, name, value, cause):
    monkeypatch.setenv(name, value)
    with pytest.raises(SetupError, match=cause):
        load_settings()


def test_the_manual_lists_exactly_the_settings_that_exist():
    listed = re.findall(r"^\| `(CITEBUS_\w+?)(?:__NODE)?`", (ROOT / "docs/settings.md").read_text(), re.MULTILINE)
    assert set(listed) == {*setting_names(), "CITEBUS_CONFIG", "CITEBUS_DEBUG"}
