"""The eleven stages of literature research, and deduplication by itself."""

import asyncio
import zlib
from collections.abc import Sequence

from citebus.bus.endpoints import DEDUPE_PAPERS
from citebus.kit import Service
from citebus.v1.papers_pb2 import DedupeOutcome, DedupeTask, Paper
from citebus.v1.research_settings_pb2 import SharedSettings

from . import finding, writing
from .dedupe.merging import find_groups, merged
from .formats.reading import read_files
from .state import Research, setup


async def dedupe(research: Research, task: DedupeTask) -> DedupeOutcome:
    reading = await asyncio.to_thread(read_files, task.files, research.host.settings)
    embed = research.embedding(SharedSettings()).of_papers
    groups, warnings = await find_groups(reading.papers, embed, task.embedding_similarity_threshold)
    outcome = DedupeOutcome(records=len(reading.papers), warnings=reading.warnings + warnings)
    for group in groups:
        if len(group) > 1:
            origins = [paper.origins[0] for paper in group]
            ids, places = [each.id for each in origins], [each.place for each in origins]
            outcome.groups.add(title=group[0].title, ids=ids, places=places)
    if task.format:
        outcome.merged.data = await asyncio.to_thread(_merged_list, groups, task.format)
    return outcome


def _merged_list(groups: Sequence[Sequence[Paper]], kind: str) -> bytes:
    from .formats.writing import WRITERS, give_keys

    papers = [merged(group) for group in groups]
    give_keys(papers, keep_ids=True)
    return zlib.compress(WRITERS[kind](papers).encode(), 1)


service = Service("research", setup)
service.include(finding.stages, writing.stages)
service.endpoint(DEDUPE_PAPERS, dedupe)
