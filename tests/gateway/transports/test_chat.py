"""OpenAI's chat API, through the `openai` package."""

import asyncio
import io

import openai
import pytest
from markdown_it import MarkdownIt

from citebus.gateway.transports.openai.chat_text import footer
from citebus.runtime.tasks import background
from citebus.v1.artifacts_pb2 import Citation
from citebus.v1.query_pb2 import AskResult
from tests.support.chat_server import DROP, HANG
from tests.support.system import NOTICE, eventually

HARBOURLINE = "harbourline-services-agreement.md"
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,"}}


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


@pytest.fixture
async def client(workshop):
    workshop.chat.script, workshop.chat.requests = ["Ninety (90) days'", " written notice [1]."], []
    async with openai.AsyncOpenAI(base_url=f"{workshop.url}/v1", api_key=workshop.key, max_retries=0) as client:
        yield client


def ask(client, **fields):
    return client.chat.completions.create(**{"model": "balanced", "messages": [user(NOTICE)], **fields})


async def test_the_models_are_the_pipelines_that_answer_with_the_default_first(workshop, client):
    await workshop.chain("answer.chat", name="a-chat")
    names = [model.id async for model in client.models.list()]
    assert (names[0], "a-chat" in names, "research" in names) == ("balanced", True, False)
    assert (await client.models.retrieve("a-chat")).id == "a-chat"
    assert (await ask(client, model="a-chat")).citebus["run"]["pipeline"] == "a-chat"
    with pytest.raises(openai.NotFoundError, match="There are: balanced"):
        await client.models.retrieve("research")


async def test_an_answer_has_its_sources_as_text_and_as_data(workshop, client):
    reply = await ask(client)
    [citation] = reply.citebus["citations"]
    assert (await workshop.client.read(HARBOURLINE)).text[citation["start"] : citation["end"]] == citation["quote"]
    answer, sources = reply.choices[0].message.content.split("\n\n---\n\n")
    assert answer == reply.citebus["answer"] == "Ninety (90) days' written notice. [1]"
    assert sources.startswith(f"Sources:\n- [1] {HARBOURLINE}, ")
    assert "ninety (90) days" in sources
    assert (await ask(client, extra_body={"citebus": {"footer": False}})).choices[0].message.content == answer


async def test_a_stream_flows_while_the_llm_writes_and_adds_up_to_the_same_reply(workshop, client):
    whole, go_on, chunks = await ask(client), asyncio.Event(), []
    workshop.chat.script.insert(1, go_on)
    async for chunk in await ask(client, stream=True, stream_options={"include_usage": True}):
        go_on.set()
        chunks.append(chunk)
    *said, last, usage = chunks
    assert "".join(chunk.choices[0].delta.content for chunk in said) == whole.choices[0].message.content
    assert (said[0].choices[0].delta.role, last.choices[0].finish_reason) == ("assistant", "stop")
    assert (last.citebus["citations"], usage.choices, usage.usage) == (whole.citebus["citations"], [], whole.usage)
    assert len({chunk.id for chunk in chunks}) == 1


async def test_what_clients_send_by_default_is_taken_and_what_has_no_effect_is_named(workshop, client):
    messages = [{"role": "system", "content": "Speak like a pirate."}, user([{"type": "text", "text": NOTICE}])]
    tools = [{"type": "function", "function": {"name": "clock"}}]
    usual = {"n": 1, "stop": None, "stream": None, "tool_choice": "auto", "response_format": {"type": "text"}}
    reply = await ask(client, messages=messages, temperature=0.7, tools=tools, extra_body={"chat_id": "1"}, **usual)
    assert reply.citebus["answered"]
    assert set(reply.citebus["ignored"]) == {"temperature", "tools", "chat_id", "system messages"}
    assert "pirate" not in str(workshop.chat.requests)


async def test_the_history_is_the_answered_turns_without_their_markers_and_footers(workshop, client):
    first = (await ask(client)).choices[0].message.content
    messages = [assistant("Welcome!"), user("It failed."), user([{"type": "text", "text": NOTICE}, IMAGE])]
    messages += [assistant(None), {"role": "tool", "tool_call_id": "1", "content": "12:00"}, assistant(first)]
    await ask(client, model="none", messages=[*messages, user("In weeks?")])
    said = [message["content"] for message in workshop.chat.requests[-1]["messages"][1:]]
    assert said == [NOTICE, "Ninety (90) days' written notice.", "In weeks?"]


async def test_a_chat_longer_than_the_limit_goes_on_with_its_latest_turns(workshop, client):
    turns = [message for n in range(150) for message in (user(f"Say {n}."), assistant(f"{n}."))]
    reply = await ask(client, model="none", messages=[*turns, user("Again.")])
    assert workshop.chat.requests[-1]["messages"][-2]["content"] == "149."
    assert "\nWarnings:\n- No pipeline is selected" in reply.choices[0].message.content


