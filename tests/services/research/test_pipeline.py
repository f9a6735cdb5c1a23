import json
import re
import sys

import pytest
import yaml
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from citebus.errors import DeadlineError, InvalidInputError, NotFoundError, SetupError
from citebus.gateway.planning.built_in import built_in
from tests.support.chat_server import HANG
from tests.support.commands import run
from tests.support.papers import PAPERS, TOPIC, assert_traced, papers_file, read, statements
from tests.support.system import ROOT, states

STAGES = [node.id for node in built_in()["pipeline/research"].nodes]


def research(desk, topic=TOPIC, **config):
    return desk.client.research(topic, papers=desk.papers, config=config)


def ids(report, numbers):
    return {report.papers[number - 1].origins[0].id for number in numbers}


def cited(report, statement):
    return ids(report, [quote.paper for quote in statement.quotes])


async def test_a_report_with_no_llm_has_every_section_and_traces_every_statement(desk):
    result = await research(desk)
    report, log = result.report, result.report.log
    assert (states(result), result.warnings, len(STAGES)) == (dict.fromkeys(STAGES, "finished"), [], 11)
    assert (log.found, log.duplicates, log.kept) == (10, 1, 8)
    assert [(each.title[:9], each.reason[:10]) for each in log.dropped] == [("Corrosion", "Similarity")]
    assert {"similarity", "keywords", "venue", "abstract", "citations", "recency", "authors"} < {
        *report.papers[0].scores
    }
    themes = {frozenset(ids(report, theme.papers)): theme.name.lower() for theme in report.themes}
    assert "sleep deprivation" in themes[frozenset({"p1", "p2", "p3", "p4"})]
    assert "spindles" in themes[frozenset({"p5", "p6", "p7", "p8"})]
    assert {"p1", "p2"} in [cited(report, each) for each in report.agreements]
    assert ["p3" in cited(report, each) for each in report.disagreements] == [True]
    assert cited(report, report.methods[0]) == {"p5", "p7"}
    assert {each.text for each in report.datasets} == {"Night Work Survey", "UK Biobank"}
    assert any("is rising: it is in 4 of the 4 abstracts from 2020 on" in each.text for each in report.trends)
    assert report.gaps[0].text == "Whether they can be trained remains unknown."
    assert [cited(report, each) for each in (*report.opportunities, *report.limitations)] == [{"p4"}, {"p2"}]
    assert (len(report.summary), list(report.empty_sections)) == (5, ["thin_themes"])
    assert_traced(report)
    for kind in "bibtex", "ris", "csl-json":
        exported = read((await desk.client.download_report(result.info.id, kind)).text).papers
        assert [(each.origins[0].id, each.title) for each in exported] == [
            (each.key, each.title) for each in report.papers
        ]


@pytest.mark.parametrize("stage", STAGES)
async def test_with_any_stage_off_there_is_a_report_or_a_clear_reason(desk, stage):
    running = research(desk, pipeline={"enabled_stages": {stage: False}})
    if stage in ("retrieval", "report_generation"):
        with pytest.raises(InvalidInputError, match=f"Nothing can be reported.*{stage}"):
            await running
        return
    result = await running
    report, log = result.report, result.report.log
    assert (states(result), result.partial) == (dict.fromkeys(STAGES, "finished") | {stage: "skipped"}, False)
    assert len(report.papers) == log.found - log.duplicates - len(log.dropped) >= 8
    assert ("bibtex" in result.info.formats) == (stage != "citation_export")
    says_so = "stage did not run" in (await desk.client.download_report(result.info.id, "html")).text
    assert says_so == (stage in ("clustering", "synthesis", "gap_analysis"))
    assert statements(report)
    assert_traced(report)


