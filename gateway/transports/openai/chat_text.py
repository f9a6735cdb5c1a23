"""An answer as the Markdown that a chat window shows. Most show nothing else, so the sources are in it."""

import re

from citebus.v1.artifacts_pb2 import Citation, Passage
from citebus.v1.query_pb2 import AskResult

_RULE = "\n\n---\n\n"
_SOURCES, _WARNINGS = "Sources:", "Warnings:"
_FOOTER = re.compile(f"{_RULE}(?:{_SOURCES}|{_WARNINGS})\n")
# An underscore inside a word is no markup, and file names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


def footer(result: AskResult) -> str:
    sources = [f"[{each.number}] {_source(each, each.quote, result.answer)}" for each in result.citations]
    sources += [_source(hit, hit.text, result.answer) for hit in result.hits]
    lists = {_SOURCES: sources, _WARNINGS: [_as_text(warning) for warning in result.warnings]}
    blocks = ["\n- ".join([heading, *items]) for heading, items in lists.items() if items]
    return _RULE + "\n\n".join(blocks) if blocks else ""


def without_footer(content: str) -> str:
    return _FOOTER.split(content, maxsplit=1)[0]


def without_images(before: str, piece: str) -> str:
    """A window would fetch an image that a document names. `before` is the text that has been sent already."""
    last = before[-1:]
    return (last + piece).replace("![", "! [")[len(last) :]


def _source(source: Citation | Passage, quote: str, answer: str) -> str:
    page = f"page {source.page}" if source.page else ""
    place = ", ".join(filter(None, (source.document, page, source.section)))
    return _as_text(place if " ".join(quote.split()) in answer else f"{place}: “{quote}”")


def _as_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
