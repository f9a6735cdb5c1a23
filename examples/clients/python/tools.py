"""Searches through the MCP client, then reads around the best hit: python tools.py QUERY"""

import asyncio
import os
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def main(query: str) -> None:
    url = os.environ.get("CITEBUS_URL", "http://127.0.0.1:8765")
    headers = {"authorization": f"Bearer {os.environ['CITEBUS_API_KEY']}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
    ):
        found = await client.call_tool("search", {"query": query, "top_k": 1})
        if found.is_error:
            print(found.content[0].text, file=sys.stderr)
            return
        for hit in found.structured_content["hits"]:
            place = {"document": hit["document"], "connection": hit["connection"], "start": max(hit["start"] - 200, 0)}
            part = await client.call_tool("read", {**place, "length": 600})
            print(f"{hit['document']}:\n{part.structured_content['text']}")


asyncio.run(main(sys.argv[1]))
