"""Real servers, from programs that are installed, on loopback.

`python -m tests.support.programs COMMAND…` runs a command beside them, with their URL variables set.
"""

import asyncio
import os
import secrets
import shutil
import signal
import ssl
import sys
import tempfile
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from subprocess import DEVNULL, STDOUT

import aiohttp
import pytest
import trustme

from citebus.runtime.tasks import together
from citebus.system.cluster import free_port

# PostgreSQL and OpenSearch refuse to run as root.
USER = "nobody" if os.geteuid() == 0 else None
# Python's own way to change the user forks the process, which gRPC's threads do not always survive.
AS_USER = ["setpriv", f"--reuid={USER}"] if USER else []


def require_programs(*names):
    """In CI, a test whose program is missing fails."""
    for name in names:
        if not shutil.which(name) and not os.environ.get("CI"):
            pytest.skip(f"{name} is not on PATH")


class Program:
    """It keeps its port and its folder when it is killed and started again."""

    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port, self.secret, self.environment, self.process = free_port(), f"s{secrets.token_hex(12)}", {}, None

    async def __aenter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix=f"citebus-{type(self).__name__.lower()}-"))
        try:
            self.command = [str(word) for word in await self.prepare()]
            self.give_away()
            await self.start()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_):
        await self.stop(self.stop_signal)
        shutil.rmtree(self.folder)

    def give_away(self):
        for path in [self.folder, *self.folder.rglob("*")] * bool(USER):
            if not path.is_symlink():
                shutil.chown(path, USER)

    async def spawn(self, *command):
        with (self.folder / "log").open("ab") as log:
            return await asyncio.create_subprocess_exec(
                *AS_USER,
                *command,
                env=os.environ | self.environment,
                cwd=self.folder,
                stdin=DEVNULL,
                stdout=log,
                stderr=STDOUT,
            )

    async def start(self):
        self.process, deadline = await self.spawn(*self.command), time.monotonic() + 240
        while True:
            with suppress(OSError, aiohttp.ClientError):
                if await self.is_ready():
                    return
            assert self.process.returncode is None, (self.process.returncode, (self.folder / "log").read_text()[-3000:])
            assert time.monotonic() < deadline, f"{type(self).__name__} did not get ready"
            await asyncio.sleep(0.2)

    async def stop(self, how=signal.SIGKILL):
        if self.process and self.process.returncode is None:
            self.process.send_signal(how)
            await self.process.wait()

    async def is_ready(self):
        async with aiohttp.ClientSession() as session, session.get(self.url + self.ready_path) as response:
            return response.ok

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"


class Nats(Program):
    async def prepare(self):
        self.variables = {"CITEBUS_NATS__URL": f"nats://127.0.0.1:{self.port}", "CITEBUS_NATS__TOKEN": self.secret}
        program = shutil.copy(shutil.which("nats-server"), self.folder)
        return program, "-js", "-sd", self.folder / "store", "-a", "127.0.0.1", "-p", self.port, "--auth", self.secret

    async def is_ready(self):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        greeting = await reader.readline()
        writer.close()
        return greeting


class Postgres(Program):
    stop_signal = signal.SIGINT

    async def prepare(self):
        self.bin = next(Path("/usr/lib/postgresql").glob("*/bin"), None) or Path(shutil.which("initdb")).parent
        self.variables = {"TEST_POSTGRES_URL": f"postgresql://citebus:{self.secret}@127.0.0.1:{self.port}/postgres"}
        (self.folder / "password").write_text(self.secret)
        self.give_away()
        options = (
            "-D",
            "data",
            "-U",
            "citebus",
            "--pwfile",
            "password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--no-locale",
        )
        assert await (await self.spawn(self.bin / "initdb", *options)).wait() == 0, (self.folder / "log").read_text()
        return self.bin / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", self.folder

    async def is_ready(self):
        return (
            await (await self.spawn(self.bin / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port))).wait() == 0
        )


