import asyncio
from contextlib import aclosing
from email.utils import formatdate
from functools import partial
from itertools import pairwise
from time import time

import httpx2
import pytest

from citebus.errors import InvalidInputError, NotFoundError, UnavailableError
from citebus.services.research.cache import Cache
from citebus.services.research.providers.api import ProviderError, Search
from citebus.services.research.providers.gathering import make_fetchers
from citebus.settings import ResearchSettings
from tests.support.papers import APIS, CUT_OFF, HANG, PAPERS, TOPIC, assert_traced, openalex_page, shared
from tests.support.system import eventually

ONE_QUERY = {"retrieval": {"queries_per_provider": 1}}
NO_HITS = {"total": 0, "offset": 0}


@pytest.fixture(scope="module")
async def web():
    async with httpx2.AsyncClient(trust_env=False) as client:
        yield client


@pytest.fixture
def search(providers, web, tmp_path):
    async def run(name, *replies, pages=1, query="x", years=(0, 0), size=10, **settings):
        providers.replies[name] = list(replies)
        fetcher = make_fetchers(ResearchSettings(**providers.settings(**settings)), Cache(tmp_path))[name]
        found = []
        async with aclosing(fetcher.api.pages(Search(query, *years, size), partial(fetcher.get, web))) as stream:
            async for page in stream:
                found += page
                if not (pages := pages - 1):
                    break
        return found

    return run


def recorded(path):
    return shared(f"providers/{path}").read_bytes()


@pytest.mark.parametrize(
    ("name", "files", "count", "first"),
    [
        (
            "openalex",
            "openalex/search_attention_mechanism.json",
            3,
            (
                "A review on the attention mechanism of d",
                "Niu",
                2021,
                "Neurocomputing",
                "10.1016/j.neucom.2021.03.091",
                "",
            ),
        ),
        (
            "openalex",
            "openalex/title_search_filter.json",
            2,
            (
                "Augmenting large language models with ch",
                "Bran",
                2024,
                "Nature Machine Intel",
                "10.1038/s42256-024-00832-8",
                "Abstract Large language m",
            ),
        ),
        ("openalex", "openalex/end_of_cursor_empty.json", 0, None),
        (
            "semantic_scholar",
            "semanticscholar/search_turing_all_fields.json",
            100,
            ("Using DeepSpeed and Megatron to Train Me", "Smith", 2022, "arXiv.org", None, "Pretrained general-purpos"),
        ),
        (
            "semantic_scholar",
            "semanticscholar/search_last_page_titles.json",
            89,
            ("Near-optimal sublinear time algorithms f", "", 0, "", None, ""),
        ),
        ("semantic_scholar", "semanticscholar/empty.json", 0, None),
        (
            "arxiv",
            "arxiv/search_attention_mechanism.xml",
            3,
            ("Déjà vu: A Contextualized Temporal Atten", "Wu", 2020, "arXiv", None, "Predicting users' prefere"),
        ),
        (
            "arxiv",
            "arxiv/search_testing_page1.xml",
            10,
            (
                "Testing Deep Learning Models: A First Co",
                "Ahuja",
                2022,
                "arXiv",
                "10.1109/icstw55395.2022.00035",
                "Deep Learning (DL) has re",
            ),
        ),
        (
            "arxiv",
            "arxiv/search_testing_page2.xml",
            10,
            ("The Sample Complexity of Simple Binary H", "Pensia", 2024, "arXiv", None, "The sample complexity of "),
        ),
        ("arxiv", "arxiv/empty.xml", 0, None),
        (
            "crossref",
            "crossref/search_attention_mechanism.json",
            3,
            (
                "Face Attention Tracker: A Self-Attention",
                "Thaker",
                2021,
                "International Journa",
                "10.36948/ijfmr.2021.v03i04.42911",
                "With a lot of meetings an",
            ),
        ),
        (
            "crossref",
            "crossref/search_ecology_author_jats.json",
            20,
            (
                "The forecast trap",
                "Boettiger",
                2022,
                "Ecology Letters",
                "10.1111/ele.14024",
                "Encouraged by decision ma",
            ),
        ),
        (
            "crossref",
            "crossref/search_widget_cursor.json",
            20,
            (
                "Widget Mania: Using a GUI Widget Framewo",
                "",
                0,
                "Practical JavaScript",
                "10.1007/978-1-4302-0197-7_9",
                "",
            ),
        ),
        ("crossref", "crossref/empty.json", 0, None),
        (
            "europe_pmc",
            "europepmc/search_attention_mechanism.json",
            3,
            (
                "Object tracking algorithm based on defor",
                "Liu",
                2026,
                "Scientific reports",
                "10.1038/s41598-026-43147-x",
                "Occlusion, sudden illumin",
            ),
        ),
        (
            "pubmed",
            "pubmed/esearch_attention_mechanism.json pubmed/efetch_attention_mechanism.xml",
            3,
            (
                "Neural dynamics of visuospatial endogeno",
                "Parisi",
                2026,
                "Imaging neuroscience",
                "10.1162/imag.a.1176",
                "Considerable research has",
            ),
        ),
        (
            "pubmed",
            "pubmed/esearch_biopython.xml pubmed/efetch_attention_mechanism.xml",
            3,
            (
                "Neural dynamics of visuospatial endogeno",
                "Parisi",
                2026,
                "Imaging neuroscience",
                "10.1162/imag.a.1176",
                "Considerable research has",
            ),
        ),
        ("pubmed", "pubmed/esearch_empty.xml", 0, None),
    ],
)
async def test_a_recorded_search_is_read_right(search, name, files, count, first):
    papers = await search(name, *map(recorded, files.split()))
    assert len(papers) == count
    for paper in papers[:1]:
        family = paper.authors[0].family if paper.authors else ""
        assert (
            paper.title[:40],
            family,
            paper.year,
            paper.venue[:20],
            paper.ids.get("doi"),
            paper.abstract[:25],
        ) == first
    for paper in papers:
        assert paper.origins[0].provider == name
        assert not any(mark in paper.title + paper.abstract for mark in ("<jats", "<scp", "<i>", "<h4", "&amp;", "\n"))


