"""A paper's stance on a claim of a few words, such as "aspirin prevents stroke".

Many papers touch such a claim without testing it, and the entailment model leans to a side on most of them. So here a
side needs one sentence that names what the claim relates, and that plainly bears it out or plainly reports no effect.
"""

import re
from collections.abc import Iterable, Sequence

from citebus.models.entailment import Judgement
from citebus.text.words import content_terms
from citebus.v1 import papers_pb2 as pb

from . import cues
from .concepts import Concepts
from .sentences import Sentence, sentences_of

ENTAILS, CONTRADICTS = 0.7, 0.9
# From here on a sentence may use other words than the claim does.
CERTAINLY = 0.97
NAMED = 0.66
LONGEST_DENIAL = 180
# "Lack of A raises B" reads like the opposite of "A prevents B", and speaks for it.
_LESS_OF_IT = re.compile(
    r"(?i)deficien|insufficien|\black|cessation|withdraw|reduction|\blow(?:er)?\b|\bloss|deplet|inhibit|stopp|without|defer"
)
# These deny the benefit of a treatment, whatever its outcome is called.
_FAILED = re.compile(
    r"(?i)not (?:\w+ )?(?:superior|better|effective|support|meet)|no better|no (?:\w+ )?benefit|ineffective"
)
_ASSIGNED = re.compile(r"(?i)\b(?:randomi[sz]ed|assigned|allocated|received)\b")
_CONTRAST = re.compile(r"(?i)\b(?:but|whereas|although|except|contrast|never|subgroups?)\b|\bevidence (?:is|was)\b")
_BETWEEN_GROUPS = re.compile(r"(?i)\b(?:groups|arms|placebo)\b")


def is_short(claim: str, concepts: Concepts) -> bool:
    """It has five telling words at most, or seven that make only two concepts."""
    return len(content_terms(claim)) <= (7 if len(concepts.names) <= 2 else 5)


def reports_of_no_effect(concepts: Concepts, paper: pb.Paper, results: Sequence[Sentence]) -> list[pb.Quote]:
    """ "The groups did not differ" leaves it to the title, or to the methods, to say what was compared."""
    given = [each.text for each in sentences_of(paper) if _ASSIGNED.search(each.text)]
    setting, quotes = ". ".join([paper.title, *given[:1]]), []
    for sentence in results:
        text, none = sentence.text, cues.NO_EFFECT.search(sentence.text)
        if not none or not _says_only_that(text, none.start()):
            continue
        named = _named(concepts, text)
        is_of_the_outcome = named[-1] and (all(named) or _BETWEEN_GROUPS.search(text))
        if (is_of_the_outcome or (named[0] and _FAILED.search(text))) and all(_named(concepts, f"{setting}. {text}")):
            quotes.append(sentence.quote)
    # The last is the nearest to the paper's conclusion.
    return quotes[::-1]


def _says_only_that(text: str, start: int) -> bool:
    """Not "higher sensitivity, and no lower specificity", nor a long sentence, whose denial may be of anything."""
    has_a_direction = cues.UP.search(text, 0, start) or cues.DOWN.search(text, 0, start)
    return not (has_a_direction or _CONTRAST.search(text)) and len(re.sub(r"\([^()]*\)", "", text)) <= LONGEST_DENIAL


def stance_on(
    concepts: Concepts, title: str, judged: Iterable[tuple[Sentence, Judgement]], no_effect: Sequence[pb.Quote]
) -> tuple["pb.Stance.ValueType", list[pb.Quote]]:
    """`judged` are the paper's most relevant sentences, the most relevant first."""
    supporting, opposing = [], list(no_effect)
    for sentence, judgement in judged:
        text, named = sentence.text, _named(concepts, sentence.text)
        if cues.NO_EFFECT.search(text) or cues.GUESS.search(text) or not any(named):
            continue
        if judgement.entailment >= (ENTAILS if all(_named(concepts, f"{title}. {text}")) else CERTAINLY):
            supporting.append(sentence.quote)
        elif judgement.contradiction >= CONTRADICTS and all(named) and not _LESS_OF_IT.search(text):
            opposing.append(sentence.quote)
    if supporting and opposing:
        return pb.STANCE_MIXED, [supporting[0], opposing[0]]
    if supporting or opposing:
        return pb.STANCE_FOR if supporting else pb.STANCE_AGAINST, (supporting or opposing)[:1]
    return pb.STANCE_UNCLEAR, []


def _named(concepts: Concepts, text: str) -> list[bool]:
    return [share >= NAMED for share in concepts.named_in(text)]
