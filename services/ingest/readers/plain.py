"""Plain text, which is stored as it is."""

from citebus.settings import Settings
from citebus.text.decoding import decode

from ..extracted import Extracted, printable
from ..lines import find_paragraphs


def read_text(data: bytes, settings: Settings) -> Extracted:
    text = printable(decode(data, settings.ingest.legacy_encoding))
    return Extracted(text, find_paragraphs(text))
