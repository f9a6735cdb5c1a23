"""The legal system that a clause names."""

import json
import re
from collections.abc import Collection
from functools import cache
from importlib.resources import files

_UK, _ENGLAND = "United Kingdom", "England and Wales"
_ALSO_CALLED = {
    _ENGLAND: "England|Wales|England & Wales|English",
    "Scotland": "Scottish|Scots",
    "Northern Ireland": "",
    _UK: "UK|U.K.|Great Britain",
    "United States": "USA|U.S.A.|U.S.",
    "China": "PRC|P.R.C.|P.R. China|Chinese",
    "Taiwan": "Republic of China|R.O.C.",
    "Hong Kong": "HKSAR",
    "South Korea": "Korea|Republic of Korea|Korean",
    "Russian Federation": "Russia|Russian",
    "Türkiye": "Turkey|Turkish",
    "Quebec": "Québec",
    "District of Columbia": "Washington, D.C.|Washington D.C.|Washington, DC|Washington DC",
    "British Virgin Islands": "BVI",
    "United Arab Emirates": "UAE|Dubai|Abu Dhabi",
    "Netherlands": "Dutch",
    "Germany": "German",
    "France": "French",
    "Switzerland": "Swiss",
    "Ireland": "Irish",
    "Italy": "Italian",
    "Spain": "Spanish",
    "Portugal": "Portuguese",
    "Belgium": "Belgian",
    "Austria": "Austrian",
    "Sweden": "Swedish",
    "Denmark": "Danish",
    "Norway": "Norwegian",
    "Finland": "Finnish",
    "Poland": "Polish",
    "Greece": "Greek",
    "Israel": "Israeli",
    "Japan": "Japanese",
    "India": "Indian",
    "Brazil": "Brazilian",
    "Mexico": "Mexican",
    "Canada": "Canadian",
    "Australia": "Australian",
}
_LAW_OF = re.compile(r"(?i)\blaws?\b")
_GOVERNS = re.compile(r"(?i)govern|constru|interpret|subject to|\bappl")
_UNLISTED = re.compile(
    r"\b[Ll]aws? of (?:the )?(?:State of )?(?!State|Common|Province|Any)([A-Z][a-z]+(?: [A-Z][a-z]+)*)"
)


@cache
def _places() -> tuple[re.Pattern[str], dict[str, str], dict[str, str]]:
    """A pattern for every spelling; the name for each; and the country of each part of one."""
    # scripts/make_places.py writes it.
    places = json.loads((files(__package__) / "places.json").read_bytes())
    names = places["names"]
    countries = dict.fromkeys([_ENGLAND, "Scotland", "Northern Ireland"], _UK) | places["countries"]
    for name, others in _ALSO_CALLED.items():
        names |= dict.fromkeys(filter(None, [name, *others.split("|")]), name)
    spellings = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = re.compile(rf"(?<!\w)(?:{spellings})(?!\w)(?! language| text| version)", re.IGNORECASE)
    return pattern, {spelling.casefold(): name for spelling, name in names.items()}, countries


def governing_law(text: str) -> str:
    """The place nearest to the word "law". Courts and arbitration seats are often elsewhere."""
    pattern, names, countries = _places()
    text = " ".join(text.replace("’", "'").split())
    laws = [each.span() for each in _LAW_OF.finditer(text)]
    named = [(each, names.get(each[0].casefold(), each[0])) for each in pattern.finditer(text) if not each[0].islower()]

    def distance(place: re.Match[str]) -> float:
        gaps = (
            (place.start() - end if place.start() >= end else 6 * (start - place.end()))
            + (0 if _GOVERNS.search(text, max(start - 250, 0), end + 120) else 60)
            for start, end in laws
        )
        # "New York" is nearer than "Delaware" in "the laws of the State of New York and of Delaware".
        return min((max(gap, 45) for gap in gaps), default=0)

    ranked = [name for place, name in sorted(named, key=lambda each: distance(each[0])) if distance(place) < 200]
    if not ranked:
        return unlisted[1] if (unlisted := _UNLISTED.search(text)) else ""
    # "The laws of the United States and the State of Texas" are those of Texas.
    return next((name for name in ranked if countries.get(name) == ranked[0]), ranked[0])


def is_among(jurisdiction: str, listed: list[str]) -> bool:
    """A list that names a country takes in its states."""
    pattern, names, countries = _places()
    wanted = set()
    for entry in listed:
        place = pattern.search(re.sub(r"^US$", "USA", entry.replace("’", "'")))
        wanted.add((names.get(place[0].casefold(), entry) if place else entry).casefold())
    return not wanted.isdisjoint({jurisdiction.casefold(), countries.get(jurisdiction, jurisdiction).casefold()})


def spellings() -> Collection[str]:
    """Every way to write a legal system's name, in lower case."""
    return _places()[1].keys()


def place_in(text: str) -> str:
    """The first legal system that a question names, in any letter case."""
    pattern, names, _ = _places()
    place = pattern.search(re.sub(r"\bUS\b", "USA", text.replace("’", "'")))
    return names.get(place[0].casefold(), place[0]) if place else ""


def known_as(text: str) -> str:
    """The usual name of the legal system that the text spells in full. It is empty for any other text."""
    return _places()[1].get(re.sub(r"^US$", "USA", text.replace("’", "'")).casefold(), "")
