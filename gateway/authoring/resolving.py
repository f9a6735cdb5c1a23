"""Resolves definitions into a revision, or says which one is wrong and why."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from typing import TypeVar

from google.protobuf.struct_pb2 import Struct

from citebus.errors import InvalidInputError
from citebus.formats.definitions import Definition, bundled, digest, key_of, plain
from citebus.formats.names import checked_name
from citebus.kit import PromptType
from citebus.settings import Settings
from citebus.v1.definitions_pb2 import Mode, Pipeline, PipelineNode, Prompt, Revision, Tool
from citebus.v1.node_pb2 import NodeType

from ..nodes.direct_tools import DIRECT_TOOLS
from ..planning.built_in import SEARCH_TOOL, built_in, built_in_types
from ..planning.compiler import compile_pipeline
from ..planning.expansion import RETRIEVE, Types, retrieval_tools
from ..planning.node_settings import Values, complete, merged, settings_of
from ..planning.plan import EVIDENCE, JOIN
from . import rules

ByKey = Mapping[str, Definition]
D = TypeVar("D", Pipeline, Tool, Prompt)

POLICIES = "answer", "retrieve", "deep"
MODE_PROMPTS = PromptType.ORCHESTRATOR, PromptType.ANSWER
PIPELINE_PROMPTS = tuple(kind for kind in PromptType if kind not in MODE_PROMPTS)


def models_of(settings: Settings) -> dict[str, str]:
    chosen = settings.models.model_dump(include={"embedding", "reranking", "intent", "reading", "entailment"})
    return chosen | {"llm": settings.llm.model}


def used_by(definition: Definition) -> set[str]:
    """The keys of the definitions that it is bound to."""
    if isinstance(definition, Pipeline):
        return {f"tool/{node.tool}" for node in definition.nodes if node.tool} | _prompt_keys(definition)
    if isinstance(definition, Mode):
        return {f"pipeline/{name}" for name in definition.pipelines} | _prompt_keys(definition)
    return set()


def in_checking_order(keys: Iterable[str]) -> list[str]:
    """What is used comes before what uses it, so that an error names the definition that has the fault."""
    return sorted(keys, key=lambda key: (key.startswith("mode/"), key.startswith("pipeline/"), key))


def _prompt_keys(definition: Pipeline | Mode) -> set[str]:
    return {f"prompt/{name}" for name in definition.prompts}


def type_names(definitions: Iterable[Definition]) -> set[str]:
    layers = (each.nodes if isinstance(each, Pipeline) else [each] for each in definitions)
    return {one.type for layer in layers for one in layer if isinstance(one, PipelineNode | Tool) and one.type}


@contextmanager
def inside(key: str) -> Iterator[None]:
    try:
        yield
    except InvalidInputError as error:
        kind, _, name = key.partition("/")
        raise InvalidInputError(f"The {kind} {name!r} is refused. {error}") from None


class Resolver:
    def __init__(self, definitions: ByKey, types: Types, settings: Settings) -> None:
        self.warnings: list[str] = []
        self._definitions = definitions
        self._types = types
        self._settings = settings
        self._revision = Revision(definitions=bundled(definitions.values()), models=models_of(settings))
        self._used: Types = {}

    def revision(self) -> Revision:
        """Not yet numbered."""
        revision = self._revision
        hashes = {key: self.check(key) for key in in_checking_order(self._definitions)} | {
            "models": digest(revision.models)
        }
        for pipeline in revision.definitions.pipelines:
            if pipeline.HasField("looks"):
                hashes[f"looks/{pipeline.name}"] = digest(pipeline.looks)
        revision.info.hashes.update(hashes)
        revision.info.hash = digest(hashes)
        revision.node_types.extend(kind for _, kind in sorted(self._used.items()))
        revision.built_in.extend(sorted(key for key, each in built_in().items() if self._definitions.get(key) == each))
        return revision

    def check(self, key: str) -> str:
        """Gives its hash."""
        with inside(key):
            definition = self._definitions[key]
            checked_name("name", definition.name)
            if isinstance(definition, Pipeline):
                return self._pipeline(definition)
            if isinstance(definition, Mode):
                return digest(definition, *self._mode(definition))
            if isinstance(definition, Tool):
                self._tool(definition)
            else:
                _check_prompt(definition)
            return digest(definition)

    def _pipeline(self, source: Pipeline) -> str:
        pipeline, prompts = deepcopy(source), self._prompts(source, PIPELINE_PROMPTS)
        pipeline.ClearField("looks")
        for node in pipeline.nodes:
            self._node(node, source.search, prompts)
        complete(pipeline.limits, "its limits")
        rules.check_stages(pipeline, self._types)
        if not retrieval_tools(pipeline):
            self._fill(JOIN, self._types["gateway.join"], plain(source.join), pipeline.join)
        self._fill(EVIDENCE, self._types["gateway.evidence"], plain(source.evidence), pipeline.evidence)
        plans = [compile_pipeline(pipeline, self._types, {}, name) for name in retrieval_tools(pipeline) or [""]]
        kinds = {step.type.name: step.type for plan in plans for step in plan.values()}
        taken = {prompt_type for kind in kinds.values() for prompt_type in kind.prompt_types}
        doubts = [f"No node takes the prompt {each.name!r}." for each in prompts if each.type not in taken]
        doubts += rules.doubts(pipeline, self._types)
        self.warnings += [f"In the pipeline {source.name!r}: {doubt}" for doubt in doubts]
        self._used |= kinds
        self._revision.resolved.append(pipeline)
        return digest(pipeline, *(kind for _, kind in sorted(kinds.items())))

    def _node(self, node: PipelineNode, search: Struct, prompts: list[Prompt]) -> None:
        if bool(node.type) == bool(node.tool):
            raise InvalidInputError(f"The node {node.id!r} needs a type or a shared tool, and not both.")
        tool = Tool(type=node.type, settings=search if node.type == RETRIEVE.name else None)
        if node.tool:
            tool = self._find(Tool(name=node.tool), f"The node {node.id!r}")
        kind = self._type(f"The node {node.id!r}", tool.type)
        if tool.action or kind.action:
            raise InvalidInputError(f"The node {node.id!r} is an action tool, which no pipeline may use.")
        node.type, node.model = tool.type, node.model or tool.model
        node.description = node.description or (tool.description if node.capability else "")
        node.instructions[:0] = tool.instructions
        rules.check_node(node, kind)
        node.instructions.extend(prompt.text for prompt in prompts if prompt.type in kind.prompt_types)
        self._fill(node.id, kind, merged(plain(tool.settings), plain(node.settings)), node.settings)

    def _fill(self, node: str, kind: NodeType, values: Values, into: Struct) -> None:
        into.Clear()
        if (settings := settings_of(node, kind, values)) is not None:
            into.update(plain(settings))

    def _tool(self, tool: Tool) -> None:
        if tool.name == SEARCH_TOOL and tool.type != RETRIEVE.name:
            raise InvalidInputError(f"It holds the global search settings, so its type must be {RETRIEVE.name}.")
        kind = self._type("It", tool.type)
        settings_of(tool.name, kind, plain(tool.settings))
        self._used[kind.name] = kind

    def _mode(self, mode: Mode) -> list[Prompt]:
        if mode.policy not in POLICIES:
            raise InvalidInputError(f"Its policy must be one of: {', '.join(POLICIES)}.")
        for name in set(mode.tools) - DIRECT_TOOLS.keys():
            raise InvalidInputError(f"There is no direct evidence tool {name!r}. There are: {', '.join(DIRECT_TOOLS)}.")
        if mode.tools and mode.policy != "deep":
            raise InvalidInputError("Only the policy deep takes steps, and so can use direct evidence tools.")
        for name in mode.pipelines:
            self._find(Pipeline(name=name), "It")
        complete(deepcopy(mode.budget), "its budget")
        return self._prompts(mode, MODE_PROMPTS)

    def _prompts(self, owner: Pipeline | Mode, allowed: tuple[PromptType, ...]) -> list[Prompt]:
        prompts = [self._find(Prompt(name=name), "It") for name in owner.prompts]
        for prompt in prompts:
            if prompt.type not in allowed:
                raise InvalidInputError(
                    f"The prompt {prompt.name!r} has the type {prompt.type}, and it takes only: {', '.join(allowed)}."
                )
        return prompts

    def _find(self, wanted: D, user: str) -> D:
        found = self._definitions.get(key_of(wanted))
        if not isinstance(found, type(wanted)):
            raise InvalidInputError(
                f"{user} names the {type(wanted).__name__.lower()} {wanted.name!r}, which is missing."
            )
        return found

    def _type(self, user: str, name: str) -> NodeType:
        if name not in self._types:
            service = name.partition(".")[0] + "."
            siblings = ", ".join(each for each in built_in_types() if each.startswith(service))
            remedy = f"That service has: {siblings}." if siblings else "Check the name, or start the tool."
            raise InvalidInputError(f"{user} has the type {name!r}, which no service has announced. {remedy}")
        return self._types[name]


def _check_prompt(prompt: Prompt) -> None:
    if prompt.type not in tuple(PromptType):
        raise InvalidInputError(f"Its type must be one of: {', '.join(PromptType)}.")
    if not prompt.text.strip():
        raise InvalidInputError("It has no text.")
