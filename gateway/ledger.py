"""What the gateway has issued to one run, and what that run may cite."""

from dataclasses import dataclass, field

from citebus.catalog import Catalog
from citebus.catalog.reading import ChunkKey, key_of
from citebus.text.markers import only_markers
from citebus.text.passages import cite
from citebus.v1.artifacts_pb2 import Answer, Passage
from citebus.v1.node_pb2 import Scope


@dataclass
class Ledger:
    catalog: Catalog
    scope: Scope
    # How many passages the evidence stage will keep.
    top_k: int
    issued: set[ChunkKey] = field(default_factory=set)
    frozen: dict[ChunkKey, Passage] = field(default_factory=dict)

    def verify(self, answer: Answer) -> tuple[Answer, int]:
        """The answer with only the citations that quote frozen evidence, and how many did not."""
        citations = []
        for claimed in answer.citations:
            passage = self.frozen.get(key_of(claimed.ref))
            if passage and passage.start <= claimed.start < claimed.end <= passage.end:
                citation = cite(claimed.number, passage, claimed.start, claimed.end)
                if citation.quote == claimed.quote:
                    citations.append(citation)
        text = only_markers(answer.text, [citation.number for citation in citations])
        verified = Answer(text=text, answered=answer.answered and bool(citations), citations=citations)
        return verified, len(answer.citations) - len(citations)
