"""CEL expressions over a candidate. The gateway checks them, and the rerank service evaluates them."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from citebus.errors import InvalidInputError
from citebus.formats import metadata
from citebus.v1.artifacts_pb2 import Passage

if TYPE_CHECKING:
    from cel_expr_python.cel import Expression

_TEXTS = "text", "document", "connection", "title", "section"


class MissingKeyError(InvalidInputError):
    """The expression names a score or metadata that this candidate lacks."""


def check(code: str) -> None:
    """A trial finds what the type check can't, such as a wrong regular expression."""
    with suppress(MissingKeyError):
        evaluate(code, "", Passage())


def evaluate(code: str, query: str, passage: Passage) -> bool | float:
    texts = {"query": query} | {name: getattr(passage, name) for name in _TEXTS}
    variables = {
        # The library would end a text at a NUL.
        **{name: text.replace("\0", " ") for name, text in texts.items()},
        "page": passage.page,
        "score": passage.score,
        "scores": dict(passage.scores),
        "metadata": metadata.unpack(passage.metadata),
    }
    try:
        result = _compiled(code).eval(data=variables)
    except RuntimeError as error:
        raise _wrong(str(error)) from None
    value = result.value()
    if isinstance(value, bool | int | float):
        return value
    if result.type().name() != "ERROR":
        raise InvalidInputError("The expression must give true, false or a number.")
    raise MissingKeyError(value) if value.startswith("NOT_FOUND") else _wrong(value)


@lru_cache(maxsize=256)
def _compiled(code: str) -> "Expression":
    from cel_expr_python import cel
    from cel_expr_python.ext import ext_strings

    kinds = cel.Type
    # Of no fixed type, so that `score > 0` needs no decimal point.
    variables = dict.fromkeys(["query", *_TEXTS], kinds.STRING) | dict.fromkeys(["page", "score"], kinds.DYN)
    variables |= dict.fromkeys(["scores", "metadata"], kinds.Map(kinds.STRING, kinds.DYN))
    return cel.NewEnv(variables=variables, extensions=[ext_strings.ExtStrings()]).compile(code)


def _wrong(said: str) -> InvalidInputError:
    cause = re.sub(r"^[A-Z_]+: (ERROR: <input>:)?| \[[A-Z_]+\]$", "", said.partition("\n")[0])
    hint = " Arithmetic needs numbers of one type: write 2.0, or double(x)." if "overload" in cause else ""
    return InvalidInputError(f"The expression is wrong: {cause}.{hint}")
