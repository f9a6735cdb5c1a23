"""The first pass of synthesis, by rule: what one abstract says of its methods, data, findings and limits."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

import yaml

from citebus.v1.papers_pb2 import Paper, PaperNotes, Statement

from .concepts import Concepts
from .sentences import Sentence, sentences_of

MOST_FINDINGS = 3


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})", re.IGNORECASE)


_OWN_WORK = _cue(r"we\b|our\b|here\b|this (?:\w+ ){0,3}(?:study|paper|work|article|review|trial|analysis)|was\b|were\b")
_OTHERS_WORK = _cue(
    r"previous|prior (?:work|stud)|earlier stud|recent(?:ly)? |ha(?:s|ve) (?:\w+ )?been|existing|future|further "
)
_RESULT = _cue(
    r"(?:we|here,? we|they) (?:\w+ )?(?:found|find|show|showed|demonstrat|observ|conclude|report|identif|reveal|discover)|"
    r"(?:results?|findings?|data|analys[ie]s|experiments?|stud(?:y|ies)|evidence|observations?) (?:[\w-]+ ){0,6}"
    r"(?:show|suggest|indicat|demonstrat|reveal|support|confirm|establish|provide)|"
    r"in (?:conclusion|summary)|taken together|collectively|outperform|achiev"
)
_CLAIM = _cue(
    r"associated with|association|correlat|increas|decreas|reduc|improv|higher|lower|prevent|promot|inhibit|protect|"
    r"effective|no (?:\w+ )?(?:effect|difference|benefit)|significant|required for|essential|leads? to|results? in|causes?\b"
)
_AIM = _cue(
    r"(?:we|this \w+|the (?:present )?(?:study|article|review)) (?:\w+ ){0,2}(?:aim|sought|investigat|examin|assess|evaluat|"
    r"review|discuss|summari[sz]|describ|explor|tested|studied|measured|analy[sz]ed|conducted|performed|focus|hypothesi)|"
    r"(?:aim|purpose|objective|goal) (?:of|was|is)|(?:is|are|will be) (?:\w+ )?(?:discussed|reviewed|presented|described)|^to \w+"
)
# It leans on the sentence before it, so it reads badly alone.
_DEPENDENT = re.compile(
    r"(?:This|These|It|They|Such|Those|That|Both|Its|Their)\b(?! (?:\w+[- ]){0,2}(?:study|results|findings|data|review|analysis|work|paper|trial))"
    r"|(?:However|Moreover|Furthermore|Additionally|In addition|In contrast|Also|Similarly|Conversely|Finally|Nevertheless)\b"
)
FURTHER_WORK = _cue(
    r"(?:further|future|more|additional|larger|longer|prospective) (?:[\w-]+,? ){0,4}(?:research|stud(?:y|ies)|work|trials?|investigations?|"
    r"evaluation|validation|data|evidence)\b.{0,80}\b(?:need|requir|warrant|should|necessary|will|must|could)|"
    r"(?:warrants?|deserves?|merits?|requires?|needs?|need for|calls? for|awaits?) (?:further|future|more|additional|confirmation)|"
    r"(?:research|studies|trials) (?:is|are) (?:\w+ )?(?:needed|required|warranted)|should be (?:\w+ )?(?:investigated|explored|studied|tested|evaluated|confirmed)"
)
_LIMITATION = _cue(
    r"limitations? (?:of|include|is|was|were|are)|(?:was|were|is|are) limited by|small (?:sample|number of)|underpowered|"
    r"residual confounding|(?:risk of|publication|selection|recall) bias|(?:cannot|could not) (?:be )?(?:exclude|rule|establish|determine)|"
    r"(?:may|might) not (?:be )?(?:generali[sz]|appl)|interpreted with caution|(?:low|poor)[- ]quality (?:evidence|stud|trial)|"
    r"(?:substantial|significant|considerable) heterogeneity"
)
_NAME = r"(?:[A-Z][\w'’-]*|\d+[A-Z]\w*)"
_NAMED_DATA = re.compile(
    rf"\b(?!(?:The|This|Our|A|An|In|We)\b){_NAME}(?: (?:and |of |on |for )?{_NAME}){{0,7}} "
    r"(?:Study|Survey|Cohort|Trial|Regist(?:ry|er)|Database|Biobank|Initiative|Project|Atlas|Corpus|Dataset|Benchmark)\b(?! of [A-Z])"
    r"|\b[A-Z][a-z]*[A-Z0-9][\w-]*(?= (?:data ?sets?|corpus|benchmarks?|database|registry)\b)"
    r"|\b(?:ImageNet|CIFAR-\d+|MNIST|MS[ -]?COCO|KITTI|SQuAD|GLUE|MS MARCO|BEIR|HotpotQA|TriviaQA|Natural Questions|MMLU|LibriSpeech|"
    r"MIMIC(?:-I+V?)?|NHANES|TCGA|SEER|ADNI|(?i:medline|embase|pubmed|cinahl|psycinfo|scopus)|Web of Science|Cochrane(?= [A-Z]))\b"
)


@cache
def _methods() -> dict[str, re.Pattern[str]]:
    patterns = yaml.safe_load((files(__package__) / "methods.yaml").read_text("utf-8"))
    return {name: re.compile(pattern, re.IGNORECASE) for name, pattern in patterns.items()}


def notes_on(paper: Paper, concepts: Concepts) -> PaperNotes:
    sentences = [each for each in sentences_of(paper) if each.part != "other"]
    own = [each for each in sentences if _is_about_own_work(each)]
    limits = (
        each
        for each in sentences
        if each.part == "limitations" or (each.position > 0.5 and _LIMITATION.search(each.text))
    )
    return PaperNotes(
        paper=paper.number,
        methods=_methods_in(own),
        datasets=_datasets_in(own),
        findings=[each.stated() for each in _findings(sentences, concepts)],
        limitations=[each.stated() for each in limits],
    )


def _is_about_own_work(sentence: Sentence) -> bool:
    return sentence.part == "methods" or bool(
        _OWN_WORK.search(sentence.text) and not _OTHERS_WORK.search(sentence.text)
    )


def _methods_in(sentences: Sequence[Sentence]) -> list[Statement]:
    found = {}
    for name, pattern in _methods().items():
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
    return [sentence for _, sentence in sorted(scored, key=lambda each: -each[0])[:MOST_FINDINGS]]


def _weight_as_finding(sentence: Sentence, concepts: Concepts) -> float:
    """0 for a sentence that reports none."""
    text = sentence.text
    says_so, claims = bool(_RESULT.search(text)), bool(_CLAIM.search(text))
    if sentence.part not in ("", "results", "conclusion") or len(text) < 40 or text.endswith("?"):
        return 0
    if FURTHER_WORK.search(text) or (_AIM.search(text) and not says_so):
        return 0
    if not (sentence.part or says_so or (claims and sentence.position > 0.4)):
        return 0
    is_dense = len(text) > 350 or sum(map(str.isdigit, text)) > 25
    weight = {"conclusion": 2.5, "results": 0.5, "": 2 * sentence.position}[sentence.part]
    weight += says_so + claims + 3 * concepts.share_in(text) - 1.5 * bool(_DEPENDENT.match(text)) - is_dense
    return max(weight, 0.1)
