import aiohttp
import jsonschema
import pytest


@pytest.fixture
async def http(system):
    async with aiohttp.ClientSession(system.url, headers={"authorization": f"Bearer {system.key}"}) as session:
        yield session


async def test_every_list_is_described_fits_its_description_and_comes_whole_or_in_pages(system, http):
    await system.add("lease.txt", "The rent is £900.", connection="a")
    await system.client.set_connection("b")
    await system.user("reader")
    description = await (await http.get("/openapi.json")).json()
    lists = {path: item["post"] for path, item in description["paths"].items() if "/List" in path}
    assert len(lists) >= 18
    for path, operation in lists.items():
        reply = operation["responses"]["200"]["content"]["application/json"]["schema"]
        whole = await (await http.post(path, json={})).json()
        jsonschema.Draft202012Validator(reply | {"components": description["components"]}).validate(whole)
        fields = description["components"]["schemas"][reply["$ref"].rpartition("/")[2]]["properties"]
        assert whole.keys() <= fields.keys()
        items, paged, token = next(iter(fields)), [], ""
        while token or not paged:
            page = await (await http.post(path, json={"page_size": 1, "page_token": token})).json()
            paged.append(page[items])
            token = page["next_page_token"]
        assert {len(page) for page in paged} == {min(len(whole[items]), 1)}, path
        assert sorted(str(each) for page in paged for each in page) == sorted(map(str, whole[items])), path


@pytest.mark.parametrize(
    ("origin", "host", "status"),
    [
        (None, None, 200),
        ("own", None, 200),
        ("https://citebus.example.org", None, 200),
        ("https://example.org", None, 403),
        ("null", None, 403),
        ("http://rebound.example.org", "rebound.example.org", 403),
    ],
)
async def test_mcp_refuses_a_page_of_another_origin(system, origin, host, status):
    await system.start("gateway", public_url="https://citebus.example.org/")
    headers = {"origin": system.url.rstrip("/") if origin == "own" else origin, "host": host}
    headers |= {"authorization": f"Bearer {system.key}", "accept": "application/json, text/event-stream"}
    async with aiohttp.ClientSession(
        system.url, headers={name: value for name, value in headers.items() if value}
    ) as http:
        assert (await http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "ping"})).status == status
