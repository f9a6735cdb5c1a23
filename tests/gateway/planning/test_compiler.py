import pytest

from citebus.errors import CitebusError
from citebus.formats import definitions
from citebus.gateway.authoring.drafts import received
from citebus.gateway.authoring.resolving import Resolver
from citebus.gateway.authoring.snapshots import Snapshot
from citebus.gateway.planning.added_stages import ADDED
from citebus.gateway.planning.built_in import built_in, built_in_types
from citebus.gateway.planning.compiler import for_search
from citebus.settings import MIB, Settings
from citebus.v1.settings_pb2 import DenseSettings, RerankSettings

DENSE, ANSWER = "{id: d, type: dense.search}", "{id: a, type: answer.compose}"
RETRIEVE = "{id: r, type: gateway.retrieve}"


def planned(name, given, switches, capability=""):
    snapshot = Snapshot(Resolver(built_in() | given, built_in_types(), Settings()).revision(), switches)
    return snapshot.plan(snapshot.choose("", name)[1], capability)


def compiled(source, capability=""):
    given = received(definitions.parse(f"{{name: test, {source}}}", MIB), built_in(), Settings())
    return planned("test", given, {}, capability)


def balanced(**switches):
    return planned("balanced", {}, switches)


def all_edges(plan):
    return {f"{edge.source}>{edge.target}" for step in plan.values() for edge in step.incoming}


def edges(plan):
    """Those that lead neither to an added stage nor from one."""
    return {edge for edge in all_edges(plan) if not ADDED.keys() & edge.split(">")}


def test_the_added_stages_stand_before_the_search_and_after_the_evidence():
    assert all_edges(balanced()) - edges(balanced()) == {
        *("intent>focus", "focus>kind", "focus>follow_up", "kind>follow_up", "follow_up>expand"),
        *("evidence>lookup", "lookup>read", "read>answer"),
    }


def test_the_focus_is_found_once_the_question_has_been_restated():
    assert {"compress>focus", "follow_up>expand"} <= all_edges(planned("follow-up", {}, {}))


def test_the_join_follows_the_legs_and_the_evidence_stage_precedes_the_answer():
    assert edges(balanced()) == {
        *(
            "intent>chitchat",
            "intent>ingest",
            "ingest>scan",
            "scan>answer",
            "intent>expand",
            "expand>planner",
            "planner>dense",
            "planner>sparse",
            "dense>join",
            "sparse>join",
        ),
        *("join>rerank", "rerank>evidence", "evidence>answer"),
    }


def test_a_search_runs_only_what_leads_to_the_evidence():
    assert list(for_search(balanced())) == [
        "focus",
        "follow_up",
        "expand",
        "planner",
        "dense",
        "sparse",
        "join",
        "rerank",
        "evidence",
    ]


def test_one_leg_alone_is_a_pipeline():
    assert edges(compiled(f"nodes: [{DENSE}]")) == {"d>join", "join>evidence"}


def test_no_edge_leads_around_the_evidence_stage():
    plan = compiled(
        f"nodes: [{DENSE}, {{id: r, type: rerank.cross_encoder}}, {ANSWER}], "
        "edges: [{source: d, target: r}, {source: r, target: a}, {source: d, target: a}]"
    )
    assert [edge.source for edge in plan["a"].incoming] == ["evidence", "read"]


def test_the_environment_switches_off_a_stage_but_not_the_gateways_own():
    plan = balanced(rerank=False, evidence=False)
    assert (plan["rerank"].enabled, plan["evidence"].enabled) == (False, True)


def test_zero_is_a_value_and_an_unset_setting_has_its_default():
    plan = compiled(
        f"nodes: [{DENSE}, {{id: r, type: rerank.cross_encoder, settings: {{weight: 0}}}}], "
        "edges: [{source: d, target: r}]"
    )
    settings = RerankSettings.FromString(plan["r"].settings.value)
    assert (settings.weight, settings.pool) == (0, 20)


