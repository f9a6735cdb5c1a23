"""How far a text names the concepts of a topic."""

from collections.abc import Sequence

from citebus.text.words import terms
from citebus.v1.papers_pb2 import Brief

from .abbreviations import other_forms
from .phrases import GENERAL, Key, is_label, runs_in, stems

GENERAL_WEIGHT = 0.2
# What a concept's words count for when no one sentence has them.
SCATTERED = 0.7


def concepts_in(subject: str) -> list[str]:
    runs = list(dict.fromkeys(" ".join(run) for run in runs_in(subject)))
    return [run for run in runs if not GENERAL.issuperset(terms(run))] or runs or [subject]


def units_of(text: str) -> dict[Key, float]:
    """Its words as stems, each with a weight. "Vitamin D" and "T cell" are one unit each."""
    units: list[Key] = []
    for run in list(runs_in(text)) or [text.split()]:
        for place, word in enumerate(run):
            if place and (is_label(word) or word.isdigit() or (place == 1 and is_label(run[0]))):
                units[-1] += stems(word)
            else:
                units.append(stems(word))
    return {unit: GENERAL_WEIGHT if GENERAL.issuperset(unit) else 1 for unit in units if unit}


class Concepts:
    def __init__(self, brief: Brief) -> None:
        # With query understanding off, the topic is one concept.
        self.names: Sequence[str] = brief.concepts or [brief.subject]
        self._forms = [[units_of(form) for form in (name, *other_forms(name))] for name in self.names]
        # How many telling words each has, up to four.
        self.sizes = [min(int(sum(forms[0].values())), 4) for forms in self._forms]
        self.stems = {stem for forms in self._forms for units in forms for unit in units for stem in unit}

    def named_in(self, text: str) -> list[float]:
        """For each concept, the share of it that the text has."""
        sentences = [f" {' '.join(terms(sentence))} " for sentence in text.split(". ")]

        def share(units: dict[Key, float], words: str) -> float:
            return sum(weight for unit, weight in units.items() if _spelled(unit) in words) / (sum(units.values()) or 1)

        def best(units: dict[Key, float]) -> float:
            return max(SCATTERED * share(units, "".join(sentences)), *(share(units, each) for each in sentences))

        return [max(map(best, forms)) for forms in self._forms]

    def share_in(self, text: str) -> float:
        return sum(self.named_in(text)) / len(self.names)


def _spelled(unit: Key) -> str:
    """A long word also counts as the end of another, as "statin" is of "pravastatin"."""
    return f"{' ' * (len(unit[0]) < 6)}{' '.join(unit)} "
