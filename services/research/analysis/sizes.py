"""How many people, animals or studies a paper reports on. The size of one group or of a subset is not that."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from text_to_num import alpha2digit

from .designs import ANIMAL_STUDY, SYSTEMATIC_REVIEW
from .phrases import STOPWORDS
from .sentences import Sentence

PEOPLE = (
    r"(?:in|out)?patients|participants|subjects|adults|(?:wo)?men|children|infants|neonates|newborns|adolescents|people|"
    r"persons|individuals|volunteers|students|girls|boys|mothers|smokers|workers|nurses|physicians|residents|veterans|"
    r"recipients|survivors|respondents|(?:fe)?males|athletes|couples|twins|pupils|employees|donors|births|pregnancies"
)
_ANIMALS = r"mice|rats|animals|monkeys|macaques|rabbits|piglets|pigs|dogs|sheep|hamsters"
_STUDIES = r"trials|studies|RCTs|articles|cohorts"
_NUMBER = r"(?<![\w.,/<>≥≤=±–-])([1-9]\d{0,2}(?:[, ]\d{3})+|[1-9]\d*)"
_UNIT = re.compile(r"(?i)(?:years?|months?|weeks?|days?|hours?|mg|g|million|percent|times|sites|cent(?:er|re)s)\b")
# Those who were in the study, as against those who were asked.
_TOOK_PART = re.compile(r"(?i)randomi[sz]ed|randomly|enrol|recruit|included|participated|a total of|took part|met ")
_ASKED = re.compile(r"(?i)screened|invited|approached|identified|retrieved|assessed for|\bof [\d, ]+\w+ assessed")
_OF_THE_WORLD = re.compile(r"(?i)\b(?:[mb]illion|worldwide|(?:each|every|per) year|annually|an estimated|1 in \d)")
_OF_A_GROUP = re.compile(r"(?i)\W*(?:in (?:each|the [\w -]{1,30}(?:group|arm))|per (?:group|arm)|each\b|\(\d[\d.]* ?%)")
_BEFORE_A_NAME = re.compile(r"(?i)\b(?:type|phase|stage|grade|class) $")
_BEFORE_A_YEAR = re.compile(r"(?i)\b(?:in|since|and|to|until|through) $")
YEARS = range(1950, 2040)
_DESCRIBING = "new", "relevant", "different", "total", "or", "and"
_AND_ANOTHER_GROUP = re.compile(
    r"\band \d[\d, ]* (?:\w+ )?(?:were |to (?!\d)|in the |received |controls\b|(?:\w+ )?matched)"
)
# The groups follow with counts of their own.
_ALL_OF_THEM = re.compile(r"[^;]*?(?:\(|[:,;] )\d[\d, ]* (?:\w+ )?(?:were |to (?!\d)|received )")
_SHARE = re.compile(r"(?i)(?:\d|%\)?) (?:out )?of (?:the )?$|\), including $|subgroup of $")


@dataclass(frozen=True)
class Size:
    count: int
    # Such as "adults".
    noun: str
    sentence: Sentence

    @property
    def text(self) -> str:
        return f"{self.count:,} {self.noun}"


def size_of(sentences: Sequence[Sentence], design: str) -> Size | None:
    """Of the sentences that tell what was done."""
    kinds = {ANIMAL_STUDY: [_ANIMALS], SYSTEMATIC_REVIEW: [PEOPLE, _STUDIES]}.get(design, [PEOPLE])
    for nouns in kinds:
        if size := _whole(sentences, nouns):
            return size
    return None


def _whole(sentences: Sequence[Sentence], nouns: str) -> Size | None:
    own = (each for each in sentences if not _OF_THE_WORLD.search(each.text))
    by_sentence = [sizes for each in own if (sizes := list(_counted(each, nouns)))]
    # Far into an abstract, a count is that of those to whom something happened.
    opening = [sizes for sizes in by_sentence[:2] if _TOOK_PART.search(sizes[0].sentence.text)]
    first_result = next((each for each in sentences if each.part == "results"), None)
    for sizes in opening or by_sentence[:1]:
        sentence = sizes[0].sentence
        is_early = sentence.position <= 0.67 or sentence.quote.sentence <= 2
        is_early = is_early or sentence.part == "methods" or sentence is first_result
        took_part, asked = _TOOK_PART.search(sentence.text), _ASKED.search(sentence.text)
        # Two counts in a sentence are two groups, unless the first is their sum.
        is_the_sum = len(sizes) == 1 or sizes[0].count == sum(each.count for each in sizes[1:])
        if is_the_sum and not asked and (is_early or took_part):
            return sizes[0]
    return None


def in_digits(text: str) -> str:
    return str(alpha2digit(re.sub(r"(?i)(?<=hundred) and(?= \w+)", "", text), "en", threshold=0))


def _counted(sentence: Sentence, nouns: str) -> Iterator[Size]:
    text = in_digits(sentence.text)
    for found in re.finditer(rf"{_NUMBER} ((?:[^\W\d][\w/+-]*,? ){{0,4}}?)({nouns})\b", text, re.IGNORECASE):
        between = found[2].lower().replace(",", "").split()
        is_apart = bool(re.search(r"[^su]s, $", found[2])) or any(
            _UNIT.match(word) or (word in STOPWORDS and word not in _DESCRIBING) for word in between
        )
        has_a_twin = _AND_ANOTHER_GROUP.search(text, found.end()) and not _ALL_OF_THEM.match(text, found.end())
        is_a_part = has_a_twin or _OF_A_GROUP.match(text, found.end()) or _SHARE.search(text, 0, found.start())
        count, before = int(re.sub(r"\D", "", found[1])), text[: found.start()]
        is_no_count = _BEFORE_A_NAME.search(before) or (count in YEARS and _BEFORE_A_YEAR.search(before))
        if not (is_apart or is_a_part or is_no_count):
            yield Size(count, found[3] if found[3] == "RCTs" else found[3].lower(), sentence)
    for found in re.finditer(rf"(?i)\b({nouns})\b[^().;]{{0,60}}\(n ?= ?(\d[\d, ]*\d)[);,]", text):
        if len(re.findall(r"(?i)\bn ?=", text)) == 1:
            yield Size(int(re.sub(r"\D", "", found[2])), found[1].lower(), sentence)
