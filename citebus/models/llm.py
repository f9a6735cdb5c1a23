"""Chat with an OpenAI-compatible server, such as vLLM."""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from copy import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from opentelemetry.trace import SpanKind, Tracer, get_current_span

from citebus.errors import DeadlineError, InvalidInputError, SetupError, UnavailableError
from citebus.models import llm_errors
from citebus.models.llm_habits import Habits
from citebus.models.llm_reply import OnText, Reply
from citebus.monitoring import metrics, telemetry
from citebus.settings import LlmSettings
from citebus.v1.artifacts_pb2 import Turn

# The openai package takes most of a second to import, which only those who use it should pay.
if TYPE_CHECKING:
    from openai import AsyncOpenAI

# How long the name of the server's only model is trusted.
MODEL_KEPT_SECONDS = 30
FEWEST_CHARACTERS_PER_TOKEN, USUAL_CHARACTERS_PER_TOKEN, MOST_CHARACTERS_PER_TOKEN = 3.3, 4.2, 8
SMALLEST_CONTEXT = 500
_STOPPED = "content_filter", "abort", "error"


@dataclass(frozen=True)
class Completion:
    text: str
    cut_short: bool
    # The last two are true only when `on_text` has been given text. What it was given were the model's thoughts.
    thoughts_shown: bool = False
    # The server dropped a part of the prompt.
    prompt_cut: bool = False


@dataclass
class _Server:
    """Shared with the copies that `limited` makes."""

    only_model: str = ""
    listed_at: float = float("-inf")
    habits: defaultdict[str, Habits] = field(default_factory=lambda: defaultdict(Habits))


@asynccontextmanager
async def open_llm(settings: LlmSettings, tracer: Tracer) -> AsyncIterator["Llm"]:
    from openai import AsyncOpenAI

    # Left unset, the key would be taken from OPENAI_API_KEY and sent to whatever server this is.
    key = settings.api_key.get_secret_value() if settings.api_key else "none"
    async with AsyncOpenAI(base_url=settings.base_url, api_key=key, max_retries=1, timeout=None) as client:
        yield Llm(client, settings, tracer)


