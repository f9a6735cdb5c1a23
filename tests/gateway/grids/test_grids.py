import asyncio
import csv
import io
import re

import openpyxl
import pytest

from citebus.cli.grid_columns import questions_in
from citebus.errors import InvalidInputError, NotFoundError
from citebus.v1 import grids_pb2 as pb
from tests.support.commands import against
from tests.support.haulage import CONTRACT, amendment
from tests.support.system import eventually

LAW, CAP, AUDIT = "What law governs this agreement?", "Is liability capped?", "Is there a right to audit?"
DEPOT = "Where must each load be delivered?"
FOUND, ABSENT, UNSURE = pb.CELL_STATE_FOUND, pb.CELL_STATE_ABSENT, pb.CELL_STATE_UNSURE


@pytest.fixture
async def haulage(system):
    await system.add("haulage.md", CONTRACT)
    return system


def cells(filled, name="haulage.md"):
    return next(row.cells for row in filled.rows if row.document == name)


@pytest.mark.each_catalog
async def test_each_document_answers_for_itself_with_exact_quotes(haulage):
    other = CONTRACT.replace("Kelvane", "Torvane").replace("England and Wales", "Ireland").replace("Harwich", "Cork")
    await haulage.add("other.md", other, metadata={"desk": "irish"})
    filled = await haulage.client.grid([LAW, AUDIT, DEPOT, "What colour are the zebras?"])
    assert [[(cell.state, re.sub(".*depot in ", "", cell.value)) for cell in row.cells] for row in filled.rows] == [
        [(FOUND, "England and Wales"), (ABSENT, ""), (FOUND, "Harwich"), (ABSENT, "")],
        [(FOUND, "Ireland"), (ABSENT, ""), (FOUND, "Cork"), (ABSENT, "")],
    ]
    text = (await haulage.client.read("other.md")).text
    for citation in (each for cell in cells(filled, "other.md") for each in cell.citations):
        assert (citation.document, citation.quote) == ("other.md", text[citation.start : citation.end])
    assert [row.document for row in (await haulage.client.grid([LAW], filter="desk == 'irish'")).rows] == ["other.md"]


async def test_an_amendment_counts_only_while_the_reader_may_see_it(haulage):
    client = haulage.client
    change = 'Section 4.1 shall now read: "This Agreement is governed by the laws of Ireland."'
    await haulage.add("change.md", amendment(f'In clause 3.1, "Harwich" is replaced by "Quarnley".\n\n{change}'))
    reader = await haulage.user("rea", "default:internal")
    filled = await reader.grid([LAW, DEPOT], documents=["haulage.md"])
    law, depot = cells(filled)
    assert (law.state, law.value, law.note) == (FOUND, "Ireland", "As amended by change.md.")
    assert (depot.state, [each.document for each in depot.citations]) == (UNSURE, ["change.md", "haulage.md"])
    await reader.review_cell(filled.grid.id, "haulage.md", 1)

    await client.set_connection("board", compartment="board")
    await client.move("change.md", "board")
    again = await reader.stored_grid(filled.grid.id)
    assert (cells(again)[0].value, cells(again)[0].HasField("review")) == ("England and Wales", False)
    assert b"change.md" not in again.SerializeToString()
    await client.delete("change.md")
    await eventually(lambda: asyncio.to_thread(lambda: b"Quarnley" not in haulage.catalog_bytes()))


async def test_a_grid_is_its_makers_own_and_loses_what_is_replaced_or_deleted(haulage):
    client = haulage.client
    grid_id = (await client.grid([CAP])).grid.id
    with pytest.raises(NotFoundError):
        await (await haulage.user("rea", "default:internal")).stored_grid(grid_id)
    await haulage.add("haulage.md", CONTRACT.replace("40,000", "45,000"))
    [cell] = cells(await client.stored_grid(grid_id))
    assert (cell.state, cell.note, list(cell.citations)) == (
        UNSURE,
        "The document has been replaced since the grid was made.",
        [],
    )
    await client.delete("haulage.md")
    emptied = await client.stored_grid(grid_id)
    assert (list(emptied.rows), emptied.grid.withheld) == ([], 1)
    await client.delete_grid(grid_id)
    assert await client.grids() == []