async def test_run_options_go_under_citebus(client):
    options = {"mode": "retrieve", "top_k": 1, "documents": ["quillfeather-nda.txt"]}
    reply = await ask(client, messages=[user("What is confidential information?")], extra_body={"citebus": options})
    assert [hit["document"] for hit in reply.citebus["hits"]] == options["documents"]
    assert "- quillfeather-nda.txt" in reply.choices[0].message.content


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"model": "gpt-4o", "stream": True}, 404, "There are: balanced"),
        ({"messages": []}, 400, "must be the user's"),
        ({"messages": [user(NOTICE), assistant("It is")]}, 400, "must be the user's"),
        ({"messages": [user([IMAGE])]}, 400, "only text"),
        ({"messages": [user(None)]}, 400, "question is empty"),
        ({"messages": [user(5)]}, 400, "at messages.0.content"),
        ({"messages": [user("x" * 8001)]}, 400, "QUESTION_CHARACTERS"),
        ({"n": 2}, 400, "one answer"),
        ({"tool_choice": "required"}, 400, "tool_choice"),
        ({"response_format": {"type": "json_object"}}, 400, "response_format"),
        ({"extra_body": {"citebus": {"topk": 1}}}, 400, 'no field "topk"'),
        ({"extra_body": {"citebus": {"pipeline": "none"}}}, 400, "as `model`"),
    ],
    ids=range(12),
)
async def test_an_error_has_openai_s_shape_and_names_its_cause(client, fields, status, cause):
    with pytest.raises(openai.APIStatusError) as raised:
        await ask(client, **fields)
    error = raised.value
    assert (error.status_code, error.type, cause in error.body["message"]) == (status, "invalid_request_error", True)
    assert error.response.headers["x-should-retry"] == "false"


@pytest.mark.parametrize(
    "body", [b"", b"\xff{", b"[" * 9000, b'{"messages": [{"role": "user", "content": "\\ud800"}]}'], ids=range(4)
)
async def test_a_body_that_is_no_request_is_refused(workshop, http, body):
    url, headers = f"{workshop.url}/v1/chat/completions", {"authorization": f"Bearer {workshop.key}"}
    async with http.post(url, data=io.BytesIO(body), headers=headers) as response:
        assert (response.status, "Invalid JSON" in (await response.json())["error"]["message"]) == (400, True)


async def test_another_route_of_openai_s_says_which_there_are(client):
    with pytest.raises(openai.NotFoundError, match="only POST /v1/chat/completions"):
        await client.responses.create(model="balanced", input=NOTICE)


async def test_a_failure_in_mid_stream_is_raised(workshop, client):
    workshop.chat.script = ["Ninety", DROP]
    stream = await ask(client, stream=True)
    with pytest.raises(openai.APIError) as raised:
        _ = [chunk async for chunk in stream]
    assert (raised.value.code, raised.value.type) == ("unavailable", "server_error")


@pytest.mark.parametrize("stream", [False, True])
async def test_a_client_that_leaves_stops_the_llm(workshop, client, stream):
    chat = workshop.chat
    chat.script, chat.disconnected = ["Ninety ", HANG], asyncio.Event()
    if stream:
        await (await ask(client, stream=True)).close()
    else:
        async with background(ask(client)):
            await eventually(lambda: chat.requests)
    await asyncio.wait_for(chat.disconnected.wait(), 20)


async def test_keys_scopes_roles_and_rates_are_those_of_every_rpc(workshop, client):
    with pytest.raises(openai.AuthenticationError):
        await client.with_options(api_key="wrong").models.list()
    with pytest.raises(openai.AuthenticationError):
        await ask(client.with_options(api_key="wrong"), n=2)
    outsider = client.with_options(api_key=(await workshop.user("outsider", "hr:internal")).secret)
    assert ((await ask(outsider)).citebus["answered"], workshop.chat.requests) == (False, [])
    with pytest.raises(openai.PermissionDeniedError):
        await ask(outsider, extra_body={"citebus": {"draft": True}})
    slow = client.with_options(api_key=(await workshop.user("slow", requests_per_second=0.001)).secret)
    await ask(slow)
    with pytest.raises(openai.RateLimitError) as raised:
        await ask(slow, stream=True)
    assert [raised.value.response.headers[name] for name in ("retry-after", "x-should-retry")] == ["1", "true"]


async def test_a_window_is_given_no_image_to_fetch(workshop, client):
    workshop.chat.script = ["See !", "[a](http://127.0.0.1/a.png) and ![b](http://127.0.0.1/b.png)"]
    shown = MarkdownIt().render((await ask(client, model="none")).choices[0].message.content)
    assert ("b.png" in shown, "<img" in shown) == (True, False)


def test_a_document_s_words_stay_text_in_the_footer():
    quote = "![x](y) <b>*a*</b> `c` __d__ &amp; \\\n\n# e"
    result = AskResult(citations=[Citation(number=1, document="my_file_[1].pdf", page=2, quote=quote)])
    *_, item = (token for token in MarkdownIt().parse(footer(result)) if token.type == "inline")
    assert [(child.type, child.content) for child in item.children] == [
        ("text", f"[1] my_file_[1].pdf, page 2: “{' '.join(quote.split())}”")
    ]
