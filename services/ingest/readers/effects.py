"""Text that is struck out, raised or lowered. Read as plain text, a struck 30 before 60 would be 3060."""

import re
from enum import StrEnum
from itertools import groupby
from operator import itemgetter

STRUCK_WARNING = "The document has struck-out text, which was left out."
# In half points. Word processors also shift text by less, only to line it up.
LEAST_SHIFT = 6


class Effect(StrEnum):
    """A reader puts one into a paragraph's text, where it holds until the next.

    They are code points that Unicode sets aside for a program's own use, so they pass through a converter.
    """

    PLAIN = "\ufdd0"
    STRUCK = "\ufdd1"
    RAISED = "\ufdd2"
    LOWERED = "\ufdd3"


_MARK = re.compile(f"[{''.join(Effect)}]")
_RUN = re.compile(f"([{''.join(Effect)}])([^{''.join(Effect)}]+)")
_FRACTION = re.compile(rf"{Effect.RAISED}(\d+){Effect.PLAIN}[/⁄∕]{Effect.LOWERED}(\d+)")
_SIGNS = "0123456789+-−()"
_SMALL_FORMS = {
    Effect.RAISED: str.maketrans(_SIGNS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾"),
    Effect.LOWERED: str.maketrans(_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₍₎"),
}
_SEPARATORS = {Effect.RAISED: "^", Effect.LOWERED: "_"}
_ENDS_IN_NUMBER = re.compile(r"\d[.,]?$")
_ORDINAL_ENDING = re.compile(r"(?i)st|nd|rd|th|e|er|re|ème")


class Effects:
    """Turns the paragraphs of one document into plain text, and remembers whether any had struck words."""

    def __init__(self) -> None:
        self.has_struck_text = False

    @property
    def warnings(self) -> list[str]:
        return [STRUCK_WARNING] if self.has_struck_text else []

    def apply(self, paragraph: str) -> str:
        if not is_marked(paragraph):
            return paragraph
        written = ""
        follows_small_figure = False
        for effect, text in _RUN.findall(_FRACTION.sub(rf"{Effect.PLAIN} \1/\2", _merged(paragraph))):
            if effect == Effect.STRUCK:
                self.has_struck_text |= not text.isspace()
                # The words on either side must not become one.
                written += " " if text[0].isspace() and text[-1].isspace() else ""
                continue
            if follows_small_figure and text[0].isdecimal():
                written += " "
            written += text if effect == Effect.PLAIN else _small(text, Effect(effect), written)
            follows_small_figure = effect != Effect.PLAIN and text[-1].isdecimal()
        return written


def _merged(paragraph: str) -> str:
    """With one mark for each stretch of an effect, however many runs it came in."""
    stretches = groupby(_RUN.findall(Effect.PLAIN + paragraph), itemgetter(0))
    return "".join(effect + "".join(text for _, text in runs) for effect, runs in stretches)


def is_marked(text: str) -> bool:
    return bool(_MARK.search(text))


def unmarked(text: str) -> str:
    return _MARK.sub("", text)


def _small(text: str, effect: Effect, before: str) -> str:
    """After a number it is written as in 10^5, since the indexes would fold 10⁵ into 105."""
    mark = text.strip()
    if _ENDS_IN_NUMBER.search(before[-2:]) and not text[0].isspace():
        is_apart = _ORDINAL_ENDING.fullmatch(mark) or not any(map(str.isalnum, mark))
        return text if is_apart else _SEPARATORS[effect] + text
    return text.translate(_SMALL_FORMS[effect]) if all(sign in _SIGNS + "," for sign in mark) else text
