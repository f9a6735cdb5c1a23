"""Tells a clause from its denial, which has much the same words."""

import re
from collections.abc import Sequence

from citebus.text.words import content_terms

_NOT = r"\b(?:not|no|neither|nor|nothing|never|cannot)\b"
_NO_DUTY = (
    r"(?:\bno (?:obligation|duty|requirement)"
    r"|\b(?:not|neither \w+) (?:\w+ ){0,2}(?:required|obliged|obligated)|need not)"
)
_FREE = r"(?:\bnothing\b[^.;]{0,120}\b(?:prevent|restrict|prohibit|preclude|limit)\w*|\b(?:is|are|remains?|be) free to)"
_BARS = r"\b(?:shall|will|may|must|agrees?|undertakes?|covenants?) not\b|\bneither\b|\bnot to\b"

# By type: what denies it, and what affirms it all the same.
_TABLE = {
    "cap_on_liability": (
        r"liab\w+[^.;]{0,200}\b(?:not (?:be |in any way )*(?:limited|capped|subject to any (?:cap|limit))"
        r"|unlimited|uncapped)"
        r"|\b(?:unlimited|uncapped) liab|\bno (?:\w+ )?(?:limit|cap)\w*\b[^.;]{0,60}liab"
        r"|\b(?:nothing|neither \w+)\b[^.;]{0,80}\b(?:limits?|excludes?)\b[^.;]{0,80}liab",
        r"exceed|(?<!not )(?<!not be )(?:limited to|capped at)|in no event|not be liable|no liability"
        r"|neither \w+ (?:\w+ ){1,2}liable|consequential",
    ),
    "uncapped_liability": (r"\b(?:not|never) (?:be )?(?:unlimited|uncapped)", r"\bexcept|nothing"),
    "exclusivity": (
        r"non-? ?exclusive|\bnot (?:be )?(?:an? )?exclusive|\bno exclusiv",
        rf"(?<!non-)(?<!non- )(?<!non )(?<!not )(?<!not be )(?<!not an )(?<!no )\bexclusiv"
        rf"|\bsole\b|{_BARS}(?! be exclusive)",
    ),
    "non_compete": (rf"{_FREE}[^.;]{{0,120}}compet|\bmay compete|\bno non-?compet", _BARS),
    "no_solicit_of_employees": (rf"{_FREE}[^.;]{{0,80}}(?:solicit|hir|recruit)", _BARS),
    "no_solicit_of_customers": (rf"{_FREE}[^.;]{{0,80}}solicit", _BARS),
    "renewal_term": (
        r"\b(?:shall|will|does|may) not (?:be )?(?:automatically )?(?:renew|extend)"
        r"|\bno (?:automatic |right of )?renewal",
        r"unless|except|successive|may be (?:renewed|extended)",
    ),
    "termination_for_convenience": (
        rf"{_NOT} (?:\w+ ){{0,6}}terminat\w+ (?:\w+ ){{0,5}}(?:for convenience|without cause)",
        r"notice|until|before|during|prior",
    ),
    "anti_assignment": (
        r"\bmay (?:freely )?(?:assign|transfer)[^.;]{0,200}without [^.;]{0,40}consent|\bmay freely assign",
        rf"{_NOT}|notice|notif",
    ),
    "change_of_control": (
        r"change (?:of|in) control[^.;]{0,80}\b(?:shall|will|does) not (?:require|give|entitle|affect)",
        r"may terminate|unless|provided",
    ),
    "audit_rights": (
        r"(?:\bno right|not (?:be entitled|have (?:the|any) right)) to (?:audit|inspect)|may not audit",
        "except|unless|more than",
    ),
    "insurance": (rf"{_NO_DUTY}[^.;]{{0,60}}insurance", r"shall (?:\w+ ){0,2}(?:maintain|carry|obtain)"),
    "liquidated_damages": (r"\bno (?:liquidated damages|termination fee|penalt)", r"shall pay"),
    "minimum_commitment": (rf"\bno minimum|{_NO_DUTY}[^.;]{{0,60}}minimum", r"shall (?:purchase|pay|order)"),
    "joint_ip_ownership": (
        r"(?:owned|belongs?|vests?) (?:solely|exclusively)|sole (?:and exclusive )?(?:property|owner)",
        r"joint(?:ly)?[- ]own|own\w* jointly|joint property|undivided|co-?own",
    ),
    "ip_ownership_assignment": (
        r"\bnothing\b[^.;]{0,80}\b(?:transfers?|assigns?)\b",
        r"hereby assigns|shall (?:assign|own|vest|belong)",
    ),
}
_DENIALS = {name: [re.compile(pattern, re.IGNORECASE) for pattern in pair] for name, pair in _TABLE.items()}
# What a denial amounts to.
OPPOSITES = {"cap_on_liability": "uncapped_liability"}

_NEGATED = re.compile(
    rf"(?:{_NO_DUTY}(?: to)?|\b(?:no right to|not(?: to)?|never|cannot|neither \w+ (?:shall|will|may|must)"
    r"|(?:gives?|is|be) no))"
    r" (?:be )?(\w+)",
    re.IGNORECASE,
)
_EXCEPTION = re.compile(r"(?i)\b(?:except|unless|other than|without|save|only|provided|but|if|until|outside)\b")


def denies(clause_type: str, sentence: str) -> bool:
    if clause_type not in _DENIALS:
        return False
    denial, affirmation = _DENIALS[clause_type]
    sentence = " ".join(sentence.split())
    return bool(denial.search(sentence) and not affirmation.search(sentence))


def contradicts(sentence: str, examples: Sequence[str]) -> bool:
    """It negates what the examples affirm, or permits what they all forbid."""
    sentence = " ".join(sentence.split())
    negated, in_examples = _negated(sentence), [_negated(example) for example in examples]
    if not re.search(_NOT, sentence, re.IGNORECASE):
        permitted = content_terms(" ".join(re.findall(r"(?i)\b(?:may(?: freely)?|free to) (\w+)", sentence)))
        return all(in_examples) and any(verb in verbs for verb in permitted for verbs in in_examples)
    affirmed, said = set(content_terms(" ".join(examples))), content_terms(sentence)
    if _EXCEPTION.search(sentence) or any(in_examples):
        return False
    return any(verb in affirmed and said.count(verb) == 1 for verb in negated - {"limit", "includ", "appli"})


def _negated(sentence: str) -> set[str]:
    return set(content_terms(" ".join(_NEGATED.findall(sentence))))
