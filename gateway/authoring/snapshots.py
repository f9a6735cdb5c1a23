"""The revision that a run begins with and ends on, and the plans compiled from it."""

from collections.abc import Mapping

from sqlalchemy import Connection

from citebus.catalog import revisions
from citebus.errors import InvalidInputError, NotFoundError
from citebus.formats.definitions import bundled, by_key
from citebus.settings import Settings
from citebus.v1.definitions_pb2 import Mode, Pipeline, PipelineNode, Prompt, Revision
from citebus.v1.settings_pb2 import RetrievalSettings

from ..planning.built_in import DEFAULT, DEFAULT_MODE, SEARCH_TOOL, built_in_types
from ..planning.compiler import compile_pipeline
from ..planning.expansion import retrieval_settings
from ..planning.plan import Plan
from .resolving import Resolver

GLOBAL_SEARCH = Pipeline(
    name="global search settings",
    nodes=[
        PipelineNode(id="expand", type="planner.expand_multi_query"),
        PipelineNode(id="planner", type="planner.plan"),
        PipelineNode(id="retrieval", tool=SEARCH_TOOL),
    ],
)


class Snapshot:
    def __init__(self, revision: Revision, switches: Mapping[str, bool], layout: str = "") -> None:
        self.revision = revision
        # The hash of the live layout that it has in it.
        self.layout = layout
        # A revision may be older than the built-in services, which run as they are declared now.
        self.types = {kind.name: kind for kind in revision.node_types} | built_in_types()
        self._switches = switches
        self._global_search: Snapshot | None = None
        self._plans: dict[tuple[str, str], Plan] = {}
        self._retrievals: dict[tuple[str, str], RetrievalSettings] = {}

    def choose(self, mode_name: str, pipeline_name: str) -> tuple[Mode, Pipeline]:
        modes = {mode.name: mode for mode in self.revision.definitions.modes}
        pipelines = {pipeline.name: pipeline for pipeline in self.revision.resolved}
        if (mode := modes.get(mode_name or DEFAULT_MODE)) is None:
            raise NotFoundError(f"There is no mode named {mode_name!r}. There are: {', '.join(modes)}.")
        name = pipeline_name or next(iter(mode.pipelines), DEFAULT)
        if name not in pipelines:
            names = ", ".join(sorted(pipelines, key=lambda each: each != DEFAULT))
            raise NotFoundError(
                f"There is no pipeline named {name!r}. There are: {names}. A draft needs `citebus revisions apply`."
            )
        if mode.pipelines and name not in mode.pipelines:
            raise InvalidInputError(f"The mode {mode.name!r} runs only these pipelines: {', '.join(mode.pipelines)}.")
        return mode, pipelines[name]

    def for_global_search(self, settings: Settings) -> "Snapshot":
        """Its one pipeline has the global search settings of this revision, and nothing that can be tuned."""
        if self._global_search is None:
            tool, mode = (
                f"tool/{SEARCH_TOOL}",
                Mode(name=DEFAULT_MODE, policy="retrieve", pipelines=[GLOBAL_SEARCH.name]),
            )
            definitions = by_key(bundled([GLOBAL_SEARCH, mode, by_key(self.revision.definitions)[tool]]))
            revision = Resolver(definitions, self.types, settings).revision()
            revision.info.CopyFrom(self.revision.info)
            self._global_search = Snapshot(revision, self._switches)
        return self._global_search

    def prompts(self, mode: Mode) -> list[Prompt]:
        by_name = {prompt.name: prompt for prompt in self.revision.definitions.prompts}
        return [by_name[name] for name in mode.prompts]

    def plan(self, pipeline: Pipeline, capability: str = "") -> Plan:
        if (key := (pipeline.name, capability)) not in self._plans:
            self._plans[key] = compile_pipeline(pipeline, self.types, self._switches, capability)
        return self._plans[key]

    def retrieval(self, pipeline: Pipeline, capability: str) -> RetrievalSettings:
        if (key := (pipeline.name, capability)) not in self._retrievals:
            self._retrievals[key] = retrieval_settings(pipeline, capability)
        return self._retrievals[key]


class Snapshots:
    def __init__(self, switches: Mapping[str, bool]) -> None:
        self._switches = switches
        self._latest = Snapshot(Revision(), switches)

    def current(self, db: Connection) -> Snapshot:
        """Asks the catalog each time, so that a change holds at once on every replica."""
        latest, layout = self._latest, revisions.layout_hash(db)
        if (latest.revision.info.number, latest.layout) != (revisions.active_number(db), layout):
            live = revisions.layout(db)
            latest = self._latest = Snapshot(live.revision if live else revisions.find(db), self._switches, layout)
        return latest
