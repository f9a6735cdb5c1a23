"""A scripted OpenAI-compatible server, with the habits of vLLM."""

import asyncio
import json
from contextlib import asynccontextmanager

from aiohttp import web

from tests.support.web import web_server

HANG, DROP, END_EARLY = object(), object(), object()


class ChatServer:
    def __init__(self):
        # Text is content, and a dictionary is a whole event. A function of the request gives a script.
        self.script = []
        self.finish_reason = "stop"
        self.status = 200
        self.models = ["scripted"]
        self.requests = []
        # A function of the request, which gives the status and the body of an error, or None.
        self.refuse = lambda request: None
        self.prompt_tokens = 11
        self.disconnected = asyncio.Event()

    def said(self, index=-1):
        """The system prompt and the last user's prompt of a request."""
        messages = self.requests[index]["messages"]
        return messages[0]["content"], messages[-1]["content"]

    async def list_models(self, request):
        return web.json_response({"object": "list", "data": [{"id": name} for name in self.models]})

    async def complete(self, request):
        self.requests.append({**await request.json(), "headers": request.headers})
        if self.status != 200:
            return web.json_response({"error": {"message": "The prompt is too long."}}, status=self.status)
        if refusal := self.refuse(self.requests[-1]):
            return web.json_response({"error": refusal[1]}, status=refusal[0])
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        script = self.script(self.requests[-1]) if callable(self.script) else self.script
        finish = {"choices": [{"index": 0, "delta": {}, "finish_reason": self.finish_reason}]}
        usage = {
            "choices": [],
            "usage": {"prompt_tokens": self.prompt_tokens, "completion_tokens": 7, "total_tokens": 18},
        }
        for step in [*script, finish, usage]:
            if isinstance(step, asyncio.Event):
                await step.wait()
                continue
            if isinstance(step, bytes):
                await response.write(step)
                continue
            if step is HANG:
                try:
                    await asyncio.Event().wait()
                finally:
                    self.disconnected.set()
            if step is DROP:
                await asyncio.sleep(0.1)
                request.transport.abort()
            if step in (DROP, END_EARLY):
                return response
            event = {"choices": [{"index": 0, "delta": {"content": step}}]} if isinstance(step, str) else step
            await response.write(f"data: {json.dumps(event)}\n\n".encode())
        await response.write(b"data: [DONE]\n\n")
        return response


@asynccontextmanager
async def chat_server():
    server = ChatServer()
    routes = [web.get("/v1/models", server.list_models), web.post("/v1/chat/completions", server.complete)]
    async with web_server(routes) as url:
        server.url = f"{url}/v1"
        yield server
