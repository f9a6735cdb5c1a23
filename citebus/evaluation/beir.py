"""A BEIR folder: corpus.jsonl, queries.jsonl and qrels/SPLIT.tsv."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from citebus.errors import InvalidInputError
from citebus.evaluation.questions import Question
from citebus.evaluation.tables import read_table, reading
from citebus.formats.names import record_name
from citebus.formats.records import Record, listed, read_records

CORPUS, QUERIES, QRELS = "corpus.jsonl", "queries.jsonl", "qrels"
_COLUMNS = {
    "query-id": ("queryid", "qid", "questionid", "query"),
    "corpus-id": ("corpusid", "docid", "documentid", "docno", "pid", "document"),
    "score": ("score", "relevance", "rel", "label", "grade"),
}


@dataclass(frozen=True)
class Beir:
    corpus: Path
    # Those of the split that have a relevant document, which they name by its id in the corpus.
    questions: list[Question]

    def documents(self) -> Iterator[Record]:
        with reading(self.corpus), self.corpus.open("rb") as file:
            yield from (record for record in read_records(file) if not record.problem)

    def by_stored_name(self) -> list[Question]:
        """The questions, with their documents named as ingesting the corpus names them."""
        return [
            replace(question, relevant={record_name(CORPUS, key): grade for key, grade in question.relevant.items()})
            for question in self.questions
        ]


def read_beir(folder: Path, split: str = "test", legacy_encoding: str = "cp1252") -> Beir:
    if missing := [name for name in (CORPUS, QUERIES, QRELS) if not (folder / name).exists()]:
        raise InvalidInputError(
            f"{folder} is not a BEIR folder: it has no {missing[0]}. "
            "For other documents, give a CSV file of questions, and the folder with --documents."
        )
    splits = {path.stem: path for path in sorted((folder / QRELS).glob("*.tsv"))}
    if split not in splits:
        remedy = f"Choose one with --split: {', '.join(splits)}." if splits else "Put the judgements there."
        raise InvalidInputError(f"There is no {folder / QRELS / split}.tsv. {remedy}")
    texts, judged = _queries(folder / QUERIES), defaultdict[str, dict[str, int]](dict)
    with reading(splits[split]):
        for row in read_table(splits[split].read_bytes(), _COLUMNS, list(_COLUMNS), legacy_encoding):
            if row["query-id"] not in texts:
                raise InvalidInputError(
                    f"Line {row.line:,} names the query {row['query-id']!r}, which {QUERIES} lacks. Add it there."
                )
            if not row["corpus-id"]:
                raise InvalidInputError(f"Line {row.line:,} has no corpus-id. Write one, or delete the row.")
            if grade := row.grade("score"):
                judged[row["query-id"]][row["corpus-id"]] = grade
        if not judged:
            raise InvalidInputError("It calls no document relevant. Give those that are a score of 1 or more.")
    beir = Beir(folder / CORPUS, [Question(key, texts[key], relevant) for key, relevant in judged.items()])
    wanted = {key for relevant in judged.values() for key in relevant}
    if not any(record.id in wanted for record in beir.documents()):
        raise InvalidInputError(
            f"{beir.corpus} has none of the documents that {splits[split].name} names, such as {min(wanted)!r}. "
            'Each line must be JSON with an "_id" and a "text".'
        )
    return beir


def _queries(path: Path) -> dict[str, str]:
    with reading(path), path.open("rb") as file:
        records = list(read_records(file))
        if problems := [(record.line, record.problem) for record in records if record.problem]:
            raise InvalidInputError(listed(problems))
    return {record.id: _text(record) for record in records}


def _text(record: Record) -> str:
    """A record with no text field has its other fields for a text, each after its name."""
    named = (str(value) for key, value in record.metadata.items() if key.lower() in ("query", "question"))
    return next((value for value in named if f": {value}" in record.text), record.text or record.title)
