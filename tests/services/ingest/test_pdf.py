"""The layout of PDF pages."""

import gzip
import json
import re
import textwrap

import pytest

from tests.support.files import SAMPLES, chunks, drawn, extract, paragraphs, pdf
from tests.support.system import ROOT

CLAUSE = (
    "The Supplier shall collect, store and deliver the chilled goods of the Customer throughout England and Wales, "
    "and shall keep a log of the temperature in each vehicle for two years, which it shall show to the Customer or "
    "to any inspector within five working days of being asked to do so in writing."
)
TABLE = [("Client", "City", "Fee"), ("Acme Ltd", "Leeds", "900"), ("Beta", "York", "75"), ("Gamma", "Hull", "1,200")]


def test_a_pdf_keeps_its_pages_through_blank_ones():
    extracted = extract("a.pdf", pdf("", "Second page.", "", "Fourth page.", ""))
    texts = {page.number: extracted.text[page.start : page.end] for page in extracted.pages}
    assert texts == {1: "", 2: "Second page.", 3: "", 4: "Fourth page.", 5: ""}


def test_a_sentence_crosses_pages_without_the_footer_in_it():
    bodies = ("It begins.", "It goes on.", "The tenant shall give the landlord notice of", "ninety days.", "It ends.")
    extracted = extract("a.pdf", pdf(*(f"Acme Lease\n{body}\nPage {n} of 5" for n, body in enumerate(bodies, 1))))
    assert "notice of ninety days." in extracted.text
    assert (extracted.text.count("Acme Lease"), extracted.text.count("Page")) == (1, 0)


def test_figures_at_the_foot_of_a_page_are_not_taken_for_page_numbers():
    text = extract("a.pdf", pdf(*(f"Total for year {n}\n{total}" for n, total in enumerate([400, 75, 310, 9])))).text
    assert all(f"{total}" in text for total in [400, 75, 310, 9])


def test_a_word_split_over_lines_is_mended_and_a_real_hyphen_is_kept():
    text = extract("a.pdf", pdf("The agreement is an agree-\nment and is non-\nexclusive.")).text
    assert text == "The agreement is an agreement and is non-exclusive."


def test_a_typeset_document_loses_the_hyphens_that_only_break_lines():
    page = "A retrieval of a passage is a re-\ntrieval of one pas-\nsage, with syn-\nonyms and non-\nlinear terms"
    assert extract("a.pdf", pdf(page + " of Anglo-\nFrench use.")).text.endswith(
        "retrieval of one passage, with synonyms and non-linear terms of Anglo-French use."
    )


@pytest.mark.parametrize(
    "footer",
    [
        lambda n: f"- {n + 6} -",
        lambda n: ["i", "ii", "iii", "iv"][n],
        lambda n: f"A-{n + 1}",
        lambda n: f"Acme Lease, page {n + 1} of 4",
        lambda n: f"ACME{n + 120:06}",
        lambda n: "Source: Acme Inc, 10-K",
    ],
)
@pytest.mark.parametrize("count", [2, 4])
def test_no_kind_of_footer_breaks_a_clause_even_when_it_is_drawn_first(footer, count):
    lines = textwrap.wrap(CLAUSE, 40)
    each = len(lines) // count
    pages = [
        [(250, 760, footer(n)), *((50, 14 * row, line) for row, line in enumerate(lines[n * each : (n + 1) * each]))]
        for n in range(count)
    ]
    assert CLAUSE in paragraphs("a.pdf", drawn(*pages))


def test_a_heading_that_counts_with_the_pages_is_no_header():
    pages = [[(50, 0, f"Invoice {n}"), (50, 60, f"It is for {n * 7} crates.")] for n in range(1001, 1006)]
    assert extract("a.pdf", drawn(*pages)).text.count("Invoice") == 5


def test_pages_that_differ_only_in_a_sentence_that_names_them_keep_it():
    extracted = extract(
        "a.pdf", pdf(*(f"This is page {n} of the lease.\n" + "It is void.\n" * 20 for n in range(1, 6)))
    )
    assert all(f"page {page.number} of" in extracted.text[page.start : page.end] for page in extracted.pages)


