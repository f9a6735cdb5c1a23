"""Finds the documents of a scope that a question names. A name outside the scope is one that does not exist."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler
from sqlalchemy import Connection

from citebus.catalog import profile_reading
from citebus.catalog.profile_reading import Profiled
from citebus.contracts.jurisdictions import spellings
from citebus.profiles.kinds import AMENDMENT
from citebus.text.names import is_ordinary, telling_words, word_key
from citebus.v1.node_pb2 import Scope

from ...evidence.ledger import Ledger
from .matching import Fit, fit, has_word, may_have_typo, party_named, typo_keys
from .references import LONGEST_NAME, Phrase, Reference, find_references
from .words import DEFINITE, Word, composed, words_of

# A bare name in more documents than this, such as the firm's own, picks none out.
MOST_FOR_A_BARE_NAME = 20
MOST_NEAREST = 3
# A longer text is a passage to search for, and only its beginning is read for names.
MOST_WORDS = 120
COMPARES = re.compile(r"(?i)\b(?:compar\w+|differ\w*|versus|vs|contrast|both)\b")


@dataclass(frozen=True)
class Mention:
    """A stretch of the question, and the documents that it means."""

    start: int
    end: int
    documents: list[Profiled]
    # The noun of "the Acme lease". A party's bare name has none.
    noun: str = ""
    plural: bool = False
    # Of a bare name: what each contract calls the party, by its id, and whether an article stands before it.
    roles: dict[str, str] = field(default_factory=dict)
    after_article: bool = False
    # It is only a noun, as "the lease" is.
    is_vague: bool = False
    # The documents only speak of what it names, so the name has to be searched for.
    is_spoken_of: bool = False
    has_typo: bool = False


@dataclass(frozen=True)
class Missing:
    phrase: Phrase
    words: str
    nearest: list[Profiled]


@dataclass
class Named:
    # The form of the question that the mentions' offsets refer to.
    question: str
    mentions: list[Mention] = field(default_factory=list)
    missing: list[Missing] = field(default_factory=list)

    def other_words(self) -> list[Word]:
        """Those that are no part of a name."""
        spans = [(each.start, each.end) for each in self.mentions]
        spans += [(each.phrase.start, each.phrase.end) for each in self.missing]
        return [word for word in words_of(self.question) if not any(start <= word.start < end for start, end in spans)]

    @property
    def documents(self) -> list[Profiled]:
        """References add up. Bare names count only without one, and mean the documents that have them all."""
        references = [each for each in self.mentions if each.noun and not each.is_vague]
        bare = [each for each in self.mentions if not each.noun]
        vague = [each for each in self.mentions if each.is_vague]
        if COMPARES.search(self.question):
            return _union(references + bare or vague)
        if references or self.missing:
            return _union(references)
        return _shared(bare + vague) or _shared(bare) or _union(bare or vague)


def _union(mentions: Sequence[Mention]) -> list[Profiled]:
    """In the order of the question, and a contract before its amendments."""
    ordered = (sorted(each.documents, key=_is_amendment) for each in mentions)
    return list({document.id: document for documents in ordered for document in documents}.values())


def _is_amendment(document: Profiled) -> bool:
    return document.profile.kind == AMENDMENT


def _shared(mentions: Sequence[Mention]) -> list[Profiled]:
    ids = [{document.id for document in each.documents} for each in mentions]
    return [document for document in _union(mentions) if all(document.id in each for each in ids)]


async def named_in(ledger: Ledger, scope: Scope, question: str) -> Named:
    """Among documents that have no parties, only a reference can name one. Most questions then need no read."""
    catalog, any_contract = ledger.catalog, profile_reading.any_contract
    may_name_a_party = not catalog.is_embedded or await catalog.remembered(any_contract, any_contract)
    if may_name_a_party or any(find_references(words_of(composed(question))[:MOST_WORDS])):
        return await ledger.read(find_named, scope, question)
    return Named(composed(question))


def find_named(db: Connection, scope: Scope, question: str) -> Named:
    named = Named(composed(question))
    words = words_of(named.question)[:MOST_WORDS]
    for reference in find_references(words):
        _resolve(db, scope, reference, named)
    if profile_reading.any_contract(db):
        named.mentions.extend(_bare_names(db, scope, named.other_words()[:MOST_WORDS]))
    named.mentions.sort(key=lambda each: each.start)
    return named


def called(db: Connection, scope: Scope, name: str) -> list[Profiled]:
    """For words that are known to be meant as a name: the documents whose titles and parties have them all."""
    phrase = Phrase(0, len(name), tuple(telling_words(name)), "document")
    candidates = _candidates(db, scope, phrase, typos=False) if phrase.words else []
    return [each for each in candidates if fit(phrase, each.profile, typos=False) == Fit.OWN_NAME]


def _resolve(db: Connection, scope: Scope, reference: Reference, named: Named) -> None:
    last_end = max((each.end for each in named.mentions), default=0)
    readings = [each for each in reference.readings if each.start >= last_end]
    # "The Acme and Globex agreements" are two, unless "Acme and Globex" is one name.
    if mention := _first_fitting(db, scope, readings[:1] if reference.parts else readings):
        named.mentions.append(mention)
    elif reference.parts and any(found := [_first_fitting(db, scope, [each]) for each in reference.parts]):
        named.mentions.extend(filter(None, found))
        for part in (part for part, mention in zip(reference.parts, found, strict=True) if not mention):
            named.missing.append(Missing(part, " ".join([*part.words, part.noun]), _nearest(db, scope, part)))
    elif reference.is_certain:
        plain = reference.plain
        named.missing.append(Missing(plain, named.question[plain.start : plain.end], _nearest(db, scope, plain)))


def _first_fitting(db: Connection, scope: Scope, readings: Sequence[Phrase]) -> Mention | None:
    """A typo is allowed for only when no reading fits as it was typed."""
    for typos in False, True:
        for phrase in readings:
            if typos and not any(map(may_have_typo, phrase.words)):
                continue
            fits = [(fit(phrase, each.profile, typos=typos), each) for each in _candidates(db, scope, phrase, typos)]
            if best := max((how for how, _ in fits), default=Fit.NONE):
                return Mention(
                    phrase.start,
                    phrase.end,
                    [each for how, each in fits if how == best],
                    phrase.noun,
                    phrase.plural,
                    is_vague=not phrase.words,
                    is_spoken_of=best == Fit.SPEAKS_OF_IT,
                    has_typo=typos,
                )
    return None


def _candidates(db: Connection, scope: Scope, phrase: Phrase, typos: bool) -> list[Profiled]:
    """A document that fits has every word, so the rarest word finds it among the fewest others."""
    words = phrase.words or (phrase.noun,)
    if typos:
        return profile_reading.with_key(db, scope, typo_keys(next(filter(may_have_typo, words))))
    rarest = min(map(word_key, words), key=lambda key: profile_reading.frequency(db, key))
    return profile_reading.with_key(db, scope, [rarest])


def _bare_names(db: Connection, scope: Scope, words: Sequence[Word]) -> Iterator[Mention]:
    place = 0
    while place < len(words):
        run = _run_from(words, place)
        mention = _bare_name(db, scope, run, place > 0 and words[place - 1].is_among(DEFINITE))
        if mention:
            yield mention
        place += sum(word.end <= mention.end for word in words[place:]) if mention else 1


def _run_from(words: Sequence[Word], first: int) -> list[Word]:
    """The words that could be a name which starts here."""
    if words[first].is_grammar:
        return []
    run = [words[first]]
    for word in words[first + 1 : first + LONGEST_NAME]:
        if word.after_break or run[-1].possessive or (word.is_grammar and word.tells):
            break
        run.append(word)
    return run


def _bare_name(db: Connection, scope: Scope, run: Sequence[Word], after_article: bool) -> Mention | None:
    telling = [word for word in run if word.tells]
    texts = [word.text for word in telling]
    if not telling or telling[0] is not run[0] or (len(texts) == 1 and is_ordinary(texts[0])):
        return None
    # Names are few among a question's words, and a rare key shows quickly that a word is none.
    keys = [word_key(text) for text in texts[: 2 if is_ordinary(texts[0]) else 1]]
    rarest = min(keys, key=lambda key: profile_reading.frequency(db, key))
    for typos in (False, True) if may_have_typo(texts[0]) else (False,):
        found = profile_reading.with_key(db, scope, typo_keys(texts[0]) if typos else [rarest], of_party=True)
        parties = {each.id: party_named(texts, each.profile, typos=typos) for each in found}
        length = max((count for count, _ in parties.values()), default=0)
        if not length or " ".join(texts[:length]) in spellings():
            continue
        roles = {each: party.role for each, (count, party) in parties.items() if party and count == length}
        # Other documents that have the name, such as a price list, are about the party too.
        others = profile_reading.with_key(db, scope, typo_keys(texts[0]) if typos else [rarest])
        documents = [each for each in others if each.id in roles or _has_name(each, texts[:length], typos)]
        if len(documents) > MOST_FOR_A_BARE_NAME:
            return None
        end = _with_legal_form(run, telling[length - 1])
        return Mention(run[0].start, end, documents, roles=roles, after_article=after_article, has_typo=typos)
    return None


def _has_name(document: Profiled, words: Sequence[str], typos: bool) -> bool:
    wanted = [word for word in words if not is_ordinary(word)] or words
    return all(has_word(word, document.profile, typos=typos) for word in wanted)


def _with_legal_form(run: Sequence[Word], last: Word) -> int:
    for word in run[run.index(last) + 1 :]:
        if word.tells or word.is_grammar:
            break
        last = word
    return last.end


def _nearest(db: Connection, scope: Scope, phrase: Phrase) -> list[Profiled]:
    """The documents that have one of its names, or else the parties that are spelt most like it."""
    words = [word for word in phrase.words if not is_ordinary(word)] or phrase.words
    keys = [word_key(word) for word in words]
    if sharing := profile_reading.with_key(db, scope, keys, of_party=not phrase.has_a_name):
        return sorted(sharing, key=lambda each: (not each.profile.is_contract, _is_amendment(each)))[:MOST_NEAREST]
    nearest: dict[str, Profiled] = {}
    for key in keys[:1]:
        known = sorted(profile_reading.party_keys(db, scope, key[0]))
        for similar, _, _ in process.extract(key, known, scorer=JaroWinkler.similarity, limit=MOST_NEAREST):
            nearest |= {each.id: each for each in profile_reading.with_key(db, scope, [similar], of_party=True)[:1]}
    return list(nearest.values())