async def test_corrections_are_exported_with_the_quotes_and_stay_text(haulage):
    client = haulage.client
    grid_id = (await client.grid([LAW, "=1+1 " + AUDIT])).grid.id
    await client.review_cell(grid_id, "haulage.md", 1)
    await client.review_cell(grid_id, "haulage.md", 2, value="=HYPERLINK(1)\x07")
    workbook = openpyxl.load_workbook(io.BytesIO(await client.export_grid(grid_id)))
    assert [each.value for each in workbook["Grid"][2]][3:] == ["England and Wales", "=HYPERLINK(1) "]
    assert {each.data_type for sheet in workbook for row in sheet for each in row if each.value} == {"s"}
    assert workbook["Quotes"]["E2"].value.startswith("Confirmed by admin")
    _, row = csv.reader(io.StringIO((await client.export_grid(grid_id, "csv")).decode()))
    assert "governed by the laws of England and Wales.” (haulage.md" in row[5]
    assert row[6].startswith("'=HYPERLINK")
    assert not (await client.review_cell(grid_id, "haulage.md", 2, undo=True)).HasField("review")
    with pytest.raises(InvalidInputError, match="from 1 to 2"):
        await client.review_cell(grid_id, "haulage.md", 3)


async def test_a_contract_kept_for_review_answers_on_its_clauses_and_says_why_not_on_the_rest(system):
    await system.add("haulage.md", CONTRACT, connection="for-review")
    with pytest.raises(InvalidInputError, match="for-review"):
        await system.client.grid([LAW])
    law, depot = cells(await system.client.grid([LAW, DEPOT], connections=["for-review"]))
    assert (law.value, depot.state) == ("England and Wales", UNSURE)
    assert "kept for review" in depot.note


async def test_another_gateway_finishes_a_grid_and_no_cell_is_doubled(haulage):
    for number in range(6):
        await haulage.add(f"{number}.md", CONTRACT.replace("Kelvane", f"Kelvane{'abcdef'[number]}"))
    grid_id = await haulage.client.start_grid([LAW, DEPOT])
    await haulage.stop("gateway")
    await haulage.start("gateway")
    await haulage.client.watch_run(grid_id)
    filled = await haulage.client.stored_grid(grid_id)
    assert [[(cell.state, len(cell.citations)) for cell in row.cells] for row in filled.rows] == [[(FOUND, 1)] * 2] * 7


async def test_the_command_prints_a_line_for_each_document(haulage, tmp_path):
    (tmp_path / "columns.txt").write_text(f"1. {LAW}\n\n")
    result = await against(haulage)("grid", "--columns", tmp_path / "columns.txt", "--question", AUDIT, "--json")
    [row] = result.lines
    assert [(cell["question"], cell["state"]) for cell in row["cells"]] == [(LAW, "found"), (AUDIT, "absent")]
    assert row["cells"][0]["citations"][0]["document"] == row["document"] == "haulage.md"


def test_questions_are_read_from_tables_as_people_save_them(tmp_path):
    (tmp_path / "a.CSV").write_text(f"Due diligence\n\nNo;QUESTIONS\n1;{LAW}\n;\n2;{CAP}\n", encoding="utf-16")
    workbook = openpyxl.Workbook()
    for row in ["Due diligence"], [], ["No", "Question"], [1, LAW], [2, CAP]:
        workbook.active.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert questions_in(tmp_path / "a.CSV") == questions_in(tmp_path / "a.xlsx") == [LAW, CAP]
    (tmp_path / "b.xlsx").write_text("no workbook")
    with pytest.raises(InvalidInputError, match="cannot be opened"):
        questions_in(tmp_path / "b.xlsx")
