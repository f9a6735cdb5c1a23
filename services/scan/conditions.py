"""Asks an LLM whether a contract meets a condition in plain language."""

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ValidationError

from citebus.errors import CitebusError
from citebus.kit import Context
from citebus.models.llm import Llm
from citebus.text.prompts import DATA_ONLY, sources
from citebus.text.words import content_terms
from citebus.v1.artifacts_pb2 import Passage
from citebus.v1.flags_pb2 import OUTCOME_FLAGGED
from citebus.v1.playbooks_pb2 import Rule

from .contract import Contract
from .finding import Finding
from .model import Vocabulary
from .verdicts import PASSED, Breach, Verdict, unchecked

SYSTEM = "You check whether the clauses of a contract meet a condition. Judge from the clauses alone."
FORM = (
    'Reply with one JSON object: {"reason": "one sentence", "clause": the number of the clause that decides it, '
    'or 0 for none, "met": "yes", "no" or "unclear"}'
)
MOST_PARAGRAPHS, LONGEST_REASON = 8, 400
# An LLM gives no probability, and none has been measured for one.
CONFIDENCE = 0.5


class _Judgement(BaseModel):
    reason: str = ""
    clause: int = 0
    met: Literal["yes", "no", "unclear"]


async def ask_llm(rule: Rule, findings: Sequence[Finding], contract: Contract, context: Context, llm: Llm) -> Verdict:
    clauses = [each.clause for each in findings]
    shown = sources(
        [Passage(document=contract.document.name, section=each.section, text=each.text) for each in clauses]
    )
    prompt = "\n\n".join([shown, f"Condition: {rule.check.condition}", FORM, DATA_ONLY])
    try:
        schema = _Judgement.model_json_schema()
        reply = await llm.chat(context.system_prompt(SYSTEM), prompt, max_tokens=200, json_schema=schema)
        judged = _Judgement.model_validate_json(re.sub(r"^[^{]*|[^}]*$", "", reply.text))
    except ValidationError:
        return unchecked("The LLM's reply was no verdict.")
    except CitebusError as error:
        return unchecked(str(error))
    why = " ".join(judged.reason.split())[:LONGEST_REASON]
    if judged.met != "no":
        return PASSED if judged.met == "yes" else unchecked(f"The LLM could not tell. {why}".strip())
    finding = findings[0] if rule.clause else None
    if 0 < judged.clause <= len(findings):
        finding = findings[judged.clause - 1]
    reason = f"The LLM finds the condition not met. {why}".strip()
    return Verdict(OUTCOME_FLAGGED, reason, [Breach(reason, CONFIDENCE, finding)])


def nearest_paragraphs(condition: str, contract: Contract, vocabulary: Vocabulary) -> list[Finding]:
    """Those that share most words with it, in the order of the text."""
    rarity = vocabulary.rarity(content_terms(condition))

    def shared(finding: Finding) -> float:
        return sum(rarity.get(word, 0) for word in set(content_terms(finding.clause.text)))

    nearest = sorted(contract.paragraphs(), key=shared, reverse=True)[:MOST_PARAGRAPHS]
    return sorted(nearest, key=lambda each: each.start)
