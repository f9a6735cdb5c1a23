import asyncio
import importlib.util
from copy import deepcopy

import pytest

from citebus.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError, UnavailableError
from citebus.gateway.planning.built_in import built_in
from citebus.kit import Service, Stage
from citebus.v1.artifacts_pb2 import Candidates, Evidence
from tests.support.system import eventually, running_system

pytestmark = pytest.mark.each_catalog

SHARED = """
prompts:
  - {name: house, type: retrieval_semantic_query, text: Be formal.}
  - {name: picky, type: chunk_selection, text: Be picky.}
tools:
  - {name: rewriter, type: planner.rewrite, settings: {target: law library}, instructions: [Keep dates.]}
pipelines:
  - name: mine
    prompts: [picky, house]
    nodes:
      - {id: w, tool: rewriter}
      - {id: r, type: gateway.retrieve, settings: {use_rerank: false}}
      - {id: s, type: rerank.llm_select}
"""
CASUAL = "{name: house, type: retrieval_semantic_query, text: Be casual.}"
TOOL = """
from citebus.kit import Service, Stage
from citebus.v1.artifacts_pb2 import Answer
service = Service("house")
@service.node(Stage.GENERATION)
async def speak() -> Answer:
    return Answer(text="WORD")
"""


@pytest.fixture
async def client(system, chat):
    await system.add("lease.txt", "The rent is £900 a month.")
    await system.use_llm(chat, "planner", "rerank")
    chat.script = lambda request: ["1" if "<sources>" in request["messages"][-1]["content"] else "rent"]
    await system.client.apply(SHARED)
    return system.client


async def instructions(client, chat, **options):
    """What the rewriter and the selector were told after their own system prompts."""
    await client.search("rent", pipeline="mine", **options)
    return [chat.said(n)[0].split("\n\n")[1:] for n in (-2, -1)]


async def test_editing_a_shared_prompt_changes_nothing_until_apply_and_a_rollback_restores_the_hashes(client, chat):
    formal, casual = ([["Keep dates.", said], ["Be picky."]] for said in ("Be formal.", "Be casual."))
    first = (await client.revisions())[0]
    assert await client.bindings("prompt", "house") == ["pipeline/mine"]
    [draft] = (await client.save(CASUAL)).drafts
    assert (draft.state, draft.saved_by, draft.bound_to) == ("changed", "admin", ["pipeline/mine"])
    assert (await instructions(client, chat), await instructions(client, chat, draft=True)) == (formal, casual)
    assert (await client.revisions())[0] == first

    pending = await client.diff()
    assert "-text: Be formal.\n+text: Be casual.\n" in pending.diff
    applied = await client.apply(note="Lighter")
    assert applied.changed == pending.changed == ["pipeline/mine", "prompt/house"]
    assert await instructions(client, chat) == casual
    assert (await client.diff(first.number, applied.revision.number)).changed == applied.changed
    assert (await client.revision(first.number)).revision.info == first

    back = (await client.rollback(first.number)).revision
    assert (back.hash, back.hashes, back.restored_from, back.number) == (
        first.hash,
        first.hashes,
        first.number,
        first.number + 2,
    )
    assert await instructions(client, chat) == formal
    assert ((await client.apply()).changed, len(await client.revisions())) == ([], back.number)


async def test_a_run_in_flight_ends_on_its_own_revision(client, chat):
    began_on, go_on, usual = (await client.revisions())[0].number, asyncio.Event(), chat.script
    chat.script = lambda request: [go_on, *usual(request)]
    running = asyncio.create_task(client.search("rent", pipeline="mine"))
    await eventually(lambda: chat.requests)
    await client.apply("{name: picky, type: chunk_selection, text: Take all.}")
    go_on.set()
    assert ((await running).run.revision, chat.said()[0].endswith("Be picky.")) == (began_on, True)
    assert (await client.search("rent", pipeline="mine")).run.revision == began_on + 1
    assert chat.said()[0].endswith("Take all.")


