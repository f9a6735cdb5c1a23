"""Topics that are typed as questions: the statement that one asks about, and its words for a search engine."""

import re

from .phrases import runs_in

MOST_KEYWORDS = 8
# The verbs by which a question relates two things, in their plain form.
_VERBS = """
    accelerate activate affect aggravate alleviate alter attenuate benefit bind block boost cause change contribute
    correlate cure damage decrease delay depend determine differ diminish disrupt drive elevate eliminate enable encode
    encourage enhance exacerbate extend facilitate generate harm help hinder impair impede improve increase induce
    influence inhibit interact kill lead lengthen limit lower maintain make mediate modulate occur outperform play
    predict prevent produce prolong promote protect provide raise reduce regulate relieve repress require restore result
    reverse shorten show slow speed stabilize stimulate stop strengthen suppress treat trigger weaken work worsen
"""
_PLAIN = frozenset(_VERBS.split())
_THIRD_PERSON = {(f"{verb}es" if verb.endswith("ss") else f"{verb}s"): verb for verb in _PLAIN}
# As often as not these are nouns or adjectives, as in "climate change" and "lower back".
_ALSO_NOUNS = frozenset(
    [
        "benefit",
        "block",
        "cause",
        "change",
        "cure",
        "damage",
        "decrease",
        "delay",
        "drive",
        "harm",
        "help",
        "increase",
        "influence",
        "lead",
        "limit",
        "lower",
        "play",
        "result",
        "show",
        "slow",
        "speed",
        "stop",
        "trigger",
        "work",
    ]
)
_FORMS_OF_BE = frozenset(["is", "are", "was", "were"])
_FORMS_OF_DO = frozenset(["do", "does", "did"])
_AUXILIARIES = (
    _FORMS_OF_BE
    | _FORMS_OF_DO
    | frozenset(["can", "could", "may", "might", "will", "would", "should", "has", "have", "cannot"])
)
# What the second half of a question with "is" starts with.
_PREDICATE = re.compile(
    r"(?:an?|more|less|better|worse|higher|lower|safer?|good|bad|as|able|responsible|necessary|essential|superior|"
    r"inferior|(?:in)?effective|beneficial|harmful|helpful|useful|protective|\w{3,}[^e]ed)"
)
_WHETHER = re.compile(
    r"(?i)(?:is it (?:true|the case|correct|so) that|is there (?:any |good )?evidence that|"
    r"(?:does|do) (?:the )?(?:evidence|research|literature|studies|data) (?:show|suggest|support) that|whether)\s+"
)
_LIKE_A_VERB = re.compile(
    r"[a-z]{3,}(?:izes|ifies|ulates|ylates|ivates)|exhibits|expresses|confers|contains|involves|uses"
)
_OPEN = re.compile(r"(?i)(?:how|what|why|which|when|where|who|to what extent)\b")


def claim_in(subject: str, *, is_sentence: bool) -> str:
    """What "yes" would affirm. Empty unless the subject asks for yes or no, or is a statement itself.

    `is_sentence` says that the user ended it with a full stop or a question mark.
    """
    if opening := _WHETHER.match(subject):
        return subject[opening.end() :]
    first, *rest = subject.split()
    if first.lower() in _AUXILIARIES and len(rest) > 1 and not (first.isupper() and not subject.isupper()):
        return _uninverted(first.lower(), rest)
    if _OPEN.match(subject):
        return ""
    return subject if any(_is_finite(word, is_sentence) for word in _main_clause(rest[:-1])) else ""


def is_open_question(subject: str) -> bool:
    return bool(_OPEN.match(subject))


def without_verb(claim: str) -> str:
    """With a comma in place of its verb, so that the words on either side are two concepts."""
    words = claim.split()
    place = _place_of_verb([_THIRD_PERSON.get(word, word) for word in words])
    return claim if place is None else " ".join([*words[:place], ",", *words[place + 1 :]])


def keywords_of(text: str) -> str:
    """Some providers find only the papers that have every word of a query."""
    words = [word for run in runs_in(text) for word in run]
    return " ".join(list(dict.fromkeys(words))[:MOST_KEYWORDS]) or text


def _main_clause(words: list[str]) -> list[str]:
    """In "drugs that reduce pain", the verb states nothing."""
    after_relative = {place + 1 for place, word in enumerate(words) if word in ("that", "which", "who", "to")}
    return [word for place, word in enumerate(words) if place not in after_relative]


def _is_finite(word: str, is_sentence: bool) -> bool:
    if word in _AUXILIARIES:
        return True
    if word in _THIRD_PERSON:
        return is_sentence or _THIRD_PERSON[word] not in _ALSO_NOUNS
    return is_sentence and ((word in _PLAIN and word not in _ALSO_NOUNS) or bool(_LIKE_A_VERB.fullmatch(word)))


def _uninverted(auxiliary: str, words: list[str]) -> str:
    """Puts the auxiliary back behind the subject. With no verb in sight it is left out, which the models bear."""
    lowered = [word.lower() for word in words]
    if lowered[0] == "there":
        return " ".join([words[0], auxiliary, *words[1:]])
    if auxiliary in _FORMS_OF_BE:
        starts = (place for place, word in enumerate(lowered) if place and _PREDICATE.fullmatch(word))
        place: int | None = next(starts, len(words) - 1)
    else:
        place = _place_of_verb(lowered)
    if place is None:
        return " ".join(words)
    before, verb, after = words[:place], lowered[place], words[place + 1 :]
    if auxiliary == "do" and "not" not in before:
        return " ".join(words)
    if auxiliary == "does" and "not" not in before:
        inflected = next(form for form, plain in _THIRD_PERSON.items() if plain == verb)
        return " ".join([*before, inflected, *after])
    if before[-1] == "not":
        place -= 1
    return " ".join([*words[:place], auxiliary, *words[place:]])


def _place_of_verb(words: list[str]) -> int | None:
    places = [place for place, word in enumerate(words) if place and word in _PLAIN and words[place - 1] != "to"]
    sure = [place for place in places if words[place] not in _ALSO_NOUNS]
    return next(iter(sure or places), None)
