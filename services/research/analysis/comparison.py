"""Who was studied, what they were given, against what, and what was measured.

The reader marks an answer in almost any sentence. So it reads only those that are about a cell, and its answer must
have the form of one.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from citebus.models.reader import Reader
from citebus.v1.papers_pb2 import Paper, Statement, Study

from . import designs
from .evidence import sentences_on_the_work
from .phrases import GENERAL, runs_in, stems
from .sentences import Sentence, sentences_of
from .sizes import PEOPLE, in_digits

# Of the sentences that could give a cell, the reader reads the first few.
MOST_READ = 2
_PEOPLE = re.compile(rf"(?i)\b(?:{PEOPLE})\b")
# "adults with migraine", up to where the sentence goes on to what was done with them.
_DESCRIBED = re.compile(
    rf"(?i)\d (?P<people>(?:[^\W\d][\w-]*,? ){{0,4}}?(?:{PEOPLE})(?: \([^()]*\))?,? "
    r"(?:with|aged|who|undergoing|at (?:\w+ )?risk)\b.{3,140}?)"
    r"(?=,? (?:(?:who )?(?:were|was) (?:\w+ )?(?:random|enrol|recruit|assign|includ|treated|given|studied|follow)|"
    r"received\b|took\b|underwent\b|participated|to (?:receive|either|[\w-]+ or )|from \d|in an? )|[;:]|\.$)"
)
_GIVEN = re.compile(
    r"(?i)receiv|treated\b|assigned|allocated|randomi[sz]ed to|\btook\b|administered|\bgiven\b|underwent|injected"
)
_CONTROL = re.compile(
    r"(?i)\b(?:(?:matching |identical )?placebo|sham(?: (?!or\b|and\b|for\b|in\b)\w+)?|(?:usual|standard|routine) care|"
    r"treatment as usual|no (?:treatment|intervention)|wait(?:ing)?[- ]?list)\b"
)
_AS_ONE_ARM = re.compile(r"(?i)(?:\b(?:or|versus|vs\.?|than|compared (?:with|to)) (?:to |an? |with )?)$")
_MAIN_OUTCOME = re.compile(r"(?i)\b(?:primary|main|principal) (?:[\w-]+ ){0,2}(?:outcome|end[- ]?point)s?\b")
_OUTCOMES_HEADING = re.compile(r"(?i)outcomes?(?:\(s\))?(?: and)?(?: measures?| measurements?)?(?:\(s\))?:? ?$")
# Where an abstract names no outcome or treatment, the sentence that reports its effect may: "A reduced B by half".
_CHANGED = re.compile(
    r"(?P<cause>[\w -]{3,50}?) (?:significantly )?(?:reduced|increased|improved|decreased|lowered) (?:the )?"
    r"(?P<outcome>(?!(?:by|from|in|to|with|after|over|\w+(?:nt|ed|al|ht)ly)\b)[^\W\d][\w -]{2,60}?)"
    r"(?= (?:compared|by|in|at|versus|from|relative|more)\b| \(|\.$)"
)
_DIFFERED = re.compile(
    r"(?:The )?(?P<outcome>[^\W\d][\w -]{2,60}?) "
    r"(?:(?:was|were) (?:significantly )?(?:similar|lower|higher)|did not differ)\b"
)
_NAMES_THE_OUTCOME = re.compile(r"(?i)\b(?:was|were|is|included)\b")


@dataclass(frozen=True)
class Cells:
    paper: Paper
    study: Study
    reader: Reader

    async def read(self) -> Study:
        design = self.study.design.text
        if self.paper.retracted or design in (designs.PROTOCOL, designs.REVIEW) or not (design or self.study.count):
            return Study()
        done = [each for each in sentences_on_the_work(sentences_of(self.paper)) if each.part != "conclusion"]
        is_an_experiment = design in (*designs.TRIALS, designs.ANIMAL_STUDY)
        population = None if design == designs.ANIMAL_STUDY else await self._population(done)
        return Study(
            population=population,
            intervention=await self._intervention(done, population) if is_an_experiment else None,
            comparator=_comparator(done) if is_an_experiment else None,
            outcome=await self._outcome(done),
        )

    async def _population(self, done: Sequence[Sentence]) -> Statement | None:
        sized = [each for each in done if each.quote in self.study.size.quotes]
        for sentence in sized:
            if described := _DESCRIBED.search(sentence.text):
                return _cell(described["people"], sentence)
        naming = [each for each in done if each.part != "results" and _PEOPLE.search(each.text)]

        def fits(words: str, _: str) -> bool:
            return bool(_PEOPLE.search(words) and _telling_stems(_PEOPLE.sub("", in_digits(words))))

        cell = await self._ask("Who took part in the study?", sized or naming[:1], fits)
        if cell and re.match(r"\d[\d, ]* ", in_digits(cell.text)):
            cell.text = in_digits(cell.text).lstrip("0123456789, ")
        return cell

    async def _intervention(self, done: Sequence[Sentence], population: Statement | None) -> Statement | None:
        title = _telling_stems(self.paper.title) - _telling_stems(population.text if population else "")

        def fits(words: str, before: str) -> bool:
            """What a trial tests is in its title."""
            return bool(_GIVEN.search(before) and _telling_stems(_without_control(words)) & title)

        cell = await self._ask("What treatment was given?", [each for each in done if _GIVEN.search(each.text)], fits)
        if cell:
            cell.text = _without_control(cell.text)
        changed = _CHANGED.match(self.study.effect.text)
        if not cell and changed and set() < _telling_stems(changed["cause"]) <= title:
            return Statement(text=changed["cause"], quotes=self.study.effect.quotes)
        return cell

    async def _outcome(self, done: Sequence[Sentence]) -> Statement | None:
        for sentence in done:
            is_under_heading = _OUTCOMES_HEADING.search(self.paper.abstract[: sentence.quote.start][-40:])
            if is_under_heading and not _NAMES_THE_OUTCOME.search(sentence.text):
                return _cell(sentence.text, sentence)

        def fits(words: str, _: str) -> bool:
            return bool(_telling_stems(words)) and not _MAIN_OUTCOME.search(words)

        def is_named(sentence: Sentence) -> bool:
            named = _MAIN_OUTCOME.search(sentence.text)
            return bool(named and _NAMES_THE_OUTCOME.search(sentence.text, named.end()) and sentence.part != "results")

        cell = await self._ask("What was the primary outcome?", list(filter(is_named, done)), fits)
        reported = _CHANGED.match(self.study.effect.text) or _DIFFERED.match(self.study.effect.text)
        if (
            not cell
            and reported
            and fits(reported["outcome"], "")
            and not re.search(r"\bgroups?\b", reported["outcome"])
        ):
            return Statement(text=reported["outcome"], quotes=self.study.effect.quotes)
        return cell

    async def _ask(
        self, question: str, sentences: Sequence[Sentence], fits: Callable[[str, str], bool]
    ) -> Statement | None:
        """`fits` is given the answer, and the words of its sentence before it."""
        for sentence in sentences[:MOST_READ]:
            [marking] = await self.reader.read(question, [sentence.text])
            words = sentence.text[marking.start : marking.end]
            if marking.margin > 0 and fits(words, sentence.text[: marking.start]):
                return _cell(words, sentence)
        return None


def _comparator(done: Sequence[Sentence]) -> Statement | None:
    for sentence in done:
        for found in _CONTROL.finditer(sentence.text):
            before, after = sentence.text[: found.start()], sentence.text[found.end() :]
            # In "usual care plus exercise", it is what both groups get.
            if after.startswith((" plus", " and", " with")):
                continue
            if _AS_ONE_ARM.search(before) or re.match(r"[- ]controlled|,? or ", after):
                return _cell(found[0], sentence)
    return None


def _without_control(words: str) -> str:
    arms = re.split(r",? (?:or|versus|vs\.?) ", words)
    return " or ".join(arm for arm in arms if not (_CONTROL.search(arm) or arm.startswith("no ")))


def _telling_stems(text: str) -> set[str]:
    return {stem for run in runs_in(text) for word in run for stem in stems(word) if stem.isalpha()} - GENERAL


def _cell(words: str, sentence: Sentence) -> Statement:
    words = words.strip(" ,.;")
    return Statement(text=words + ")" * (words.count("(") > words.count(")")), quotes=[sentence.quote])
