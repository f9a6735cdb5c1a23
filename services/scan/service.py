"""Finds a contract's clauses, and holds them against a playbook."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from citebus.bus.endpoints import PROFILE_CONTRACT
from citebus.kit import Context, Host, Recovery, Service, Stage
from citebus.v1.flags_pb2 import Documents, Flags
from citebus.v1.playbooks_pb2 import Playbook

from .likeness import Likeness
from .opinions import open_models
from .profiling import Profiler
from .reviewer import scan_of


@asynccontextmanager
async def setup(host: Host) -> AsyncIterator[Profiler]:
    async with open_models(host.settings.models) as models:
        yield Profiler(host, Likeness(), models)


service = Service("scan", setup)
service.endpoint(PROFILE_CONTRACT, Profiler.profile)


@service.node(Stage.SCAN, timeout=600, recovery=Recovery.SKIP, uses_llm=True)
async def review(documents: Documents, playbook: Playbook, context: Context, profiler: Profiler) -> Flags:
    """Flags the clauses that break the playbook, and those that are missing. Only a rule's condition calls the LLM."""
    flags = Flags()
    for document_id in documents.ids:
        document = await context.read_document(document_id)
        scan = await scan_of(document, playbook, profiler.likeness, profiler.models, context)
        scan.document_id = document_id
        flags.scans.append(scan)
        for warning in scan.warnings:
            context.warn(f"{document.name}: {warning}", partial=True)
    return flags
