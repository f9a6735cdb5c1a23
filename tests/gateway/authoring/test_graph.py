"""The graph operations that both views of a pipeline use, and the drawing that the canvas shows."""

import json
import random
from contextlib import suppress
from copy import deepcopy
from itertools import permutations
from pathlib import Path

import pytest

from citebus.catalog import audit
from citebus.errors import InvalidInputError
from citebus.formats.definitions import plain
from citebus.gateway.authoring.applying import SIMPLE
from citebus.gateway.authoring.drafts import Author
from citebus.gateway.authoring.editing import drawn, edited
from citebus.gateway.authoring.graph.kinds import KINDS, SWITCHES
from citebus.gateway.authoring.graph.outline import reached
from citebus.gateway.authoring.graph.switches import PLACED
from citebus.gateway.planning.built_in import built_in, built_in_types
from citebus.gateway.planning.compiler import compile_pipeline
from citebus.settings import Settings
from citebus.v1.drawing_pb2 import PipelineEdit

LAYOUTS = Path(__file__).with_name("layouts")
DEFINITIONS = built_in() | {f"pipeline/{SIMPLE.name}": SIMPLE}
BALANCED = DEFINITIONS["pipeline/balanced"]
AUTHOR = Author(audit.SYSTEM, built_in_types(), Settings())
TOOLS = "planner.rewrite", "planner.compress", "planner.expand_multi_query", "rerank.top_n", "rerank.drop_duplicates"


def edit(pipeline, **change):
    return edited(pipeline, PipelineEdit(**change), DEFINITIONS, AUTHOR).pipeline


def draw(pipeline):
    return drawn(pipeline, DEFINITIONS, AUTHOR)


def exported(pipeline):
    return json.loads(draw(pipeline).file)


def resolved(pipeline):
    revision = AUTHOR.resolver(DEFINITIONS | {f"pipeline/{pipeline.name}": pipeline}).revision()
    return next(each for each in revision.resolved if each.name == pipeline.name)


def pairs(pipeline):
    return {f"{edge.source} {edge.target}" for edge in draw(pipeline).drawing.edges}


def any_edit(pipeline, chance):
    """One thing that an admin can do in the stage view or on the canvas."""
    drawing, changed = draw(pipeline).drawing, deepcopy(pipeline)
    node, card = chance.choice(changed.nodes), chance.choice([*drawing.nodes, *drawing.removed])
    edge = chance.choice([*drawing.edges, None])
    match chance.choice(["add"] * 3 + ["switch"] * 4 + ["remove", "swap", "enable", "set", "move", "wire", "file"]):
        case "add":
            added = {"type": chance.choice([*TOOLS, "gateway.retrieve"]), "description": chance.choice(["", PLACED])}
            return edit(pipeline, add=added)
        case "switch":
            return edit(pipeline, **{chance.choice(["switch_on", "switch_off"]): chance.choice([*SWITCHES, *KINDS])})
        case "remove" if len(changed.nodes) > 1:
            return edit(pipeline, remove=node.id)
        case "swap" if edge:
            return edit(pipeline, swap={"source": edge.source, "target": edge.target})
        case "wire" if edge:
            if chance.random() < 0.5:
                return edit(pipeline, disconnect={"source": edge.source, "target": edge.target})
            return edit(pipeline, connect={"source": edge.source, "target": card.id})
        case "file":
            return edit(pipeline, **chance.choice([{"reset": True}, {"import_layout": draw(pipeline).file}]))
        case "enable":
            node.enabled = node.HasField("enabled") and not node.enabled
        case "set":
            tool = next((each for each in changed.nodes if each.id.startswith("retriev")), node)
            tool.settings.update(chance.choice([{"mode": "dense"}, {"per_document": {"most": 2}}, {"top_k": 3}]))
        case "move":
            changed.looks.nodes[card.id].x = changed.looks.nodes[card.id].y = chance.randrange(900)
    return changed


def assert_drawn_as_it_runs(pipeline):
    drawing, plan = draw(pipeline).drawing, compile_pipeline(resolved(pipeline), AUTHOR.types, {})
    cards = [*drawing.nodes, *drawing.removed]
    running = {card.id: card.type for card in cards if card.runs}
    running |= {step.id: step.type for card in cards for step in card.steps}
    assert running == {name: step.type.name for name, step in plan.items() if step.enabled}
    shown = {card.id for card in drawing.nodes} & plan.keys()
    for name in shown:
        assert set(reached(drawing.edges, name)) == {each for each in shown if name in plan[each].ancestors}


@pytest.mark.parametrize("name", ["balanced", "fast", "follow-up", "research", "none", SIMPLE.name])
def test_after_any_edits_in_the_two_views_the_drawn_graph_is_the_plan_that_runs(name):
    chance, checked = random.Random(name), 0
    for _ in range(8):
        pipeline = last_good = DEFINITIONS[f"pipeline/{name}"]
        for _ in range(15):
            with suppress(InvalidInputError):
                pipeline = any_edit(pipeline, chance)
            if not draw(pipeline).drawing.problem:
                assert_drawn_as_it_runs(last_good := pipeline)
                checked += 1
            elif chance.random() < 0.7:
                pipeline = last_good
    assert checked > 40


