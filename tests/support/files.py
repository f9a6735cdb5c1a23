"""Makes the files that tests ingest."""

import io
import zipfile
from pathlib import Path

import docx
import pypdfium2
from reportlab.pdfgen import canvas

from citebus.services.ingest.options import Options, options_from
from citebus.services.ingest.readers import read
from citebus.services.ingest.service import load_chunker
from citebus.settings import Settings

SAMPLES = Path(__file__).parents[1] / "services" / "ingest" / "samples"


def pdf(*pages, password=None):
    """A page is its lines in one string, or an image."""
    out = io.BytesIO()
    document = canvas.Canvas(out, encrypt=password)
    for page in pages:
        if isinstance(page, str):
            for row, line in enumerate(page.split("\n")):
                document.drawString(50, 800 - 16 * row, line)
        else:
            document.drawInlineImage(page, 50, 500)
        document.showPage()
    document.save()
    return out.getvalue()


def word(build):
    build(document := docx.Document())
    return saved(document)


def extract(name, content, **settings):
    data = content.encode() if isinstance(content, str) else content
    return read(name, io.BytesIO(data), Options(**options_from(Settings(**settings))))


def chunks(name, content, **settings):
    return load_chunker(Settings(**settings)).chunk(name, extract(name, content, **settings))[1]


def drawn(*pages):
    """A PDF. A page is a function of the canvas, or (x, y, text) in the order in which they are drawn."""
    out = io.BytesIO()
    document = canvas.Canvas(out)
    for page in pages:
        if callable(page):
            page(document)
        else:
            for x, y, text in page:
                document.drawString(x, 800 - y, text)
        document.showPage()
    document.save()
    return out.getvalue()


def scan(text, turn=0):
    """A page for `drawn` that is only a picture of the text."""
    with pypdfium2.PdfDocument(pdf(text)) as printed:
        image = printed[0].render(2, grayscale=True, crop=(0, 700, 200, 0)).to_pil().rotate(turn, expand=True)

    def draw(page):
        page.setPageSize(size := (image.width / 2, image.height / 2))
        page.drawInlineImage(image, 0, 0, *size)

    return draw


def saved(document):
    document.save(out := io.BytesIO())
    return out.getvalue()


def odt(body, styles=""):
    content = f"<d><automatic-styles>{styles}</automatic-styles><body><text>{body}</text></body></d>"
    return zipped({"content.xml": content})


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def paragraphs(name, content, **settings):
    extracted = extract(name, content, **settings)
    return [extracted.text[each.start : each.end] for each in extracted.paragraphs]


def rows(name, content):
    """The rows of its tables, each with the names of its columns."""
    extracted = extract(name, content)
    found = (each for each in extracted.paragraphs if each.columns is not None)
    return [(extracted.text[each.start : each.end], each.columns) for each in found]
