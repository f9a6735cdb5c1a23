import pytest
from aiohttp import web

from citebus.errors import SetupError, UnavailableError
from citebus.services.sparse.opensearch_index import open_opensearch
from citebus.settings import OpenSearchSettings
from tests.support.web import web_server


@pytest.mark.parametrize(
    ("status", "kind", "error", "cause"),
    [
        (401, "security_exception", SetupError, "refused the credentials"),
        (403, "security_exception", SetupError, "does not let this user"),
        (403, "cluster_block_exception", UnavailableError, "disk is nearly full"),
        (403, "index_create_block_exception", UnavailableError, "disk is nearly full"),
        (429, "cluster_block_exception", UnavailableError, "disk is nearly full"),
    ],
)
async def test_a_full_disk_is_told_from_a_wrong_password(status, kind, error, cause):
    async def refuse(request):
        return web.json_response({"error": {"type": kind, "reason": "blocked"}, "status": status}, status=status)

    async with (
        web_server([web.route("*", "/{path:.*}", refuse)]) as url,
        open_opensearch(OpenSearchSettings(url=url)) as store,
    ):
        with pytest.raises(error, match=cause):
            await store.numbers()
