"""Pages that are pictures."""

import os
import shutil

import pytest
from PIL import Image

from citebus.errors import InvalidInputError
from tests.support.files import drawn, extract, pdf, scan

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
