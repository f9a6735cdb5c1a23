import io
import json
from pathlib import Path

import jsonschema
import pytest

from citebus import AsyncClient
from citebus.errors import ConflictError, ForbiddenError, SetupError
from citebus.settings import Settings
from citebus.system.services import load_service
from citebus.v1.pipelines_pb2 import PostLayoutRequest
from citebus.v1.pipelines_pb2_grpc import PipelineServiceStub
from tests.support.commands import against
from tests.support.system import NOTICE, states

LAYOUTS = Path(__file__).with_name("layouts")
EXPECTED = json.loads((LAYOUTS / "expected.json").read_text())


def layout(name="default.json", without=(), tools=(), **data):
    """A tool is its id, its data, and the ids of the nodes before and after it."""
    whole = json.loads((LAYOUTS / name).read_text())
    whole["nodes"] = [node for node in whole["nodes"] if node["id"] not in without]
    for node in whole["nodes"]:
        node.get("data", {}).update(data.get(node["id"], {}))
    for tool, its_data, before, after in tools:
        whole["nodes"].append({"id": tool, "type": "tool", "data": its_data})
        pairs = [(source, tool) for source in before] + [(tool, target) for target in after]
        whole["edges"] += [{"id": f"{source}-{target}", "source": source, "target": target} for source, target in pairs]
    return whole


@pytest.fixture
async def config(workshop, http):
    async def call(method, body=None, key=workshop.key, **parameters):
        data = io.BytesIO(body if isinstance(body, bytes) else json.dumps(body).encode())
        url, headers = f"{workshop.url}/api/pipeline/config", {"authorization": f"Bearer {key}"}
        async with http.request(method, url, data=data, headers=headers, params=parameters) as response:
            return response.status, await response.json()

    workshop.chat.script = ["Ninety (90) days' written notice [1]."]
    yield call
    await workshop.client.end_layout()


@pytest.mark.parametrize("name", EXPECTED)
async def test_each_example_gives_its_config_and_still_answers(workshop, config, name):
    status, reply = await config("POST", (LAYOUTS / name).read_bytes())
    assert status == 200
    for part, expected in EXPECTED[name].items():
        assert reply[part].items() >= expected.items()
    assert bool(reply["warnings"]) == (name in ("empty.json", "stale-keywords-only.json"))
    assert await config("GET") == (200, reply)
    assert (await workshop.client.ask(NOTICE)).answered


async def test_a_request_skips_what_the_layout_leaves_out_with_no_restart_until_it_ends(workshop, config):
    async def skipped():
        events = [event async for event in workshop.client.stream(NOTICE)]
        result = events[-1].result
        off = {node for node, state in states(result).items() if state == "skipped"} - {"chitchat", "follow_up"}
        assert not any(event.stage.replica for event in events if event.stage.node in off)
        stored = await workshop.client.run(result.run.id)
        assert (result.partial, bool(stored.info.layout)) == (False, (await config("GET"))[1]["live"])
        return off

    assert await skipped() == set()
    await config("POST", layout("rerank-bypassed.json"))
    assert await skipped() == {"rerank"}
    await config("POST", layout(without=["dense"]))
    assert await skipped() == {"dense"}
    assert states(await workshop.client.search(NOTICE, pipeline="follow-up"))["dense"] == "finished"
    assert (await config("DELETE"))[1]["config"]["sparse_weight"] == 1
    assert await skipped() == set()


async def test_a_request_beats_the_parameters_which_beat_the_nodes(workshop, config):
    drawn = layout(dense={"weight": 2, "top_k": 7}, sparse={"weight": 0.5, "top_k": 7}, rerank={"top_k": 3})
    expected = {"skip_rerank": False, "search_mode": "hybrid", "dense_weight": 2, "sparse_weight": 0.5}
    assert (await config("POST", drawn))[1]["config"] == expected | {"top_k": 3, "top_k_retrieval": 7}
    overrides = {"top_k": 2, "top_k_retrieval": 9, "dense_weight": 0}
    assert (await config("POST", drawn, **overrides))[1]["config"] == expected | overrides
    assert [len((await workshop.client.search(NOTICE, top_k=k)).hits) for k in (None, 4)] == [2, 4]


