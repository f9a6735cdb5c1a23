"""Plain text, which is stored as it is."""

from typing import BinaryIO

from citebus.text.decoding import decode

from ..extracted import Extracted, printable
from ..lines import find_paragraphs
from ..options import Options


def read_text(file: BinaryIO, options: Options) -> Extracted:
    return from_text(options.bounded(decode(file.read(), options.legacy_encoding)))


def from_text(text: str) -> Extracted:
    text = printable(text)
    return Extracted(text, find_paragraphs(text))