class PgBouncer(Program):
    """It gives each transaction whichever connection is free."""

    def __init__(self, postgres):
        super().__init__()
        self.postgres = postgres

    async def prepare(self):
        secret = self.postgres.secret
        self.variables = {"TEST_PGBOUNCER_PORT": str(self.port)}
        (self.folder / "users").write_text(f'"citebus" "{secret}"\n')
        settings = {"listen_addr": "127.0.0.1", "listen_port": self.port, "unix_socket_dir": "", "auth_file": "users"}
        settings |= {"auth_type": "scram-sha-256", "pool_mode": "transaction", "server_round_robin": 1}
        settings |= {"server_idle_timeout": 1}
        lines = [f"{name} = {value}" for name, value in settings.items()]
        lines = ["[databases]", f"* = host=127.0.0.1 port={self.postgres.port}", "[pgbouncer]", *lines]
        (self.folder / "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        return shutil.which("pgbouncer"), "pgbouncer.ini"

    async def is_ready(self):
        _, writer = await asyncio.open_connection("127.0.0.1", self.port)
        writer.close()
        return True


class Etcd(Program):
    ready_path = "/health"

    async def prepare(self):
        peer = f"http://127.0.0.1:{free_port()}"
        urls = {"listen-client-urls": self.url, "advertise-client-urls": self.url, "listen-peer-urls": peer}
        urls |= {"initial-advertise-peer-urls": peer, "initial-cluster": f"default={peer}"}
        return shutil.which("etcd"), "--data-dir=data", *(f"--{name}={value}" for name, value in urls.items())


class KubernetesApi(Program):
    """It checks and stores objects. Nothing runs them."""

    def __init__(self, etcd):
        super().__init__()
        self.etcd = etcd

    @property
    def url(self):
        return f"https://127.0.0.1:{self.port}"

    async def prepare(self):
        authority = trustme.CA(key_type=trustme.KeyType.RSA)
        authority.cert_pem.write_to_path(self.folder / "ca.pem")
        own = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
        own.private_key_and_cert_chain_pem.write_to_path(self.folder / "own.pem")
        (self.folder / "tokens").write_text(f"{self.secret},admin,1,system:masters\n")
        self.tls = ssl.create_default_context(cafile=self.folder / "ca.pem")
        options = {"etcd-servers": self.etcd.url, "bind-address": "127.0.0.1", "secure-port": self.port}
        options |= {"advertise-address": "127.0.0.1", "endpoint-reconciler-type": "none", "token-auth-file": "tokens"}
        options |= {"service-cluster-ip-range": "10.0.0.0/24", "service-account-issuer": self.url}
        keys = "tls-cert-file", "tls-private-key-file", "service-account-key-file", "service-account-signing-key-file"
        options |= dict.fromkeys(keys, "own.pem")
        return shutil.which("kube-apiserver"), *(f"--{name}={value}" for name, value in options.items())

    async def is_ready(self):
        asking = {"headers": {"authorization": f"Bearer {self.secret}"}, "ssl": self.tls}
        async with aiohttp.ClientSession() as session, session.get(f"{self.url}/readyz", **asking) as response:
            return response.ok


class OpenSearch(Program):
    """conda-forge's, in a place that any user can read."""

    ready_path = "/_cluster/health?wait_for_status=yellow&timeout=1s"
    stop_signal = signal.SIGKILL

    async def prepare(self):
        prefix = Path(shutil.which("opensearch")).parents[1]
        installed, home = next(prefix.glob("*/opensearch*/modules")).parent, self.folder / "home"
        shutil.copytree(installed, home, symlinks=False)
        for name in "logs", "data", "plugins":
            (home / name).mkdir(exist_ok=True)
        self.variables = {"TEST_OPENSEARCH_URL": self.url}
        self.environment = {
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
        }
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": free_port(),
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        return home / "bin" / "opensearch", *(f"-E{name}={value}" for name, value in settings.items())


class Weaviate(Program):
    ready_path = "/v1/.well-known/ready"
    stop_signal = signal.SIGKILL

    async def prepare(self):
        grpc, gossip, data, raft, internal = (str(free_port()) for _ in range(5))
        self.variables = {"TEST_WEAVIATE_URL": self.url, "TEST_WEAVIATE_GRPC_URL": f"http://127.0.0.1:{grpc}"}
        self.variables["TEST_WEAVIATE_API_KEY"] = self.secret
        self.environment = {
            "DISABLE_TELEMETRY": "true",
            "GO_PROFILING_DISABLE": "true",
            "PERSISTENCE_DATA_PATH": "data",
            "DISK_USE_READONLY_PERCENTAGE": "100",
            "AUTHENTICATION_APIKEY_ENABLED": "true",
            "AUTHENTICATION_APIKEY_ALLOWED_KEYS": self.secret,
            "AUTHENTICATION_APIKEY_USERS": "citebus",
            "CLUSTER_HOSTNAME": "weaviate",
            "CLUSTER_BIND_ADDR": "127.0.0.1",
            "CLUSTER_ADVERTISE_ADDR": "127.0.0.1",
            "CLUSTER_GOSSIP_BIND_PORT": gossip,
            "CLUSTER_DATA_BIND_PORT": data,
            "GRPC_PORT": grpc,
            "RAFT_PORT": raft,
            "RAFT_JOIN": f"weaviate:{raft}",
            "RAFT_BOOTSTRAP_EXPECT": "1",
            "RAFT_INTERNAL_RPC_PORT": internal,
        }
        return shutil.which("weaviate"), "--scheme", "http", "--host", "127.0.0.1", "--port", self.port


class Minio(Program):
    ready_path = "/minio/health/ready"

    async def prepare(self):
        self.variables = {"TEST_S3_URL": f"http://citebus:{self.secret}@127.0.0.1:{self.port}"}
        self.environment = {"MINIO_ROOT_USER": "citebus", "MINIO_ROOT_PASSWORD": self.secret, "HOME": str(self.folder)}
        self.environment |= {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off"}
        return shutil.which("minio"), "server", "data", "--address", f"127.0.0.1:{self.port}"


class Prometheus(Program):
    ready_path = "/-/ready"

    def __init__(self, targets):
        super().__init__()
        self.targets = targets

    async def prepare(self):
        shutil.copy(self.targets, self.folder / "targets.json")
        job = "{job_name: citebus, file_sd_configs: [{files: [targets.json]}]}"
        (self.folder / "prometheus.yml").write_text(f"{{global: {{scrape_interval: 1s}}, scrape_configs: [{job}]}}")
        listening = f"--web.listen-address=127.0.0.1:{self.port}"
        return shutil.which("prometheus"), "--config.file=prometheus.yml", "--storage.tsdb.path=data", listening


async def main(command):
    async with AsyncExitStack() as stack:
        servers = await together(stack.enter_async_context(kind()) for kind in (Postgres, OpenSearch, Minio))
        if shutil.which("pgbouncer"):
            servers.append(await stack.enter_async_context(PgBouncer(servers[0])))
        if shutil.which("weaviate"):
            servers.append(await stack.enter_async_context(Weaviate()))
        variables = {name: value for server in servers for name, value in server.variables.items()}
        return await (await asyncio.create_subprocess_exec(*command, env=os.environ | variables)).wait()


if __name__ == "__main__":
    sys.exit(asyncio.run(main(sys.argv[1:])))
