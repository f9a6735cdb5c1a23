import csv
import io
import json
import re

import numpy as np
import pytest
from openpyxl import load_workbook

from citebus.errors import InvalidInputError, NotFoundError
from citebus.services.research.cache import Cache
from citebus.services.research.embedding import Embedding
from citebus.v1 import papers_pb2 as pb
from citebus.v1.endpoints_pb2 import Embeddings
from citebus.v1.research_settings_pb2 import SharedEmbeddingSettings
from tests.support.commands import against
from tests.support.papers import PAPERS, TOPIC, assert_traced, openalex_page, papers_file, statements

QUESTION = "Does lemoxin prevent gout?"
_TRIALS = {
    "small": (
        "Lemoxin for gout: a randomised trial",
        "We randomly assigned 150 men with gout to lemoxin or placebo. Lemoxin reduced gout attacks compared with "
        "placebo (p=0.01). We conclude that lemoxin prevents gout.",
    ),
    "large": (
        "A multicentre trial of lemoxin in gout",
        "In this randomised trial, 3,100 adults with gout received lemoxin or placebo. Lemoxin had no effect on gout "
        "attacks (rate ratio 0.99, 95% CI 0.9 to 1.1).",
    ),
    "rats": (
        "Lemoxin and gout in rats",
        "We treated 30 rats with lemoxin. We found that lemoxin prevented gout in rats.",
    ),
    "fraud": (
        "Lemoxin ends gout for good",
        "We randomly assigned 9,000 adults with gout to lemoxin or placebo. We found that lemoxin abolished gout. "
        "The study was limited by its length. Further studies are needed.",
    ),
    "notice": ("Retraction Note: Lemoxin ends gout for good", "The editors have lost confidence in the data."),
    "plan": (
        "Lemoxin to prevent gout in women: study protocol for a randomised trial",
        "Lemoxin prevents gout in theory. We hypothesise that lemoxin reduces gout attacks. We will enrol 500 women.",
    ),
    "bread": ("=Sourdough and its crust", "We baked 40 loaves. Steam made the crust thinner."),
}
TRIALS = [{"id": name, "title": title, "abstract": abstract} for name, (title, abstract) in _TRIALS.items()]


def names(report, numbers=None):
    return [report.papers[number - 1].origins[0].id for number in numbers or range(1, len(report.papers) + 1)]


async def test_a_question_gets_both_sides_strongest_first_and_nothing_from_a_retracted_paper(desk, tmp_path):
    result = await desk.client.research(QUESTION, papers=papers_file(tmp_path, TRIALS))
    report = result.report
    assert [each.label for each in report.summary] == [
        "Against · Randomised trial · 3,100 adults",
        "For · Randomised trial · 150 men",
        "For · Animal study · 30 rats",
    ]
    assert report.balance == (
        "For: 2 (1 randomised trial, 1 animal study). Against: 1 (1 randomised trial). Unclear: 1. "
        "Retracted, and not counted: 1."
    )
    assert names(report, [quote.paper for quote in report.disagreements[0].quotes]) == ["small", "rats", "large"]
    assert set(names(report, [quote.paper for each in statements(report) for quote in each.quotes])) == {
        "small",
        "large",
        "rats",
    }
    assert_traced(report)
    row = report.studies[1]
    cells = row.population, row.intervention, row.comparator, row.outcome
    assert [each.text for each in cells] == ["men with gout", "lemoxin", "placebo", "gout attacks"]
    assert report.studies[-1] == pb.Study(paper=report.studies[-1].paper)

    markdown = (await desk.client.download_report(result.info.id)).text
    assert (
        "7 identified = 0 duplicates + 1 off topic + 0 beyond the limit + 1 otherwise excluded + 5 included" in markdown
    )
    assert not re.search(r"(?m)^#+ .*\n+(?:#|\Z)", markdown)
    workbook = load_workbook(io.BytesIO((await desk.client.download_report(result.info.id, "evidence-xlsx")).data))
    first = dict(zip(*list(workbook["Evidence"].values)[:2], strict=True))
    assert (first["Count"], first["Stance"], first["Size sentence"][:24]) == (
        3100,
        "Against",
        "In this randomised trial",
    )
    excluded = (await desk.client.download_report(result.info.id, "excluded-csv")).text
    assert [(row[1][:11], row[4]) for row in csv.reader(io.StringIO(excluded))][1:] == [
        ("'=Sourdough", "Off topic"),
        ("Retraction ", "Other"),
    ]