async def test_synthesis_and_gap_analysis_that_time_out_fall_back_to_their_rules(desk, chat):
    by_rule = (await research(desk)).report
    await desk.use_llm(chat, "research")
    chat.script = [HANG]
    nodes = [{"id": each, "type": f"research.{each}"} for each in STAGES if each != "query_expansion"]
    nodes[-3]["timeout_seconds"] = 0.3
    await desk.client.apply(json.dumps({"name": "hasty", "nodes": nodes}))
    config = {"pipeline.synthesis_timeout_seconds": 0.001}
    result = await desk.client.research(TOPIC, papers=desk.papers, pipeline="hasty", config=config)
    assert (states(result)["synthesis"], states(result)["gap_analysis"], result.partial) == (
        "recovered",
        "recovered",
        True,
    )
    assert [each.partition(" stage ran again")[0] for each in result.report.warnings] == [
        "The synthesis",
        "The gap_analysis",
    ]
    assert statements(result.report) == statements(by_rule)
    config["pipeline.continue_on_stage_failure"] = False
    with pytest.raises(DeadlineError, match="The synthesis stage failed"):
        await desk.client.research(TOPIC, papers=desk.papers, pipeline="hasty", config=config)


async def test_without_the_dense_service_keywords_still_make_a_partial_report(desk):
    await desk.stop("dense")
    try:
        result = await research(desk)
    finally:
        await desk.start("dense")
    assert (result.partial, len(result.report.papers), states(result)["clustering"]) == (True, 8, "recovered")
    assert "judged by keywords alone" in result.warnings[0]
    assert result.report.summary


def scripted(request):
    wanted = request["response_format"]["json_schema"]["schema"]["required"]
    said = request["messages"][-1]["content"]

    def item(text, *needles):
        numbered = re.findall(r"\[(\d+)\][^\n]*\n(.*)", said)
        return {"text": text, "sources": [int(n) for n, line in numbered if any(each in line for each in needles)]}

    lists = {
        "variants": ["overnight recall", 7],
        "findings": [item("In pilots, sleep deprivation reduced working memory.", "accuracy in pilots")],
        "summary": [
            item("Sleep deprivation reduced working memory in nurses and pilots [9].", "in nurses", "in pilots"),
            item("Sleep deprivation reduced working memory by 75%.", "in nurses"),
            item("Sleep deprivation never reduced working memory.", "in nurses"),
            item("Sleep deprivation reduced working memory in students.", "no effect"),
            item("Cheese before bed cures insomnia.", "in nurses"),
            {"text": "Sleep deprivation reduced working memory.", "sources": [999]},
        ],
        "agreements": [item("Sleep deprivation reduced working memory.", "in nurses")],
        "gaps": [item("The right dose is still to find.", "right dose")],
    }
    return ["Sorry." if "UK Biobank" in said else json.dumps({name: lists.get(name, []) for name in wanted})]


async def test_an_llms_statements_are_kept_only_where_their_sentences_bear_them_out(desk, chat):
    await desk.use_llm(chat, "research")
    chat.script = scripted
    result = await research(desk, llm={"model": "other", "temperature": 0.5})
    report = result.report
    assert [(each.text, cited(report, each)) for each in report.summary] == [
        ("Sleep deprivation reduced working memory in nurses and pilots.", {"p1", "p2"})
    ]
    assert (report.brief.variants[0], report.gaps[0].by_llm, result.run.llm_calls) == ("overnight recall", True, 11)
    assert not any(each.by_llm for each in report.agreements)
    assert (result.partial, "rules read them" in result.warnings[0]) == (True, True)
    assert {(each["model"], each["temperature"]) for each in chat.requests} == {("other", 0.5)}
    assert_traced(report)


async def test_the_manuals_config_runs(desk):
    config = yaml.safe_load(re.search(r"```yaml\n(.*?)```", (ROOT / "docs/research.md").read_text(), re.DOTALL)[1])
    result = await desk.client.research(TOPIC, papers=desk.papers, providers=["files"], config=config)
    assert (states(result)["gap_analysis"], result.warnings) == ("skipped", [])


