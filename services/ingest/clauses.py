"""How numbered clauses and headings look when nothing marks them up."""

import re

# "ARTICLE IV", "Section 7.2", "7.2", "7." or "(a)".
LABEL = re.compile(
    r"""
    (?: (?i:article|section|clause|part|chapter|(?P<attachment>schedule|exhibit|annex|appendix))\s+
            (?P<named>\d{1,3}(?:\.\d{1,3})*|[IVXL]{1,6}|[A-Z])\b[.:]?
      | (?:§\s*)?(?P<number>\d{1,2}(?:\.\d{1,3})+\.?|\d{1,3}[.)]|[IVX]{1,5}\.|\d\d?(?=\s+[A-Z]{4}))
            (?=\s|$|[A-Z][A-Za-z])
      | (?P<item>\((?:[a-zA-Z]|[ivx]{1,5}|\d{1,2})\)|[a-z][.)](?=\s))
    )\s*(?:[-–—]\s+)?
    """,
    re.VERBOSE,
)

_MINOR_WORDS = frozenset(
    "a after against an and as at between by for from in not of on or the to under upon with without".split()  # noqa: SIM905
)
_NOT_IN_CAPTIONS = re.compile(r"[,;]$|: |[|$€£%]|\b(?:SHALL|MUST|IS|ARE)\b")
LONGEST_HEADING_WORDS = 10


def is_caption(text: str) -> bool:
    """A few words in capitals or title case."""
    if len(text) > 100 or _NOT_IN_CAPTIONS.search(text):
        return False
    words = re.findall(r"[^\W\d_][\w'’-]*", text)
    return (
        0 < len(words) <= LONGEST_HEADING_WORDS
        and words[0][0].isupper()
        and words[-1] not in _MINOR_WORDS
        and all(word[0].isupper() or word in _MINOR_WORDS for word in words)
    )
