"""Random filters and metadata."""

import json
import operator

from hypothesis import strategies as st

KEYS = st.sampled_from(["a", "b.c", "d e"])
VALUES = st.sampled_from([-1.5, -1, 0, -0.0, 1, 2020, True, False, "", "1", "a", "B", "é", "it's", "1-1", "1-12", "\\"])
SIGNS = {"==": operator.eq, "!=": operator.ne, ">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


def written(value):
    return json.dumps(value, ensure_ascii=False)


def is_comparable(metadata, key, constant):
    """Whether the key has a value of the constant's type."""
    kinds = [float if type(value) is int else type(value) for value in (metadata.get(key), constant)]
    return kinds[0] is kinds[1]


def comparison(key, sign, constant):
    def test(metadata):
        if not is_comparable(metadata, key, constant):
            return sign == "!="
        return SIGNS[sign](metadata[key], constant)

    return f"{written(key)} {sign} {written(constant)}", test


def listed(key, word, constants):
    def test(metadata):
        return any(is_comparable(metadata, key, c) and metadata[key] == c for c in constants) == (word == "IN")

    return f"{written(key)} {word} {written(constants)}", test


def joined(word, parts):
    combine = {"AND": all, "OR": any}[word]
    return f" {word} ".join(f"({text})" for text, _ in parts), lambda m: combine(test(m) for _, test in parts)


# A filter's text, and its meaning as the manual gives it, worked out apart from the product's evaluator.
FILTERS = st.recursive(
    st.builds(comparison, KEYS, st.sampled_from(sorted(SIGNS)), VALUES)
    | st.builds(listed, KEYS, st.sampled_from(["IN", "NIN"]), st.lists(VALUES, min_size=1, max_size=3))
    | KEYS.map(lambda key: (f"{written(key)} IS NULL", lambda m: key not in m)),
    lambda inner: (
        inner.map(lambda part: (f"NOT ({part[0]})", lambda m: not part[1](m)))
        | st.builds(joined, st.sampled_from(["AND", "OR"]), st.lists(inner, min_size=2, max_size=3))
    ),
    max_leaves=5,
)
