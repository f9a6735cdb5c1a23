"""A request for a chat completion, and the question that it becomes."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from citebus.errors import InvalidInputError
from citebus.settings import Limits
from citebus.v1.artifacts_pb2 import Turn
from citebus.v1.query_pb2 import AskRequest

from ..exchanges import invalid
from ..json_messages import parsed
from .chat_text import without_footer

_INSTRUCTING = "system", "developer"


class Part(BaseModel):
    type: str
    text: str = ""


def _as_parts(content: object) -> object:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


class ChatMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: Annotated[list[Part], Field(fail_fast=True), BeforeValidator(_as_parts)] = []

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.content if part.text)


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class Extension(BaseModel):
    """Its other fields are those of RunOptions."""

    model_config = ConfigDict(extra="allow")

    footer: bool = True


class ChatRequest(BaseModel):
    # Clients send settings of their own by default, such as a temperature. The pipeline has those.
    model_config = ConfigDict(extra="allow")

    model: str = ""
    messages: Annotated[list[ChatMessage], Field(fail_fast=True)]
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    n: int | None = None
    tool_choice: str | dict[str, Any] | None = None
    function_call: str | dict[str, Any] | None = None
    response_format: dict[str, Any] | None = None
    citebus: Extension = Extension()

    @property
    def ignored(self) -> list[str]:
        settings = [name for name, value in (self.model_extra or {}).items() if value is not None]
        return settings + ["system messages"] * any(message.role in _INSTRUCTING for message in self.messages)


def read_chat(body: bytes) -> ChatRequest:
    """Refuses what would break the client if it were ignored."""
    try:
        chat = ChatRequest.model_validate_json(body)
    except ValidationError as error:
        raise invalid("The request is wrong", error) from None
    if chat.n not in (None, 1):
        raise InvalidInputError("A pipeline gives one answer. Leave n out, or set it to 1.")
    if any(choice not in (None, "auto", "none") for choice in (chat.tool_choice, chat.function_call)):
        raise InvalidInputError("A pipeline calls none of a client's tools. Leave tool_choice out, or use /mcp.")
    if (chat.response_format or {}).get("type", "text") != "text":
        raise InvalidInputError("A pipeline answers in text. Leave response_format out.")
    return chat


def question_of(chat: ChatRequest, limits: Limits) -> AskRequest:
    said = [message for message in chat.messages if message.role not in _INSTRUCTING]
    if not said or said[-1].role != "user":
        raise InvalidInputError("The last message must be the user's: it is the question.")
    if any(part.type != "text" for part in said[-1].content):
        raise InvalidInputError("A question can hold only text. Store a file with `citebus ingest`, then ask about it.")
    request = AskRequest(question=said[-1].text)
    options = request.options
    parsed(json.dumps(chat.citebus.model_extra).encode(), options)
    if options.pipeline or options.history:
        raise InvalidInputError("Give the pipeline as `model` and the history as `messages`, not under `citebus`.")
    options.pipeline = chat.model
    if not options.conversation_id:
        # A chat window sends all that was ever said, and its user can't shorten that.
        options.history.extend(list(_turns(said))[-limits.history_turns :])
    return request


def _turns(messages: Sequence[ChatMessage]) -> Iterator[Turn]:
    """As in a stored conversation, a question that got no answer is left out."""
    question = ""
    for message in messages:
        if message.role == "user":
            question = message.text
        elif message.role == "assistant" and question and message.text:
            # Its markers name sources that this run doesn't have.
            yield Turn(question=question, answer=re.sub(r" ?\[\d+\]", "", without_footer(message.text)))
            question = ""
