"""The habits of LLM servers, each played by a scripted one."""

from contextlib import AsyncExitStack

import pytest
from opentelemetry.trace import NoOpTracer

from citebus.errors import UnavailableError
from citebus.models.llm import open_llm
from citebus.settings import LlmSettings
from tests.support.commands import citebus

THOUGHT = {"choices": [{"index": 0, "delta": {"reasoning_content": "Hmm."}}]}


@pytest.fixture
async def connect(chat):
    async with AsyncExitStack() as stack:
        yield lambda **values: stack.enter_async_context(
            open_llm(LlmSettings(base_url=chat.url, **values), NoOpTracer())
        )


async def say(llm, prompt="Hello"):
    return (await llm.chat("Be brief.", prompt, max_tokens=100)).text


def as_a_reasoning_model_of_openai(request):
    if "max_tokens" in request:
        said = (
            "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
        )
        return 400, {"message": said, "param": "max_tokens", "code": "unsupported_parameter"}
    if "temperature" in request:
        return 400, {"message": "Unsupported value: 'temperature' does not support 0.", "param": "temperature"}
    return None


async def test_fields_that_the_server_refuses_are_sent_once(connect, chat):
    chat.script, chat.refuse = ["Hi."], as_a_reasoning_model_of_openai
    llm = await connect()
    assert [await say(llm), await say(llm.limited(1, ""))] == ["Hi.", "Hi."]
    assert [each.get("max_completion_tokens") for each in chat.requests] == [None, 100, 100, 100]


async def test_the_effort_and_extra_fields_are_sent(connect, chat):
    chat.script = ["Hi."]
    await say(await connect(reasoning_effort="low", extra_body={"chat_template_kwargs": {"enable_thinking": False}}))
    [sent] = chat.requests
    assert (sent["reasoning_effort"], sent["chat_template_kwargs"]) == ("low", {"enable_thinking": False})


@pytest.mark.parametrize(("start", "end"), [([THOUGHT], []), (["<think>Hmm."], ["</think>"]), (["Hmm."], ["</think>"])])
async def test_a_model_that_thinks_gets_room_for_it_or_the_error_says_so(connect, chat, start, end):
    needed = 1000

    def script(request):
        has_room = request["max_tokens"] >= needed
        chat.finish_reason = "stop" if has_room else "length"
        return [*start, *end, "Hi."] if has_room else start

    chat.script, llm = script, await connect()
    assert [await say(llm), await say(llm)] == ["Hi.", "Hi."]
    assert [each["max_tokens"] for each in chat.requests] == [100, 4196, 4196]
    needed = 9000
    with pytest.raises(UnavailableError, match="spent all its tokens on reasoning"):
        await say(llm)


@pytest.mark.parametrize("reason", ["content_filter", "abort"])
async def test_a_reply_that_the_server_stopped_is_not_complete(connect, chat, reason):
    chat.script, chat.finish_reason = ["The rent is"], reason
    with pytest.raises(UnavailableError, match="stopped the reply"):
        await say(await connect())


async def test_a_server_that_changes_its_model_is_followed(connect, chat):
    chat.script = ["Hi."]
    chat.refuse = lambda request: None if request["model"] in chat.models else (404, {"message": "No such model."})
    llm = await connect()
    await say(llm)
    chat.models = ["newer"]
    assert (await say(llm), chat.requests[-1]["model"]) == ("Hi.", "newer")


async def test_a_prompt_that_the_server_cut_gives_no_reply_and_sets_the_room_for_the_next(connect, chat):
    chat.script, chat.prompt_tokens, llm = ["Hi."], 4096, await connect()
    assert await say(llm, "word " * 3000) == "Hi."
    with pytest.raises(UnavailableError, match="read only 4,096 tokens"):
        await say(llm, "word " * 5000)
    assert llm.room_for_prompt(96) == pytest.approx(13_200)


@pytest.mark.parametrize(
    "event", [b"data: {broken\n\n", b"data: 7\n\n", {"choices": [{"delta": {"content": 7}}]}, {"choices": ["x"]}]
)
async def test_a_malformed_stream_is_an_ordinary_failure(connect, chat, event):
    chat.script = ["Hi", event]
    with pytest.raises(UnavailableError, match="malformed"):
        await say(await connect())


async def test_the_servers_words_reach_the_operator_and_no_reader(connect, chat, tmp_path):
    chat.refuse = lambda request: (401, {"message": "Incorrect key sk-12 for the account of Acme."})
    with pytest.raises(UnavailableError, match=r"^The LLM server refused the key \(CITEBUS_LLM__API_KEY\)\.$"):
        await say(await connect())
    done = await citebus("llm", "check", env={"CITEBUS_LLM__BASE_URL": chat.url})
    assert (done.code, "The server said: Incorrect key sk-12" in done.out) == (1, True)


async def test_the_check_says_what_works_and_what_to_set(chat):
    def script(request):
        prompt = request["messages"][-1]["content"]
        chat.prompt_tokens = min(len(prompt) // 4, 2048)
        reply = '{"sum": 5}' if "plus" in prompt else "It is 940 euros 【2】." if "How much" in prompt else "It is 9."
        return ["Hmm.</think>", reply]

    chat.script = script
    done = await citebus("llm", "check", "--json", env={"CITEBUS_LLM__BASE_URL": chat.url})
    found = {line["check"]: line for line in done.lines}
    assert [name for name, line in found.items() if not line["works"]] == ["declining", "context"]
    assert "CITEBUS_LLM__UNTAGGED_REASONING=true" in found["reasoning"]["detail"]
    assert "CITEBUS_LLM__CONTEXT_TOKENS" in found["context"]["detail"]