def test_the_default_pipeline_is_drawn_as_the_default_layout():
    expected, found = json.loads((LAYOUTS / "default.json").read_text()), exported(BALANCED)
    for part in "nodes", "edges":
        assert {each["id"]: each for each in found[part]} == {each["id"]: each for each in expected[part]}
    assert edit(BALANCED, import_layout=(LAYOUTS / "default.json").read_bytes()) == BALANCED


def test_any_order_of_switches_keeps_the_flow_connected_and_all_on_is_the_default_again():
    chance = random.Random(1)
    for order in chance.sample(list(permutations(SWITCHES)), 12):
        pipeline = BALANCED
        for kind in order:
            drawing = draw(pipeline := edit(pipeline, switch_off=kind)).drawing
            others = {node.id for node in drawing.nodes} - {"intent"}
            assert set(reached(drawing.edges, "intent")) == others
            assert {name for name in others if "answer" not in reached(drawing.edges, name)} == {"answer", "chitchat"}
        for kind in chance.sample(SWITCHES, len(SWITCHES)):
            pipeline = edit(pipeline, switch_on=kind)
        assert pipeline == BALANCED


def test_bypass_edges_are_as_in_a_layout_file_and_have_the_incoming_edges_handle():
    def ids(layout):
        return {edge["id"].rstrip("0123456789") for edge in layout["edges"]}

    expected = json.loads((LAYOUTS / "rerank-bypassed.json").read_text())
    assert ids(exported(edit(BALANCED, switch_off="rerank"))) == ids(expected)
    edges = draw(edit(edit(BALANCED, switch_off="ingest"), switch_off="scan")).drawing.edges
    assert [(each.source, each.target, each.handle) for each in edges if each.bypass] == [
        ("intent", "answer", "ingest")
    ]


def test_a_switch_leaves_the_other_settings_to_the_shared_tool():
    pipeline = edit(BALANCED, import_layout=(LAYOUTS / "rerank-bypassed.json").read_bytes())
    [retrieval] = [node for node in pipeline.nodes if node.id == "retrieval"]
    assert (retrieval.tool, plain(retrieval.settings)) == ("search", {"use_rerank": False})


@pytest.mark.parametrize("tool", TOOLS)
def test_a_tool_goes_on_the_way_of_a_question_and_removing_it_restores_the_edges(tool):
    added = edit(BALANCED, add={"id": "new", "type": tool})
    assert pairs(added) - pairs(BALANCED) in ({"intent new", "new planner"}, {"rerank new", "new answer"})
    assert {str(edge) for edge in edit(added, remove="new").edges} == {str(edge) for edge in BALANCED.edges}


def test_a_file_brings_back_tools_labels_places_numbers_and_unknown_fields_and_a_reset_takes_them_away():
    pipeline = BALANCED
    for tool in "rerank.top_n", "rerank.drop_duplicates", "planner.rewrite":
        pipeline = edit(pipeline, add={"type": tool, "description": PLACED})
    layout = exported(edit(pipeline, swap={"source": "top_n", "target": "drop_duplicates"})) | {"owner": "legal"}
    nodes = {node["id"]: node for node in layout["nodes"]}
    nodes["top_n"]["data"] |= {"enabled": False, "settings": {"count": 2}}
    nodes["dense"]["data"] |= {"label": "Meaning", "weight": 2, "top_k": 30, "colour": "red"}
    nodes["dense"]["position"] = {"x": 1, "y": 2}
    nodes["rerank"]["data"]["top_k"] = nodes["answer"]["data"]["top_k"] = 3
    layout["edges"][0]["style"] = {"stroke": "red"}

    imported = edit(BALANCED, import_layout=json.dumps(layout).encode())
    again = exported(imported)
    assert ({node["id"]: node for node in again["nodes"]}, again["owner"]) == (nodes, "legal")
    assert sorted(map(json.dumps, again["edges"])) == sorted(map(json.dumps, layout["edges"]))
    assert edit(imported, reset=True) == BALANCED


def test_a_label_and_a_place_change_nothing_that_runs():
    moved = deepcopy(BALANCED)
    moved.looks.nodes["dense"].x, moved.looks.nodes["dense"].label = 5, "Meaning"
    assert resolved(moved) == resolved(BALANCED)


def test_an_import_says_what_it_dropped():
    nodes = [{"id": "1", "type": "input"}, {"id": "2"}]
    unrelated = json.dumps({"nodes": nodes, "edges": [{"id": "e", "source": "1", "target": "2"}]}).encode()
    assert edited(BALANCED, PipelineEdit(import_layout=unrelated), DEFINITIONS, AUTHOR).dropped == [
        "Nodes of a type that Citebus does not know: 2.",
        "Edges with an end that is missing: 1.",
    ]


def test_a_cycle_is_refused_and_a_pipeline_that_cannot_run_is_drawn_with_the_reason():
    with pytest.raises(InvalidInputError, match="cycle"):
        edit(BALANCED, connect={"source": "answer", "target": "planner"})
    drawing = draw(edit(BALANCED, add={"type": "rerank.top_n", "settings": {"count": "many"}})).drawing
    assert ("wrong setting" in drawing.problem, len(drawing.nodes)) == (True, 10)
