"""The parties that a contract's opening names."""

import re

OPENING_CHARACTERS = 30_000
LONGEST_LIST = 1500

_FORMS = (
    r"Inc|Incorporated|Corp|Corporation|Co|Ltda?|Limited|L\.?L\.?C|L\.?L\.?P|L\.?P|P\.?L\.?C|GmbH|S\.?A\.?S|S\.?A"
    r"|S\.?p\.?A|S\.?r\.?l|S\.?à ?r\.?l|S\.L|N\.?V|B\.?V|N\.A|A/S|K\.K|Pty|Pte"
)
_FORM = rf"(?!corporation|limited|incorporated)(?:(?i:{_FORMS})|AG|KG|AB|SE|Oy)\b\.?"
_ORGANISATION = re.compile(r"(?i) (?:company|bank|trust|fund|partnership|association|foundation)$|university")
_WORD = r"(?!(?:AND|WITH|HAVING|AN?|OF \d+) )(?:[A-ZÀ-Þ]|\d+[A-Za-z,]|[a-z]{1,12}(?=[A-Z\d]|[.-]\w))[\w&'’./@+-]*"
_NAME = rf"{_WORD}(?: (?:(?:of|de|do|for|&|\([A-Z][\w ]+\)) )?{_WORD}|,? {_FORM})*"
_BETWEEN = re.compile(r"\b(?i:between|among(?:st)?|entered into by|parties to this agreement are)\b|PARTIES|Parties:")
_END = re.compile(
    r"(?i:\b(?:whereas|recitals?|witnesseth|w i t n|r e c i t|background|now,? therefore)\b)"
    r"|[)”\"]\.\s+(?=\(?[A-Z])(?!AND)|\sA\.\s"
)
# What stands before each party: the start, a number in a list, or the end of the party before it.
_NEXT = re.compile(r"^\W*|\(\d\) |\b[1-9]\. |\b(?:and|AND|And)\b[:,]?(?: -)? |[)”\"][,;.]? |[;:] ")
_DESCRIBED = re.compile(r"(?i),? ?(?:\(|an? |(?:with|having|whose|of|located|residing|incorporated|registered)\b)")
_DEFINED = re.compile(
    rf"(?<![\w(\"“])(?<!\bof )({_NAME})(?=,? (?:an? [^()]{{0,250}})?\((?:the |hereinafter[^()]*)?[\"“])"
)
_NO_PARTY = re.compile(
    r"(?i)^(?:the |this )?(?:company|corporation|part(?:y|ies)|effective date|each|inc|ltd|llc|limited)\.?$"
    r"|^(?:and|between|each|this|whereas)\b|\b(?:agreement|street|avenue|road|suite|floor)\b"
)


def find_parties(text: str) -> tuple[list[str], int, int]:
    """With the span that names them. Of a cover page and a preamble, the first that names two counts."""
    tries = []
    for between in _BETWEEN.finditer(text, 0, OPENING_CHARACTERS):
        start = between.end()
        if start > 4 * LONGEST_LIST and len((defined := _defined(text))[0]) > 1:
            return defined
        end = _END.search(text, start, start + LONGEST_LIST)
        listing = text[start : end.end() if end else start + LONGEST_LIST]
        names, last = _listed(" ".join(listing.split()))
        tries.append((names, between.start(), start + _offset(listing, last)))
        if len(names) > 1:
            return tries[-1]
    return max([*tries[:2], _defined(text)], key=lambda each: len(each[0]))


def _offset(text: str, flat_offset: int) -> int:
    """Of the end of the word that is there once white space is single."""
    words = list(re.finditer(r"\S+", text))
    return words[" ".join(text.split()).count(" ", 0, flat_offset)].end() if words else 0


def _listed(flat: str) -> tuple[list[str], int]:
    """Also gives where the last ends."""
    names, last = list[str](), 0
    for gap in _NEXT.finditer(flat):
        at = gap.end() + 4 * flat.startswith("the ", gap.end())
        if at < last or flat.count("(", 0, at) > flat.count(")", 0, at) or flat.endswith("Source: ", 0, at):
            continue
        # "And" parts two names only where the first is whole.
        for pattern in _NAME, f"{_NAME} (?:and|AND) {_NAME}":
            if (name := re.compile(pattern).match(flat, at)) and (found := _party(name, bool(names))):
                if not any(_letters(known).startswith(_letters(found)) for known in names):
                    names.append(found)
                    last = at + len(found)
                break
    return names, last


def _letters(name: str) -> str:
    return re.sub(r"\W", "", name.casefold())


def _party(name: re.Match[str], is_later: bool) -> str:
    # On a cover page, the next line follows a company's name with nothing between.
    company = re.match(rf".+?,? {_FORM}(?:,? {_FORM})*(?= |$)(?!(?<=ion) of )", name[0])
    found = (company[0] if company else name[0]).rstrip(",")
    is_described = _DESCRIBED.match(name.string, name.end()) and (" " in found or not is_later)
    follows_and = name.string[: name.start()].lower().endswith(("and ", "and the ")) or name.start() < 8
    is_party = company or _ORGANISATION.search(found) or (is_described and follows_and)
    return found if is_party and not _NO_PARTY.search(found) else ""


def _defined(text: str) -> tuple[list[str], int, int]:
    """In an opening with no "between": the companies that it gives a short name."""
    flat = " ".join((opening := text[: 2 * LONGEST_LIST]).split())
    named = [each for each in _DEFINED.finditer(flat) if re.search(rf" {_FORM}$", each[1])]
    # A title may run into the first name.
    names = [re.sub(r"(?i)^.*\b(?:agreement|contract)\b\W*", "", each[1]) for each in named]
    if not named:
        return [], 0, 0
    start = _offset(opening, named[0].start()) - len(named[0][1].split()[0])
    return list(dict.fromkeys(names)), max(start, 0), _offset(opening, named[-1].end())
