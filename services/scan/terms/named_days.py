"""The days that a contract gives a name, such as its "Launch Date"."""

import re

from citebus.v1.flags_pb2 import Fact

from ..values import words
from .wording import Span, Wording

_MEANS = r"(?:of this \w+ )?(?:means|shall mean|shall be|will be|is)"
_TIME_OF_DAY = r"(?:[\d:]+ ?[ap]\.? ?m\.?[\w ]{0,30} on )?"


def named_day(wording: Wording, name: str) -> Fact | None:
    """`name` is a pattern. The date may follow the name, or precede it as in `1 May 2025 (the "Start Date")`."""
    for field in wording.labelled(words(rf"(?:\w+ )?{name}")):
        if found := wording.dates(field.value):
            return wording.day(found[0], field.span)
    name_before = words(rf"{name}\W{{0,3}}(?: ?(?:{_MEANS}|of))?(?: the)? ?{_TIME_OF_DAY}$")
    name_after = words(rf"^.{{0,3}}\([^()]{{0,40}}{name}")
    own = wording.own_dates(_naming(wording, name))
    for span, each in own:
        if name_before.search(each.before[-120:]):
            return wording.day(each, span)
    for span, each in own:
        if name_after.search(each.after):
            return wording.day(each, span)
    return None


def definition(wording: Wording, name: str) -> tuple[str, Span] | None:
    """The words that say what the name means, and their sentence."""
    follows = words(
        rf"(?:{name}[\"”]?:? (?:means|shall mean)|(?:[\"“]{name}[\"”]|(?<!on )\bthe {name}),? {_MEANS})"
        rf" ([^.;]{{5,200}})"
    )
    precedes = words(rf"\b(?:as of|(?:up)?on|from) (the [^.;()]{{5,160}})\([^()]{{0,40}}[\"“]{name}")
    for span in _naming(wording, name):
        if defined := follows.search(wording.at(span)) or precedes.search(wording.at(span)):
            return defined[1], span
    return None


def _naming(wording: Wording, name: str) -> list[Span]:
    pattern = re.compile(name.replace(" ", r"\s+"), re.IGNORECASE)
    return [span for span in wording.sentences if pattern.search(wording.text, *span)]
