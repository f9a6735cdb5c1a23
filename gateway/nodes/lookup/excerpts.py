"""Turns the clauses of a profile into passages that can be cited."""

from sqlalchemy import Connection

from citebus.catalog import flags
from citebus.catalog.profile_reading import Profiled
from citebus.contracts.clauses import clause_at
from citebus.text.sentences import sentence_spans
from citebus.v1.answering_pb2 import Excerpt
from citebus.v1.artifacts_pb2 import ChunkRef, Passage, Span
from citebus.v1.endpoints_pb2 import RunDocument
from citebus.v1.profiles_pb2 import ProfileClause


def excerpt_of(db: Connection, document: Profiled, stored: ProfileClause) -> Excerpt:
    clause = stored.clause
    version_id, ordinal = flags.chunk_at(db, document.version_id, clause.start)
    passage = Passage(
        ref=ChunkRef(version_id=version_id, ordinal=ordinal),
        document_id=document.id,
        document=document.name,
        connection=document.connection,
        title=document.profile.title,
        section=clause.section,
        page=clause.page or None,
        start=clause.start,
        end=clause.end,
        text=clause.text,
        score=clause.confidence,
        sentences=[
            Span(start=clause.start + start, end=clause.start + end) for start, end in sentence_spans(clause.text)
        ],
        pages=stored.pages,
    )
    return Excerpt(passage=passage, type=clause.type, value=clause.value, sentence=stored.sentence)


def excerpt_at(db: Connection, document: Profiled, text: RunDocument, span: tuple[int, int]) -> Excerpt:
    start, end = span
    clause = clause_at(text, start, end, start)
    clause.text = text.text[start:end]
    pages = [page for page in text.pages if page.start < end and start < page.end]
    return excerpt_of(db, document, ProfileClause(clause=clause, sentence=Span(start=start, end=end), pages=pages))