@pytest.mark.parametrize(
    ("name", "file", "status", "cause"),
    [
        ("arxiv", "arxiv/error_400_bad_id.xml", 400, r"400 \(incorrect id format for abc"),
        ("arxiv", "arxiv/error_400_bad_id.xml", 200, r"refused the query \(incorrect id format"),
        ("crossref", "crossref/error_400_validation.json", 400, "must be a positive integer"),
        ("crossref", "crossref/error_404_bad_cursor.json", 404, "Cursor specified but it is invalid"),
        ("openalex", "openalex/error_400_bad_select.json", 400, "DOESNTEXIST is not a valid select field"),
        ("openalex", "openalex/error_401_bad_key.json", 401, r"401 \(API key not found"),
        ("semantic_scholar", "semanticscholar/error_400_bad_field.json", 400, "Unrecognized or unsupported fields"),
        ("semantic_scholar", "semanticscholar/error_429_transcribed.json", 429, r"429 \(Too Many Requests"),
    ],
)
async def test_a_recorded_error_gives_its_cause_and_no_paper(search, name, file, status, cause):
    with pytest.raises(ProviderError, match=cause):
        await search(name, (status, recorded(file), {}), attempts=1)


@pytest.mark.parametrize(
    ("name", "files", "parameter", "values", "count"),
    [
        ("arxiv", "arxiv/search_testing_page1.xml arxiv/search_testing_page2.xml", "start", [None, "10"], 20),
        ("crossref", "crossref/search_widget_cursor.json crossref/empty.json", "offset", [None, "10"], 20),
        (
            "semantic_scholar",
            "semanticscholar/search_turing_all_fields.json semanticscholar/empty.json",
            "offset",
            [None, "100"],
            100,
        ),
        ("europe_pmc", "europepmc/search_attention_mechanism.json", "cursorMark", ["*", "AoIIQYg13Sg1NTE5MTg0MQ=="], 6),
    ],
)
async def test_the_next_page_is_asked_for_as_the_provider_wants(
    search, providers, name, files, parameter, values, count
):
    assert len(await search(name, *map(recorded, files.split()), pages=2)) == count
    assert [request.query.get(parameter) for request in providers.requests[name]] == values


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("openalex", {"search": "Is T-cell memory long", "filter": "publication_year:2020-2022"}),
        ("semantic_scholar", {"query": "Is T cell memory* long?", "year": "2020-2022"}),
        (
            "arxiv",
            {
                "search_query": "all:T AND all:cell AND all:memory AND all:long "
                "AND submittedDate:[202001010000 TO 202212312359]"
            },
        ),
        ("crossref", {"filter": "from-pub-date:2020,until-pub-date:2022", "mailto": "a@example.org"}),
        ("europe_pmc", {"query": "(is t-cell memory long) AND PUB_YEAR:[2020 TO 2022]", "resultType": "core"}),
        ("pubmed", {"term": "(is t-cell memory long) AND 2020:2022[dp]"}),
    ],
)
async def test_a_query_is_put_in_each_providers_own_terms(search, providers, name, sent):
    with pytest.raises(ProviderError, match="404"):
        await search(name, (404, b"", {}), query="Is T-cell memory* long?", years=(2020, 2022), mailto="a@example.org")
    [request] = providers.requests[name]
    assert {parameter: request.query[parameter] for parameter in sent} == sent


