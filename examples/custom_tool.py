"""A custom tool. Start `citebus up`, run this file, and use `house.prefer_figures` in a pipeline."""

import re

from citebus.kit import Recovery, Service, Stage
from citebus.v1.artifacts_pb2 import Candidates, Question

service = Service("house")


@service.node(Stage.CHUNK, recovery=Recovery.SKIP)
async def prefer_figures(question: Question, candidates: Candidates) -> Candidates:
    """When a question asks how much or how long, puts the passages that have a figure first."""
    if re.search(r"(?i)\bhow (much|many|long)\b", question.text):
        for passage in candidates.passages:
            passage.score = passage.scores["figures"] = passage.score + bool(re.search(r"\d\d", passage.text))
    return Candidates(passages=sorted(candidates.passages, key=lambda passage: -passage.score))


if __name__ == "__main__":
    service.run()
