import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citebus.models.files import ModelFiles
from citebus.services.ingest.service import load_chunker
from citebus.settings import ModelSettings, Settings
from citebus.text.passages import labelled, text_at
from tests.support.files import chunks, extract, pdf

CHUNKER = load_chunker(Settings())
TOKENIZER = ModelFiles(ModelSettings().embedding).tokenizer(None)
PARTS = [
    *("\n", "\n\n", " ", ". ", "; ", "\t", "\u200b", "😀", "é", "合同。", '"', "(", "7.2 ", "(a) ", "# ", "## "),
    *("ARTICLE IV", "Governing Law", "TERM", "the party shall pay", "Inc. ", "word " * 150, "a-" * 300, "z" * 2500),
]


def sections(text, name="a.txt"):
    """Each sentence's last word, and the section that it is in."""
    return {
        text_at(chunk, span.start, span.end).split()[-1]: chunk.section
        for chunk in chunks(name, text)
        for span in chunk.sentences
    }


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PARTS), max_size=40), st.sampled_from(["a.txt", "a.md", "Long Name " * 40 + ".txt"]))
def test_chunks_fit_the_model_keep_their_offsets_and_lose_no_word(parts, name):
    extracted = extract(name, "".join(parts) + "\n\nThe end.")
    title, found = CHUNKER.chunk(name, extracted)
    position = 0
    for chunk in found:
        assert chunk.start >= position
        assert not re.search(r"\w", extracted.text[position : chunk.start])
        assert chunk.text == extracted.text[chunk.start : chunk.end]
        assert re.search(r"\w", chunk.text)
        assert len(TOKENIZER.encode(labelled(title, chunk.section, chunk.text)).ids) <= 256
        assert all(chunk.start <= span.start < span.end <= chunk.end for span in chunk.sentences)
        position = chunk.end
    assert position == len(extracted.text)


def test_chunks_end_where_sentences_do():
    found = chunks("a.txt", " ".join(f"Acme Inc. pays Mr. Lee $5.50 under Sec. {n} of it." for n in range(60)))
    assert len(found) > 3
    assert all(chunk.text.startswith("Acme") and chunk.text.endswith("of it.") for chunk in found)


def test_the_clauses_of_a_plain_contract_give_the_heading_path():
    assert sections(
        "SUPPLY AGREEMENT\nThis is the preamble.\nARTICLE 7\nTERM AND TERMINATION\n7.1 Term. It lasts a year.\n"
        "7.2 Early termination. Either party may leave.\n(a) For Cause. After a breach.\n7.3 Nobody owes a penalty.\n"
        "8 NOTICES\n8.1 Address. Write to us.\nLONDON EC2\nor send an email.\n8.2 Timing. It is slow. "
        "8.3 Language. Use English.\n9.1 Law. It is Scots."
    ) == {
        "preamble.": "",
        "year.": "ARTICLE 7 TERM AND TERMINATION > 7.1 Term",
        "leave.": "ARTICLE 7 TERM AND TERMINATION > 7.2 Early termination",
        "breach.": "ARTICLE 7 TERM AND TERMINATION > 7.2 Early termination > (a) For Cause",
        "penalty.": "ARTICLE 7 TERM AND TERMINATION",
        "us.": "8 NOTICES > 8.1 Address",
        "email.": "LONDON EC2",
        "slow.": "8 NOTICES > 8.2 Timing",
        "English.": "8 NOTICES > 8.3 Language",
        "Scots.": "9.1 Law",
    }


def test_marked_headings_give_the_heading_path():
    text = "# Policy\n\n## Travel\n\n### Rail\n\nGo by train.\n\n### Air\n\nRarely fly.\n\n## Gifts\n\nRefuse cash."
    assert sections(text, "a.md") == {"train.": "Travel > Rail", "fly.": "Travel > Air", "cash.": "Gifts"}


def test_a_wrapped_sentence_is_one_sentence():
    text = "The Supplier shall deliver the goods to the address that is given in Section\n7.2 of this\nagreement."
    [chunk] = chunks("a.txt", text)
    assert [(span.start, span.end) for span in chunk.sentences] == [(0, len(text))]


def test_a_table_of_contents_holds_no_sentence_to_quote():
    assert sections("1. Fees 2\n2. Governing Law ..... 7\n\n1. Fees\nPay promptly.") == {"promptly.": "1. Fees"}


def test_a_chunk_knows_each_page_that_it_touches():
    [chunk] = chunks("a.pdf", pdf("", "The rent is due", "on Monday."))
    assert (chunk.page, [page.number for page in chunk.pages]) == (2, [2, 3])


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("leases/AcmeCorp_2024-01.txt", "OFFICE LEASE\n\nPay rent.", "leases Acme Corp 2024-01: OFFICE LEASE"),
        ("Mutual%20NDA.txt", "Keep it secret.", "Mutual NDA"),
        ("ACMEWIDGETSINC.txt", "Acme Widgets sells.", "ACME WIDGETS INC"),
        ("policy.md", "# Travel Policy\n\nGo.", "Travel Policy"),
    ],
)
def test_the_title_has_the_words_that_people_call_a_document_by(name, text, title):
    assert CHUNKER.chunk(name, extract(name, text))[0] == title


def test_the_clauses_of_an_exhibit_are_shown_to_be_in_it():
    assert sections(
        "Exhibit 10.2\n1. Law. It is Scots.\n2. Form. It is set out in the following place.\nExhibit A\n"
        "3. End. That is all.\nEXHIBIT A\n1. Law. It is French."
    ) == {
        "Scots.": "1. Law",
        "place.": "2. Form",
        "all.": "3. End",
        "French.": "EXHIBIT A > 1. Law",
        "10.2": "",
    }
