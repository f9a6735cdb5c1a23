"""Spells a number one way, however it was typed, so that a search for 84300 finds 84,300."""

import re
import unicodedata

# Commas, points, apostrophes, no-break and thin spaces, and the Arabic decimal and thousands signs.
_SEPARATED = re.compile(r"([$£€¥]\s?)?(\d+(?:[.,'\u2019\u00a0\u2009\u202f\u066b\u066c]\d+)+)")
_SAME_SIGN = str.maketrans("\u2019\u00a0\u2009\u202f\u066c\u066b", "'''''.")
# In threes, or as in India, in twos and a last three.
_COMMA_GROUPS = re.compile(r"(\d{1,3}(?:,\d{2,3})*,\d{3})(?:\.(\d+))?")
_APOSTROPHE_GROUPS = re.compile(r"(\d{1,3}(?:'\d{3})+)(?:[.,](\d+))?")
_POINT_GROUPS = re.compile(r"([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?")
_SPACE_GROUPS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?: \d{3})+(?!\d)")
_DECIMAL = re.compile(r"(\d+)[.,](\d+)")
_DATE = re.compile(r"\d\d?\.\d\d?\.(\d{4})|(\d{4})\.\d\d?\.\d\d?")
_BESIDE_LETTERS = re.compile(r"(?<=[a-zA-Z])\d{4,}|(?<!\d)\d{4,}(?=[a-zA-Z])")
# Four characters or more, and not a recent year.
_TELLING = re.compile(r"(?!(?:19|20)\d\d$)\d[\d.]{2,}\d")
_DIGIT = re.compile(r"\d")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")


def take_numbers(text: str) -> tuple[str, list[str]]:
    """Gives the text without the numbers that have separators, and the tokens that stand for its numbers."""
    if not _DIGIT.search(text):
        return text, []
    text = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)
    # A plain space may also part two numbers, so the parts stay in the text.
    tokens = [found.replace(" ", "") for found in _SPACE_GROUPS.findall(text)]
    for currency, number in _SEPARATED.findall(text):
        tokens += _spellings(number.translate(_SAME_SIGN), is_amount=bool(currency))
    rest = _SEPARATED.sub(" ", text)
    return rest, tokens + _BESIDE_LETTERS.findall(rest)


def is_telling(token: str) -> bool:
    """Whoever types an amount or a reference number wants that one, more than any other word of the query."""
    return _TELLING.fullmatch(token) is not None


def _spellings(number: str, *, is_amount: bool) -> list[str]:
    if found := _COMMA_GROUPS.fullmatch(number) or _APOSTROPHE_GROUPS.fullmatch(number):
        return [_value(found[1], found[2])]
    if found := _POINT_GROUPS.fullmatch(number):
        # 84.300 is a decimal in London, and eighty-four thousand in Berlin.
        return [_value(found[1], found[2]), number]
    if found := _DATE.fullmatch(number):
        return [number, found[1] or found[2]]
    if found := _DECIMAL.fullmatch(number):
        whole, fraction = found.groups()
        # 12.50 may be 12.5, but clause 3.10 is not clause 3.1.
        has_value = is_amount or len(whole) > 2 or not fraction.strip("0") or fraction[0] > "3"
        spellings = [f"{whole}.{fraction}", _value(whole, fraction)] if has_value else [f"{whole}.{fraction}"]
        parts = [whole, fraction] if "," in number else []
        return list(dict.fromkeys(spellings + parts))
    return re.split("[,']", number)


def _value(whole: str, fraction: str | None) -> str:
    digits = re.sub(r"\D", "", whole)
    fraction = (fraction or "").rstrip("0")
    return f"{digits}.{fraction}" if fraction else digits