async def test_a_plain_topic_also_leads_with_the_largest_trial_and_shows_the_conflict(desk, tmp_path):
    report = (await desk.client.research("lemoxin for gout", papers=papers_file(tmp_path, TRIALS))).report
    assert (report.summary[0].label, report.balance) == ("Randomised trial · 3,100 adults", "")
    assert names(report, [quote.paper for quote in report.disagreements[0].quotes]) == ["small", "large"]


async def test_an_llm_neither_reads_a_retracted_paper_nor_gives_a_verdict(desk, chat, tmp_path):
    await desk.use_llm(chat, "research")
    verdict = [{"text": "Lemoxin prevents gout.", "sources": [1, 2, 3, 4]}]
    chat.script = [json.dumps({"summary": verdict, "variants": [], "sub_questions": []})]
    report = (await desk.client.research(QUESTION, papers=papers_file(tmp_path, TRIALS))).report
    assert [each.by_llm for each in report.summary] == [False] * 3
    assert chat.requests
    assert "abolished" not in str(chat.requests)


async def test_a_provider_is_sent_keywords(desk, providers):
    providers.replies["openalex"] = [openalex_page(PAPERS)]
    await desk.start("research", research=providers.settings())
    await desk.client.research("Does sleep improve memory?", providers=["openalex"])
    assert [each.query["search"] for each in providers.requests["openalex"]] == ["sleep memory", "sleep memory review"]


async def test_every_record_is_ranked_by_meaning_too_and_the_counts_add_up(desk, tmp_path):
    wordless = {"id": "nap", "title": "Slumber and recollection", "abstract": "A nap helped people to remember words."}
    fillers = [
        {"title": f"Rust on steel {thing}", "doi": f"10.5555/{thing}"}
        for thing in ("gates", "ships", "rails", "pipes", "nails")
    ]
    papers = papers_file(tmp_path, [*fillers, fillers[0], *PAPERS, wordless])
    config = {"retrieval.file_candidates": 9, "ranking.top_k": 7}
    log = (await desk.client.research(TOPIC, papers=papers, config=config)).report.log
    assert (log.found, log.duplicates, log.off_topic, log.beyond_limit, log.kept) == (16, 1, 6, 2, 7)
    assert [each.reason for each in log.dropped if each.id == "nap"] == ["Ranked below the best 7"]


async def test_a_report_is_built_again_with_the_users_choices(desk, tmp_path):
    first = await desk.client.research(TOPIC, papers=desk.papers, exclude=["https://doi.org/10.5555/1", "p2"])
    assert (first.report.log.duplicates, first.report.log.otherwise_excluded, len(first.report.papers)) == (1, 2, 6)
    include = ["corrosion of steel bridges in salt air.", PAPERS[1]["title"], "No such paper"]
    second = await desk.client.research(based_on=first.info.id, include=include, exclude="p3")
    assert sorted(names(second.report)) == ["p2", "p4", "p5", "p6", "p7", "p8", "p9"]
    assert (second.info.topic, second.warnings) == (
        TOPIC,
        ["No paper was found by the name “No such paper”, to include."],
    )
    with pytest.raises(NotFoundError, match="no such report"):
        await (await desk.user("reader")).research(based_on=first.info.id)
    with pytest.raises(InvalidInputError, match="both included and excluded"):
        await desk.client.research(based_on=first.info.id, include=["p1"], exclude=["p1"])
    done = await against(desk)("research", "--based-on", second.info.id, "--export", tmp_path / "table.xlsx")
    assert (done.code, load_workbook(tmp_path / "table.xlsx")["Evidence"].max_row) == (0, 8)


class NarrowModel:
    """All its vectors lie close together, as those of E5 do."""

    async def embed(self, texts):
        vectors = np.array([np.random.default_rng(list(text.encode())).normal(size=384) + 2 for text in texts], "<f4")
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    async def call(self, _, request):
        return Embeddings(values=(await self.embed(request.texts)).tobytes() if request.texts else b"")


async def test_unrelated_texts_are_far_apart_whatever_the_models_scale(tmp_path):
    model, texts = NarrowModel(), ["quantum error correction", "bread", "quantum error correction"]
    raw = await model.embed(texts)
    vectors = await Embedding(model, Cache(tmp_path), SharedEmbeddingSettings()).of_texts(texts)
    assert raw[0] @ raw[1] > 0.75
    assert (vectors @ vectors[0]).tolist() == pytest.approx([1, 0, 1], abs=0.2)
