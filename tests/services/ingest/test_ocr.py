"""Pages that are pictures."""

import io
import os
import shutil

import pypdfium2
import pytest
from PIL import Image

from citebus.errors import InvalidInputError
from citebus.services.ingest.readers.effects import STRUCK_WARNING
from tests.support.files import drawn, extract, paragraphs, pdf, rows, scan
from tests.support.tables import Table, as_pdf

NOTICE = "The tenant shall give the landlord notice of\nninety days before the lease ends."
TYPED = [(50, 0, "The rent is low.")]


@pytest.fixture
def tesseract():
    if not shutil.which("tesseract"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("tesseract is not on PATH")


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The only folder on PATH."""
    monkeypatch.setenv("PATH", str(tmp_path))
    return tmp_path


def test_a_scan_is_read_whichever_way_it_lies(tesseract):
    extracted = extract("a.pdf", drawn(TYPED, *(scan(NOTICE, turn) for turn in (0, 90, 180, 270))))
    texts = [extracted.text[page.start : page.end] for page in extracted.pages]
    assert (texts, extracted.warnings) == (["The rent is low.", *[NOTICE.replace("\n", " ")] * 4], [])


def test_a_stamp_on_a_scan_does_not_pass_for_its_text_and_is_read_once(tesseract):
    def stamped(page):
        scan(NOTICE)(page)
        page.drawString(50, 20, "Envelope 4411")

    assert extract("a.pdf", drawn(stamped)).text == NOTICE.replace("\n", " ") + "\n\nEnvelope 4411"


def picture(file, crop=(0, 700, 200, 0)):
    with pypdfium2.PdfDocument(file) as printed:
        return printed[0].render(200 / 72, grayscale=True, crop=crop).to_pil().convert("L")


def as_file(image, kind, **options):
    image.save(out := io.BytesIO(), kind, **options)
    return out.getvalue()


def among_typed_lines(page):
    page.setPageSize((420, 400))
    for row in range(8):
        page.drawString(20, 380 - 14 * row, f"This is a true copy of paper {row}, as the records office keeps it.")
    page.drawInlineImage(picture(pdf(NOTICE)), 10, 100, 395, 142)
    page.drawString(20, 40, "Signed by the clerk.")


def test_a_scan_among_typed_lines_is_read_in_its_place(tesseract):
    *typed, scanned, last = paragraphs("a.pdf", drawn(among_typed_lines))
    assert (" ".join(typed).count("true copy"), scanned, last) == (8, NOTICE.replace("\n", " "), "Signed by the clerk.")


def test_without_tesseract_a_scan_among_typed_lines_gets_a_warning(programs):
    extracted = extract("a.pdf", drawn(among_typed_lines))
    assert ("true copy" in extracted.text, "need OCR" in extracted.warnings[0]) == (True, True)


def test_a_logo_on_a_typed_page_needs_no_ocr(programs):
    def page(canvas):
        canvas.drawString(50, 700, "The rent is low.")
        canvas.drawInlineImage(Image.new("L", (150, 60)), 50, 750)

    assert extract("a.pdf", drawn(page)).warnings == []


def test_a_line_that_is_struck_out_on_a_scan_is_left_out(tesseract):
    def page(canvas):
        canvas.drawString(50, 800, "The tenant shall insure the building.")
        canvas.line(50, 803.5, 240, 803.5)
        canvas.drawString(50, 770, "The landlord shall repair the roof.")
        canvas.line(50, 768, 230, 768)

    extracted = extract("a.png", as_file(picture(drawn(page)), "PNG", dpi=(200, 200)))
    assert (extracted.text, extracted.warnings) == ("The landlord shall repair the roof.", [STRUCK_WARNING])


@pytest.mark.parametrize(("ruled", "shade", "angle"), [(True, 0.6, 0.8), (True, 0.15, 90), (False, 0.7, 0)])
def test_a_scanned_table_keeps_its_shaded_names_and_its_lone_figures(tesseract, ruled, shade, angle):
    grid = [["Team", "Drivers", "Total hours"], ["Morning", "4", "32"], ["Evening", "", "8"], ["Night", "3", "24"]]
    table = Table(grid)
    image = picture(as_pdf(table, ruled=ruled, shade=shade), crop=(100, 660, 100, 60))
    image = image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    assert rows("a.jpg", as_file(image, "JPEG", dpi=(200, 200))) == [(line, table.names) for line in table.lines]


def test_each_picture_of_a_fax_is_a_page(tesseract):
    pages = [picture(pdf(text)) for text in (NOTICE, "The rent is due in May.")]
    squat = [page.resize((page.width, page.height // 2)) for page in pages]
    first, second = (page.point(lambda grey: 255 * (grey > 150)).convert("1") for page in squat)
    file = as_file(first, "TIFF", save_all=True, append_images=[second], dpi=(200, 100))
    extracted = extract("a.tif", file)
    texts = [extracted.text[page.start : page.end] for page in extracted.pages]
    assert texts == [NOTICE.replace("\n", " "), "The rent is due in May."]


def test_a_picture_with_a_clear_background_is_read_as_on_white(tesseract):
    ink = picture(pdf(NOTICE)).point(lambda grey: 255 - grey)
    image = Image.new("RGBA", ink.size)
    image.putalpha(ink)
    assert extract("a.png", as_file(image, "PNG")).text == NOTICE.replace("\n", " ")


def test_a_picture_with_no_words_is_unreadable_and_a_scan_of_a_blank_page_is_not(tesseract):
    extracted = extract("a.pdf", pdf("Text.", Image.new("L", (300, 300)), Image.new("L", (300, 300), 245)))
    assert [page.unreadable for page in extracted.pages] == [False, True, False]
    assert "cannot be searched: 2. OCR found no legible text" in extracted.warnings[0]


@pytest.mark.parametrize("languages", ["xyz", "eng+xyz"])
def test_a_language_that_is_not_installed_is_named(tesseract, languages):
    with pytest.raises(InvalidInputError, match=r"xyz \(CITEBUS_INGEST__OCR_LANGUAGES\)\. Install"):
        extract("a.pdf", drawn(scan(NOTICE)), ingest={"ocr_languages": languages})


def test_without_tesseract_a_scan_is_refused_with_the_remedy(programs):
    with pytest.raises(InvalidInputError, match=r"need OCR, and Tesseract is not installed.*apt install"):
        extract("a.pdf", drawn(scan(NOTICE)))


def test_a_page_that_tesseract_fails_on_is_unreadable(programs):
    (programs / "tesseract").write_text("#!/bin/sh\nexit 3\n")
    (programs / "tesseract").chmod(0o700)
    extracted = extract("a.pdf", drawn(TYPED, scan(NOTICE)))
    assert ([page.unreadable for page in extracted.pages], "status 3" in extracted.warnings[0]) == ([False, True], True)


async def test_unreadable_pages_are_stored_and_can_be_read_again_once_there_is_ocr(tesseract, system, monkeypatch):
    async def unreadable():
        return [page.unreadable for page in (await system.client.read("lease.pdf")).pages]

    lease = drawn(TYPED, scan(NOTICE), [])
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        [warning] = (await system.add("lease.pdf", lease)).warnings
    assert ("--reread" in warning, await unreadable()) == (True, [False, True, False])
    await system.start("ingest")
    assert (await system.add("lease.pdf", lease, reread=True)).change == "replaced"
    assert await unreadable() == [False, False, False]
