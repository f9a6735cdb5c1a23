import pytest
import trustme

from citebus.bus.nats import connect_nats
from citebus.errors import CitebusError
from citebus.settings import NatsSettings
from tests.support.programs import Nats


class NatsWithTls(Nats):
    """It has a private authority, and asks for the client's certificate too."""

    async def prepare(self):
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.folder / "ca.pem")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(self.folder / "own.pem")
        tls = "--tlsverify", "--tlscacert", "ca.pem", "--tlscert", "own.pem", "--tlskey", "own.pem"
        return *await super().prepare(), *tls


def settings_for(server, **files):
    return NatsSettings(url=f"nats://127.0.0.1:{server.port}", token=server.secret, **files)


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr("citebus.bus.nats.CONNECT_SECONDS", 2)


async def test_a_private_authority_is_trusted_only_when_it_is_named_and_a_plain_server_is_then_refused():
    async with NatsWithTls() as server, Nats() as plain:
        files = {"ca_file": server.folder / "ca.pem", "cert_file": server.folder / "own.pem"}
        async with connect_nats(settings_for(server, **files)) as transport:
            assert transport.is_connected
        for settings in settings_for(server), settings_for(plain, **files):
            with pytest.raises(CitebusError, match="NATS at"):
                async with connect_nats(settings):
                    pass
