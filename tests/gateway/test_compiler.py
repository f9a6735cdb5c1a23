import pytest

from citebus.errors import CitebusError
from citebus.gateway import pipelines
from citebus.gateway.compiler import compile_pipeline, for_search
from citebus.gateway.retrieval import own_nodes
from citebus.settings import Settings
from citebus.system.services import load_service, service_names
from citebus.v1.settings_pb2 import RerankSettings

TYPES = {
    name: node.declaration
    for service in [*map(load_service, service_names()), own_nodes]
    for name, node in service.nodes.items()
}
DENSE, ANSWER = "{id: d, type: dense.search}", "{id: a, type: answer.compose}"


def compiled(source, **settings):
    return compile_pipeline(pipelines.parse(f"{{name: test, {source}}}"), TYPES, Settings(**settings))


def edges(plan):
    return {f"{edge.source}>{edge.target}" for step in plan.values() for edge in step.incoming}


def balanced(**settings):
    return compile_pipeline(pipelines.built_in()["balanced"], TYPES, Settings(**settings))


def test_the_join_follows_the_legs_and_the_evidence_stage_precedes_the_answer():
    assert edges(balanced()) == {
        *("intent>chitchat", "intent>planner", "planner>dense", "planner>sparse", "dense>join", "sparse>join"),
        *("join>rerank", "rerank>evidence", "evidence>answer"),
    }


def test_a_search_runs_only_what_leads_to_the_evidence():
    assert list(for_search(balanced())) == ["planner", "dense", "sparse", "join", "rerank", "evidence"]


def test_one_leg_alone_is_a_pipeline():
    assert edges(compiled(f"nodes: [{DENSE}]")) == {"d>join", "join>evidence"}


def test_no_edge_leads_around_the_evidence_stage():
    plan = compiled(
        f"nodes: [{DENSE}, {{id: r, type: rerank.cross_encoder}}, {ANSWER}], "
        "edges: [{source: d, target: r}, {source: r, target: a}, {source: d, target: a}]"
    )
    assert [edge.source for edge in plan["a"].incoming] == ["evidence"]


def test_the_environment_switches_off_a_stage_but_not_the_gateways_own():
    plan = balanced(pipeline={"enabled_stages": {"rerank": False, "evidence": False}})
    assert (plan["rerank"].enabled, plan["evidence"].enabled) == (False, True)


def test_zero_is_a_value_and_an_unset_setting_has_its_default():
    plan = compiled(
        f"nodes: [{DENSE}, {{id: r, type: rerank.cross_encoder, settings: {{weight: 0}}}}], "
        "edges: [{source: d, target: r}]"
    )
    settings = RerankSettings.FromString(plan["r"].settings.value)
    assert (settings.weight, settings.pool) == (0, 20)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (f"nodes: [{ANSWER}]", "'a' needs Evidence"),
        ("nodes: [{id: d, type: dense.search, enabled: false}]", "'join' needs Matches"),
        (f"nodes: [{DENSE}, {DENSE}]", "Two nodes have the id 'd'"),
        ("nodes: [{id: x, type: nobody.home}]", "'x' has the type nobody.home"),
        ("nodes: [{id: evidence, type: dense.search}]", "compiler inserts"),
        (f"nodes: [{DENSE}], edges: [{{source: d, target: z}}]", "node 'z', which the pipeline lacks"),
        (f"nodes: [{DENSE}, {ANSWER}], edges: [{{source: d, target: a, branch: b}}]", "'d' has no branch 'b'"),
        (f"nodes: [{DENSE}, {ANSWER}], edges: [{{source: d, target: a}}, {{source: a, target: d}}]", "cycle"),
        ("nodes: [{id: d, type: dense.search, settings: {top: 1}}]", "no setting 'top'. It has: candidates"),
        ("nodes: [{id: d, type: dense.search, settings: {candidates: many}}]", "'d' has a wrong setting"),
        ("nodes: [{id: d, type: dense.search, settings: {candidates: 501}}]", "candidates of 'd' must be at most 500"),
        (f"nodes: [{DENSE}], join: {{weights: {{dense: -1}}}}", "weights of 'join' must be at least 0"),
        (f"nodes: [{', '.join([DENSE] * 201)}]", "CITEBUS_LIMITS__PIPELINE_NODES"),
        ("nodes: [{id: d}]", "nodes.0.type"),
        ("nodes: [", "not valid YAML"),
    ],
    ids=lambda value: value[:40],
)
def test_a_wrong_pipeline_is_refused_with_the_node_and_the_reason(source, cause):
    with pytest.raises(CitebusError, match=cause):
        compiled(source)
