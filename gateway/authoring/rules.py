"""What a pipeline must keep to beyond the shape of its graph, and what is only worth a warning."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from citebus.errors import InvalidInputError, past_limit
from citebus.filtering.parser import stored_reading
from citebus.formats.definitions import Definition, plain
from citebus.formats.names import checked_name
from citebus.settings import Limits
from citebus.v1.artifacts_pb2 import Answer, Evidence
from citebus.v1.definitions_pb2 import Pipeline, PipelineNode, Tool
from citebus.v1.node_pb2 import STAGE_CHUNK, STAGE_SCAN, NodeType
from citebus.v1.pipelines_pb2 import PipelineInfo

from ..nodes.waiting import INGEST
from ..planning.added_stages import ADDED
from ..planning.built_in import built_in_types
from ..planning.expansion import RETRIEVE, Types, is_leg, is_on, retrieval_settings, retrieval_tools
from ..planning.plan import EVIDENCE, JOIN

LONGEST_TIMEOUT = 3600


def check_limits(definition: Definition, limits: Limits) -> None:
    """The deployment's limits hold for what is saved now. Lowering one stops no revision."""
    check_size(definition, limits)
    layers: list[Tool | PipelineNode] = [definition] if isinstance(definition, Tool) else []
    if isinstance(definition, Pipeline):
        layers = [*definition.nodes, Tool(settings=definition.search), Tool(settings=definition.evidence)]
    for layer in layers:
        if not layer.type or layer.type in built_in_types():
            _check_counts(plain(layer.settings), limits)


def check_size(definition: Definition, limits: Limits) -> None:
    if definition.ByteSize() > limits.definition_bytes:
        raise past_limit("The definition", limits.definition_bytes, "bytes", "definition_bytes")
    if isinstance(definition, Pipeline):
        if len(definition.nodes) > limits.pipeline_nodes:
            raise past_limit("The pipeline", limits.pipeline_nodes, "nodes", "pipeline_nodes")
        if len(definition.edges) > limits.pipeline_edges:
            raise past_limit("The pipeline", limits.pipeline_edges, "edges", "pipeline_edges")


def _check_counts(settings: dict[str, Any], limits: Limits) -> None:
    for name, value in settings.items():
        if isinstance(value, dict):
            _check_counts(value, limits)
        elif name in ("top_k", "candidates"):
            # A number may be written as text. What is none is refused later, with its node's name.
            with suppress(TypeError, ValueError):
                if float(value) > getattr(limits, name):
                    raise past_limit(f"The setting {name}", getattr(limits, name), "passages", name)


def check_node(node: PipelineNode, kind: NodeType) -> None:
    checked_name("node's id", node.id)
    is_gateways = kind.name.startswith("gateway.") and kind.name not in (RETRIEVE.name, INGEST.name)
    if node.id in (JOIN, EVIDENCE) or is_gateways or kind.name in ADDED.values():
        raise InvalidInputError(f"The node {node.id!r} takes the place of one that the compiler inserts.")
    if Evidence.DESCRIPTOR.full_name in kind.gives:
        raise InvalidInputError(f"The node {node.id!r} gives Evidence, which only the gateway's evidence stage may.")
    if node.capability and kind.name != RETRIEVE.name:
        raise InvalidInputError(f"The node {node.id!r} is no retrieval tool, so it cannot be a capability.")
    if node.HasField("timeout_seconds") and not 0 < node.timeout_seconds <= LONGEST_TIMEOUT:
        raise InvalidInputError(f"The timeout of {node.id!r} must be above 0 and at most {LONGEST_TIMEOUT} seconds.")
    if (node.model or node.instructions) and not kind.uses_llm:
        raise InvalidInputError(f"The node {node.id!r} uses no LLM, so it takes no model and no instructions.")


def check_stages(pipeline: Pipeline, types: Types) -> None:
    if not pipeline.nodes:
        raise InvalidInputError("It has no nodes.")
    if unknown := sorted(pipeline.stages.keys() - ADDED.keys()):
        raise InvalidInputError(f"`stages` has no switch {unknown[0]!r}. It has: {', '.join(ADDED)}.")
    for name, uses in Counter(node.id for node in pipeline.nodes).items():
        if uses > 1:
            raise InvalidInputError(f"Two nodes have the id {name!r}.")
    if tools := [node for node in pipeline.nodes if node.type == RETRIEVE.name]:
        defaults = [repr(node.id) for node in tools if is_on(node) and not node.capability]
        if len(defaults) != 1:
            raise InvalidInputError(
                f"It must have exactly one default retrieval tool, and has {' and '.join(defaults) or 'none'}. "
                "Further ones need 'capability: true'."
            )
        if pipeline.join or "top_k" in pipeline.evidence:
            raise InvalidInputError(f"The join's settings and top_k belong in those of the node {defaults[0]}.")
    chunk_tools = [node for node in pipeline.nodes if types[node.type].stage == STAGE_CHUNK]
    if chunk_tools and not any(map(is_on, chunk_tools)):
        raise InvalidInputError(
            f"The node {chunk_tools[0].id!r} is off, and so is every other chunk tool. "
            "Switch one on, or add rerank.pass_through."
        )
    extra, allowed = summary(pipeline, types).extra_llm_calls, pipeline.limits.llm_calls
    if extra and extra >= allowed:
        raise InvalidInputError(f"Its tools and its answer make {extra + 1} LLM calls, and its limit is {allowed}.")


def summary(pipeline: Pipeline, types: Types) -> PipelineInfo:
    """What a question costs. Only a document to scan takes the scan stage."""
    kinds = [types[node.type] for node in pipeline.nodes if is_on(node) and not node.capability]
    kinds = [kind for kind in kinds if kind.stage != STAGE_SCAN]
    return PipelineInfo(
        name=pipeline.name,
        purpose=pipeline.purpose,
        stage_count=len(kinds),
        extra_llm_calls=sum(kind.uses_llm and Answer.DESCRIPTOR.full_name not in kind.gives for kind in kinds),
        answers=any(Answer.DESCRIPTOR.full_name in kind.gives for kind in kinds),
        capabilities=filter(None, retrieval_tools(pipeline)),
    )


def doubts(pipeline: Pipeline, types: Types) -> Iterator[str]:
    for capability, tool in retrieval_tools(pipeline).items():
        settings = retrieval_settings(pipeline, capability)
        if settings.filter.strip():
            try:
                if reading := stored_reading(settings.filter):
                    yield f"The filter of {tool.id!r} has a NOT with no brackets, and is read as `{reading}`."
            except InvalidInputError as error:
                yield f"The filter of {tool.id!r} will be ignored. {error}"
        if settings.rerank.HasField("threshold") and not settings.use_rerank:
            yield f"The reranker of {tool.id!r} is off, so its threshold cuts nothing."
        if settings.dense.HasField("threshold") and settings.mode == "sparse":
            yield f"The dense leg of {tool.id!r} is off, so its threshold cuts nothing."
        custom_legs = any(is_leg(types[node.type]) for node in pipeline.nodes)
        if not custom_legs and (unknown := set(settings.join.weights) - {"dense", "sparse"}):
            yield f"The weights of {tool.id!r} name no leg: {', '.join(sorted(unknown))}."
