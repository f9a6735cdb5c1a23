"""OpenAI's chat API, in which a pipeline that answers is a model."""

import json
import time
import uuid
from math import ceil
from typing import Any

from starlette.responses import JSONResponse, Response

from citebus.cli.results import answer_json
from citebus.errors import CitebusError, NotFoundError
from citebus.settings import Limits
from citebus.v1.pipelines_pb2 import ListPipelinesRequest
from citebus.v1.query_pb2 import AskRequest, AskResponse, AskResult

from ...evidence.ledger import CHARACTERS_PER_TOKEN
from ...planning.built_in import DEFAULT
from ..exchanges import Exchange, reshaped
from ..json_messages import LARGEST_MESSAGE, error_json, error_response
from .chat_requests import ChatRequest, question_of, read_chat
from .chat_text import footer, without_images

_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


async def list_models(exchange: Exchange) -> None:
    await exchange.reply(JSONResponse({"object": "list", "data": list((await _models(exchange)).values())}))


async def get_model(exchange: Exchange) -> None:
    models, name = await _models(exchange), exchange.request.path_params["model"]
    if name not in models:
        raise NotFoundError(f"No pipeline that answers is named {name!r}. There are: {', '.join(models)}.")
    await exchange.reply(JSONResponse(models[name]))


async def no_such_route(_: Exchange) -> None:
    raise NotFoundError("Of OpenAI's API, Citebus has only POST /v1/chat/completions and GET /v1/models.")


async def _models(exchange: Exchange) -> dict[str, dict[str, Any]]:
    """The default comes first, which is the one that a chat window picks."""
    listed = await exchange.call("ListPipelines", ListPipelinesRequest())
    return {
        each.name: {"id": each.name, "object": "model", "created": 0, "owned_by": "citebus", "purpose": each.purpose}
        for each in sorted(listed.pipelines, key=lambda each: each.name != DEFAULT)
        if each.answers
    }


async def complete(limits: Limits, exchange: Exchange) -> None:
    await _Completion(exchange, limits).serve()


class _Completion:
    """A stream begins with its first word, so that a failure before then has its own HTTP status."""

    _chat: ChatRequest
    _asked: AskRequest
    _result: AskResult

    def __init__(self, exchange: Exchange, limits: Limits) -> None:
        self._visit = exchange
        self._limits = limits
        self._head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time())}
        self._content = ""
        self._streaming = False

    async def serve(self) -> None:
        try:
            await self._visit.call("Ask", self._received, self._heard)
        except CitebusError as error:
            if not self._streaming:
                raise
            return await self._event(json.dumps(_error_body(error)), last=True)
        if not self._content:
            await self._say(self._result.answer)
        if self._chat.citebus.footer:
            await self._say(footer(self._result))
        return await (self._end_stream() if self._chat.stream else self._reply())

    async def _received(self) -> AskRequest:
        self._chat = read_chat(await self._visit.body(LARGEST_MESSAGE))
        self._asked = question_of(self._chat, self._limits)
        return self._asked

    async def _heard(self, response: AskResponse) -> None:
        if response.HasField("result"):
            self._result = response.result
        if self._chat.stream:
            await self._say(response.token)

    async def _say(self, piece: str) -> None:
        piece = without_images(self._content, piece)
        self._content += piece
        if piece and self._chat.stream:
            await self._delta({"content": piece})

    @property
    def _finish_reason(self) -> str:
        return "length" if self._result.run.cut_short else "stop"

    async def _reply(self) -> None:
        message = {"role": "assistant", "content": self._content}
        choices = [{"index": 0, "message": message, "finish_reason": self._finish_reason}]
        body = self._object("chat.completion", choices=choices, usage=self._usage(), citebus=self._extension())
        await self._visit.reply(JSONResponse(body))

    async def _end_stream(self) -> None:
        await self._delta({}, self._finish_reason, citebus=self._extension())
        if self._chat.stream_options and self._chat.stream_options.include_usage:
            await self._chunk(choices=[], usage=self._usage())
        await self._event("[DONE]", last=True)

    async def _delta(self, delta: dict[str, str], finish_reason: str | None = None, **more: object) -> None:
        delta = delta if self._streaming else {"role": "assistant", **delta}
        await self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}], **more)

    async def _chunk(self, **fields: object) -> None:
        await self._event(json.dumps(self._object("chat.completion.chunk", **fields)))

    async def _event(self, data: str, last: bool = False) -> None:
        if not self._streaming:
            self._streaming = True
            headers = [(b"content-type", b"text/event-stream"), (b"x-accel-buffering", b"no")]
            await self._visit.send({"type": "http.response.start", "status": 200, "headers": headers})
        body = f"data: {data}\n\n".encode()
        await self._visit.send({"type": "http.response.body", "body": body, "more_body": not last})

    def _object(self, kind: str, **fields: object) -> dict[str, object]:
        return {**self._head, "object": kind, "model": self._chat.model or DEFAULT, **fields}

    def _extension(self) -> dict[str, Any]:
        return answer_json(self._result, trace=False) | {"ignored": self._chat.ignored}

    def _usage(self) -> dict[str, int]:
        """An estimate, since a run may use several LLMs or none."""
        prompt = ceil(len(self._asked.question) / CHARACTERS_PER_TOKEN) + self._result.run.evidence_tokens
        completion = ceil(len(self._result.answer) / CHARACTERS_PER_TOKEN)
        return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}


def refusal(error: CitebusError) -> Response:
    response = reshaped(error, _error_body(error))
    # Without this header, OpenAI's clients go by the status, and repeat a run that would fail again.
    response.headers["x-should-retry"] = json.dumps(error.retryable)
    return response


def _error_body(error: CitebusError) -> dict[str, Any]:
    said, status = error_json(error), error_response(error).status_code
    kind = _ERROR_TYPES.get(status, "invalid_request_error" if status < 500 else "server_error")
    return {"error": {"message": said["message"], "type": kind, "param": None, "code": said["code"]}}