async def test_requests_keep_the_pace_and_wait_as_long_as_they_are_told(search, providers):
    replies = openalex_page(PAPERS[:1], "b"), (429, b"", {"retry-after": "0.8"}), openalex_page(PAPERS[1:2])
    papers = await search("openalex", *replies, pages=5, own={"openalex": {"seconds_between_requests": 0.3}})
    assert [paper.abstract for paper in papers] == [each["abstract"] for each in PAPERS[:2]]
    assert [request.query["cursor"] for request in providers.requests["openalex"]] == ["*", "b", "b"]
    paced, told = (later - earlier for earlier, later in pairwise(providers.times["openalex"]))
    assert (paced > 0.15, told >= 0.8) == (True, True)


@pytest.mark.parametrize(
    "headers",
    [{"retry-after": "40000"}, {"retry-after": formatdate(time() + 9000, usegmt=True)}, {"x-ratelimit-remaining": "0"}],
    ids=["seconds", "date", "budget"],
)
async def test_a_spent_budget_is_not_tried_again(search, providers, headers):
    with pytest.raises(ProviderError, match=r"pause of|budget"):
        await search("openalex", (429, b"", headers))
    assert len(providers.requests["openalex"]) == 1


async def test_only_a_good_reply_is_cached(search, providers):
    with pytest.raises(ProviderError, match="not what its API should send"):
        await search("openalex", b"<html>Sign in</html>", cache_hours=1, attempts=1)
    first = await search("openalex", openalex_page(PAPERS), cache_hours=1)
    assert await search("openalex", (500, b"", {}), cache_hours=1) == first
    assert (len(first), len(providers.requests["openalex"])) == (len(PAPERS), 2)


async def test_four_kinds_of_fault_leave_a_partial_report_that_names_each(desk, providers):
    await desk.start("research", research=providers.settings(request_timeout_seconds=1))
    providers.replies = {
        "openalex": [openalex_page([PAPERS[0] | {"retracted": True}, *PAPERS[1:]], "next"), (500, b"", {})],
        "semantic_scholar": [(429, {"message": "Too Many Requests"}, {"retry-after": "0"})],
        "arxiv": [HANG],
        "crossref": [CUT_OFF],
        "europe_pmc": [b'{"resultList": {"result": [{"id'],
    }
    result = await desk.client.research(TOPIC, providers=APIS[:5], config=ONE_QUERY)
    assert {log.provider: log.error for log in result.report.log.providers} == {
        "openalex": "It answered 500. It was tried 2 times.",
        "semantic_scholar": "It answered 429 (Too Many Requests). It was tried 2 times.",
        "arxiv": "It did not answer in 1 seconds.",
        "crossref": "Its reply was cut off. It was tried 2 times.",
        "europe_pmc": "Its reply was cut off, or is not what its API should send. It was tried 2 times.",
    }
    assert (result.partial, result.info.partial, len(result.warnings), len(result.report.papers)) == (True, True, 5, 8)
    text = (await desk.client.download_report(result.info.id)).text
    assert "This report is partial" in text
    assert "**Retracted.**" in text
    assert not any(result.report.papers[each.quotes[0].paper - 1].retracted for each in result.report.summary)


