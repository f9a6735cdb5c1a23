"""The elements of a page that are struck out, raised or lowered, by their tags or by CSS."""

import re
from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from .effects import Effect

_TAGS = {"sup": Effect.RAISED, "sub": Effect.LOWERED, "s, del, strike": Effect.STRUCK}
_DECLARATIONS = {
    re.compile(r"(?i)text-decoration(?:-line)?\s*:[^;]*line-through"): Effect.STRUCK,
    re.compile(r"(?i)(?:vertical-align|font-variant-position)\s*:\s*super\b"): Effect.RAISED,
    re.compile(r"(?i)(?:vertical-align|font-variant-position)\s*:\s*sub\b"): Effect.LOWERED,
}
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)


def effects_in(tree: LexborHTMLParser) -> dict[int, Effect]:
    """By the id of each element that has one."""
    found: dict[int, Effect] = {}
    for selector, effect in [*_style_rules(tree), *_TAGS.items()]:
        # A browser too passes over a rule whose selector it does not know.
        with suppress(SelectolaxError):
            found |= {node.mem_id: effect for node in tree.css(selector)}
    for node in tree.css("[style]"):
        if declared := _declared(node.attributes["style"] or ""):
            found[node.mem_id] = declared
    return found


def _style_rules(tree: LexborHTMLParser) -> Iterator[tuple[str, Effect]]:
    for sheet in tree.css("style"):
        for rule in _COMMENT.sub("", sheet.text()).split("}"):
            before, _, declarations = rule.rpartition("{")
            selector = re.split("[{;]", before)[-1].strip()
            if selector and (effect := _declared(declarations)):
                yield selector, effect


def _declared(declarations: str) -> Effect | None:
    return next((effect for pattern, effect in _DECLARATIONS.items() if pattern.search(declarations)), None)