def test_with_no_edges_stage_follows_stage_in_the_users_order_and_legs_run_side_by_side():
    plan = compiled(
        f"nodes: [{ANSWER}, {{id: top, type: rerank.top_n}}, {DENSE}, {{id: order, type: rerank.order_by_score}}, "
        "{id: s, type: sparse.search}, {id: q, type: planner.plan}]"
    )
    assert edges(plan) == {"q>d", "q>s", "d>join", "s>join", "join>top", "top>order", "order>evidence", "evidence>a"}


def test_a_capability_takes_the_default_tools_place_with_its_own_settings():
    source = (
        f"nodes: [{RETRIEVE}, {ANSWER}, {{id: c, type: gateway.retrieve, capability: true, "
        "settings: {mode: dense, use_rerank: false, dense: {candidates: 7}}}]"
    )
    usual, called = compiled(source), compiled(source, "c")
    assert all(step.enabled for step in usual.values())
    assert [name for name, step in called.items() if not step.enabled] == ["sparse", "rerank"]
    assert DenseSettings.FromString(called["dense"].settings.value).candidates == 7


def test_a_small_file_that_aliases_make_huge_is_refused():
    levels = "\n".join(f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 10)}]" for n in range(1, 12))
    with pytest.raises(CitebusError, match="CITEBUS_LIMITS__DEFINITION_BYTES"):
        definitions.parse(f"l0: &l0 [lol]\n{levels}", 10_000)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (f"nodes: [{ANSWER}]", "'a' needs Evidence"),
        ("nodes: [{id: d, type: dense.search, enabled: false}]", "'join' needs Matches"),
        (f"nodes: [{DENSE}, {DENSE}]", "Two nodes have the id 'd'"),
        ("nodes: [{id: x, type: nobody.home}]", "'x' has the type 'nobody.home'"),
        (f"nodes: [{DENSE}], stages: {{fokus: false}}", "no switch 'fokus'. It has: focus, kind"),
        ("nodes: [{id: evidence, type: dense.search}]", "compiler inserts"),
        (f"nodes: [{DENSE}], edges: [{{source: d, target: z}}]", "node 'z', which the pipeline lacks"),
        (f"nodes: [{DENSE}, {ANSWER}], edges: [{{source: d, target: a, branch: b}}]", "'d' has no branch 'b'"),
        (f"nodes: [{DENSE}, {ANSWER}], edges: [{{source: d, target: a}}, {{source: a, target: d}}]", "cycle"),
        ("nodes: [{id: d, type: dense.search, settings: {top: 1}}]", "no setting 'top'. It has: candidates"),
        ("nodes: [{id: d, type: dense.search, settings: {candidates: many}}]", "'d' has a wrong setting"),
        ("nodes: [{id: d, type: dense.search, settings: {candidates: 501}}]", "CITEBUS_LIMITS__CANDIDATES"),
        (f"nodes: [{DENSE}], join: {{weights: {{dense: -1}}}}", "weights of 'join' must be at least 0"),
        (f"nodes: [{', '.join([DENSE] * 201)}]", "CITEBUS_LIMITS__PIPELINE_NODES"),
        ("nodes: [{id: d}]", "'d' needs a type or a shared tool"),
        ("nodes: [{id: d, tool: nope}]", "'d' names the tool 'nope', which is missing"),
        ("nodes: [{id: d, typ: x}]", 'no field "typ".* There are: id, type, tool, settings, enabled, timeout_seconds'),
        ("nodes: [{id: x, type: planner.rewrit}]", "That service has: planner.compress"),
        ("nodes: [{id: x, type: gateway.read_page}]", "compiler inserts"),
        ("nodes: []", "no nodes"),
        ("nodes: [{id: i, type: intent.classify}]", "'i' picks a branch, so the pipeline needs edges"),
        (f"nodes: [{RETRIEVE}, {{id: s, tool: search}}]", "exactly one default retrieval tool, and has 'r' and 's'"),
        ("nodes: [{id: r, tool: search, capability: true}]", "exactly one default retrieval tool, and has none"),
        ("nodes: [{id: d, type: dense.search, capability: true}]", "'d' is no retrieval tool"),
        (f"nodes: [{RETRIEVE}, {{id: rerank, type: rerank.top_n}}]", "'rerank' is taken by a node inside"),
        (f"nodes: [{RETRIEVE}], evidence: {{top_k: 2}}", "belong in those of the node 'r'"),
        (f"nodes: [{RETRIEVE}, {{id: t, type: rerank.top_n, enabled: false}}]", "'t' is off, and so is every other"),
        ("nodes: [{id: r, tool: search, settings: {mode: both}}]", "mode of 'r' must be one of: hybrid, dense, sparse"),
        ("nodes: [{id: r, tool: search, settings: {top_k: 101}}]", "CITEBUS_LIMITS__TOP_K"),
        ("nodes: [{id: r, tool: search, settings: {top_k: '101'}}]", "CITEBUS_LIMITS__TOP_K"),
        ("nodes: [{id: r, tool: search, settings: {top_k: 2.5}}]", "'r' has a wrong setting"),
        ("nodes: [{id: r, tool: search, settings: {rerank: false}}]", "rerank of 'r' must hold settings of its own"),
        ("nodes: [{id: r, tool: search, settings: {dense: {top: 1}}}]", "no setting 'dense.top'. It has: dense.cand"),
        ("nodes: [{id: r, tool: search, settings: {dense: {threshold: 2}}}]", "dense.threshold of 'r' must be at most"),
        ("nodes: [{id: r, tool: search, settings: {dense: {threshold: .nan}}}]", "not valid YAML"),
        ("nodes: [{id: r, tool: search, timeout_seconds: 0}]", "timeout of 'r' must be above 0"),
        ("nodes: [{id: r, tool: search, model: big}]", "'r' uses no LLM"),
        ("nodes: [{id: w, type: planner.rewrite, settings: {prompt: '{query}'}}]", "lacks the placeholder {target}"),
        (f"nodes: [{RETRIEVE}, {{id: a, type: answer.compose, settings: {{template: x}}}}]", "{context} and {query}"),
        (f"nodes: [{RETRIEVE}, {{id: e, type: rerank.expression, settings: {{code: 'scor > 1'}}}}]", "'e'.*'scor'"),
        (f"nodes: [{RETRIEVE}, {{id: e, type: rerank.expression, settings: {{code: text}}}}]", "true, false or a num"),
        (f"nodes: [{RETRIEVE}, {{id: e, type: rerank.expression, settings: {{code: score * 2}}}}]", "write 2.0"),
        ("nodes: [{id: w, type: planner.rewrite}], limits: {llm_calls: 1}", "2 LLM calls, and its limit is 1"),
        (f"nodes: [{RETRIEVE}], limits: {{query_variants: 0}}", "query_variants of its limits must be at least 1"),
        (f"nodes: [{RETRIEVE}], prompts: [nope]", "names the prompt 'nope'"),
        (
            f"nodes: [{RETRIEVE}, {{id: w, type: planner.plan}}], edges: [{{source: r, target: w}}]",
            "'w' is of the query stage, so it cannot follow",
        ),
        (
            f"nodes: [{RETRIEVE}, {{id: x, type: rerank.top_n}}, {{id: y, type: rerank.top_n}}], "
            "edges: [{source: r, target: x}, {source: r, target: y}]",
            "'x' and 'y' each give it one",
        ),
        ("nodes: &a [*a]", "not valid YAML"),
        ("nodes: [", "not valid YAML"),
    ],
    ids=lambda value: value[:40],
)
def test_a_wrong_pipeline_is_refused_with_the_node_and_the_reason(source, cause):
    with pytest.raises(CitebusError, match=cause):
        compiled(source)
