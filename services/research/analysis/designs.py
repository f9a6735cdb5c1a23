"""What kind of study a paper reports, and how much that kind counts as evidence."""

from collections.abc import Sequence

from citebus.v1.papers_pb2 import Paper, Statement, Study

from . import cues
from .sentences import Sentence

PROTOCOL, SYSTEMATIC_REVIEW, REVIEW, ANIMAL_STUDY = "Protocol", "Systematic review", "Review", "Animal study"
TRIALS = "Randomised trial", "Clinical trial"
OBSERVATIONS = "Cohort study", "Case-control study", "Cross-sectional study"
# The strongest first. The empty name stands for a design that the abstract does not give.
BY_STRENGTH = (
    SYSTEMATIC_REVIEW,
    "Randomised trial",
    "Cohort study",
    "Case-control study",
    "Clinical trial",
    "Cross-sectional study",
    "Case series",
    "Modelling study",
    "Qualitative study",
    "",
    REVIEW,
    ANIMAL_STUDY,
    "Laboratory study",
    PROTOCOL,
)


def design_of(paper: Paper, sentences: Sequence[Sentence]) -> Statement | None:
    """The title knows best, since an abstract also names the designs of earlier and of future work."""
    own = [each for each in sentences if tells_what_was_done(each)]
    shown = {
        name: [each.quote for each in own if pattern.search(each.text)][:1] for name, pattern in cues.DESIGNS.items()
    }
    in_title = [name for name, pattern in cues.DESIGNS.items() if pattern.search(paper.title)]
    names = [PROTOCOL] if paper.genre == "protocol" or shown[PROTOCOL] else in_title
    in_abstract = [name for name, quotes in shown.items() if quotes]
    # A title's "trial" or "in vitro" says less than an abstract's "randomly assigned".
    if not names or names[0] in ("Clinical trial", "Laboratory study"):
        names = [name for name in cues.DESIGNS if name in names or name in in_abstract]
    return Statement(text=names[0], quotes=shown[names[0]]) if names else None


def tells_what_was_done(sentence: Sentence) -> bool:
    text = sentence.text
    if sentence.part in ("methods", "results"):
        return True
    if sentence.part == "other" or cues.FURTHER_WORK.search(text) or cues.OTHERS_WORK.search(text):
        return False
    return bool(cues.OWN_WORK.search(text) or text.startswith(("This is", "In a ", "In an ")))


def strength(study: Study) -> tuple[int, int]:
    """Sorts the strongest design first, and within a design the largest study."""
    return BY_STRENGTH.index(study.design.text), -study.count


def label_of(study: Study) -> str:
    return " · ".join(filter(None, [study.design.text, study.size.text]))
