"""`citebus status`, `citebus reindex` and `citebus reread`."""

import click

from citebus.cli.long_runs import detach_option, require_a_running_gateway, say_started
from citebus.cli.output import counted, fields, json_option, say_json, say_table
from citebus.cli.progress import Progress
from citebus.cli.session import connected, is_running
from citebus.runtime.process import run
from citebus.runtime.terminal import note, say
from citebus.settings import load_settings

INDEXING_SERVICES = "dense", "sparse", "ingest"


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the services and what is stored. Exits with 1 when a service is down or there is another problem."""
    run(_status(as_json))


async def _status(as_json: bool) -> bool:
    settings = load_settings()
    was_running = is_running()
    async with connected() as client:
        found = await client.status()
    if as_json:
        services = [fields(service, "name", "replicas", "node_types") for service in found.services]
        totals = fields(found, "version", "bus", "documents", "chunks", "unfinished_jobs", "waiting", "generation")
        totals["outdated_documents"] = found.outdated_documents
        say_json({"running": was_running, **totals, "problems": list(found.problems), "services": services})
    else:
        if not was_running:
            note(f"Citebus was not running on {settings.data_dir}, so it was started for this command.")
        say(f"Citebus {found.version} at {client.address}; bus: {found.bus}")
        stored = counted(found.documents, "document"), counted(found.chunks, "chunk")
        say(f"{', '.join(stored)}, {counted(found.unfinished_jobs, 'unfinished job')}")
        for reason, count in sorted(found.waiting.items()):
            say(f"  {counted(count, 'job')}: {reason}")
        if found.outdated_documents:
            say(f"{counted(found.outdated_documents, 'document')} may be read better now. Run `citebus reread`.")
        for problem in found.problems:
            say(f"Problem: {problem}")
        say()
        rows = [(each.name, len(each.replicas) or "not running", len(each.node_types) or "") for each in found.services]
        say_table([("SERVICE", "REPLICAS", "NODE TYPES"), *rows])
    return not found.problems and all(service.replicas for service in found.services)


@click.command()
@detach_option
@json_option
def reindex(detach: bool, as_json: bool) -> None:
    """Rebuild both indexes from the catalog, with the embedding model now set."""
    run(_start_reindex(as_json) if detach else _reindex(as_json))


async def _start_reindex(as_json: bool) -> None:
    require_a_running_gateway()
    async with connected() as client:
        say_started(await client.start_reindex(), as_json)


async def _reindex(as_json: bool) -> None:
    async with connected(INDEXING_SERVICES) as client:
        with Progress(None) as progress:
            await client.reindex(progress.detail, on_wait=progress.waiting)
        found = await client.status()
    if as_json:
        say_json(fields(found, "documents", "chunks", "generation"))
    else:
        say(f"Reindexed {counted(found.documents, 'document')} ({counted(found.chunks, 'chunk')}).")


@click.command()
@detach_option
@json_option
def reread(detach: bool, as_json: bool) -> None:
    """Read again the documents that an older reader read, and repeat their scans. Decisions on flags are kept."""
    run(_start_reread(as_json) if detach else _reread(as_json))


async def _start_reread(as_json: bool) -> None:
    require_a_running_gateway()
    async with connected() as client:
        say_started(await client.start_reread(), as_json)


async def _reread(as_json: bool) -> bool:
    async with connected((*INDEXING_SERVICES, "scan")) as client:
        with Progress(None) as progress:
            started = await client.reread(lambda run: progress.detail(run.progress.detail))
        ended = await client.run(started.info.id)
    if as_json:
        say_json({"documents": ended.progress.total, "partial": ended.partial, "warnings": list(ended.warnings)})
    else:
        for warning in ended.warnings:
            note(f"Warning: {warning}")
        say(ended.answer)
    return not ended.partial
