"""The Studio's page, and the route that gives it a document's original bytes."""

import re
import socket
from contextlib import asynccontextmanager

import pytest
from yarl import URL

from citebus.gateway.transports.web.studio_routes import studio_routes
from citebus.runtime.http_server import serving_http
from citebus.settings import Settings
from tests.support.commands import CITEBUS, serving

PAGE = b"<h1>Terms</h1><script>alert(1)</script><p>The rent is due on Fridays.</p>"


@asynccontextmanager
async def studio(bundle):
    settings = Settings()
    async with serving_http(
        studio_routes(bundle), socket.create_server(("127.0.0.1", 0)), settings, settings.tls
    ) as url:
        yield url


async def test_the_page_and_its_assets_have_a_strict_policy_and_no_other_file_is_served(tmp_path, http):
    (tmp_path / "assets").mkdir()
    for name in "index.html", "assets/worker.mjs", "other.txt":
        (tmp_path / name).write_text(name)
    async with studio(tmp_path) as url:
        for path, kind in ("/", "text/html"), ("/assets/worker.mjs", "text/javascript"):
            async with http.get(url + path) as response:
                policy = response.headers["content-security-policy"]
            assert (response.status, response.content_type) == (200, kind)
            assert ("no-store" in response.headers["cache-control"]) == (path == "/")
            assert not re.search(r"'unsafe-|[*:]", policy)
            assert {"default-src 'none'", "connect-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))
        for path in "/assets/absent.js", "/assets/%2e%2e/other.txt", "/assets/", "/assets/a%00", "/other.txt":
            async with http.get(URL(url + path, encoded=True)) as response:
                assert response.status == 404


async def test_with_no_bundle_the_page_says_what_is_missing(tmp_path, http):
    async with studio(tmp_path / "absent") as url, http.get(url) as response:
        assert (response.status, "needs Node.js" in await response.text()) == (501, True)


async def test_up_prints_no_key_that_the_operator_keeps_elsewhere(tmp_path):
    secret = "cb_" + "k" * 40
    env = {"CITEBUS_DATA_DIR": str(tmp_path), "CITEBUS_GRPC_PORT": "0", "CITEBUS_HTTP_PORT": "0"}
    async with serving(*CITEBUS, "up", env=env | {"CITEBUS_ADMIN_KEY": secret}, ready=b"Answers") as up:
        assert re.search(r"Studio +http://127.0.0.1:\d+/\n", up.said)
        assert secret not in up.said


@pytest.fixture
def original(system, http):
    async def get(key=system.key, **parameters):
        url, headers = f"{system.url}/api/documents/original", {"authorization": f"Bearer {key}"}
        async with http.get(url, params=parameters, headers=headers) as response:
            return response.status, await response.read(), response.headers

    return get


async def test_an_original_is_a_download_for_those_who_may_read_it_until_it_is_deleted(system, original, tmp_path):
    (path := tmp_path / "terms & <b>.html").write_bytes(PAGE)
    await system.client.ingest(path, connection="deals")
    status, body, headers = await original(name=path.name)
    assert (status, body) == (200, PAGE)
    assert (headers["content-type"], headers["content-disposition"]) == ("application/octet-stream", "attachment")
    assert (headers["x-content-type-options"], headers["cache-control"]) == ("nosniff", "no-store")

    outsider = await system.user("al", "hr:restricted")
    hidden = (await original(outsider.secret, name=path.name))[:2]
    assert [(await original(key, name=name))[0] for key, name in [("wrong", path.name), (system.key, "")]] == [401, 400]
    await system.client.delete(path.name)
    assert (hidden, hidden[0]) == ((await original(name=path.name))[:2], 404)


async def test_an_attachment_is_its_own_conversation_s_alone(system, original, tmp_path):
    owner = await system.user("al")
    conversation = (await owner.new_conversation()).id
    (path := tmp_path / "offer.html").write_bytes(PAGE)
    await owner.ingest(path, conversation_id=conversation)
    assert (await original(owner.secret, name=path.name, conversation_id=conversation))[:2] == (200, PAGE)
    assert (await original(name=path.name, conversation_id=conversation))[0] == 404
    assert (await original(name=path.name, connection=f"attachments:{conversation}"))[0] == 404
