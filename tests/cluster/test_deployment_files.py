"""Holds the compose file and the image to the real settings and commands."""

import json
import re
import sys
from importlib.metadata import version
from urllib.parse import urlsplit

import pytest
import yaml

from citebus.cli.main import main
from citebus.settings import Settings, load_settings
from citebus.system.services import service_names
from tests.support.commands import run
from tests.support.programs import require_programs
from tests.support.system import ROOT, setting_names

COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text()
IMAGE = dict(re.findall(r"(CITEBUS_\w+)=(\S+)", DOCKERFILE))


def settings_from(environment, monkeypatch):
    for name, value in (IMAGE | environment).items():
        if name.startswith("CITEBUS_"):
            assert name in setting_names() or name.startswith("CITEBUS_RESEARCH__PROVIDERS__")
            required = re.sub(r"\$\{\w+:\?.*?\}", "a-secret-of-some-length", value)
            monkeypatch.setenv(name, re.sub(r"\$\{\w+:-\}", "", required))
    return load_settings()


def served_by(arguments):
    return main.commands[arguments[0]].make_context(arguments[0], arguments[1:]).params["name"]


@pytest.mark.parametrize("name", service_names())
def test_a_compose_service_runs_its_command_with_valid_settings_that_name_its_servers(name, monkeypatch):
    service = COMPOSE[name]
    settings = settings_from(service["environment"], monkeypatch)
    assert served_by(service["command"]) == name
    assert f":{settings.monitor_port}/readyz" in service["healthcheck"]["test"][-1]
    assert int(service["stop_grace_period"].rstrip("s")) > settings.drain_seconds
    urls = [settings.nats.url, settings.weaviate.url, settings.opensearch.url]
    urls += [settings.catalog.url.get_secret_value()] if settings.catalog.url else []
    assert {urlsplit(url).hostname for url in urls if url} == service["depends_on"].keys()
    assert (
        bool(settings.catalog.url) == (name in ("gateway", "ingest")) == ("originals:/originals" in service["volumes"])
    )


def test_images_are_pinned_and_checked_and_only_the_gateway_and_dashboards_are_published():
    images = [each["image"] for each in COMPOSE.values()] + re.findall(r"^FROM (\S+)", DOCKERFILE, re.MULTILINE)
    assert all(re.search(r":v?\d+\.\d+", image) for image in images)
    assert COMPOSE["gateway"]["image"] == f"citebus:{version('citebus')}"
    assert {name for name, each in COMPOSE.items() if "healthcheck" not in each} == {"collector"}
    assert {name for name, each in COMPOSE.items() if "ports" in each} == {"gateway", "grafana", "jaeger"}
    assert COMPOSE["gateway"]["ports"] == [
        f"127.0.0.1:{port}:{port}" for port in (Settings().grpc_port, Settings().http_port)
    ]
    assert re.search(r"^USER [1-9]\d+$", DOCKERFILE, re.MULTILINE)
    mounted = [volume.partition(":")[0] for each in COMPOSE.values() for volume in each.get("volumes", ())]
    assert all((ROOT / path).exists() for path in mounted if path.startswith("."))
    [scraped] = yaml.safe_load((ROOT / "deploy/prometheus.yaml").read_text())["scrape_configs"][0]["dns_sd_configs"]
    assert (sorted(scraped["names"]), str(scraped["port"])) == (sorted(service_names()), IMAGE["CITEBUS_MONITOR_PORT"])


async def test_compose_takes_the_file_with_generated_secrets_which_are_made_once(tmp_path):
    secrets, script = tmp_path / "secrets", ROOT / "scripts/make_secrets.py"
    secrets.write_text("ADMIN_KEY=chosen-by-the-operator")
    await run(sys.executable, script, secrets)
    first = secrets.read_text()
    await run(sys.executable, script, secrets)
    assert (secrets.read_text(), first.splitlines()[0]) == (first, "ADMIN_KEY=chosen-by-the-operator")
    require_programs("docker-compose")
    options = "--env-file", secrets, "--profile", "llm"
    given = {"LLM_KEY": "k", "LLM_MODEL": "m", "OPENALEX_KEY": "o", "LLM_REASONING_PARSER": "qwen3"}
    result = await run("docker-compose", *options, "config", "--format", "json", cwd=ROOT, env=given)
    assert (result.code, result.err) == (0, "")
    services = json.loads(result.out)["services"]
    assert services.keys() == COMPOSE.keys()
    assert services["vllm"]["command"] == ["m", "--max-model-len", "16384", "--reasoning-parser", "qwen3"]
    names = "LLM__API_KEY", "LLM__MODEL", "RESEARCH__PROVIDERS__OPENALEX__API_KEY"
    assert [services["research"]["environment"][f"CITEBUS_{name}"] for name in names] == ["k", "m", "o"]


async def test_the_alerts_fire_when_they_should_and_on_metrics_that_exist():
    require_programs("promtool")
    result = await run("promtool", "test", "rules", ROOT / "tests/cluster/alert_cases.yaml")
    assert result.code == 0, result.out + result.err
    used = re.findall(r"(citebus_[a-z_]+?)(?:_total)?\b", (ROOT / "deploy/chart/alerts.yaml").read_text())
    assert set(used) <= set(re.findall(r"citebus_\w+", (ROOT / "citebus/monitoring/metrics.py").read_text()))
