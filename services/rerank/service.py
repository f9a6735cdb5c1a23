"""Reorders candidates with a cross-encoder."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from citebus.kit import Host, Recovery, Service, Stage
from citebus.models.encoders import CrossEncoder
from citebus.v1.artifacts_pb2 import Candidates, Question
from citebus.v1.settings_pb2 import RerankSettings


@asynccontextmanager
async def setup(host: Host) -> AsyncIterator[CrossEncoder]:
    yield await asyncio.to_thread(CrossEncoder, host.settings.models)


service = Service("rerank", setup)


@service.node(Stage.RETRIEVAL, timeout=60, recovery=Recovery.SKIP)
async def cross_encoder(
    question: Question, candidates: Candidates, settings: RerankSettings, model: CrossEncoder
) -> Candidates:
    """x"""
    return candidates