def test_the_column_names_of_a_long_table_stay_above_its_rows():
    def page(number):
        rows = [TABLE[0], *((client, city, f"{fee}.{number}") for client, city, fee in TABLE[1:])]
        return [(50 + 150 * x, 16 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]

    assert paragraphs("a.pdf", drawn(*map(page, range(3))))[::4] == ["Client | City | Fee"] * 3


def test_a_header_is_kept_once_on_its_page_and_heads_no_section():
    pages = ([(50, 0, "STRICTLY PRIVATE"), (50, 60, body)] for body in ("It is low.", "It is due.", "It is late."))
    found = chunks("a.pdf", drawn([(50, 60, "1. Rent")], *pages))
    assert [(chunk.page, chunk.section) for chunk in found if "PRIVATE" in chunk.text] == [(2, "")]
    assert found[-1].section == "1. Rent"


def test_the_page_numbers_of_an_earlier_printing_are_dropped_from_mid_page():
    def page(number):
        lines = [(50, 14 * row, f"{line} {number}") for row, line in enumerate(textwrap.wrap(CLAUSE, 40))]
        return [
            *lines[:4],
            (300, 80, str(number)),
            (50, 120, "SECRET"),
            *((x, y + 110, text) for x, y, text in lines[4:]),
        ]

    text = extract("a.pdf", drawn(*map(page, range(1, 5)))).text
    assert all(" ".join(f"{line} {n}" for line in textwrap.wrap(CLAUSE, 40)) in text for n in range(1, 5))


@pytest.mark.parametrize("order", ["by column", "straight across"])
def test_columns_are_read_one_after_the_other(order):
    lines = [(50 + 270 * (n // 4), 30 + 14 * (n % 4), line) for n, line in enumerate(textwrap.wrap(CLAUSE, 40))]
    lines = lines if order == "by column" else sorted(lines, key=lambda line: line[1])
    assert paragraphs("a.pdf", drawn([*lines, (200, 0, "Services Agreement")])) == ["Services Agreement", CLAUSE]


def test_a_justified_narrow_column_is_no_table():
    def page(canvas):
        text = canvas.beginText(50, 800)
        for line in textwrap.wrap(CLAUSE, 24):
            text.setWordSpace((190 - canvas.stringWidth(line)) / max(line.count(" "), 1))
            text.textLine(line)
        canvas.drawText(text)

    assert paragraphs("a.pdf", drawn(page)) == [CLAUSE]


@pytest.mark.parametrize("order", [lambda cell: cell[1], lambda cell: cell[0], lambda cell: cell[2]])
def test_a_table_is_read_by_rows_in_whatever_order_it_was_drawn(order):
    cells = [(50 + 150 * x, 16 * y, cell) for y, row in enumerate(TABLE) for x, cell in enumerate(row)]
    assert paragraphs("a.pdf", drawn(sorted(cells, key=order))) == [" | ".join(row) for row in TABLE]


def test_addresses_side_by_side_stay_whole():
    blocks = ["Acme Ltd", "1 High Street", "Leeds", "England"], ["Beta Inc", "9 Main Road", "Dover", "Delaware"]
    page = [(50 + 250 * x, 14 * y, line) for x, block in enumerate(blocks) for y, line in enumerate(block)]
    assert " ".join(paragraphs("a.pdf", drawn(page))) == " ".join(blocks[0] + blocks[1])


def test_the_line_numbers_of_a_pleading_are_dropped():
    lines = textwrap.wrap(CLAUSE, 40)
    page = [(30, 24 * n, str(n + 1)) for n in range(25)] + [(60, 24 * n, line) for n, line in enumerate(lines)]
    assert paragraphs("a.pdf", drawn(sorted(page, key=lambda line: line[1]))) == [CLAUSE]


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_page_reads_the_same_whichever_way_it_lies_and_its_watermark_is_set_aside(turn):
    def page(canvas):
        canvas.translate(300, 400)
        canvas.rotate(turn)
        for row, line in enumerate(textwrap.wrap(CLAUSE, 50)):
            canvas.drawString(-150, 100 - 14 * row, line)
        canvas.rotate(45)
        canvas.drawString(0, 40, "DRAFT")

    assert paragraphs("a.pdf", drawn(page)) == [CLAUSE, "DRAFT"]


def test_what_was_typed_into_a_form_stands_in_its_sentence():
    def page(canvas):
        canvas.drawString(50, 700, "The rent is")
        canvas.acroForm.textfield(name="rent", value="900 pounds", x=115, y=695, width=80, height=16)
        canvas.drawString(200, 700, "a month.")

    assert extract("a.pdf", drawn(page)).text == "The rent is 900 pounds a month."


@pytest.mark.parametrize("program", ["chromium", "libreoffice"])
def test_right_to_left_text_is_in_reading_order_with_its_numbers_and_latin_words(program):
    assert extract("a.pdf", (SAMPLES / f"arabic-{program}.pdf").read_bytes()).text.split("\n\n") == [
        "مدة العقد ثلاث سنوات، تبدأ من 2025/03/01 (بإذن الله).",
        "قيمة الإيجار 4,500 درهم تدفع إلى Acme Trading Ltd بنسبة 5% أو ١٢٣ ديناراً.",
        "החוזה תקף 3 שנים.",
        "The tenant is شركة النور للتجارة of Dubai.",
        "البند | المدفوع | الباقي",
        "رسوم الماء | | 725",
    ]


def test_a_space_with_no_width_after_a_ligature_splits_no_word():
    def page(canvas):
        canvas.setFont("Times-Roman", 12)
        canvas.drawString(50, 700, "Il faut défi ")
        canvas.drawString(50 + canvas.stringWidth("Il faut défi"), 700, "nir le défi du staff ici.")

    assert extract("a.pdf", drawn(page)).text == "Il faut définir le défi du staff ici."


def test_pages_are_right_across_the_reopenings_of_a_long_file():
    extracted = extract("a.pdf", pdf(*(f"The mark is m{n}x." for n in range(1, 121))))
    assert [extracted.text[p.start : p.end] for p in extracted.pages] == [f"The mark is m{n}x." for n in range(1, 121)]


def test_real_contracts_keep_their_labelled_clauses_in_one_piece():
    folder = ROOT.parent / "shared" / "data" / "cuad"
    if not folder.is_dir():
        pytest.skip("the CUAD contracts are not at ../shared")
    files = {path.stem: path for path in (folder / "pdf").iterdir()}
    whole = []
    for split in folder.glob("*.jsonl.gz"):
        with gzip.open(split) as lines:
            contracts = [each for each in map(json.loads, lines) if each["name"].removesuffix(".txt") in files]
        for contract in contracts:
            text = re.sub(r"\W", "", extract("a.pdf", files[contract["name"].removesuffix(".txt")].read_bytes()).text)
            quotes = [quote for clause in contract["clauses"].values() for quote in clause["quotes"]]
            whole += [re.sub(r"\W", "", quote) in text for quote in quotes]
    assert sum(whole) > 0.99 * len(whole) > 400
