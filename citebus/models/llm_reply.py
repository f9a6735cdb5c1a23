"""Reads an LLM's streamed reply, and keeps the model's thoughts out of it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from citebus.errors import UnavailableError
from citebus.runtime.tasks import cancel

if TYPE_CHECKING:
    from openai.types.chat import ChatCompletionChunk

OnText = Callable[[str], Awaitable[None]]

THINK, END_THINK = "<think>", "</think>"
# Text that is held only because the model is not known yet is passed on when the server pauses for this long.
PATIENCE_SECONDS = 3


@dataclass
class Reply:
    on_text: OnText | None
    # As in Habits. Unless it is false, text is held until a tag shows what it is, or the reply ends.
    untagged_reasoning: bool | None
    content: str = ""
    # What `on_text` has been given.
    shown: str = ""
    finish: str = ""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    has_separate_thoughts: bool = False

    @property
    def text(self) -> str:
        """A server with no reasoning parser leaves the model's thoughts at the start of the content."""
        content = self.content.lstrip()
        if END_THINK in content or THINK.startswith(content[: len(THINK)]):
            return content.partition(END_THINK)[2].lstrip()
        return "" if self.untagged_reasoning and self.finish != "stop" else content

    @property
    def has_thoughts(self) -> bool:
        return self.has_separate_thoughts or END_THINK in self.content or self.content.lstrip().startswith(THINK)

    @property
    def has_untagged_thoughts(self) -> bool:
        return END_THINK in self.content and not self.content.lstrip().startswith(THINK)

    async def read(self, chunks: "AsyncIterator[ChatCompletionChunk]") -> None:
        while True:
            taking = asyncio.create_task(self._take_next(chunks))
            try:
                if self.untagged_reasoning is None and self.content and self.on_text:
                    await asyncio.wait([taking], timeout=PATIENCE_SECONDS)
                    if not taking.done():
                        self.untagged_reasoning = False
                        await self.show()
                if not await taking:
                    return
            finally:
                await cancel([taking])
            if self.untagged_reasoning is False or self.has_thoughts:
                await self.show()

    async def show(self) -> None:
        """Nothing more is passed on once thoughts have been, by mistake."""
        text = self.text
        if self.on_text and text.startswith(self.shown) and (fresh := text[len(self.shown) :]):
            self.shown = text
            await self.on_text(fresh)

    async def _take_next(self, chunks: "AsyncIterator[ChatCompletionChunk]") -> bool:
        """False at the end. The library does not check a chunk's shape."""
        try:
            chunk = await anext(chunks)
            if usage := chunk.usage:
                self.prompt_tokens = int(usage.prompt_tokens or 0)
                self.completion_tokens = int(usage.completion_tokens or 0)
                details = usage.completion_tokens_details
                self.has_separate_thoughts |= bool(details and details.reasoning_tokens)
            for choice in chunk.choices or ():
                self.finish = choice.finish_reason or self.finish
                if delta := choice.delta:
                    self.content += delta.content or ""
                    fields = delta.model_extra or {}
                    self.has_separate_thoughts |= bool(fields.get("reasoning_content") or fields.get("reasoning"))
        except StopAsyncIteration:
            return False
        except (ValueError, TypeError, AttributeError):
            raise UnavailableError("The LLM server's reply was malformed.") from None
        return True
