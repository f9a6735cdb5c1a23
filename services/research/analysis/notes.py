"""The first pass of synthesis, by rule: what one abstract says of its methods, data, findings and limits."""

import re
from collections.abc import Iterator, Sequence

from citebus.v1.papers_pb2 import Paper, PaperNotes, Statement

from . import cues
from .concepts import Concepts
from .designs import PROTOCOL, design_of
from .sentences import Sentence, sentences_of

MOST_FINDINGS = 4
WIDEST_SPREAD = 2.5
# It leans on the sentence before it, so it reads badly alone.
_DEPENDENT = re.compile(
    r"(?:This|These|It|They|Such|Those|That|Both|Its|Their)\b"
    r"(?! (?:\w+[- ]){0,2}(?:study|results|findings|data|review|analysis|work|paper|trial))"
    r"|(?:However|Moreover|Furthermore|Additionally|Also|Similarly|Conversely|Finally|Nevertheless)\b"
    r"|(?:In addition|In contrast|For example|We also|(?:Plausible|Possible|Other) (?:explanations|reasons))\b"
)
# A question, a broken piece, or a line of a table of contents, which some books have for an abstract.
_NO_STATEMENT = re.compile(r"\?$|^[^(]*\)|[A-Z][a-z]+ [A-Z][a-z]+ \d\d?\.$")
_NAME = r"(?:[A-Z][\w'’-]*|\d+[A-Z]\w*)"
_NAMED_DATA = re.compile(
    rf"\b(?!(?:The|This|Our|A|An|In|We)\b){_NAME}(?: (?:and |of |on |for )?{_NAME}){{0,7}} "
    r"(?:Study|Survey|Cohort|Trial|Regist(?:ry|er)|Database|Biobank|Initiative|Project|Atlas|Corpus|Dataset|Benchmark)\b"
    r"(?! of [A-Z])|\b[A-Z][a-z]*[A-Z0-9][\w-]*(?= (?:data ?sets?|corpus|benchmarks?|database|registry)\b)"
    r"|\b(?:ImageNet|CIFAR-\d+|MNIST|MS[ -]?COCO|KITTI|SQuAD|GLUE|MS MARCO|BEIR|HotpotQA|TriviaQA|Natural Questions"
    r"|MMLU|LibriSpeech|MIMIC(?:-I+V?)?|NHANES|TCGA|SEER|ADNI|Web of Science|Cochrane(?= [A-Z])"
    r"|(?i:medline|embase|pubmed|cinahl|psycinfo|scopus))\b"
)


def notes_on(paper: Paper, concepts: Concepts) -> PaperNotes:
    if paper.retracted:
        return PaperNotes(paper=paper.number)
    sentences = [each for each in sentences_of(paper) if each.part != "other"]
    design = design_of(paper, sentences)
    if design and design.text == PROTOCOL:
        return PaperNotes(paper=paper.number)
    own = [each for each in sentences if _is_about_own_work(each)]
    limits = [each for each in sentences if _admits_a_limit(each)]
    return PaperNotes(
        paper=paper.number,
        methods=_methods_in(own),
        datasets=_datasets_in(own),
        findings=[each.stated() for each in _findings(sentences, concepts) if not cues.HYPOTHESIS.search(each.text)],
        limitations=[each.stated() for each in limits],
    )


def stands_alone(finding: str) -> bool:
    """Whether it makes a claim, and can be understood without the sentence before it."""
    return any(cue.search(finding) for cue in (cues.RESULT, cues.CLAIM, cues.NO_EFFECT)) and not _DEPENDENT.match(
        finding
    )


def _admits_a_limit(sentence: Sentence) -> bool:
    is_named = sentence.position > 0.5 and cues.LIMITATION.search(sentence.text) and not cues.AIM.search(sentence.text)
    return sentence.part == "limitations" or bool(is_named)


def _is_about_own_work(sentence: Sentence) -> bool:
    return sentence.part == "methods" or bool(
        cues.OWN_WORK.search(sentence.text) and not cues.OTHERS_WORK.search(sentence.text)
    )


def _methods_in(sentences: Sequence[Sentence]) -> list[Statement]:
    found = {}
    for name, pattern in cues.METHODS.items():
        if sentence := next((each for each in sentences if pattern.search(each.text)), None):
            found[name] = Statement(text=name, quotes=[sentence.quote])
    # The designs that a review names are those of the studies in it.
    if found.keys() & {"Meta-analysis", "Systematic review"}:
        return [found[name] for name in ("Meta-analysis", "Systematic review") if name in found]
    return list(found.values())


def _datasets_in(sentences: Sequence[Sentence]) -> Iterator[Statement]:
    seen = set()
    for sentence in sentences:
        for found in _NAMED_DATA.finditer(sentence.text):
            name = "Cochrane Library" if found[0].startswith("Cochrane") else found[0]
            if name.lower() not in seen and name not in ("Controlled Trial", "Clinical Trial"):
                seen.add(name.lower())
                yield Statement(text=name, quotes=[sentence.quote])


def _findings(sentences: Sequence[Sentence], concepts: Concepts) -> list[Sentence]:
    scored = [(weight, each) for each in sentences if (weight := _weight_as_finding(each, concepts))]
    best = sorted(scored, key=lambda each: -each[0])[:MOST_FINDINGS]
    if not best and sentences and not cues.AIM.search((last := sentences[-1]).text) and last.part in ("", "conclusion"):
        # An abstract with no telling word still tends to end on its conclusion.
        return [last] * (
            len(sentences) > 2 and not (cues.FURTHER_WORK.search(last.text) or _NO_STATEMENT.search(last.text))
        )
    return [sentence for weight, sentence in best if weight >= best[0][0] - WIDEST_SPREAD]


def _weight_as_finding(sentence: Sentence, concepts: Concepts) -> float:
    """0 for a sentence that reports none."""
    text = sentence.text
    says_so, claims = bool(cues.RESULT.search(text)), bool(cues.CLAIM.search(text) or cues.NO_EFFECT.search(text))
    if sentence.part not in ("", "results", "conclusion") or len(text) < 40 or _NO_STATEMENT.search(text):
        return 0
    is_open = cues.OPEN_QUESTION.search(text) and not (says_so and sentence.position > 0.5)
    if cues.FURTHER_WORK.search(text) or is_open or (cues.AIM.search(text) and not says_so):
        return 0
    if not (sentence.part or says_so or (claims and sentence.position > 0.4)):
        return 0
    is_dense = len(text) > 350 or sum(map(str.isdigit, text)) > 25
    weight = {"conclusion": 2.5, "results": 0.5, "": 2 * sentence.position}[sentence.part]
    weight += says_so + claims + 3 * concepts.share_in(text) - 1.5 * bool(_DEPENDENT.match(text)) - is_dense
    return max(weight, 0.1)
