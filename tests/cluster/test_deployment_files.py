"""Holds the compose file, the image and the manifests to the real settings and commands."""

import json
import os
import re
import shutil
import sys
from importlib.metadata import version
from urllib.parse import urlsplit

import pytest
import yaml

from citebus.cli.main import main
from citebus.settings import Settings, load_settings
from citebus.system.services import service_names
from tests.support.commands import run
from tests.support.system import ROOT, setting_names

COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
OBJECTS = yaml.safe_load((ROOT / "deploy/kubernetes/citebus.yaml").read_text())["items"]
DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text()
IMAGE = dict(re.findall(r"(CITEBUS_\w+)=(\S+)", DOCKERFILE))


def of_kind(kind):
    return {each["metadata"]["name"]: each for each in OBJECTS if each["kind"] == kind}


def settings_from(environment, monkeypatch):
    for name, value in (IMAGE | environment).items():
        if name.startswith("CITEBUS_"):
            assert name in setting_names()
            monkeypatch.setenv(
                name, re.sub(r"\$\{\w+:\?.*?\}", "a-secret-of-some-length", value).replace("${LLM_URL:-}", "")
            )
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


@pytest.mark.parametrize("name", service_names())
def test_a_deployment_runs_its_command_with_valid_settings_and_has_an_autoscaler(name, monkeypatch):
    settings = settings_from(of_kind("ConfigMap")["citebus"]["data"], monkeypatch)
    spec = of_kind("Deployment")[name]["spec"]
    pod = spec["template"]["spec"]
    [container] = pod["containers"]
    assert (served_by(container["args"]), container["image"]) == (name, COMPOSE[name]["image"])
    assert spec["selector"]["matchLabels"] == spec["template"]["metadata"]["labels"] == {"citebus": name}
    assert container["ports"][0]["containerPort"] == settings.monitor_port
    assert pod["terminationGracePeriodSeconds"] > settings.drain_seconds + 5
    assert of_kind("HorizontalPodAutoscaler")[name]["spec"]["scaleTargetRef"]["name"] == name
    assert container["resources"]["requests"]["cpu"]
    manual = (ROOT / "docs/cluster.md").read_text()
    assert all(f"`{each['secretRef']['name']}`" in manual for each in container["envFrom"][1:])


async def test_compose_takes_the_file_with_generated_secrets_which_are_made_once(tmp_path):
    secrets, script = tmp_path / "secrets", ROOT / "scripts/make_secrets.py"
    secrets.write_text("ADMIN_KEY=chosen-by-the-operator")
    await run(sys.executable, script, secrets)
    first = secrets.read_text()
    await run(sys.executable, script, secrets)
    assert (secrets.read_text(), first.splitlines()[0]) == (first, "ADMIN_KEY=chosen-by-the-operator")
    if not shutil.which("docker-compose") and not os.environ.get("CI"):
        pytest.skip("docker-compose is not on PATH")
    options = "--env-file", secrets, "--profile", "llm"
    result = await run("docker-compose", *options, "config", "--format", "json", cwd=ROOT)
    assert (result.code, result.err) == (0, "")
    assert json.loads(result.out)["services"].keys() == COMPOSE.keys()
