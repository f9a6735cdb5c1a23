"""Asks the reader and the entailment model about a contract's sentences. Each answer is stored with the version."""

import hashlib
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from citebus.models.entailment import Entailment, lazy_entailment
from citebus.models.lazy import Lazy
from citebus.models.reader import Reader, lazy_reader
from citebus.runtime.tasks import together
from citebus.settings import ModelSettings
from citebus.v1.artifacts_pb2 import Span
from citebus.v1.endpoints_pb2 import PRIORITY_UPLOAD
from citebus.v1.flags_pb2 import Opinion

# A question or a statement, and the text that it is about.
Pair = tuple[str, str]


@dataclass(frozen=True)
class Models:
    settings: ModelSettings
    reader: Lazy[Reader]
    entailment: Lazy[Entailment]


@asynccontextmanager
async def open_models(settings: ModelSettings) -> AsyncIterator[Models]:
    async with lazy_reader(settings) as reader, lazy_entailment(settings) as entailment:
        yield Models(settings, reader, entailment)


class Opinions:
    def __init__(self, models: Models, stored: Iterable[Opinion] = ()) -> None:
        self._models = models
        self._known = {each.key: each for each in stored}
        self.new: list[Opinion] = []

    async def read(self, pairs: Sequence[Pair]) -> list[Opinion]:
        async def ask(question: str, text: str) -> Opinion:
            [marking] = await (await self._models.reader.get()).read(question, [text], PRIORITY_UPLOAD)
            return Opinion(marked=Span(start=marking.start, end=marking.end), margin=marking.margin)

        return await self._each(self._models.settings.reading, pairs, ask)

    async def judge(self, pairs: Sequence[Pair]) -> list[Opinion]:
        async def ask(statement: str, text: str) -> Opinion:
            [judged] = await (await self._models.entailment.get()).judge(statement, [text], PRIORITY_UPLOAD)
            return Opinion(entailment=judged.entailment, contradiction=judged.contradiction)

        return await self._each(self._models.settings.entailment, pairs, ask)

    async def _each(
        self, model: str, pairs: Sequence[Pair], ask: Callable[[str, str], Coroutine[Any, Any, Opinion]]
    ) -> list[Opinion]:
        keys = [hashlib.sha256("\0".join([model, *pair]).encode()).digest()[:12] for pair in pairs]
        unknown = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in self._known}
        for key, opinion in zip(unknown, await together(ask(*pair) for pair in unknown.values()), strict=True):
            opinion.key = key
            self._known[key] = opinion
            self.new.append(opinion)
        return [self._known[key] for key in keys]
