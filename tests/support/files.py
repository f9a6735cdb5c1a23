"""Makes the files that tests ingest."""

import io

import docx
from reportlab.pdfgen import canvas

from citebus.services.ingest.options import Options, options_from
from citebus.services.ingest.readers import read
from citebus.services.ingest.service import load_chunker
from citebus.settings import Settings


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
    document, out = docx.Document(), io.BytesIO()
    build(document)
    document.save(out)
    return out.getvalue()


def extract(name, content, **settings):
    data = content.encode() if isinstance(content, str) else content
    return read(name, io.BytesIO(data), Options(**options_from(Settings(**settings))))


def chunks(name, content, **settings):
    return load_chunker(Settings(**settings)).chunk(name, extract(name, content, **settings))[1]
