"""Tells greetings and thanks from the question that may come with them."""

import re

_PHRASE = r"""
    (?: hi|hello|hey|hiya|howdy|greetings|good\s+(?:morning|afternoon|evening|day)|how\s+are\s+you(?:\s+today)?
      | (?:many\s+)?thanks(?:\s+a\s+lot)?|thank\s+you(?:\s+(?:so|very)\s+much)?|thx|cheers
      | bye|goodbye|see\s+you|ok|okay|great|perfect
    )(?:\s+(?:there|again|all|everyone|citebus))?\b
"""
_ONLY = re.compile(rf"\W*+(?:{_PHRASE}\W*+)+", re.IGNORECASE | re.VERBOSE)
# Punctuation must follow, or "Great Plains Ltd" would lose a word.
_OPENING = re.compile(rf"\s*(?:{_PHRASE}\s*[,.!?:;]+\s+)+", re.IGNORECASE | re.VERBOSE)


def is_only_greeting(message: str) -> bool:
    return bool(_ONLY.fullmatch(message))


def without_greeting(message: str) -> str:
    opening = _OPENING.match(message)
    return (message[opening.end() :] if opening else message) or message
