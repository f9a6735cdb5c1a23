"""The reader: finds the words of a text that answer a question, or finds that none do."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from citebus.errors import SetupError
from citebus.models.files import Head, ModelFiles
from citebus.models.lazy import Lazy
from citebus.models.pool import shared_pool
from citebus.models.sessions import open_session, run
from citebus.settings import ModelSettings
from citebus.v1.endpoints_pb2 import PRIORITY_QUERY

LONGEST_ANSWER_TOKENS = 40


@dataclass(frozen=True)
class Marking:
    """The likeliest answer in a text, by its offsets there."""

    start: int
    end: int
    # The answer's logit less that of "no answer". Above 0, the model prefers the answer.
    margin: float


class Reader:
    def __init__(self, settings: ModelSettings) -> None:
        files = ModelFiles(settings.reading, "reading")
        if not any(name.endswith("ForQuestionAnswering") for name in files.config.get("architectures", ())):
            raise SetupError(f"The model {files.name} is not one that marks answers in a text.")
        self._session = open_session(files, settings.cache_dir, Head.SPAN)
        self._tokenizer = files.tokenizer(files.positions)
        self._pool = shared_pool(settings.threads)

    async def read(self, question: str, texts: Sequence[str], priority: int = PRIORITY_QUERY) -> list[Marking]:
        return await self._pool.map(self._read, [(question, text) for text in texts], priority)

    def _read(self, pair: tuple[str, str]) -> Marking:
        tokens = self._tokenizer.encode(*pair)
        in_text = np.flatnonzero([sequence == 1 for sequence in tokens.sequence_ids])
        if not len(in_text):
            return Marking(0, 0, -np.inf)
        starts, ends = run(self._session, tokens).T
        lengths = in_text[None, :] - in_text[:, None]
        is_span = (lengths >= 0) & (lengths < LONGEST_ANSWER_TOKENS)
        logits = np.where(is_span, starts[in_text, None] + ends[None, in_text], -np.inf)
        first, last = np.unravel_index(logits.argmax(), logits.shape)
        # The first token stands for "no answer".
        margin = float(logits[first, last] - starts[0] - ends[0])
        return Marking(tokens.offsets[in_text[first]][0], tokens.offsets[in_text[last]][1], margin)


def lazy_reader(settings: ModelSettings) -> Lazy[Reader]:
    return Lazy(lambda: asyncio.to_thread(Reader, settings), "CITEBUS_MODELS__READING")
