"""The phrases of a text: runs of words between the small words, common verbs and punctuation."""

import re
from collections.abc import Iterator
from functools import lru_cache
from importlib.resources import files

from citebus.text.words import terms

Key = tuple[str, ...]

STOPWORDS = frozenset((files(__package__) / "stopwords.txt").read_text("utf-8").split())
# They belong in a phrase, but say little alone.
_GENERAL = """
    activity adult age analysis application approach article association author baseline benefit case change compare
    condition control data day decrease development difference disease effect effectiveness efficacy evidence factor
    finding function group health high human impact increase individual influence interval level literature low mean
    measure mechanism method model month number outcome paper participant patient people performance population
    problem process rate ratio relation relationship report research response result review risk role sample serum
    status strategy study subject system task technique therapy time treatment trial type value way week women work
    year
"""
GENERAL = frozenset(terms(_GENERAL))
# They end as adjectives do.
_NOUNS = "trial", "signal", "material", "mineral", "epidemic", "pandemic", "clinic", "family", "assembly", "supply"
LONGEST_PHRASE = 5
_TOKEN = re.compile(r"\w+(?:[-‐'’/+.]\w+)*\+*|[^\w\s]")


def runs_in(text: str) -> Iterator[list[str]]:
    run: list[str] = []
    for token in _TOKEN.findall(text):
        # The A of "vitamin A", and "WHO".
        is_name = token.isupper() and (
            bool(run) if len(token) == 1 else not text.isupper() and token not in _STATISTICS
        )
        if (token.lower() in STOPWORDS and not is_name) or not token[0].isalnum():
            yield from [run] * bool(run)
            run = []
        else:
            run.append(token)
    yield from [run] * bool(run)


_STATISTICS = "CI", "HR", "RR", "SD", "OR", "AND"


@lru_cache(maxsize=50_000)
def stems(word: str) -> Key:
    return tuple(terms(word))


def phrases_in(text: str) -> Iterator[tuple[Key, str]]:
    """Each with its stems, by which its spellings are known to be one."""
    for run in runs_in(text):
        for start, first in enumerate(run):
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(run)) + 1):
                words, following = run[start:end], "".join(run[end : end + 1])
                # "Vitamin" is no phrase of "vitamin D", nor is "D deficiency".
                cuts_a_name = is_label(following) or (start and is_label(first) and not _labels_next(run, start))
                if not cuts_a_name and _may_end_before(following) and _could_be_a_name(words):
                    yield tuple(stem for word in words for stem in stems(word)), " ".join(words)


def _may_end_before(following: str) -> bool:
    """A word that another noun follows only describes it, as "viral" does in "viral load"."""
    return not following or GENERAL.issuperset(stems(following)) or bool(re.search(r"(?:ed|ing|ly)$|^\d", following))


def is_label(word: str) -> bool:
    return len(word) == 1 and word.isalpha()


def _labels_next(run: list[str], place: int) -> bool:
    return "".join(run[place + 1 : place + 2]).lower().startswith(("cell", "lymphocyte"))


def _could_be_a_name(words: list[str]) -> bool:
    last = words[-1].lower()
    has_figures = any(not re.search(r"[^\W\d]", word) for word in (words[0], last)) or any(
        "/" in word for word in words
    )
    is_no_noun = re.search(
        r"(?:\w[^e]ed|\w\wly|ous|ful|ical|able|ible|tic|nic|lic|mic|ral|nal|ial|lar)$|-(?:based|like|specific|dependent)$",
        last,
    )
    is_no_noun = None if last in _NOUNS else is_no_noun
    is_general = all(stem in GENERAL for word in words for stem in stems(word))
    return not (has_figures or is_no_noun or is_general or words[0].endswith("ly")) and len("".join(words)) > 2
