"""The caller's reference files as a provider. Ranks their records by the topic's words."""

from collections.abc import Sequence

import tantivy

from citebus.text.words import terms
from citebus.v1.papers_pb2 import Brief, Paper

from ..analysis.concepts import units_of

VARIANT_WEIGHT = 0.4


def by_words(papers: Sequence[Paper], brief: Brief) -> list[int]:
    """The places of the papers that have any of the words, the best by BM25 first."""
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", tokenizer_name="whitespace")
    builder.add_unsigned_field("place", stored=True)
    index = tantivy.Index(schema := builder.build())
    writer = index.writer(num_threads=1)
    for place, paper in enumerate(papers):
        # The title counts twice.
        document = tantivy.Document(
            text=" ".join(terms(" ".join([paper.title, *paper.keywords, paper.title, paper.abstract])))
        )
        document.add_unsigned("place", place)
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    clauses = []
    for words, weight in _weights(brief).items():
        one = tantivy.Query.term_query(schema, "text", words[0])
        query = tantivy.Query.phrase_query(schema, "text", list(words)) if len(words) > 1 else one
        clauses.append((tantivy.Occur.Should, tantivy.Query.boost_query(query, weight)))
    searcher = index.searcher()
    hits = searcher.search(tantivy.Query.boolean_query(clauses), len(papers)).hits
    return [searcher.doc(address)["place"][0] for _, address in hits]


def _weights(brief: Brief) -> dict[tuple[str, ...], float]:
    """Of words, and of the concepts as phrases."""
    weights = {unit: weight * VARIANT_WEIGHT for each in brief.variants for unit, weight in units_of(each).items()}
    phrases = {words: 0.5 for concept in brief.concepts if len(words := tuple(terms(concept))) > 1}
    return weights | phrases | units_of(brief.subject)
