"""Fixtures for servers. Each comes from its URL variable, or else from testcontainers, or its tests are skipped.

A test gets a database, a prefix or a bucket of its own, as the settings that name it.
"""

import asyncio
import os
import secrets
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
import yaml

from citebus.settings import OpenSearchSettings, WeaviateSettings

ROOT = Path(__file__).parents[2]
PASSWORD = "citebus-test"
# CI has no way to get Weaviate. Any other server that is missing there is a failure.
OPTIONAL_IN_CI = {"Weaviate"}


@contextmanager
def server(name, variable, ports, url, ready, **environment):
    """Yields its URL and its ports. A container has the image that docker-compose.yml pins."""
    if found := os.environ.get(variable):
        yield found, None
        return
    image = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"].get(name.lower(), {}).get("image")
    if not (image and (os.environ.get("DOCKER_HOST") or Path("/var/run/docker.sock").exists())):
        verdict = pytest.fail if os.environ.get("CI") and name not in OPTIONAL_IN_CI else pytest.skip
        verdict(f"{name}: {variable} is not set" + ", and there is no Docker" * bool(image))
    from testcontainers.core.container import DockerContainer
    from testcontainers.core.wait_strategies import ExecWaitStrategy

    container = DockerContainer(image, env=environment, ports=ports)
    with container.waiting_for(ExecWaitStrategy(ready).with_startup_timeout(180)):
        addresses = [f"{container.get_container_host_ip()}:{container.get_exposed_port(port)}" for port in ports]
        yield url.format(addresses[0]), addresses


def unique():
    return f"test_{secrets.token_hex(5)}"


@pytest.fixture(scope="session")
def postgres_server():
    url, ready = f"postgresql://postgres:{PASSWORD}@{{}}/postgres", ["pg_isready", "-h", "127.0.0.1"]
    with server("Postgres", "TEST_POSTGRES_URL", [5432], url, ready, POSTGRES_PASSWORD=PASSWORD) as (found, _):
        yield found


@pytest.fixture(scope="session")
def opensearch_server():
    ready, environment = ["curl", "-fs", "http://127.0.0.1:9200"], {"discovery.type": "single-node"}
    with server(
        "OpenSearch", "TEST_OPENSEARCH_URL", [9200], "http://{}", ready, DISABLE_SECURITY_PLUGIN="true", **environment
    ) as (found, _):
        yield {"url": found}


@pytest.fixture(scope="session")
def weaviate_server():
    ready = ["wget", "-qO-", "http://127.0.0.1:8080/v1/.well-known/ready"]
    environment = {"DISABLE_TELEMETRY": "true", "AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED": "true"}
    with server("Weaviate", "TEST_WEAVIATE_URL", [8080, 50051], "http://{}", ready, **environment) as (
        found,
        addresses,
    ):
        grpc = f"http://{addresses[1]}" if addresses else os.environ.get("TEST_WEAVIATE_GRPC_URL", "")
        yield {"url": found, "grpc_url": grpc, "api_key": os.environ.get("TEST_WEAVIATE_API_KEY")}


@contextmanager
def new_database(server_url):
    import psycopg

    name = unique()
    with psycopg.connect(server_url, autocommit=True) as db:
        db.execute(f"CREATE DATABASE {name}")
        try:
            url = urlsplit(server_url)._replace(path=f"/{name}")
            # What passes through a pooler also passes without one.
            if port := os.environ.get("TEST_PGBOUNCER_PORT"):
                url = url._replace(netloc=f"{url.netloc.rpartition(':')[0]}:{port}")
            yield {"url": url.geturl()}
        finally:
            db.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def postgres(postgres_server):
    with new_database(postgres_server) as settings:
        yield settings


def empty(opened):
    async def drop_all():
        async with opened as store:
            for number in await store.numbers():
                await store.drop(number)

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(drop_all())


@pytest.fixture
def opensearch(opensearch_server):
    from citebus.services.sparse.opensearch_index import open_opensearch

    yield (settings := opensearch_server | {"prefix": unique()})
    empty(open_opensearch(OpenSearchSettings(**settings)))


@pytest.fixture
def weaviate(weaviate_server):
    from citebus.services.dense.weaviate_index import open_weaviate

    yield (settings := weaviate_server | {"prefix": unique()})
    empty(open_weaviate(WeaviateSettings(**settings), None))


@pytest.fixture
def s3(monkeypatch):
    """TEST_S3_URL holds the access key and its secret, as a user and a password."""
    from s3fs import S3FileSystem

    with server("S3", "TEST_S3_URL", [], "", []) as (found, _):
        url, bucket = urlsplit(found), unique().replace("_", "-")
        credentials = {"ACCESS_KEY_ID": url.username, "SECRET_ACCESS_KEY": url.password, "DEFAULT_REGION": "us-east-1"}
        for name, value in (credentials | {"EC2_METADATA_DISABLED": "true"}).items():
            monkeypatch.setenv(f"AWS_{name}", value)
        endpoint = f"{url.scheme}://{url.netloc.rpartition('@')[2]}"
        files = S3FileSystem(endpoint_url=endpoint, use_listings_cache=False)
        files.mkdir(bucket)
        yield SimpleNamespace(
            settings={"location": f"s3://{bucket}/originals", "endpoint_url": endpoint}, list=lambda: files.find(bucket)
        )
        files.rm(bucket, recursive=True)
