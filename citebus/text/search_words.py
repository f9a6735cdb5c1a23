"""The tokens by which a keyword search matches a query with a text. Their order means nothing."""

import re

from citebus.text.numbers import take_numbers
from citebus.text.words import content_terms, terms

# Left where it is, a raised digit would become part of the number before it.
_RAISED_OR_LOWERED = re.compile("(?<=\\d)(?=[\u00b2\u00b3\u00b9\u2070-\u2089])")
# Vowel marks, and the stroke that stretches a word.
_ARABIC_MARKS = re.compile("[\u0640\u064b-\u065f\u0670]")
# Writers leave the hamza off an alef, and the dots off a final yeh or teh marbuta.
_ARABIC_LETTERS = str.maketrans("\u0622\u0623\u0625\u0671\u0649\u0629", "\u0627\u0627\u0627\u0627\u064a\u0647")
# "Al", alone or joined to "and", "so", "with", "like" or "for".
_ARABIC_ARTICLE = re.compile("\\b(?:[\u0648\u0641]?(?:[\u0628\u0643]?\u0627\u0644|\u0644\u0644))+(?=\\w\\w)")
# A word of Chinese or Japanese is mostly two characters.
_UNSPACED_PAIR = re.compile("(?=([\u3040-\u30ff\u3400-\u9fff]{2}))")


def text_words(text: str) -> list[str]:
    rest, tokens = _prepared(text)
    return terms(rest) + tokens


def query_words(query: str) -> list[str]:
    """Each once. The words that only hold a sentence together count only when there are no others."""
    rest, tokens = _prepared(query)
    return list(dict.fromkeys(content_terms(rest) + tokens or terms(rest)))


def _prepared(text: str) -> tuple[str, list[str]]:
    """Gives what is left to be split into words, and the tokens that are finished."""
    rest, tokens = take_numbers(text)
    if rest.isascii():
        return rest, tokens
    rest = _RAISED_OR_LOWERED.sub(" ", rest)
    rest = _ARABIC_MARKS.sub("", rest).translate(_ARABIC_LETTERS)
    return _ARABIC_ARTICLE.sub("", rest), tokens + _UNSPACED_PAIR.findall(rest)
