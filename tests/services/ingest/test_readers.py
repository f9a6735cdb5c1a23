import copy

import pytest
from docx.oxml import OxmlElement

from citebus.errors import InvalidInputError
from tests.support.files import SAMPLES, chunks, extract, pdf, word, zipped

PRICE = "The café’s fee is £500 – or 580 €.\nSeñor Müller agrees."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(encoding, line_end):
    assert extract("A.TXT", PRICE.replace("\n", line_end).encode(encoding)).text == PRICE


def test_another_code_page_is_a_setting():
    text = "Договор вступает в силу с момента подписания."
    assert extract("a.txt", text.encode("cp1251"), ingest={"legacy_encoding": "cp1251"}).text == text


@pytest.mark.parametrize(
    ("head", "text", "encoding"),
    [("", "£5 or 6 €", "cp1252"), ("", "£5 or 6 €", "utf-16"), ('<meta charset="iso-8859-2">', "zażółć", "iso-8859-2")],
)
def test_html_is_decoded_as_it_says_or_else_as_text_is(head, text, encoding):
    assert extract("a.html", f"<html>{head}<p>The fee is {text}</p>".encode(encoding)).text == f"The fee is {text}"


def test_html_gives_what_a_reader_sees():
    page = """<title>Terms</title><style>p{}</style><nav><button>Menu</button></nav><script>x()</script>
        <h2>Fees</h2><p>Pay <b>with</b>in\n 30&nbsp;days<br>or &lt;else&gt;.</p><p hidden>Unseen</p>
        <ol start="4"><li><p>Fourth</p></li><li>Fifth<ol type="i"><li value="4">Inner</li></ol></li></ol>
        <table><tr><th>Item</th><th>Price</th></tr><tr><td><p>Tea</p></td><td>£2</td></tr></table>"""
    extracted = extract("a.html", page)
    assert extracted.title == "Terms"
    assert extracted.text.split("\n\n") == [
        *("Fees", "Pay within 30 days\nor <else>.", "4. Fourth", "5. Fifth", "iv. Inner", "Item | Price", "Tea | £2")
    ]


def test_html_may_nest_very_deeply():
    assert extract("a.html", "<div>" * 3000 + "Deep down.").text == "Deep down."


def test_markdown_keeps_placeholders_and_front_matter_is_no_heading():
    [chunk] = chunks("a.md", "---\nowner: Legal\n---\nDear <Customer name>, pay **now**.")
    assert (chunk.section, chunk.text) == ("", "owner: Legal\n\nDear <Customer name>, pay now.")


def test_markdown_that_was_copied_from_a_page_or_a_terminal_keeps_its_headings():
    [chunk] = chunks("a.md", "#\xa0Lease\n\n\x1b[32m##\xa0Rent\x1b[0m\n\nPay\x00 now.")
    assert (chunk.section, chunk.text) == ("Rent", "Lease\n\nRent\n\nPay now.")


def test_word_gives_headings_tables_and_tracked_changes_as_accepted():
    def build(document):
        document.add_heading("Lease", 0)
        document.add_heading("Rent", 1)
        paragraph = document.add_paragraph("The rent is ")
        for change, text in ("w:del", "£800"), ("w:ins", "£900."):
            run = paragraph.add_run(text)._r
            paragraph._p.append(wrapper := OxmlElement(change))
            wrapper.append(copy.deepcopy(run))
            paragraph._p.remove(run)
        left, right = document.add_table(1, 2).rows[0].cells
        left.text, right.text = "Deposit", "£1,800"

    last = chunks("a.docx", word(build))[-1]
    assert (last.section, last.text) == ("Rent", "Lease\n\nRent\n\nThe rent is £900.\n\nDeposit | £1,800")


@pytest.mark.parametrize(
    ("name", "content", "limits", "cause"),
    [
        ("a.pdf", pdf("Text.", password="secret"), {}, "encrypted.*password"),
        ("a.pdf", pdf("Text.")[:200], {}, "damaged"),
        ("a.pdf", b"only text", {}, "not a PDF"),
        ("a.pdf", pdf("One.", "Two."), {"pages": 1}, "CITEBUS_LIMITS__PAGES"),
        ("a.docx", bytes.fromhex("d0cf11e0a1b11ae1"), {}, "password-protected"),
        ("a.docx", word(lambda d: d.add_paragraph("Text."))[:3000], {}, "damaged"),
        ("a.docx", word(lambda d: None), {}, "no text"),
        ("a.docx", word(lambda d: None), {"unpacked_bytes": 1000}, "CITEBUS_LIMITS__UNPACKED_BYTES"),
        ("a.txt", bytes(range(256)) * 8, {}, "binary"),
        ("a.html", bytes(range(256)) * 8, {}, "binary"),
        ("a.txt", " \n\u200b\n", {}, "no text"),
        ("a.html", "<script>x()</script>", {}, "no text"),
        ("a.txt", "FIRST\n\nOne thing.\n\nSECOND\n\nAnother.", {"chunks": 1}, "CITEBUS_LIMITS__CHUNKS"),
        ("a.xyz", "Text.", {}, "cannot read .xyz"),
        ("a.pages", "Text.", {}, "Save it as DOCX"),
        ("a.doc", "Text.", {}, "is not DOC"),
        ("a.doc", (SAMPLES / "terms.doc").read_bytes()[:3000], {}, "damaged"),
        ("a.doc", (SAMPLES / "fees.xls").read_bytes(), {}, "is not DOC"),
        ("a.xls", (SAMPLES / "fees.xls").read_bytes()[:3000], {}, "damaged"),
        ("a.ppt", (SAMPLES / "terms.doc").read_bytes(), {}, "is not PPT"),
        ("a.msg", (SAMPLES / "terms.doc").read_bytes(), {}, "not an Outlook message"),
        ("a.msg", "Text.", {}, "not an Outlook message"),
        ("a.png", "Text.", {}, "not a PNG, JPEG or TIFF"),
        ("a.docx", zipped({"other.txt": "Text."}), {}, "is not DOCX"),
        ("a.odt", zipped({"content.xml": "<a><b></a>"}), {}, "damaged"),
        ("a.odt", zipped({"META-INF/manifest.xml": "<a><encryption-data/></a>"}), {}, "encrypted.*password"),
        ("a.pptx", zipped({"other.xml": "<a/>"}), {}, "is not PPTX"),
        ("a.xlsx", bytes.fromhex("d0cf11e0a1b11ae1"), {}, "password-protected"),
        ("a.xlsx", zipped({"a.xml": "x" * 2000}), {"unpacked_bytes": 1000}, "CITEBUS_LIMITS__UNPACKED_BYTES"),
        ("a.rtf", "Only text.", {}, "is not RTF"),
        ("a.csv", 'name,note\n\nAcme,"never closed\nBeta,fine\n', {}, "line 3 is never closed"),
        ("a.eml", "Only text.", {}, "not an e-mail"),
        ("a.eml", "Content-Type: application/pkcs7-mime\n\nMIAG", {}, "encrypted"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(name, content, limits, cause):
    with pytest.raises(InvalidInputError, match=cause):
        chunks(name, content, limits=limits)
