import base64
import json

import pytest

from citebus.errors import InvalidInputError, NotFoundError
from citebus.gateway.authoring import applying, resolving
from citebus.gateway.planning.built_in import built_in
from tests.support.commands import against
from tests.support.papers import PAPERS, TOPIC, papers_file, read
from tests.support.system import System, running_system


@pytest.fixture(scope="module")
async def office(tmp_path_factory):
    async with running_system(tmp_path_factory.mktemp("office")) as system:
        system.papers = papers_file(system.folder)
        yield system


async def add_paper(system, paper, **options):
    text = f"# {paper['title']}\n\nSome Institute\n\n## Abstract\n\n{paper['abstract']}\n\n## Introduction\n\nNot this."
    await system.add(f"{paper['id']}.md", text, metadata={"year": paper["year"], "author": paper["authors"]}, **options)


async def test_a_report_is_its_principals_own_until_it_is_deleted(office):
    reader = await office.user("reader")
    result = await reader.research(f"Café: {TOPIC}/..", papers=office.papers)
    assert await reader.reports() == [result.info]
    assert (await reader.report(result.info.id)).report == result.report
    file = await reader.download_report(result.info.id, "bibtex")
    assert (file.file_name, file.media_type) == ("cafe-sleep-and-memory.bib", "application/x-bibtex")
    with pytest.raises(InvalidInputError, match=r"no format 'pdf'\. It has: html, markdown, json, .*bibtex"):
        await reader.download_report(result.info.id, "pdf")
    assert (await reader.run(result.info.id)).details.events[-1].node == "report_generation"
    for call in office.client.report, office.client.download_report, office.client.delete_report:
        with pytest.raises(NotFoundError, match="There is no such report"):
            await call(result.info.id)
    await reader.delete_report(result.info.id)
    assert await reader.reports() == []


@pytest.mark.each_catalog
async def test_a_report_on_the_library_keeps_to_the_scope_and_goes_with_its_documents(system):
    await add_paper(system, PAPERS[0], connection="open")
    await add_paper(system, PAPERS[1], connection="open")
    await add_paper(system, PAPERS[4], connection="closed")
    await system.client.set_connection("scanned", compartment="open", review=True)
    await add_paper(system, PAPERS[5], connection="scanned")
    reader = await system.user("reader", "open:restricted")
    result = await reader.research(TOPIC, providers=["library"])
    papers = sorted((each.title, each.abstract, each.year, len(each.authors)) for each in result.report.papers)
    assert papers == [(each["title"], each["abstract"], each["year"], 2) for each in PAPERS[:2]]
    with pytest.raises(NotFoundError, match="no connection named 'closed'"):
        await reader.research(TOPIC, providers=["library"], connections=["closed"])

    async def is_withheld():
        found = await reader.report(result.info.id)
        assert (found.info.topic, found.HasField("report")) == (TOPIC, not found.info.withheld)
        return found.info.withheld

    await system.client.set_principal("reader", role="reader", grants=["closed:restricted"])
    assert await is_withheld()
    with pytest.raises(NotFoundError, match="withheld"):
        await reader.download_report(result.info.id)
    await system.client.set_principal("reader", role="reader", grants=["open:restricted"])
    assert not await is_withheld()
    await system.client.delete("p2.md")
    assert await is_withheld()
    assert b"pilots" not in system.catalog_bytes()


async def test_a_browser_sends_files_in_pieces_and_gets_stage_events(office, http):
    data = office.papers.read_bytes()
    first, second = (base64.b64encode(piece).decode() for piece in (data[:99], data[99:]))
    lines = (
        {"topic": TOPIC, "config": {"ranking": {"top_k": 6}}},
        {"file": {"name": "a", "data": first}},
        {"file": {"data": second}},
    )
    url, headers = f"{office.url}/citebus.v1.ResearchService/Research", {"authorization": f"Bearer {office.key}"}
    async with http.post(url, data="\n".join(map(json.dumps, lines)), headers=headers) as response:
        *stages, last = [json.loads(each.removeprefix("data: ")) for each in (await response.text()).split("\n\n")[:-1]]
    assert (stages[0]["stage"]["node"], last["result"]["info"]["paper_count"]) == ("query_understanding", 6)
    async with http.post(url, data=json.dumps(lines[2]), headers=headers) as response:
        assert (response.status, (await response.json())["message"]) == (
            400,
            "The first piece of a file must have the file's name.",
        )


async def test_questions_and_topics_each_go_to_their_own_kind_of_pipeline(office):
    with pytest.raises(InvalidInputError, match="Use `citebus research`"):
        await office.client.ask(TOPIC, pipeline="research")
    with pytest.raises(InvalidInputError, match="has no research stage"):
        await office.client.research(TOPIC, pipeline="balanced")
    with pytest.raises(InvalidInputError, match="The topic is empty"):
        await office.client.research(" ? ")


async def test_a_data_folder_from_before_research_gains_the_pipeline_and_the_deployments_settings_hold(
    tmp_path, monkeypatch
):
    system = System(tmp_path, {})
    earlier = {key: each for key, each in built_in().items() if key != "pipeline/research"}
    try:
        with monkeypatch.context() as before:
            for module in applying, resolving:
                before.setattr(module, "built_in", lambda: earlier)
            await system.start("gateway")
            with pytest.raises(NotFoundError, match="no pipeline named 'research'"):
                await system.client.research(TOPIC)
        off = dict.fromkeys(["ranking", "relevance_scoring", "clustering", "synthesis"], False)
        await system.start("gateway", pipeline={"enabled_stages": off}, limits={"reference_bytes": 9000})
        await system.start("research")
        config = {"pipeline.enabled_stages.ranking": True}
        result = await system.client.research(TOPIC, papers=papers_file(tmp_path), config=config)
        assert (len(result.report.papers), result.partial) == (9, False)
        with pytest.raises(InvalidInputError, match="CITEBUS_LIMITS__REFERENCE_BYTES"):
            await system.client.dedupe_papers(papers_file(tmp_path, PAPERS * 9))
    finally:
        await system.stop()


async def test_the_commands_write_a_report_its_references_and_a_merged_list(office, tmp_path):
    citebus = against(office)
    (tmp_path / "run.yaml").write_text("llm_mode: off\nranking: {top_k: 7}")
    options = (
        "--config",
        tmp_path / "run.yaml",
        "--set",
        "ranking.top_k=6",
        "--export",
        "ris",
        "-o",
        tmp_path / "r.html",
    )
    done = await citebus("research", TOPIC, "--papers", office.papers, *options)
    assert (done.code, done.out, "relevance_scoring    finished" in done.err) == (0, "", True)
    assert (tmp_path / "r.html").read_text().startswith("<!doctype html>")
    assert len(read((tmp_path / "r.ris").read_bytes()).papers) == 6
    newest = (await citebus("reports", "list", "--json")).lines[0]
    assert (await citebus("reports", "show", newest["id"])).out.startswith("# Sleep and memory\n")
    done = await citebus("papers", "dedupe", office.papers, "--json", "--output", tmp_path / "merged.bib")
    assert [group["ids"] for group in done.lines[0]["groups"]] == [["p1", "again"]]
    assert len(read((tmp_path / "merged.bib").read_bytes()).papers) == len(PAPERS)
