"""DOC, XLS, PPT and MSG."""

import gzip

import pytest

from citebus.services.ingest.readers.effects import STRUCK_WARNING
from tests.support.files import SAMPLES, chunks, extract, paragraphs, rows, word

NAMES = "Region | Grade | Paid out | Paid in"
LINES = [NAMES, "North | Junior | 410", "North | Senior | | 725", "South | Lead | Waived | Waived"]


def sample(name):
    return name, (SAMPLES / name).read_bytes()


def test_doc_leaves_out_what_is_struck_hidden_or_deleted_and_takes_no_bold_figure_for_a_raised_one():
    assert paragraphs(*sample("terms.doc")) == [
        "Terms",
        "Pay within 60 days. The fee is £250^2.",
        "The limit is 10^5 per m³ of H₂O from the 1st of May, or 400.",
        "The rent is £900.",
        *LINES,
        "That is all.",
    ]
    assert extract(*sample("terms.doc")).warnings == [STRUCK_WARNING]


def test_doc_says_that_its_ticks_were_not_read():
    [warning] = extract(*sample("form.doc")).warnings
    assert "tick boxes and drop-downs were not read" in warning


def test_xls_has_its_signs_dates_effects_and_filtered_rows():
    lines = [*LINES, "East | Lead | -900.00", "West | 10^5 | 2025-04-03 | 12.5%"]
    assert rows(*sample("fees.xls")) == [(line, NAMES) for line in lines]
    struck, hidden = extract(*sample("fees.xls")).warnings
    assert (struck, "Secret" in hidden) == (STRUCK_WARNING, True)


def test_each_slide_of_ppt_is_a_page_with_its_notes():
    extracted = extract("a.ppt", gzip.decompress(sample("plan.ppt.gz")[1]))
    first, second = (extracted.text[page.start : page.end] for page in extracted.pages)
    assert (first[:20], first[-7:], second[:6]) == ("Plan\n\nMake 10^5 cups", "Say it.", "Region")


def test_msg_gives_its_headers_its_richest_body_and_its_attachments():
    first, *attached = chunks(*sample("lease.msg"))
    assert first.text.split("\n\n") == [
        "Subject: Kiln lease",
        'From: "Orla Venn"',
        'To: "Renn, Tobias" <renn@example.org>',
        "Cc: Zoë Strake <zoe@example.org>",
        "Date: Sun, 04 May 2025 09:00:00 +0000",
        "Pay £900 within 60 days.",
    ]
    assert [(chunk.section, chunk.text.split("\n")[-1]) for chunk in attached] == [
        ("Attachment: fees.csv > Item | Fee", "Kiln | 900"),
        ("Attachment: Earlier offer", "The rent is 850."),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.doc", rb"{\rtf1 It is low.\par}"),
        ("a.doc", word(lambda document: document.add_paragraph("It is low."))),
        ("a.doc", "MIME-Version: 1.0\nContent-Type: text/html\n\n<p>It is low.</p>"),
        ("a.xls", "<table><tr><td>It is low.</td></tr></table>"),
    ],
    ids=["rtf", "docx", "web archive", "html"],
)
def test_another_format_under_an_old_ending_is_read_as_what_it_is(name, content):
    assert extract(name, content).text == "It is low."