async def test_llm_mode_and_the_synthesis_switch_decide_who_calls_the_llm(desk, chat):
    with pytest.raises(SetupError, match="llm_mode is on, but"):
        await research(desk, llm_mode=True)
    await desk.use_llm(chat, "research")
    chat.script = scripted
    assert ((await research(desk, llm_mode="off")).partial, chat.requests) == (False, [])
    await research(desk, synthesis={"llm_enabled": False}, pipeline={"enabled_stages": {"synthesis": False}})
    assert ["variants" in chat.said(index)[0] for index in range(len(chat.requests))] == [True]


async def test_year_limits_hold_and_near_misses_stay_out_of_the_summary(desk):
    report = (await research(desk, f"{TOPIC} since 2021")).report
    assert sorted(paper.year for paper in report.papers) == [2021, 2022, 2023]
    report = (await research(desk, relevance_scoring={"min_embedding_similarity": 0.99, "min_papers": 2})).report
    assert (list(report.near_misses), list(report.summary), len(report.papers)) == ([1, 2], [], 2)
    with pytest.raises(NotFoundError, match="None of the 10 papers"):
        await research(desk, "medieval French poetry")


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"retrieval.providers.openalex.base_url": "http://127.0.0.1:1"}, "no setting 'providers.openalex.base_url'"),
        ({"llm": {"base_url": "http://127.0.0.1:1"}}, "The config has no setting 'llm.base_url'"),
        ({"retrieval": {"providers": {"files": {"path": "refs.bib"}}}}, "no setting 'providers.files.path'"),
        ({"research": {"public_apis": True}}, "no section 'research'"),
        ({"ranking": {"top_k": 0}}, "top_k of 'ranking' must be at least 1"),
        ({"ranking": 3}, "must hold settings of its own"),
        ({"llm_mode": "maybe"}, "must be one of: auto, on, off"),
        ({"pipeline.enabled_stages.rank": False}, "no stage 'rank'"),
    ],
)
async def test_a_config_sets_no_address_or_path_and_a_wrong_one_is_named(desk, config, cause):
    with pytest.raises(InvalidInputError, match=cause):
        await research(desk, **config)


async def test_what_papers_and_users_wrote_stays_text_in_a_report(desk, tmp_path):
    markup = '<script>x</script> "><img src=x> [a](https://example.org) ![b](c) *d* {{ 7 * 7 }}'
    changes = {"journal": markup, "authors": markup, "url": "javascript:x", "doi": ""}
    papers = [
        each | changes | {name: f"{markup} {each[name]}" for name in ("title", "abstract")} for each in PAPERS[:8]
    ]
    config = {"relevance_scoring": {"min_embedding_similarity": 0, "min_concept_coverage": 0, "min_rank_score": 0}}
    result = await desk.client.research(f"{TOPIC} {markup}", papers=papers_file(tmp_path, papers), config=config)
    html, markdown = [(await desk.client.download_report(result.info.id, kind)).text for kind in ("html", "markdown")]
    for page in map(LexborHTMLParser, (html, MarkdownIt().enable("table").render(markdown))):
        assert not page.css("script, img, link, [src], a:not([href^='#'])")
        assert page.css_first("h1").text() == f"Sleep and memory {markup}"
    page = LexborHTMLParser(html)
    assert all(
        page.css_first(each.attributes["href"]).text() == each.attributes["title"] for each in page.css("a.cite")
    )
    assert (len(page.css("svg.map circle")), len(page.css("svg.timeline rect"))) == (8, 8)


async def test_the_heavy_libraries_are_not_loaded_with_the_service():
    heavy = {"sklearn", "scipy", "citeproc", "bibtexparser", "pylatexenc", "rispy", "python_calamine"}
    loaded = await run(sys.executable, "-c", "import sys, citebus.services.research.service; print(*sys.modules)")
    assert (loaded.code, heavy.intersection(loaded.out.split())) == (0, set())
