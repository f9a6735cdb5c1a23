"""A question's words, and the classes of word by which the phrases that name documents are found."""

import re
import unicodedata
from dataclasses import dataclass

from citebus.text.names import CONNECTORS, LEGAL_FORMS, WORD, folded


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


DEFINITE = _words("the our my your their its this that these those both")
INDEFINITE = _words("a an any some no each every all which what whose other another many such")
_FUNCTION_WORDS = _words("""
    about according across after against also am among and are as at be because been before being between but by can
    cannot could did do does during for from had has have he her here his how i if in into is it may me might must nor
    not of on or out over per please regarding shall she should since so than them then there they through to under
    until up upon us versus via vs was we were when where whether while who whom why will with within without would you
""")
# They stand next to a document's name in questions, and are not part of it.
_VERBS = _words("""
    allow allows amend amends apply applies assign assigned automatically ban bar begin cancel cap check compare contain
    contains cost cover covers define describe differ end ends exclusive expire expired expires explain find forbid
    get give gives govern governed governs grant grants impose include includes last let limit list mean means mention
    need oblige permit prevent prohibit provide put renew renewed renews require requires restrict review run say says
    set show sign specify start state still stop summarise summarize take tell terminate terminated transfer
""")
# They say which copy or which side is meant, and no document is called by them.
DESCRIPTORS = _words("""
    above active actual attached commercial current entire executed existing final first full latest live main new old
    original overall present previous relevant said same second signed two three underlying valid whole written
    buyer client counterparty customer landlord licensee licensor other parties party seller side supplier tenant vendor
""")
# After "contract" or "lease" these make it part of another phrase, as in "the total contract value".
COMPOUND_HEADS = _words("""
    amount date duration fee fees holder key law length manager month number payment payments period price rate renewal
    sum term terms type value year years
""")
_JOINS = re.compile(r"[-_]|\.\w")
_BREAK = re.compile(r"[,;:?!()\[\]\"“”\n]|\.\s")


@dataclass(frozen=True)
class Word:
    # Folded.
    text: str
    start: int
    end: int
    # Punctuation parts it from the word before.
    after_break: bool
    # It is part of a name whatever it says, as the small words of "Dong-A" and "About.com" are.
    in_a_name: bool
    possessive: bool
    in_lower_case: bool
    # A dot and nothing else stands before it, as before the ending of a file's name.
    after_dot: bool

    def is_among(self, listed: frozenset[str]) -> bool:
        return self.text in listed and not self.in_a_name

    @property
    def is_grammar(self) -> bool:
        return any(self.is_among(each) for each in (DEFINITE, INDEFINITE, _FUNCTION_WORDS))

    @property
    def ends_a_name(self) -> bool:
        return self.is_grammar or self.is_among(_VERBS)

    @property
    def tells(self) -> bool:
        """It helps to tell one name from another."""
        return self.text not in LEGAL_FORMS and self.text not in CONNECTORS


def composed(question: str) -> str:
    """The form of a question that the offsets of its words refer to."""
    return unicodedata.normalize("NFC", " ".join(question.split()))


def words_of(question: str) -> list[Word]:
    words: list[Word] = []
    for found in WORD.finditer(question):
        text, before = folded(found["word"]), question[words[-1].end if words else 0 : found.start()]
        # The stops in "Acme, Inc. agreement" and "Shelby J. Butterfield" part nothing.
        is_abbreviated = bool(words) and before == ". " and (words[-1].text in LEGAL_FORMS or len(words[-1].text) == 1)
        after_break = bool(_BREAK.search(before)) and text not in LEGAL_FORMS and not is_abbreviated
        in_a_name = before in ("-", "_") or bool(_JOINS.match(question, found.end()))
        # Amid lower case, a small word in capitals is a name, as in "ON Semiconductor".
        in_a_name |= len(text) > 1 and found["word"].isupper() and not question.isupper() and text in _FUNCTION_WORDS
        word = Word(
            text=text,
            start=found.start(),
            end=found.end(),
            after_break=after_break,
            in_a_name=in_a_name,
            possessive=bool(found["possessive"]),
            in_lower_case=found["word"].islower(),
            after_dot=before == ".",
        )
        words.append(word)
    return words