async def test_an_export_gives_the_same_hashes_on_another_system_and_replaces_what_is_there(client, tmp_path):
    exported = await client.revision()
    (tmp_path / "export.yaml").write_text(exported.yaml.replace("\n", "\r\n"), encoding="utf-16", newline="")
    async with running_system(tmp_path / "other") as other:
        await other.client.apply("{name: search, type: gateway.retrieve, settings: {top_k: 9}}")
        await other.chain("gateway.retrieve")
        assert (await other.client.apply(tmp_path / "export.yaml")).revision.hashes == exported.revision.info.hashes


async def test_two_people_editing_one_draft_get_a_conflict(system, client):
    other = await system.user("bo", role="admin")
    mine, theirs = await client.definition("prompt", "house"), await other.definition("prompt", "house")
    mine.text, theirs.text = "Mine.", "Theirs."
    await other.save(theirs)
    for stale in mine, CASUAL:
        with pytest.raises(ConflictError, match="changed by bo"):
            await client.save(stale)
    assert (await client.definition("prompt", "house")).text == "Theirs."
    await client.save(mine, force=True)
    assert (await other.definition("prompt", "house")).text == "Mine."


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (
            "{name: rewriter, type: planner.rewrite, action: true}",
            "pipeline 'mine' is refused. The node 'w' is an action",
        ),
        ("{name: rewriter, type: planner.rewrite, settings: {prompt: x}}", "tool 'rewriter' is refused.*placeholder"),
        ("{name: house, type: answer, text: Hi.}", "'mine' is refused. The prompt 'house' has the type answer"),
        ("{name: house, type: other, text: Hi.}", "type must be one of: retrieval_semantic_query"),
        ("{name: search, type: planner.plan}", "global search settings"),
        ("{name: m, policy: deep, prompts: [house]}", "takes only: orchestrator, answer"),
        ("{name: m, policy: deep, tools: [write_file]}", "no direct evidence tool 'write_file'"),
        ("{name: m, policy: answer, pipelines: [nope]}", "names the pipeline 'nope'"),
        ("{name: m, policy: deep, budget: {steps: 0}}", "steps of its budget must be at least 1"),
        (f"prompts: [{CASUAL}, {CASUAL}]", "given twice"),
        (f"{{prompts: [{CASUAL}], pipelines: [{{name: bad}}]}}", "'bad' is refused"),
    ],
    ids=range(11),
)
async def test_what_is_invalid_is_refused_whole_and_the_active_revision_goes_on(workshop, source, cause):
    client = workshop.client
    await client.apply(SHARED)
    before = await client.drafts(), await client.revisions()
    for call in client.save, client.apply:
        with pytest.raises(InvalidInputError, match=cause):
            await call(source)
    assert (await client.drafts(), await client.revisions()) == before
    assert (await client.search("hotel")).run.revision == before[1][0].number


async def test_a_custom_tool_may_be_no_action_and_give_no_evidence(workshop):
    service = Service("mail")

    @service.node(Stage.CHUNK, action=True)
    async def send(candidates: Candidates) -> Candidates: ...

    @service.node(Stage.EVIDENCE)
    async def vouch(evidence: Evidence) -> Evidence: ...

    await workshop.start(service)
    for tool, cause in ("mail.send", "'n1' is an action tool"), ("mail.vouch", "'n1' gives Evidence"):
        with pytest.raises(InvalidInputError, match=cause):
            await workshop.chain("gateway.retrieve", tool)


async def test_deleting_waits_for_apply_spares_what_is_in_use_and_resets_a_built_in(client):
    with pytest.raises(InvalidInputError, match="still used by: pipeline/mine"):
        await client.delete_definition("tool", "rewriter")
    await client.delete_definition("pipeline", "mine")
    assert (await client.search("rent", pipeline="mine")).hits
    await client.discard("pipeline", "mine")
    assert not (await client.diff()).changed
    await client.delete_definition("pipeline", "mine")
    await client.apply("{name: search, type: gateway.retrieve, settings: {top_k: 9}}")
    await client.delete_definition("tool", "search")
    await client.apply()
    assert (await client.layout()).config.top_k == 5
    with pytest.raises(NotFoundError, match="There are: balanced"):
        await client.search("rent", pipeline="mine")
    with pytest.raises(InvalidInputError, match="built in"):
        await client.delete_definition("pipeline", "balanced")


