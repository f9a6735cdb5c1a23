"""One table model, whatever the format."""

import itertools
import random

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab.lib import colors

from tests.support.files import chunks, drawn, extract, paragraphs, rows, word
from tests.support.tables import WRITERS, Table, as_html, as_pdf

STATEMENT = Table(
    [
        ["Date", "Details", "Paid out", "Paid in", "Balance"],
        ["02 May", "Flour", "410.00", "", "1,590.00"],
        ["06 May", "Takings", "", "725.00", "2,315.00"],
        ["", "Oven", "8.00", "", "2,307.00"],
        ["12 May", "Refund", "", "95.00", ""],
    ]
)


def under_names(table):
    return [(line, table.names) for line in table.lines]


def random_table(seed):
    """Its last column is never merged or empty, so that each row has a rule and a value of its own."""
    dice = random.Random(seed)
    height, width = dice.randint(3, 8), dice.randint(3, 5)
    values = (dice.choice([f"Item {n}", f"{n},500", f"£{n}.20"]) for n in itertools.count(1))
    table = Table([[f"Name {letter}" for letter in "ABCDE"[:width]]])
    table.grid += [[None] * (width - 1) + [str(row)] for row in range(1, height)]
    for top, left in itertools.product(range(1, height), range(width - 1)):
        if table.grid[top][left] is not None:
            continue
        bottom = min(top + dice.choice([0, 0, 1, 2]), height - 1)
        right = min(left + dice.choice([0, 0, 0, 1, 2]), width - 2)
        if any(text is not None for text in table.grid[top][left : right + 1]):
            right = left
        text = "" if dice.random() < 0.25 else next(values)
        for row in table.grid[top : bottom + 1]:
            row[left : right + 1] = [text] * (right - left + 1)
        if (bottom, right) != (top, left):
            table.merges.append((top, left, bottom, right))
    return table


@pytest.mark.parametrize("seed", range(25))
def test_a_random_table_with_merged_and_empty_cells_is_the_same_grid_in_every_format(seed):
    table = random_table(seed)
    read = {kind: rows(f"a.{kind}", write(table)) for kind, write in WRITERS.items()}
    assert read == dict.fromkeys(WRITERS, under_names(table))


@pytest.mark.parametrize("kind", WRITERS)
def test_names_in_two_rows_are_joined_and_a_title_is_written_once(kind):
    grid = [["Sales"] * 3, ["Shop", "2024", "2024"], ["Shop", "Spring", "Autumn"], ["Leeds", "10", "20"]]
    table = Table(grid, [(0, 0, 0, 2), (1, 0, 2, 0), (1, 1, 1, 2)])
    file = WRITERS[kind](table)
    assert paragraphs(f"a.{kind}", file)[0] == "Sales"
    assert rows(f"a.{kind}", file)[-1] == ("Leeds | 10 | 20", "Shop | 2024 Spring | 2024 Autumn")


async def test_an_answer_quotes_a_merged_row_and_one_with_an_empty_cell_under_their_column_names(system):
    grid = [
        ["Region", "Grade", "Travel allowance", "Daily rate"],
        ["Northmarch", "Junior", "25", "310"],
        ["Northmarch", "Senior", "40", "480"],
        ["Southfold", "Junior", "20", "290"],
        ["Southfold", "Senior", "35", "450"],
        ["Eastwick", "Trainee", "", "180"],
    ]
    table = Table(grid, [(1, 0, 2, 0), (3, 0, 4, 0)])
    questions = {
        "What is the daily rate for a senior in Southfold?": "Southfold | Senior | 35 | 450",
        "What is the daily rate for a trainee in Eastwick?": "Eastwick | Trainee | | 180",
    }
    for kind in "docx", "xlsx", "html", "pdf":
        await system.add(f"rates.{kind}", WRITERS[kind](table), connection=kind)
        for question, row in questions.items():
            first = (await system.client.ask(question, connections=[kind])).citations[0]
            assert (first.document, first.quote, first.section) == (f"rates.{kind}", row, table.names)


def test_a_row_that_starts_late_keeps_its_place():
    def build(document):
        first, late = document.add_table(2, 3).rows
        for cell, text in zip([*first.cells, *late.cells], ["Item", "Buyer", "Seller", "", "200", "50"], strict=True):
            cell.text = text
        late._tr.remove(late._tr.tc_lst[0])
        late._tr.get_or_add_trPr().append(parse_xml(f'<w:gridBefore {nsdecls("w")} w:val="1"/>'))

    assert rows("a.docx", word(build))[1] == ("| 200 | 50", "Item | Buyer | Seller")


def test_the_names_head_every_chunk_of_a_table_and_the_clause_goes_on_after_it():
    table = Table([["Item", "Size", "Fee"], *([f"Jug no. {n}. Blue", "2", "75"] for n in range(120))])
    found = chunks("a.html", f"<p>Intro.</p><p>7. Fees</p><p>They are these.</p>{as_html(table)}<p>They are net.</p>")
    assert [chunk.section for chunk in found] == [
        "",
        "7. Fees",
        *["7. Fees > Item | Size | Fee"] * (len(found) - 3),
        "7. Fees",
    ]
    quotable = [
        chunk.text[span.start - chunk.start : span.end - chunk.start] for chunk in found for span in chunk.sentences
    ]
    assert quotable[2:-1] == table.lines[1:]