class Llm:
    def __init__(self, client: "AsyncOpenAI", settings: LlmSettings, tracer: Tracer) -> None:
        self._client = client
        self._model = settings.model
        self._settings = settings
        self._tracer = tracer
        self._most_calls: int | None = None
        self._server = _Server()
        self.calls = 0

    def limited(self, most_calls: int | None, model: str) -> Self:
        """The LLM as one call to a node may use it."""
        llm = copy(self)
        llm._most_calls, llm._model, llm.calls = most_calls, model or self._model, 0
        return llm

    @property
    def model(self) -> str:
        """Empty until the server has been asked, if the settings name none."""
        return self._model or self._server.only_model

    @property
    def habits(self) -> Habits:
        return self._server.habits[self.model]

    def room_for_prompt(self, max_tokens: int) -> float:
        """In characters. It is endless while the size of the model's context is not known."""
        context = self._settings.context_tokens or self.habits.context
        return (context - min(max_tokens, context // 2)) * FEWEST_CHARACTERS_PER_TOKEN if context else float("inf")

    async def chat(
        self,
        system: str,
        user: str,
        *,
        max_tokens: int,
        temperature: float = 0,
        on_text: OnText | None = None,
        history: Sequence[Turn] = (),
        json_schema: dict[str, object] | None = None,
    ) -> Completion:
        """Cancelling this closes the connection, which stops the model. Reasoning is left out.

        Not every server holds the model to `json_schema`, so check the reply.
        """
        import openai

        if self.calls == self._most_calls:
            raise InvalidInputError("The run's LLM calls are spent.")
        self.calls += 1
        messages = [{"role": "system", "content": system}]
        for turn in history:
            messages += {"role": "user", "content": turn.question}, {"role": "assistant", "content": turn.answer}
        messages.append({"role": "user", "content": user})
        fields: dict[str, Any] = {"messages": messages, "temperature": temperature}
        if json_schema:
            fields["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": json_schema}}
        attributes = {telemetry.GENAI_OPERATION: "chat", telemetry.GENAI_PROVIDER: "openai"}
        seconds = self._settings.timeout_seconds
        with telemetry.span(self._tracer, "chat", attributes, SpanKind.CLIENT):
            try:
                async with asyncio.timeout(seconds):
                    reply = await self._reply_with_room_to_think(fields, max_tokens, on_text)
            except TimeoutError:
                raise DeadlineError(
                    f"The LLM did not finish in {seconds:g} seconds (CITEBUS_LLM__TIMEOUT_SECONDS)."
                ) from None
            except openai.APIConnectionError:
                raise UnavailableError("The connection to the LLM server failed (CITEBUS_LLM__BASE_URL).") from None
            except openai.APIError as error:
                raise llm_errors.explained(error) from None
            # Rows of dashes or spaces take few tokens, so only words are counted.
            words = re.findall(r"[^\W_]+", " ".join(each["content"] for each in messages))
            return await self._completion(reply, len(" ".join(words)))

    async def _completion(self, reply: Reply, prompt_characters: int) -> Completion:
        if not reply.finish:
            raise UnavailableError("The LLM server ended its reply before the model had finished.")
        if reply.finish in _STOPPED:
            raise UnavailableError(f"The LLM server stopped the reply ({reply.finish.replace('_', ' ')}).")
        if reply.finish == "length" and not reply.text and self.habits.thinks:
            raise UnavailableError(
                "The LLM spent all its tokens on reasoning. Raise CITEBUS_LLM__REASONING_TOKENS, or lower "
                "CITEBUS_LLM__REASONING_EFFORT."
            )
        if prompt_cut := _was_cut(reply.prompt_tokens, prompt_characters):
            self.habits.note_cut(reply.prompt_tokens)
            if not reply.shown:
                raise UnavailableError(
                    f"The LLM server read only {reply.prompt_tokens:,} tokens of the prompt. Raise the size of its "
                    "context, and set CITEBUS_LLM__CONTEXT_TOKENS to that."
                )
        await reply.show()
        thoughts_shown = bool(reply.shown) and reply.shown != reply.text
        return Completion(reply.text, reply.finish == "length", thoughts_shown, prompt_cut)

    async def _reply_with_room_to_think(self, fields: dict[str, Any], max_tokens: int, on_text: OnText | None) -> Reply:
        await self._find_model()
        with_thoughts = max_tokens + self._settings.reasoning_tokens
        if context := self._settings.context_tokens or self.habits.listed_context:
            # vLLM refuses a limit that does not fit beside the prompt.
            prompt = sum(len(each["content"]) for each in fields["messages"]) / FEWEST_CHARACTERS_PER_TOKEN
            with_thoughts = max(max_tokens, min(with_thoughts, context - int(prompt)))
        if self.habits.thinks or self._settings.reasoning_effort or self._settings.untagged_reasoning:
            return await self._reply(fields, with_thoughts, on_text)
        first = await self._reply(fields, max_tokens, on_text)
        may_be_thoughts = first.has_thoughts or first.untagged_reasoning is None
        if first.finish != "length" or first.shown or not may_be_thoughts:
            return first
        second = await self._reply(fields, with_thoughts, on_text)
        return second if second.has_thoughts or second.shown else first

    async def _reply(self, fields: dict[str, Any], max_tokens: int, on_text: OnText | None) -> Reply:
        stream, told = await self._accepted(fields, max_tokens), self._settings.untagged_reasoning
        reply = Reply(on_text, self.habits.untagged_reasoning if told is None else told)
        async with stream:
            await reply.read(aiter(stream))
        self.habits.thinks |= reply.has_thoughts
        if reply.has_thoughts or (reply.finish == "stop" and self.habits.untagged_reasoning is None):
            self.habits.untagged_reasoning = reply.has_untagged_thoughts
        span = get_current_span()
        span.update_name(f"chat {self.model}")
        span.set_attribute(telemetry.GENAI_MODEL, self.model)
        span.set_attribute(telemetry.GENAI_INPUT_TOKENS, reply.prompt_tokens)
        span.set_attribute(telemetry.GENAI_OUTPUT_TOKENS, reply.completion_tokens)
        metrics.LLM_TOKENS.labels("input").inc(max(reply.prompt_tokens, 0))
        metrics.LLM_TOKENS.labels("output").inc(max(reply.completion_tokens, 0))
        return reply

    async def _accepted(self, fields: dict[str, Any], max_tokens: int) -> Any:
        """Gives the stream. It asks again without a field that the server refuses, or of the server's new model."""
        import openai

        while True:
            sent, model = self._body(fields, max_tokens), self.model
            try:
                return await self._client.chat.completions.create(
                    model=model,
                    messages=sent.pop("messages"),
                    stream=True,
                    extra_body=sent,
                    extra_headers=telemetry.carrier(),
                )
            except openai.APIStatusError as error:
                refused = llm_errors.refused_field(error)
                if refused in sent and refused not in self._settings.extra_body:
                    self.habits.refused.add(refused)
                    continue
                self._server.listed_at = float("-inf")
                await self._find_model()
                if self.model == model:
                    raise

    def _body(self, fields: dict[str, Any], max_tokens: int) -> dict[str, Any]:
        refused = self.habits.refused
        limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        body = fields | {limit: max_tokens, "stream_options": {"include_usage": True}}
        if self._settings.reasoning_effort:
            body["reasoning_effort"] = self._settings.reasoning_effort
        return {name: value for name, value in body.items() if name not in refused} | self._settings.extra_body

    async def _find_model(self) -> None:
        if self._model or time.monotonic() - self._server.listed_at < MODEL_KEPT_SECONDS:
            return
        served = getattr(await self._client.models.list(), "data", None) or []
        if len(served) != 1:
            names = ", ".join(model.id for model in served)
            raise SetupError(f"Set CITEBUS_LLM__MODEL to one of the server's models: {names}.")
        self._server.only_model, self._server.listed_at = served[0].id, time.monotonic()
        # vLLM says how long a prompt and its reply may be.
        context = (served[0].model_extra or {}).get("max_model_len")
        self.habits.listed_context = context if isinstance(context, int) else None


def _was_cut(tokens: int, characters: int) -> bool:
    """Ollama drops what does not fit, and says only how many tokens it read: about a power of two."""
    if tokens < SMALLEST_CONTEXT:
        return False
    is_a_usual_limit = any(abs(tokens - 2**power) <= 2 for power in range(10, 18))
    return characters > tokens * (USUAL_CHARACTERS_PER_TOKEN if is_a_usual_limit else MOST_CHARACTERS_PER_TOKEN)