async def test_only_an_admin_may_run_or_see_a_draft(workshop):
    editor = await workshop.user("ed", "*:restricted", role="editor")
    for call in editor.search("hotel", draft=True), editor.pipelines(drafts=True):
        with pytest.raises(ForbiddenError, match="role admin"):
            await call


async def top_ks(client):
    resolved = (await client.revision()).revision.resolved
    return {p.name: node.settings["top_k"] for p in resolved for node in p.nodes if node.type == "gateway.retrieve"}


async def test_the_first_ingest_applies_a_simple_pipeline_that_owns_its_copy_of_the_search_settings(system):
    client, simple = system.client, "All documents (simple)"
    assert [each.number for each in await client.revisions()] == [1]
    await client.apply("{name: search, type: gateway.retrieve, settings: {top_k: 7}}")
    await client.save(CASUAL)
    await system.add("lease.txt", "The rent is £900 a month.")
    [info] = [each for each in (await client.pipelines()).pipelines if each.name == simple]
    assert (info.stage_count, info.extra_llm_calls) == (3, 0)
    assert (await client.ask("How much is the rent?", pipeline=simple)).answered
    assert (await client.diff()).changed == ["prompt/house"]

    await client.apply("{name: search, type: gateway.retrieve, settings: {top_k: 2}}")
    await client.apply(f"{{name: {simple}, nodes: [{{id: r, type: gateway.retrieve}}]}}")
    assert await top_ks(client) == {simple: 7, "balanced": 2, "follow-up": 2, "fast": 2, "thorough": 10}
    await client.delete_definition("pipeline", simple)
    await client.apply()
    await system.add("other.txt", "The deposit is £50.")
    assert simple not in await top_ks(client)


async def test_the_first_ingest_adds_nothing_once_a_pipeline_is_saved(system):
    await system.client.save(SHARED)
    await system.add("lease.txt", "The rent is £900 a month.")
    assert len(await system.client.revisions()) == 1


async def test_an_upgrade_renews_the_built_ins_and_leaves_the_users_own_and_the_drafts(system, client, monkeypatch):
    await client.apply("{name: follow-up, nodes: [{id: r, tool: search}]}")
    await client.save(CASUAL)
    before = (await client.revisions())[0]
    await system.start("gateway")
    assert (await system.client.revisions())[0] == before
    for key in "pipeline/balanced", "pipeline/follow-up":
        monkeypatch.setitem(built_in(), key, newer := deepcopy(built_in()[key]))
        newer.purpose = "Newer."
    await system.start("gateway", llm={"model": "other"})
    assert (await system.client.diff(before.number, before.number + 1)).changed == ["models", "pipeline/balanced"]
    assert "llm model ''" in (await system.client.rollback(before.number)).warnings[0]
    await system.start("gateway", llm={"model": "other"})
    assert (await system.client.revisions())[0].hash == before.hash


async def test_a_revision_reaches_only_the_code_that_it_resolved(system, tmp_path):
    async def deploy(word):
        (path := tmp_path / f"{word}.py").write_text(TOOL.replace("WORD", word))
        spec = importlib.util.spec_from_file_location(word, path)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        await system.start(module.service)

    async def said():
        return (await system.client.ask("Well?", pipeline="chain")).answer

    await deploy("one")
    first = await system.chain("house.speak")
    assert (await said(), first.warnings) == ("one", [])
    await deploy("two")
    with pytest.raises(
        UnavailableError, match=r"house\.speak is not running with the code that this revision resolved"
    ):
        await said()
    assert "+house.speak: version 1" in (await system.client.diff()).diff
    assert ((await system.client.apply()).changed, await said()) == (["pipeline/chain"], "two")
    assert "is not running" in (await system.client.rollback(first.revision.number)).warnings[0]
    await system.stop("house")
    await system.start("gateway")
    await deploy("one")
    assert await said() == "one"
    await system.stop("house")
    assert "is not running" in (await system.client.apply()).warnings[0]


async def test_a_definition_is_copied_by_saving_it_under_another_name(client):
    copy = await client.definition("pipeline", "mine")
    copy.name = "copy"
    assert (await client.save(copy)).drafts[0].state == "new"
    assert (await client.apply(copy)).warnings == []
