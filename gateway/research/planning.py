"""The plan of one research run. Its config lies over the revision, which lies over the deployment's settings."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, cast

from citebus.errors import InvalidInputError
from citebus.formats.definitions import plain, struct
from citebus.settings import Settings
from citebus.v1.definitions_pb2 import Pipeline
from citebus.v1.node_pb2 import RECOVERY_FAIL, NodeType
from citebus.v1.papers_pb2 import Gaps, Publication, Synthesis
from citebus.v1.research_settings_pb2 import (
    PaperRetrievalSettings,
    ProviderSwitches,
    RunConfig,
    SharedSettings,
    SynthesisSettings,
)

from ..planning.compiler import compile_pipeline
from ..planning.expansion import Types, is_research
from ..planning.node_settings import merged, settings_of
from ..planning.plan import Plan, Step

DEFAULT_RESEARCH = "research"
DEEPEST_SETTING = 8
_PROVIDERS = [field.name for field in ProviderSwitches.DESCRIPTOR.fields]


@dataclass(frozen=True)
class ResearchPlan:
    steps: Plan
    llm_mode: str
    shared: SharedSettings


def plan_research(
    source: Pipeline, types: Types, values: Mapping[str, Any], providers: Sequence[str], settings: Settings
) -> ResearchPlan:
    if not is_research(source, types):
        raise InvalidInputError(f"The pipeline {source.name!r} has no research stage, so it writes no report.")
    values, pipeline = _undotted(values), deepcopy(source)
    stages = [node.id for node in pipeline.nodes]
    config = _run_config({name: value for name, value in values.items() if name not in stages}, stages)
    switches = config.pipeline.enabled_stages
    for node in pipeline.nodes:
        own, kind = values.get(node.id) or {}, types[node.type]
        if not isinstance(own, dict):
            raise InvalidInputError(f"In the config, {node.id} must hold settings of its own.")
        named = _only(providers) if kind.settings_type == PaperRetrievalSettings.DESCRIPTOR.full_name else {}
        node.settings.CopyFrom(struct(merged(plain(node.settings), own, named)))
        settings_of(node.id, kind, plain(node.settings))
        node.model = config.llm.model if kind.uses_llm and config.llm.model else node.model
        if node.id in switches:
            node.enabled = switches[node.id]
    try:
        steps = compile_pipeline(pipeline, types, settings.pipeline.enabled_stages)
    except InvalidInputError as error:
        raise InvalidInputError(
            f"Nothing can be reported with {_switched_off(pipeline, settings)} off. {error}"
        ) from None
    if not any(step.enabled and step.gives(Publication) for step in steps.values()):
        raise InvalidInputError("Nothing can be reported: report_generation, which writes the report, is switched off.")
    controls = settings.pipeline.model_dump() | plain(config.pipeline)
    steps = {name: _controlled(step, controls, config) for name, step in steps.items()}
    if not _synthesis_may_use_llm(steps):
        steps = {name: replace(step, without_llm=step.gives(Gaps)) for name, step in steps.items()}
    return ResearchPlan(
        steps,
        config.llm_mode or settings.research.llm_mode,
        SharedSettings(llm=config.llm, embedding=config.embedding),
    )


def _synthesis_may_use_llm(steps: Plan) -> bool:
    """Its setting also holds for the stage that looks for gaps."""
    own = (step.settings.value for step in steps.values() if step.takes(SynthesisSettings()))
    return all(SynthesisSettings.FromString(settings).llm_enabled for settings in own)


def _undotted(values: Mapping[str, Any]) -> dict[str, Any]:
    """`ranking.top_k: 10` means the same as `ranking: {top_k: 10}`, and beats it."""
    layers = []
    for name, value in sorted(values.items(), key=lambda each: each[0].count(".")):
        layer = _undotted(value) if isinstance(value, dict) else value
        for part in reversed(name.split(".", DEEPEST_SETTING)):
            layer = {part: layer}
        layers.append(layer)
    return merged(*layers)


def _run_config(values: dict[str, Any], stages: list[str]) -> RunConfig:
    own = list(RunConfig.DESCRIPTOR.fields_by_name)
    for name in values:
        if name not in own:
            raise InvalidInputError(f"The config has no section {name!r}. It has: {', '.join([*own, *stages])}.")
    # YAML reads on and off as flags.
    if isinstance(values.get("llm_mode"), bool):
        values["llm_mode"] = "on" if values["llm_mode"] else "off"
    try:
        config = cast(RunConfig, settings_of("config", NodeType(settings_type=RunConfig.DESCRIPTOR.full_name), values))
    except InvalidInputError as error:
        raise InvalidInputError(str(error).replace("The node 'config'", "The config")) from None
    for name in config.pipeline.enabled_stages:
        if name not in stages:
            raise InvalidInputError(f"There is no stage {name!r} to switch. There are: {', '.join(stages)}.")
    return config


def _only(providers: Sequence[str]) -> dict[str, Any]:
    wanted = {name.strip().lower().replace("-", "_") for name in providers}
    for name in sorted(wanted):
        if name not in _PROVIDERS:
            raise InvalidInputError(f"There is no provider {name!r}. There are: {', '.join(_PROVIDERS)}.")
    switches = {name: {"enabled": name in wanted} for name in _PROVIDERS if name != "files" or name in wanted}
    return {"providers": switches} if wanted else {}


def _switched_off(pipeline: Pipeline, settings: Settings) -> str:
    switches = settings.pipeline.enabled_stages
    off = (
        node.id
        for node in pipeline.nodes
        if (node.HasField("enabled") and not node.enabled) or not switches.get(node.id, True)
    )
    return " and ".join(off)


def _controlled(step: Step, controls: Mapping[str, Any], config: RunConfig) -> Step:
    name = "synthesis_timeout_seconds" if step.gives(Synthesis) else "stage_timeout_seconds"
    asked_for = config.pipeline.HasField(name)  # type: ignore[arg-type]
    kind = deepcopy(step.type)
    if not controls["continue_on_stage_failure"]:
        kind.recovery = RECOVERY_FAIL
    return replace(step, type=kind, timeout=controls[name] if asked_for else step.timeout or controls[name])
