"""Takes the documents' names out of a question, since they would only find the preamble and the signatures."""

import re

from citebus.profiles import kinds
from citebus.text.names import is_ordinary, name_words

from .naming import Mention, Named

# What is left of "And what about the Acme lease instead?" when it asks nothing of its own.
_ASKS_NOTHING = frozenset(
    [
        "again",
        "answer",
        "case",
        "compare",
        "compared",
        "compares",
        "differ",
        "instead",
        "now",
        "ok",
        "okay",
        "one",
        "party",
        "question",
        "same",
        "thing",
        "too",
    ]
)


def without_names(named: Named, document_id: str = "") -> str:
    """For a given document, a party is called as that document calls it."""
    question, end = named.question, len(named.question)
    for mention in reversed(named.mentions):
        if mention.end <= end and not mention.is_spoken_of and not mention.is_vague:
            stand_in = _stand_in(mention, question[mention.start : mention.end], document_id)
            question, end = question[: mention.start] + stand_in + question[mention.end :], mention.start
    return " ".join(question.split())


def _stand_in(mention: Mention, typed: str, document_id: str) -> str:
    if mention.noun in kinds.CONTRACT_NOUNS | kinds.ANY_CONTRACT:
        return "the agreements" if mention.plural else "the agreement"
    if mention.noun:
        return "the document" if mention.noun in kinds.ANY_DOCUMENT else f"the {mention.noun}"
    if mention.after_article:
        return ""
    possessive = "'s" if re.search(r"['’]s?$", typed) else ""
    roles = {mention.roles.get(document_id, "")} if document_id else set(mention.roles.values())
    role = roles.pop() if len(roles) == 1 else ""
    if role and all(map(is_ordinary, name_words(role))):
        return f"the {role}{possessive}"
    if document_id:
        return role + possessive if role else typed
    return f"the party{possessive}"


def only_names(named: Named) -> bool:
    """As "And under the Acme lease?" does, it names a document and asks nothing."""
    has_a_name = bool(named.mentions or named.missing)
    return has_a_name and all(word.is_grammar or word.text in _ASKS_NOTHING for word in named.other_words())
