"""A paper's stance on a claim of a few words, such as "aspirin prevents stroke".

Many papers touch such a claim without testing it, and the entailment model leans to a side on most of them. So here a
side needs one sentence that names what the claim relates, and that plainly bears it out or plainly reports no effect.
"""

import re
from collections.abc import Sequence

from citebus.models.entailment import Judgement
from citebus.text.words import content_terms
from citebus.v1 import papers_pb2 as pb

from . import cues
from .concepts import Concepts
from .sentences import Sentence

ENTAILS, CONTRADICTS = 0.7, 0.9
# From here on a sentence may use other words than the claim does.
CERTAINLY = 0.97
NAMED = 0.66
# "Lack of A raises B" reads like the opposite of "A prevents B", and speaks for it.
_LESS_OF_IT = re.compile(
    r"(?i)deficien|insufficien|\black|cessation|withdraw|reduction|\blow(?:er)?\b|\bloss|deplet|inhibit|stopp|without|defer"
)
# These deny the benefit of a treatment, whatever its outcome is called.
_FAILED = re.compile(
    r"(?i)not (?:\w+ )?(?:superior|better|effective|support|meet)|no better|no (?:\w+ )?benefit|ineffective"
)
_BETWEEN_GROUPS = re.compile(r"(?i)\b(?:groups|arms|placebo)\b")


def is_short(claim: str, concepts: Concepts) -> bool:
    """It has five telling words at most, or seven that make only two concepts."""
    return len(content_terms(claim)) <= (7 if len(concepts.names) <= 2 else 5)


def stance_on(
    concepts: Concepts, title: str, sentences: Sequence[Sentence], judgements: Sequence[Judgement]
) -> tuple["pb.Stance.ValueType", list[pb.Quote]]:
    """The sentences are the paper's most relevant ones, the most relevant first."""
    supporting, opposing = [], []
    for sentence, judgement in zip(sentences, judgements, strict=True):
        text = sentence.text
        named = [share >= NAMED for share in concepts.named_in(text)]
        is_on_it = any(named) and min(concepts.named_in(f"{title}. {text}")) >= NAMED
        if none := cues.NO_EFFECT.search(text):
            # As in "higher sensitivity, and no lower specificity".
            if cues.UP.search(text, 0, none.start()) or cues.DOWN.search(text, 0, none.start()):
                continue
            is_of_the_outcome = named[-1] and (all(named) or _BETWEEN_GROUPS.search(text))
            if is_on_it and (is_of_the_outcome or (named[0] and _FAILED.search(text))):
                opposing.append(sentence.quote)
        elif judgement.entailment >= (ENTAILS if is_on_it else CERTAINLY) and any(named):
            supporting.append(sentence.quote)
        elif judgement.contradiction >= CONTRADICTS and all(named) and not _LESS_OF_IT.search(text):
            opposing.append(sentence.quote)
    if supporting and opposing:
        return pb.STANCE_MIXED, [supporting[0], opposing[0]]
    if supporting or opposing:
        return pb.STANCE_FOR if supporting else pb.STANCE_AGAINST, (supporting or opposing)[:1]
    return pb.STANCE_UNCLEAR, []