@pytest.mark.parametrize(
    ("body", "parameters", "cause"),
    [
        *(
            (layout(), {name: value}, name)
            for name, value in [("top_k", 0), ("top_k", 101), ("top_k", 1.5), ("top_k", "x")]
        ),
        (layout(), {"top_k_retrieval": 501}, "from 1 to 500"),
        (layout(), {"dense_weight": -1}, "from 0 to 10"),
        (layout(), {"sparse_weight": "nan"}, "from 0 to 10"),
        (layout(), {"dense_weight": 0, "sparse_weight": 0}, "Every leg has the weight 0"),
        (layout(dense={"weight": "2"}), {}, "weight of 'dense' must be a number"),
        (layout(tools=[("t", {}, ["answer"], ["planner"])]), {}, "cycle"),
        (
            layout(tools=[("t", {"tool": "rerank.top_n", "settings": {"n": 1}}, ["rerank"], [])]),
            {},
            "'t' has no setting",
        ),
        ([], {}, "must be an object"),
        ({"nodes": []}, {}, '"nodes" and "edges"'),
        ({"nodes": [], "edges": [], "version": 2}, {}, "version 2"),
        ({"nodes": [{}] * 201, "edges": []}, {}, "CITEBUS_LIMITS__PIPELINE_NODES"),
        (b"", {}, "not valid JSON"),
        (b'{"nodes": [], "edges": [], "x": NaN}', {}, "not valid JSON"),
        (b"[" * 100_000, {}, "not valid JSON"),
        (b'{"nodes": [], "edges": [], "x": "\\ud800"}', {}, "not valid Unicode"),
        (b" " * 1_048_577, {}, "CITEBUS_LIMITS__DEFINITION_BYTES"),
    ],
    ids=range(20),
)
async def test_a_wrong_layout_is_a_422_and_the_one_in_force_stays(config, body, parameters, cause):
    _, before = await config("POST", layout("rerank-bypassed.json"))
    status, reply = await config("POST", body, **parameters)
    assert (status, cause in reply["message"], (await config("GET"))[1]) == (422, True, before)


async def test_unknown_fields_are_kept_and_the_canvass_own_are_stripped(config):
    drawn = layout("stale-keywords-only.json", sparse={"status": "done", "colour": "red"}) | {"viewport": {"zoom": 2}}
    drawn["nodes"] += [7, {"type": "answer"}, {"id": "x", "type": []}]
    drawn["edges"] += [None, {"id": "e", "source": [], "target": "answer"}]
    kept = (await config("POST", json.dumps(drawn).encode("utf-16")))[1]["layout"]
    sparse = next(node for node in kept["nodes"] if node["id"] == "sparse")
    assert (kept["viewport"], sparse["data"], "selected" in sparse) == (
        {"zoom": 2},
        {"label": "Sparse", "colour": "red"},
        False,
    )
    assert [edge["type"] for edge in kept["edges"]] == ["particle"] * 2


async def test_the_schema_takes_what_loses_nothing(workshop, http):
    async with http.get(f"{workshop.url}/api/pipeline/schema") as response:
        validator = jsonschema.Draft202012Validator(await response.json(content_type=None))
    assert {name for name in EXPECTED if not validator.is_valid(layout(name))} == {"stale-keywords-only.json"}
    assert not validator.is_valid(layout(answer={"top_k": 101}))


async def test_edges_place_the_tool_nodes(workshop, config):
    tools = [
        ("after", {"tool": "rerank.top_n", "settings": {"count": 1}}, ["rerank"], ["answer"]),
        ("before", {"tool": "rerank.top_n", "settings": {"count": 3}}, ["dense", "sparse"], ["rerank"]),
        ("words", {"tool": "planner.keywords"}, ["planner"], ["sparse"]),
        ("first", {"tool": "planner.expand_multi_query"}, ["intent"], ["planner"]),
        ("blank", {}, ["rerank"], ["answer"]),
        ("gone", {"tool": "no.such"}, ["rerank"], ["answer"]),
        ("loose", {"tool": "rerank.top_n"}, [], []),
    ]
    _, reply = await config("POST", layout(tools=tools))
    assert ["'gone'" in each or "'loose'" in each for each in reply["warnings"]] == [True, True]
    stages = {each.node: each for each in (await workshop.client.search(NOTICE)).stages}
    order = [node for node in stages if node not in ("dense", "focus", "follow_up")]
    assert order == ["expand", "first", "planner", "words", "sparse", "join", "before", "rerank", "after", "evidence"]
    assert stages["dense"].start_ms < stages["words"].start_ms + stages["words"].duration_ms
    assert (stages["rerank"].counts["candidates"], stages["evidence"].counts["passages"]) == (3, 1)

    before = (await workshop.client.revisions())[0].number
    await workshop.client.apply()
    await config("POST", layout(tools=tools[:1]))
    ran = states(await workshop.client.search(NOTICE)).keys()
    assert ran - {"focus", "follow_up"} == {
        "expand",
        "planner",
        "dense",
        "sparse",
        "join",
        "rerank",
        "after",
        "evidence",
    }
    await workshop.client.rollback(before)


async def test_any_key_may_read_the_config_and_only_an_admin_change_it(workshop, config):
    editor = await workshop.user("ed", role="editor")
    calls = [("GET", editor.secret), ("POST", editor.secret), ("DELETE", editor.secret), ("GET", ""), ("POST", "no")]
    assert [(await config(method, layout(), key))[0] for method, key in calls] == [200, 403, 403, 401, 401]


