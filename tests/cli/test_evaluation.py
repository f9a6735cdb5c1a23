"""`citebus eval` and `citebus calibrate`."""

import asyncio
import json

import pytest
from click.testing import CliRunner
from selectolax.lexbor import LexborHTMLParser

from citebus.cli.main import main
from citebus.errors import InvalidInputError
from citebus.evaluation.comparison import compare
from citebus.evaluation.copied_pipelines import borrow
from citebus.evaluation.corpora import Corpus
from citebus.evaluation.questions import Question
from citebus.evaluation.thresholds import find_threshold
from citebus.formats.definitions import plain
from citebus.kit import Service, Stage
from citebus.settings import Settings
from citebus.system.services import service_names
from citebus.v1.artifacts_pb2 import Candidates
from tests.support.beir import FACTS, beir_folder
from tests.support.commands import Result
from tests.support.system import NOTICE

MARKUP = "<b>mine</b>"
TEXTS = {f"{key}.txt": text for key, text, _ in FACTS}


def retrieving(name, **settings):
    return json.dumps({"name": name, "nodes": [{"id": "search", "type": "gateway.retrieve", "settings": settings}]})


def question_file(path, rows):
    path.write_text("question;document\n" + "".join(f"{question};{name}\n" for question, name in rows))
    return path


@pytest.fixture
def command(system, tmp_path, monkeypatch, capsys):
    """Against that system, in this process, since each new one would take seconds to import and load it all."""

    async def call(*arguments, key=system.key):
        for name, value in ("ADDRESS", system.address), ("API_KEY", key), ("DATA_DIR", tmp_path / "own"):
            monkeypatch.setenv(f"CITEBUS_{name}", str(value))
        started = []
        for module in "evaluate", "calibrate":
            monkeypatch.setattr(f"citebus.cli.{module}.run", started.append)
        main.main(list(map(str, arguments)), standalone_mode=False)
        return Result(int(await started[0] is False), *capsys.readouterr())

    return call


@pytest.fixture
async def facts(system):
    await asyncio.gather(*(system.add(name, text) for name, text in TEXTS.items()))
    return system


async def test_a_beir_corpus_is_ingested_once_apart_and_searched_with_the_user_s_pipelines(system, command, tmp_path):
    folder, page = beir_folder(tmp_path / "beir"), tmp_path / "plot.html"
    tool = "{name: words, type: gateway.retrieve, settings: {mode: sparse, connections: [legal], %s}}"
    await system.client.apply(tool % "use_rerank: false")
    await system.client.apply(json.dumps({"name": MARKUP, "nodes": [{"id": "search", "tool": "words"}]}))
    await system.client.save(tool % "rerank: {threshold: 30}")
    pipelines = "--pipeline", MARKUP, "--pipeline", f"{MARKUP}@draft"

    first = await command("eval", folder, *pipelines, "--json", "--output", page)
    applied, draft = first.lines
    assert (first.code, "Ingesting" in first.err) == (0, True)
    assert applied.items() >= {"pipeline": MARKUP, "ndcg_at_10": 1, "recall_at_10": 1, "mrr": 1}.items()
    assert draft.items() >= {"ndcg_at_10": 0, "baseline": MARKUP, "ndcg_difference": -1, "p_value": 2 / 2**4}.items()
    assert ("rerank" in applied["stages"], "rerank" in draft["stages"]) == (False, True)
    assert "4 of 4 questions: Nothing was found." in draft["warnings"]
    html = LexborHTMLParser(page.read_text())
    assert ([each.text() for each in html.css(".point text")], html.css("b")) == ([MARKUP, f"{MARKUP}@draft"], [])
    assert (await system.client.documents(), await system.client.runs()) == ([], [])

    reader = await system.user("reader")
    again = await command("eval", folder, key=reader.secret)
    assert (again.code, "Ingesting" in again.err, "built-in ones run as shipped" in again.err) == (0, False, True)
    assert again.out.splitlines()[1].split()[:4] == ["balanced", "1.000", "1.000", "1.000"]

    removed = await command("eval", folder, "--remove")
    assert (removed.out, [*(tmp_path / "own" / "evaluations").iterdir()]) == (f"Removed the copy of {folder}.\n", [])


async def test_a_folder_is_a_corpus_without_its_file_of_questions_and_a_bad_file_is_named(command, tmp_path):
    (folder := tmp_path / "folder").mkdir()
    for name, text in {**TEXTS, "photo.gif": "x"}.items():
        (folder / name).write_text(text)
    file = question_file(folder / "q.csv", [(FACTS[0][2], "bees")])
    result = await command("eval", file, "--documents", folder, "--json")
    assert (result.lines[0]["mrr"], "Searching 4 documents" in result.err) == (1, True)
    assert "photo.gif: Citebus cannot read" in result.lines[0]["warnings"][0]


