"""Takes the user's pipelines, with their tools and prompts, to the system that holds an evaluation corpus."""

from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field

from citebus.client import AsyncClient
from citebus.errors import ForbiddenError, InvalidInputError
from citebus.evaluation.searching import patiently
from citebus.formats.definitions import Definition, bundled, by_key, key_of, plain, require
from citebus.settings import ModelSettings
from citebus.v1.definitions_pb2 import Pipeline, Tool

DRAFT = "@draft"
RETRIEVE = "gateway.retrieve"


@dataclass
class Borrowed:
    definitions: dict[str, Definition] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    async def apply(self, client: AsyncClient, names: Sequence[str], services: Collection[str]) -> None:
        """Replaces whatever an earlier evaluation left. `services` are those that the system runs."""
        for kind in self._types():
            if kind.partition(".")[0] not in services:
                raise InvalidInputError(
                    f"The custom tool {kind} runs on your own system's bus, which a separate corpus is not on. "
                    "Evaluate its pipeline on your ingested documents, with a CSV file of questions."
                )
        # Apply takes no empty set, and this one is used by nothing.
        given = bundled(self.definitions.values() or [Tool(name="unused", type=RETRIEVE)])
        given.complete = True
        applied = await patiently(lambda: client.apply(given))
        for name in names:
            require(applied.revision.hashes, f"pipeline/{name}")

    def _types(self) -> Iterator[str]:
        for definition in self.definitions.values():
            if isinstance(definition, Pipeline):
                yield from (node.type for node in definition.nodes if node.type)
            elif isinstance(definition, Tool):
                yield definition.type


async def borrow(client: AsyncClient, names: Sequence[str], models: ModelSettings) -> Borrowed:
    """A draft and all that it uses are renamed NAME@draft, so that they can run beside what is applied."""
    borrowed = Borrowed()
    try:
        revision = (await patiently(client.revision)).revision
        drafts = (await patiently(client.drafts)).definitions
    except ForbiddenError:
        borrowed.warnings.append("Only an admin can read the saved pipelines, so the built-in ones run as shipped.")
        return borrowed
    for name in names:
        suffix = DRAFT * name.endswith(DRAFT)
        found = by_key(drafts if suffix else revision.definitions)
        if f"pipeline/{name}" in by_key(drafts).keys() - found.keys():
            raise InvalidInputError(f"The pipeline {name!r} has not been applied. Give its draft as {name}{DRAFT}.")
        pipeline = deepcopy(require(found, f"pipeline/{name.removesuffix(DRAFT)}"))
        assert isinstance(pipeline, Pipeline)
        if _widen(pipeline, found):
            borrowed.warnings.append(f"{name} is kept to some of your documents. Here it searches all the corpus.")
        for each in _renamed(pipeline, found, suffix):
            borrowed.definitions[key_of(each)] = each
    for use, here in ("embedding", models.embedding), ("reranking", models.reranking):
        if revision.models[use] != here:
            borrowed.warnings.append(f"The {use} model here is {here}, and your system's is {revision.models[use]}.")
    if (await patiently(client.layout)).live:
        borrowed.warnings.append("The live layout is left out of this evaluation. Apply it first to measure it.")
    return borrowed


def _renamed(pipeline: Pipeline, found: dict[str, Definition], suffix: str) -> list[Definition]:
    used = {f"tool/{node.tool}" for node in pipeline.nodes if node.tool} | {f"prompt/{n}" for n in pipeline.prompts}
    for node in pipeline.nodes:
        node.tool += suffix * bool(node.tool)
    pipeline.prompts[:] = [name + suffix for name in pipeline.prompts]
    copies = [pipeline, *(deepcopy(found[key]) for key in sorted(used))]
    for each in copies:
        each.name += suffix
    return copies


def _widen(pipeline: Pipeline, found: dict[str, Definition]) -> bool:
    """The corpus has none of the user's connections or documents, so a pipeline kept to them would find nothing."""
    was_narrow = False
    for node in pipeline.nodes:
        tool = found.get(f"tool/{node.tool}", Tool(type=node.type, settings=pipeline.search))
        if isinstance(tool, Tool) and tool.type == RETRIEVE:
            settings = plain(tool.settings) | plain(node.settings)
            if settings.get("connections") or settings.get("documents"):
                node.settings.update({"connections": [], "documents": []})
                was_narrow = True
    return was_narrow
