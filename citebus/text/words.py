"""Words in the form in which they are compared: lower case, unaccented and stemmed."""

import unicodedata

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = rf"[{_UNSPACED}]|[\p{{L}}\p{{M}}\p{{N}}--{_UNSPACED}]+"

_STOPWORDS = """
    a about an and any are as at be been being by can could d did do does for from had has have he her
    his how i if in into is it its ll m may me might must my of on or our please re s say says shall she
    should so such t tell than that the their them then there these they this those to under ve was
    we were what when where which who whom whose why will with would you your
"""


def _builder() -> TextAnalyzerBuilder:
    builder = TextAnalyzerBuilder(Tokenizer.regex(_WORD)).filter(Filter.remove_long(80))
    return builder.filter(Filter.lowercase()).filter(Filter.ascii_fold())


_ALL = _builder().filter(Filter.stemmer("english")).build()
_CONTENT = _builder().filter(Filter.custom_stopword(_STOPWORDS.split())).filter(Filter.stemmer("english")).build()


def terms(text: str) -> list[str]:
    return _ALL.analyze(unicodedata.normalize("NFKC", text))


def content_terms(text: str) -> list[str]:
    """Without the words that only hold a sentence together."""
    return _CONTENT.analyze(unicodedata.normalize("NFKC", text))
