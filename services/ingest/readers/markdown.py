"""Markdown, read as the HTML that it stands for."""

import re
from typing import BinaryIO

from markdown_it import MarkdownIt

from citebus.text.decoding import decode

from ..extracted import Extracted, printable
from ..options import Options
from .html import from_html

_FRONT_MATTER = re.compile(r"\A---\n(\w[\w -]*:.*?)\n---\n", re.DOTALL)
# Markdown has no marks of its own for some effects, so authors write these tags. In code they stay text.
_CODE_OR_EFFECT = re.compile(r"<code.*?</code>|&lt;(del|s|strike|ins|sup|sub)&gt;(.{0,5000}?)&lt;/\1&gt;", re.DOTALL)


def read_markdown(file: BinaryIO, options: Options) -> Extracted:
    # Text copied from a web page has no-break spaces, after which a "#" would be no heading.
    source = printable(decode(file.read(), options.legacy_encoding)).replace("\xa0", " ")
    # Left alone, front matter would be a heading. With HTML on, "<Customer name>" would vanish as a tag.
    source = _FRONT_MATTER.sub(r"```\n\1\n```\n", source)
    markup = MarkdownIt("js-default", {"html": False}).render(source)
    return from_html(_CODE_OR_EFFECT.sub(_as_tag, markup))


def _as_tag(found: re.Match[str]) -> str:
    return f"<{found[1]}>{found[2]}</{found[1]}>" if found[1] else found[0]