async def test_a_layout_holds_on_every_replica_ends_with_a_restart_and_lasts_once_applied(system):
    await system.client.post_layout(LAYOUTS / "rerank-bypassed.json")
    settings = Settings(data_dir=system.data_dir, grpc_port=0, http_port=0)
    async with (
        load_service("gateway").running(settings, system.transport) as second,
        AsyncClient(second.address, system.key) as other,
    ):
        assert states(await other.search("rent"))["rerank"] == "skipped"
        await system.client.post_layout(layout(without=["sparse"]))
        await system.add("lease.txt", "The rent is due.")
        assert states(await other.search("rent")).items() >= {"rerank": "finished", "sparse": "skipped"}.items()
    await system.start("gateway")
    assert states(await system.client.search("rent"))["sparse"] == "finished"

    await system.client.post_layout(LAYOUTS / "rerank-bypassed.json")
    assert (await system.client.apply()).changed == ["pipeline/balanced"]
    await system.start("gateway")
    response = await system.client.search("rent")
    assert (states(response)["rerank"], response.run.layout) == ("skipped", "")


async def test_a_stage_that_the_environment_switched_off_stays_off(system):
    await system.start("gateway", pipeline={"enabled_stages": {"rerank": False}})
    state = await system.client.post_layout(layout())
    assert (state.config.skip_rerank, "stays off" in state.warnings[0]) == (True, True)
    assert states(await system.client.search("rent"))["rerank"] == "skipped"


async def test_with_no_ingest_node_attachments_are_not_stored(workshop, config):
    await config("POST", layout(without=["ingest"]))
    with pytest.raises(SetupError, match="no ingest node"):
        await workshop.add("a.txt", "Text.", conversation_id=(await workshop.client.new_conversation()).id)


async def test_the_audit_log_says_in_words_what_a_layout_changed(system):
    await system.client.post_layout(layout("rerank-bypassed.json", answer={"top_k": 3}))
    await system.client.end_layout()
    assert [each.detail for each in await system.client.audit(action="layout")] == ["rerank off, top-k 3"] * 2


async def test_only_a_layout_that_a_restart_ended_can_be_resumed(system):
    async def resume(layout_hash):
        rpc, file = PipelineServiceStub(system.client._channel).PostLayout, json.dumps(layout()).encode()
        return (await system.client._call(rpc, PostLayoutRequest, file=file, resumes=layout_hash)).state

    async def new_revision():
        await system.client.apply("prompts: [{name: brief, type: answer, text: Be brief.}]")

    posted = await system.client.post_layout(layout())
    await system.start("gateway")
    assert (await resume(posted.hash)).live
    for action in AsyncClient.end_layout, lambda _: new_revision():
        await system.client.post_layout(layout())
        await system.start("gateway")
        await action(system.client)
        with pytest.raises(ConflictError, match="ended or replaced"):
            await resume(posted.hash)


async def test_applying_a_layout_keeps_the_drafts_edits_and_the_shared_search_tool(system):
    client = system.client
    balanced = await client.definition("pipeline", "balanced")
    balanced.nodes[4].settings.update({"mode": "sparse"})
    await client.save((await client.edit_pipeline(balanced, add={"type": "rerank.top_n"})).pipeline)
    await client.post_layout(layout("rerank-bypassed.json", sparse={"label": "Words"}))
    assert (await client.apply()).changed == ["looks/balanced", "pipeline/balanced"]
    search = await client.definition("tool", "search")
    search.settings.update({"top_k": 2, "join": {"weights": {"sparse": 3}}})
    await client.apply(search)
    config, drawn = (await client.layout()).config, await client.draw_pipeline()
    assert (config.skip_rerank, config.search_mode, config.top_k, config.sparse_weight) == (True, "sparse", 2, 3)
    assert ("top_n" in {node.id for node in drawn.drawing.nodes}, drawn.looks.nodes["sparse"].label) == (True, "Words")


async def test_a_reader_sees_the_default_pipeline_drawn_without_its_tools_settings(system):
    tool = "cut", {"tool": "rerank.top_n", "settings": {"count": 77}}, ["rerank"], ["answer"]
    await system.client.post_layout(layout(tools=[tool]))
    await system.client.apply()
    reader = await system.user("al")
    assert [b'"count"' in (await each.draw_pipeline()).file for each in (system.client, reader)] == [True, False]
    with pytest.raises(ForbiddenError):
        await reader.draw_pipeline(await system.client.definition("pipeline", "fast"))


async def test_any_pipelines_layout_is_imported_and_exported_by_the_command_line(system):
    citebus = against(system)
    assert (await citebus("layout", "import", "thorough", LAYOUTS / "rerank-bypassed.json")).code == 0
    nodes = json.loads((await citebus("layout", "export", "thorough")).out)["nodes"]
    assert "rerank" not in {node["id"] for node in nodes}
    assert (await system.client.apply()).changed == ["pipeline/thorough"]


async def test_the_global_search_settings_do_not_follow_the_default_pipeline(system):
    for number in range(3):
        await system.add(f"{number}.txt", f"The rent of flat {number} is due.")
    await system.client.post_layout(layout(answer={"top_k": 1}))
    hits = [(await system.client.search("rent", global_settings=each)).hits for each in (False, True)]
    assert list(map(len, hits)) == [1, 3]