async def test_the_recordings_of_one_query_make_one_report(desk, providers):
    await desk.start("research", research=providers.settings())
    folders = {"openalex": "openalex", "crossref": "crossref", "europe_pmc": "europepmc"}
    providers.replies = {name: [recorded(f"{each}/search_attention_mechanism.json")] for name, each in folders.items()}
    providers.replies["arxiv"] = [recorded("arxiv/search_attention_mechanism.xml")]
    providers.replies["semantic_scholar"] = [recorded("semanticscholar/empty.json")]
    config = {"retrieval": {"queries_per_provider": 1, "per_provider_limit": 3}}
    result = await desk.client.research("attention mechanism", providers=APIS[:5], config=config)
    assert ([log.found for log in result.report.log.providers], result.partial) == ([3, 0, 3, 3, 3], False)
    assert_traced(result.report)


async def test_with_every_provider_down_the_run_says_which_and_why_and_keys_stay_secret(desk, providers, caplog):
    keys = {"openalex": {"api_key": "s3cret-one"}, "semantic_scholar": {"api_key": "s3cret-two"}}
    await desk.start("research", research=providers.settings(keys, attempts=1))
    providers.replies = {
        "openalex": [(401, {"message": "s3cret-one is wrong"}, {})],
        "semantic_scholar": [(503, b"", {})],
    }
    before = await desk.client.reports()
    with pytest.raises(UnavailableError, match=r"openalex: It answered 401 \(… is wrong\). semantic_scholar: .* 503"):
        await desk.client.research(TOPIC)
    assert (set(providers.requests), await desk.client.reports()) == ({"openalex", "semantic_scholar"}, before)
    assert providers.requests["openalex"][0].query["api_key"] == "s3cret-one"
    assert providers.requests["semantic_scholar"][0].headers["x-api-key"] == "s3cret-two"
    assert "Every provider failed" in (await desk.client.runs())[0].error
    assert b"s3cret" not in desk.catalog_bytes() + caplog.text.encode()


async def test_without_public_apis_a_provider_that_has_no_base_url_is_not_called(desk):
    assert desk.settings.research.public_apis is False
    with pytest.raises(UnavailableError, match="openalex: It has no base URL"):
        await desk.client.research(TOPIC)


async def test_files_are_the_only_provider_unless_others_are_named_and_the_deployments_off_is_final(desk, providers):
    await desk.start("research", research=providers.settings({"arxiv": {"enabled": False}}))
    providers.replies = {"openalex": [openalex_page(PAPERS[:3])], "semantic_scholar": [NO_HITS]}
    await desk.client.research(TOPIC, papers=desk.papers)
    assert not providers.requests
    named = {"retrieval.providers": {"openalex.enabled": True, "arxiv.enabled": True}}
    result = await desk.client.research(TOPIC, papers=desk.papers, config=named)
    assert (set(providers.requests), result.report.log.duplicates) == ({"openalex"}, 4)
    assert result.warnings == ["The provider arxiv is switched off in this deployment."]
    with pytest.raises(NotFoundError, match="No paper was found in: semantic_scholar"):
        await desk.client.research(TOPIC, providers=["semantic-scholar"])
    with pytest.raises(InvalidInputError, match="No provider is switched on"):
        await desk.client.research(TOPIC, providers=["arxiv"])


async def test_a_client_that_leaves_closes_the_providers_connection(desk, providers):
    await desk.start("research", research=providers.settings(request_timeout_seconds=200))
    providers.replies = {"openalex": [HANG]}
    run = asyncio.create_task(desk.client.research(TOPIC, providers=["openalex"]))
    await eventually(lambda: providers.requests)
    run.cancel()
    await asyncio.wait_for(providers.disconnected.wait(), 30)
    assert run.cancelled()
