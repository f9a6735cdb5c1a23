"""The entailment model: says whether a text bears a statement out, contradicts it, or does neither."""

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


@dataclass(frozen=True)
class Judgement:
    """Two probabilities. What they leave of 1 is that the text does not settle the statement."""

    entailment: float
    contradiction: float


class Entailment:
    def __init__(self, settings: ModelSettings) -> None:
        files = ModelFiles(settings.entailment, "entailment")
        self._labels = {label.lower(): int(place) for place, label in files.config.get("id2label", {}).items()}
        if not {"entailment", "contradiction"} <= self._labels.keys():
            raise SetupError(f"The model {files.name} lacks the labels entailment and contradiction.")
        self._session = open_session(files, settings.cache_dir, Head.LABELS)
        self._tokenizer = files.tokenizer(files.positions)
        self._pool = shared_pool(settings.threads)

    async def judge(self, statement: str, texts: Sequence[str], priority: int = PRIORITY_QUERY) -> list[Judgement]:
        return await self._pool.map(self._judge, [(text, statement) for text in texts], priority)

    def _judge(self, pair: tuple[str, str]) -> Judgement:
        logits = run(self._session, self._tokenizer.encode(*pair))[0]
        odds = np.exp(logits - logits.max())
        shares = (odds / odds.sum()).tolist()
        return Judgement(shares[self._labels["entailment"]], shares[self._labels["contradiction"]])


def lazy_entailment(settings: ModelSettings) -> Lazy[Entailment]:
    return Lazy(lambda: asyncio.to_thread(Entailment, settings), "CITEBUS_MODELS__ENTAILMENT")
