"""What a reader takes from a file."""

import re
from dataclasses import dataclass, field

from citebus.v1.artifacts_pb2 import Page

# Control characters would reach terminals and spreadsheets, and PostgreSQL refuses NUL.
_UNPRINTABLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\ud800-\udfff\ufeff]")
_LINE_ENDS = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")


@dataclass(frozen=True, slots=True)
class Paragraph:
    start: int
    end: int
    # 1 to 6 where the file marks it as a heading.
    heading_level: int = 0


@dataclass
class Extracted:
    text: str
    paragraphs: list[Paragraph]
    title: str = ""
    pages: list[Page] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", _LINE_ENDS.sub("\n", text))
