"""The direct evidence tools. They only read, under the run's scope, and what they read goes to the same ledger."""

from collections.abc import Callable

from citebus.catalog import flags, reading
from citebus.contracts.exports import severity_of, status_of
from citebus.formats.names import canonical
from citebus.kit import Service, Stage
from citebus.v1.artifacts_pb2 import Action, Candidates, StepTaken

from ..evidence.search_state import SearchState

MOST_CHUNKS, MOST_NAMES = 20, 100

direct_tools = Service("gateway")


@direct_tools.node(Stage.EVIDENCE)
async def read_section(action: Action, state: SearchState) -> tuple[Candidates, StepTaken]:
    """For deep modes: reads what stands under the headings that have some words."""
    words = " ".join(action.section.casefold().split())
    return await _read(action, state, "section", lambda section, _: words in section.casefold())


@direct_tools.node(Stage.EVIDENCE)
async def read_page(action: Action, state: SearchState) -> tuple[Candidates, StepTaken]:
    """For deep modes: reads a page of a document."""
    return await _read(action, state, "page", lambda _, pages: action.page in pages)


@direct_tools.node(Stage.EVIDENCE)
async def list_documents(state: SearchState) -> tuple[Candidates, StepTaken]:
    """For deep modes: lists the names of the documents in scope."""
    found = await state.ledger.read(reading.names, state.scope, MOST_NAMES)
    state.ledger.sources.update(found)
    more = f" These are the first {MOST_NAMES}." if len(found) == MOST_NAMES else ""
    return Candidates(), StepTaken(
        observation=f"The documents: {', '.join(map(repr, found.values())) or 'none'}.{more}"
    )


@direct_tools.node(Stage.EVIDENCE)
async def list_flags(action: Action, state: SearchState) -> tuple[Candidates, StepTaken]:
    """For deep modes: lists a document's flags, and reads the clauses that they are about."""
    found, keys = await state.ledger.read(flags.of_document, state.scope, canonical(action.document), MOST_CHUNKS)
    state.ledger.sources.update(found)
    told = [
        f"{flag.rule_id} ({severity_of(flag)}, {status_of(flag)}): {flag.reason}"
        for listed in found.values()
        for flag in listed
    ]
    loaded = await state.load(keys)
    said = " ".join(told) or "There is no such document, or it has no flags, or it has not been scanned."
    return state.issue(loaded[key] for key in keys if key in loaded), StepTaken(observation=said)


async def _read(
    action: Action, state: SearchState, part: str, wanted: Callable[[str, list[int]], bool]
) -> tuple[Candidates, StepTaken]:
    outline = await state.ledger.read(reading.outline, state.scope, canonical(action.document))
    keys = [key for key, section, pages in outline if wanted(section, pages)]
    loaded, said = await state.load(keys[:MOST_CHUNKS]), ""
    if not keys:
        said = f"There is no such {part if outline else 'document'}."
    elif keys[MOST_CHUNKS:]:
        said = f"Only the first {MOST_CHUNKS} of its {len(keys)} passages were read."
    return state.issue(loaded[key] for key in keys if key in loaded), StepTaken(observation=said)


DIRECT_TOOLS = {name.removeprefix("gateway."): node.declaration for name, node in direct_tools.nodes.items()}
