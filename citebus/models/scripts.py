"""Whether a model can read the script that a query is written in. One that cannot still gives scores, at random."""

import asyncio
import unicodedata
from collections import Counter
from functools import cache

from citebus.errors import SetupError
from citebus.models.files import ModelFiles
from citebus.text.words import content_terms

# An English model has tokens for the single letters of other scripts, and one that was trained on them has thousands.
FEWEST_TOKENS = 1_000


async def can_read(model_name: str, query: str) -> bool:
    scripts = [_script_of(word) for word in content_terms(query) if word.isalpha() and not _is_symbol(word)]
    others = [script for script in scripts if script != "LATIN"]
    if not others:
        return True
    known = await asyncio.to_thread(_known_scripts, model_name)
    if known is None:
        return True
    unknown = [script for script in others if script not in known]
    return 2 * len(unknown) < len(scripts)


def _is_symbol(word: str) -> bool:
    return len(word) == 1 and _script_of(word) == "GREEK"


def _script_of(word: str) -> str:
    """Chinese and Japanese count as one, since they share their characters."""
    script = unicodedata.name(word[0], "LATIN").split()[0]
    return "CJK" if script.startswith(("HIRAGANA", "KATAKANA")) else script


@cache
def _known_scripts(model_name: str) -> set[str] | None:
    """None when the model's vocabulary is not in a form that can be listed."""
    try:
        tokenizer = ModelFiles(model_name).tokenizer(None)
    except SetupError:
        return None
    decoded = tokenizer.decode_batch([[number] for number in range(tokenizer.get_vocab_size())])
    pieces = {piece.strip("# ") for piece in decoded}
    counts = Counter(_script_of(piece) for piece in pieces if piece.isalpha())
    return {script for script, count in counts.items() if count >= FEWEST_TOKENS}