def test_a_corpus_shares_no_store_or_cache_and_follows_its_bytes_and_the_model(tmp_path):
    (file := tmp_path / "a.txt").write_text("One.")
    servers = {name: {"url": "http://127.0.0.1:1"} for name in ("catalog", "weaviate", "opensearch", "nats")}
    settings = Settings(data_dir=tmp_path, address="127.0.0.1:1", originals={"location": "s3://x"}, **servers)
    own = Corpus(tmp_path, {"a.txt": file}, settings).settings
    assert not any([own.address, own.originals.location, *(getattr(own, name).url for name in servers)])
    assert own.models.cache_entries == 0
    other_model = Corpus(tmp_path, {"a.txt": file}, Settings(data_dir=tmp_path, models={"embedding": "other"}))
    file.write_text("Two.")
    assert len({own.data_dir, other_model.folder, Corpus(tmp_path, {"a.txt": file}, settings).folder}) == 3


async def test_a_lost_stage_is_reported_and_a_rate_limit_only_slows_it_down(facts, command, tmp_path):
    await facts.stop("sparse")
    key = (await facts.user("slow", "default:restricted", requests_per_second=3)).secret
    file = question_file(tmp_path / "q.csv", [*((text, name) for name, _, text in FACTS[:2]), ("Who won?", "")])
    result = await command("eval", file, "--json", key=key)
    assert result.code == 1
    assert result.lines[0].items() >= {"questions": 2, "partial": 2, "failed": 0, "mrr": 1}.items()
    assert ("2 of 2 questions: The search was partial" in result.err, "cache" in result.err) == (True, True)


async def test_a_long_document_does_not_hide_the_next_and_a_custom_tool_runs_only_in_place(system):
    await system.add("long.md", "".join(f"# Part {n}\n\nOtters, otters and otters.\n\n" for n in range(35)))
    await system.add("short.txt", "Among many other animals of the river bank there are a few otters too.")
    service = Service("house")

    @service.node(Stage.CHUNK)
    async def keep(candidates: Candidates) -> Candidates:
        """Changes nothing."""
        return candidates

    await system.start(service)
    await system.chain(("gateway.retrieve", {"mode": "sparse", "use_rerank": False}), "house.keep")
    questions = [Question("1", "otters", {"short.txt": 1}), Question("2", "?", {"short.txt": 1})]
    [summary] = await compare(system.client, questions, {"chain": {"pipeline": "chain"}})
    assert (summary.mrr, summary.failed) == (0.25, 1)
    borrowed = await borrow(system.client, ["chain"], system.settings.models)
    with pytest.raises(InvalidInputError, match=r"custom tool house\.keep"):
        await borrowed.apply(system.client, ["chain"], service_names())


async def test_calibrating_saves_a_draft_that_declines_strangers_and_applies_nothing(system, command):
    topics = {
        "bees": "Honey bees collect nectar and pollen from {} flowers, then dance inside the wax hive.",
        "ships": "Cargo ships unload steel containers at {} harbours, where cranes lift freight onto trains.",
    }
    for name, text in topics.items():
        kinds = "northern", "small", "coastal", "large", "southern", "ancient", "quiet"
        await system.add(f"{name}.txt", "\n\n".join(text.format(kind) for kind in kinds))
    result = await command("calibrate", "--limit", 12, "--json")
    [found] = result.lines
    assert (result.code, found["saved"], found["auc"], "citebus revisions apply" in result.err) == (0, True, 1, True)
    assert max(found["unanswerable"]) < found["threshold"] <= min(found["answerable"])
    assert await system.found(NOTICE)
    assert await system.found(NOTICE, draft=True) == set()
    assert await system.found("What do honey bees collect?", draft=True) == {"bees.txt"}


async def test_labels_that_nothing_separates_save_no_threshold(facts, command, tmp_path):
    rows = [(f"{text} ({n})", name * (n % 2)) for n in range(6) for name, _, text in FACTS]
    result = await command("calibrate", question_file(tmp_path / "q.csv", rows))
    assert (result.code, "separate poorly" in result.out, "No threshold was saved" in result.err) == (1, True, True)
    assert "ANSWERABLE (12)" in result.out
    assert not (await facts.client.diff()).changed


async def test_the_threshold_is_that_of_the_stage_which_can_empty_the_search(facts):
    client = facts.client
    await facts.chain("dense.search", name="legs")
    await client.apply(retrieving("vectors", mode="dense", use_rerank=False, dense={"candidates": 7}))
    await client.apply(retrieving("hybrid", use_rerank=False))
    for name in "legs", "vectors":
        await (await find_threshold(client, {"pipeline": name})).save(client, 0.4)
        assert await facts.found(FACTS[0][2], pipeline=name, draft=True) == {"bees.txt"}
    saved = await client.definition("pipeline", "vectors")
    assert plain(saved.nodes[0].settings)["dense"] == {"candidates": 7, "threshold": 0.4}
    with pytest.raises(InvalidInputError, match="No threshold can make 'hybrid'"):
        await find_threshold(client, {"pipeline": "hybrid"})


@pytest.mark.parametrize(
    "arguments", [[], ["absent"], [".", "--documents", "."], [__file__, "--split", "dev"], [".", "--output", "a.csv"]]
)
def test_wrong_usage_exits_with_2(arguments):
    assert CliRunner().invoke(main, ["eval", *arguments]).exit_code == 2
