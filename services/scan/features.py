"""What the clause model sees of a sentence: its words, their pairs, and its caption. Each is a 64-bit key."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from citebus.text.words import terms

Keys = NDArray[np.uint64]

# Pairs are also formed across these, and across two other words.
_GLUE = frozenset(
    terms("the of and or to a an in any such by for with as be is this that it s shall will on at which under other")
)
PAIR_REACH = 3
_NEXT, _NEAR, _CAPTION = (np.uint64(odd) for odd in (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9))


def word_keys(words: Sequence[str]) -> Keys:
    """Every number is the same word."""
    return np.array([crc32(b"0" if word.isdigit() else word.encode()) for word in words], np.uint64)


def sentence_keys(sentence: str) -> Keys:
    words = terms(sentence)
    every = word_keys(words)
    content = every[[word not in _GLUE for word in words]] if words else every
    keys = [content, every[:-1] * _NEXT + every[1:]]
    for gap in range(1, PAIR_REACH + 1):
        first, second = content[:-gap], content[gap:]
        keys.append(np.minimum(first, second) * _NEAR + np.maximum(first, second))
    return np.unique(np.concatenate(keys))


def caption_keys(caption: str) -> Keys:
    return np.unique(word_keys(terms(caption)) * _CAPTION)
