"""Holds the Helm chart to the real settings and commands, and to a real API server."""

import json

import pytest
import yaml

from citebus.system.services import service_names
from tests.cluster.test_deployment_files import COMPOSE, served_by, settings_from
from tests.support.commands import run
from tests.support.programs import Etcd, KubernetesApi, require_programs
from tests.support.system import ROOT

CHART = ROOT / "deploy/chart"
EVERYTHING = {
    "settings": {"CITEBUS_LIMITS__FILE_BYTES": 500_000_000, "CITEBUS_OIDC__GROUPS": {"legal": {"role": "editor"}}},
    "natsTls": {"secret": "bus-tls", "clientCertificate": True},
    "modelsClaim": "models",
    "ingress": {"enabled": True, "host": "citebus.example.org", "tlsSecret": "web-tls", "className": "any"},
    "networkPolicy": {"gatewayFrom": [{"namespaceSelector": {}}], "egress": [{"to": [{"podSelector": {}}]}]},
    "services": {
        "rerank": {"replicas": 3, "autoscaling": {"enabled": False}, "settings": {"CITEBUS_MODELS__THREADS": 4}},
        "gateway": {
            "volumes": [{"name": "share", "persistentVolumeClaim": {"claimName": "share"}}],
            "volumeMounts": [{"name": "share", "mountPath": "/share", "readOnly": True}],
        },
    },
}


@pytest.fixture
def helm(tmp_path):
    require_programs("helm")

    async def call(*arguments, values=None):
        (tmp_path / "values.json").write_text(json.dumps(values or {}))
        result = await run("helm", *arguments, CHART, "--values", tmp_path / "values.json", env={"HOME": str(tmp_path)})
        assert result.code == 0, result.out + result.err
        return result.out

    return call


def by_kind_and_name(rendered):
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(rendered) if each}


async def test_each_deployment_runs_its_command_with_valid_settings_and_only_its_own_secrets(helm, monkeypatch):
    await helm("lint", "--strict")
    objects, manual = by_kind_and_name(await helm("template", "c")), (ROOT / "docs/cluster.md").read_text()
    settings = settings_from(objects["ConfigMap", "c-settings"]["data"], monkeypatch)
    for name in service_names():
        pod = objects["Deployment", f"c-{name}"]["spec"]["template"]["spec"]
        [container] = pod["containers"]
        assert (served_by(container["args"]), container["image"]) == (name, COMPOSE[name]["image"])
        assert container["ports"][0]["containerPort"] == settings.monitor_port
        assert pod["terminationGracePeriodSeconds"] > settings.drain_seconds + 5
        assert container["resources"]["requests"].keys() == {"cpu", "memory"}
        assert {("HorizontalPodAutoscaler", f"c-{name}"), ("PodDisruptionBudget", f"c-{name}")} <= objects.keys()
        secrets = [each["secretRef"]["name"] for each in container["envFrom"][1:]]
        assert all(f"`{secret}`" in manual for secret in secrets)
        assert ("citebus-catalog" in secrets) == (name in ("gateway", "ingest"))


async def test_the_values_reach_the_objects(helm, monkeypatch):
    objects = by_kind_and_name(
        await helm("template", "c", values=EVERYTHING | {"prometheusOperator": {"enabled": True}})
    )
    given = objects["ConfigMap", "c-settings"]["data"]
    settings = settings_from({name: value for name, value in given.items() if "/nats-tls/" not in value}, monkeypatch)
    assert (settings.limits.file_bytes, settings.oidc.groups["legal"].role) == (500_000_000, "editor")
    assert (settings.public_url, given["CITEBUS_NATS__CA_FILE"]) == ("https://citebus.example.org", "/nats-tls/ca.crt")
    assert objects["Deployment", "c-rerank"]["spec"]["replicas"] == 3
    assert ("HorizontalPodAutoscaler", "c-rerank") not in objects
    assert objects["PrometheusRule", "c"]["spec"] == yaml.safe_load((CHART / "alerts.yaml").read_text())


@pytest.mark.slow
async def test_an_api_server_takes_the_chart_and_its_upgrade(helm):
    require_programs("etcd", "kube-apiserver")
    async with Etcd() as etcd, KubernetesApi(etcd) as api:
        server = "--kube-apiserver", api.url, "--kube-token", api.secret, "--kube-ca-file", api.folder / "ca.pem"
        assert "STATUS: deployed" in await helm("install", *server, "c")
        assert "REVISION: 2" in await helm("upgrade", *server, "c", values=EVERYTHING)
