"""Writes out the labelled questions that examples.yaml describes."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from itertools import cycle
from typing import Any

import yaml

# One contract is asked about, whether for a clause or for a fact.
SINGLE = "single"
NO_TOPIC = ""
# How many frames of each kind a phrase goes into. The frames take turns, so that each meets many topics.
FRAMES_FOR_A_PHRASE = {"clause": 4, "list": 2, "count": 1, "comparison": 1}


@dataclass(frozen=True)
class Example:
    text: str
    kind: str
    # Clause types, with spaces between them.
    topic: str


def examples() -> list[Example]:
    listed = yaml.load((files(__package__) / "examples.yaml").read_bytes(), yaml.CSafeLoader)
    topics = listed["topics"] | {NO_TOPIC: listed["others"]}
    found = [Example(text, SINGLE, topic) for topic, about in topics.items() for text in about["asked"]]
    found += [Example(text, kind, NO_TOPIC) for kind, texts in listed["whole"].items() for text in texts]
    for kind, frames in listed["frames"].items():
        for slot in "called", "does":
            found += _framed(kind, [frame for frame in frames if f"{{{slot}}}" in frame], slot, topics)
    return list(dict.fromkeys(found))


def _framed(kind: str, frames: list[str], slot: str, topics: dict[str, Any]) -> Iterator[Example]:
    if not frames:
        return
    turns = cycle(frames)
    for topic, about in topics.items():
        for phrase in about.get(slot, []):
            for _ in range(FRAMES_FOR_A_PHRASE[kind]):
                yield Example(next(turns).format(**{slot: phrase}), SINGLE if kind == "clause" else kind, topic)
