"""Messages that ask for a contract to be scanned."""

import re
from dataclasses import dataclass

from citebus.text.greetings import without_greeting
from citebus.text.words import content_terms

_REQUEST = re.compile(r"(?i)(?:(?:please|can you|could you|would you),? )*(?:re-?)?(?:scan|review|check|vet) (.+)")
_PLAYBOOK = re.compile(r"(?i) (?:against|with|using) (?:the |our |my )?(\S+(?: \S+){0,3}?) playbook\b")
# Words that say nothing of which document, or of what to look for in it.
VAGUE = frozenset(
    content_terms("""
        agreement all analyse analyze anything attached attachment check clause concern contract document file find
        flag give here issue list look ok okay over playbook problem red rescan review risk risky safe scan see show
        sign summarise summarize summary take thanks think unusual vet watch out worry wrong
    """)
)


@dataclass(frozen=True)
class ScanRequest:
    # What follows the verb, in a message that starts with one.
    target: str
    playbook: str


def scan_request(message: str) -> ScanRequest:
    message = " ".join(without_greeting(message).split())
    playbook = _PLAYBOOK.search(message)
    request = _REQUEST.fullmatch(_PLAYBOOK.sub("", message))
    target = request[1].rstrip(".?! ").removesuffix("please").strip(", \"'“”‘’`") if request else ""
    return ScanRequest(target, playbook[1] if playbook else "")


def asks_only_for_a_scan(message: str) -> bool:
    """As "Any red flags?" does, and "What is the notice period?" does not."""
    return VAGUE.issuperset(content_terms(_PLAYBOOK.sub("", " ".join(without_greeting(message).split()))))