@pytest.mark.parametrize(
    "grid",
    [
        [["Tenant", "Acme Ltd"], ["Landlord", "Beta plc"]],
        [["Name:", "Orla", "Title:", "Clerk"], ["Name:", "Zoe", "Title:", "Owner"]],
        [["Leeds", "Jugs", "75"], ["York", "Cups", "20"]],
    ],
)
def test_a_first_row_that_holds_data_names_no_columns(grid):
    assert rows("a.html", as_html(Table(grid))) == [(line, "") for line in Table(grid).lines]


def test_a_table_inside_one_that_lays_out_a_page_stays_a_table():
    page = f"<table><tr><td>Menu</td><td><p>Our account.</p>{as_html(STATEMENT)}</td></tr></table>"
    assert rows("a.html", page) == under_names(STATEMENT)


@pytest.mark.parametrize(
    "style",
    [
        [],
        [("ALIGN", (2, 1), (-1, -1), "RIGHT")],
        [("ALIGN", (0, 0), (-1, -1), "CENTER")],
        [("LINEBELOW", (0, 0), (-1, -1), 0.5, colors.black), ("BOX", (0, 0), (-1, -1), 0.5, colors.black)],
        [("GRID", (0, 0), (-1, 0), 0.5, colors.black)],
        [("LINEAFTER", (0, 0), (-1, -1), 0.5, colors.black), ("BOX", (0, 0), (-1, -1), 0.5, colors.black)],
        [("INNERGRID", (0, 0), (-1, -1), 0.5, colors.black)],
    ],
    ids=["no rules", "figures set right", "centred", "level rules", "ruled names", "standing rules", "no frame"],
)
def test_empty_cells_keep_their_places_in_a_pdf_with_few_rules(style):
    file = as_pdf(STATEMENT, ruled=False, style=style)
    assert (rows("a.pdf", file), extract("a.pdf", file).warnings) == (under_names(STATEMENT), [])


@pytest.mark.parametrize("ruled", [True, False])
def test_a_cell_of_two_lines_stays_in_its_row(ruled):
    grid = [["Item", "Note", "Fee"], ["Kiln", "Fired twice\nand glazed", "900"], ["Wheel and\nstool", "Used", "75"]]
    assert rows("a.pdf", as_pdf(Table(grid), ruled=ruled)) == under_names(Table(grid))


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("repeated", [0, 1])
def test_rows_on_a_later_page_have_the_names_of_their_columns(ruled, repeated):
    later = ([f"Day {n}", "Takings", "", f"{n}.50", f"{n + 9}.00"] for n in range(80))
    table = Table([*STATEMENT.grid, *later])
    read = rows("a.pdf", as_pdf(table, ruled=ruled, repeatRows=repeated))
    assert [row for row in read if row[0] != table.names] == under_names(table)[1:]


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("turn", [90, 270])
def test_a_table_on_its_side_is_read_on_a_page_of_upright_text(ruled, turn):
    def page(canvas):
        for row in range(12):
            canvas.drawString(50, 820 - 14 * row, f"The account was kept as clause {row} of the lease says.")
        canvas.translate(300, 320)
        canvas.rotate(turn)
        for y, cells in enumerate(STATEMENT.grid):
            for x, text in enumerate(cells):
                canvas.drawString(85 * x - 206, -20 * y - 14, text)
        if ruled:
            canvas.grid([85 * x - 210 for x in range(6)], [-20 * y for y in range(6)])

    assert rows("a.pdf", drawn(page)) == under_names(STATEMENT)


def test_single_characters_under_each_other_in_a_pdf_are_not_one_word():
    table = Table([["Item", "Note", "Paid"], ["Kiln", "", "Y"], ["", "", "N"], ["", "", "7"], ["", "", "4"]])
    assert rows("a.pdf", as_pdf(table)) == under_names(table)


def test_names_with_no_rules_between_them_head_the_ruled_columns_below():
    table = Table([["Statement for May", *[""] * 4], *STATEMENT.grid])
    style = [("BOX", (0, 0), (-1, -1), 0.5, colors.black), ("GRID", (0, 2), (-1, -1), 0.5, colors.black)]
    assert rows("a.pdf", as_pdf(table, ruled=False, style=style)) == under_names(STATEMENT)


def test_a_name_over_several_columns_with_no_rules_names_each():
    grid = [["", "2024", "2024", "2025", "2025"], ["Shop", "Spring", "Fall", "Spring", "Fall"], ["Leeds", *"1234"]]
    file = as_pdf(Table(grid, [(0, 1, 0, 2), (0, 3, 0, 4)]), ruled=False, style=[("ALIGN", (1, 0), (-1, -1), "CENTER")])
    assert rows("a.pdf", file)[-1] == (
        "Leeds | 1 | 2 | 3 | 4",
        "Shop | 2024 Spring | 2024 Fall | 2025 Spring | 2025 Fall",
    )


def test_a_table_whose_values_stand_between_its_columns_gets_a_warning():
    page = [(50 + 100 * x, 16 * y, text) for y, row in enumerate(STATEMENT.grid) for x, text in enumerate(row)]
    page += [(50, 80, "14 May"), (150, 80, "Fees"), (302, 80, "12.00"), (450, 80, "9.00")]
    [warning] = extract("a.pdf", drawn(page)).warnings
    assert "a table whose cells are not clear: 1." in warning
