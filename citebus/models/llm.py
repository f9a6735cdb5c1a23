"""Chat with an OpenAI-compatible server, such as vLLM."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from opentelemetry.trace import Span, SpanKind, Tracer

from citebus.errors import DeadlineError, InvalidInputError, SetupError, UnavailableError
from citebus.monitoring import metrics, telemetry
from citebus.settings import LlmSettings
from citebus.v1.artifacts_pb2 import Turn

# The openai package takes most of a second to import, which only those who use it should pay.
if TYPE_CHECKING:
    from openai import AsyncOpenAI, AsyncStream
    from openai.types.chat import ChatCompletionChunk, ChatCompletionMessageParam
    from openai.types.shared_params import ResponseFormatJSONSchema

OnText = Callable[[str], Awaitable[None]]

THINK, END_THINK = "<think>", "</think>"


@dataclass(frozen=True)
class Completion:
    text: str
    cut_short: bool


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
        self._timeout = settings.timeout_seconds
        self._tracer = tracer
        self._most_calls: int | None = None
        # Shared with the copies that `limited` makes.
        self._served: list[str] = []
        self.calls = 0

    def limited(self, most_calls: int | None, model: str) -> Self:
        """The LLM as one call to a node may use it."""
        llm = copy(self)
        llm._most_calls, llm._model, llm.calls = most_calls, model or self._model, 0
        return llm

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
        messages: list[ChatCompletionMessageParam] = [{"role": "system", "content": system}]
        for turn in history:
            messages += {"role": "user", "content": turn.question}, {"role": "assistant", "content": turn.answer}
        messages.append({"role": "user", "content": user})
        form: ResponseFormatJSONSchema = {
            "type": "json_schema",
            "json_schema": {"name": "reply", "schema": json_schema or {}},
        }
        attributes = {telemetry.GENAI_OPERATION: "chat", telemetry.GENAI_PROVIDER: "openai"}
        with telemetry.span(self._tracer, "chat", attributes, SpanKind.CLIENT) as span:
            try:
                async with asyncio.timeout(self._timeout):
                    model = await self._choose_model()
                    span.update_name(f"chat {model}")
                    span.set_attribute(telemetry.GENAI_MODEL, model)
                    stream = await self._client.chat.completions.create(
                        model=model,
                        messages=messages,
                        response_format=form if json_schema else openai.omit,
                        max_tokens=max_tokens,
                        temperature=temperature,
                        stream=True,
                        stream_options={"include_usage": True},
                        extra_headers=telemetry.carrier(),
                    )
                    async with stream:
                        return await _read(stream, on_text, span)
            except TimeoutError:
                raise DeadlineError(
                    f"The LLM did not finish in {self._timeout:g} seconds (CITEBUS_LLM__TIMEOUT_SECONDS)."
                ) from None
            except openai.APIConnectionError:
                raise UnavailableError("The connection to the LLM server failed (CITEBUS_LLM__BASE_URL).") from None
            except openai.APIError as error:
                said = error.body.get("message") if isinstance(error.body, dict) else None
                raise UnavailableError(f"The LLM server gave an error: {said or error.message}") from None

    async def _choose_model(self) -> str:
        if not self._model and not self._served:
            served = [model.id for model in (await self._client.models.list()).data]
            if len(served) != 1:
                raise SetupError(f"Set CITEBUS_LLM__MODEL to one of the server's models: {', '.join(served)}.")
            self._served[:] = served
        return self._model or self._served[0]


async def _read(stream: "AsyncStream[ChatCompletionChunk]", on_text: OnText | None, span: Span) -> Completion:
    content = text = ""
    finish = usage = None
    async for chunk in stream:
        if chunk.usage:
            span.set_attribute(telemetry.GENAI_INPUT_TOKENS, chunk.usage.prompt_tokens)
            span.set_attribute(telemetry.GENAI_OUTPUT_TOKENS, chunk.usage.completion_tokens)
            usage = chunk.usage
        for choice in chunk.choices or ():
            finish = choice.finish_reason or finish
            content += (choice.delta and choice.delta.content) or ""
            fresh = _without_reasoning(content)[len(text) :]
            text += fresh
            if fresh and on_text:
                await on_text(fresh)
    if usage:
        metrics.LLM_TOKENS.labels("input").inc(usage.prompt_tokens or 0)
        metrics.LLM_TOKENS.labels("output").inc(usage.completion_tokens or 0)
    if finish is None:
        raise UnavailableError("The LLM server ended its reply before the model had finished.")
    return Completion(text, cut_short=finish == "length")


def _without_reasoning(content: str) -> str:
    """A server with no reasoning parser leaves the model's thoughts at the start of the content."""
    content = content.lstrip()
    if THINK.startswith(content[: len(THINK)]):
        return content.partition(END_THINK)[2].lstrip()
    return content
