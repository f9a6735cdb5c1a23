"""JSON Lines. A client sends each record as a document; a file that comes whole has a section for each."""

from collections.abc import Iterator
from typing import BinaryIO

from citebus.errors import InvalidInputError
from citebus.formats.records import Record, listed
from citebus.formats.records import read_records as records_in

from ..extracted import Extracted, Text, assemble
from ..options import Options
from .plain import from_text


def read_record(file: BinaryIO, options: Options) -> Extracted:
    record = next(records_in(file), Record(1))
    if record.problem:
        raise InvalidInputError(record.problem)
    # With no text below it, a title is what can be quoted.
    return assemble([Text(record.title, 1 if record.text else 0), *_paragraphs(record)], record.title)


def read_records(file: BinaryIO, options: Options) -> Extracted:
    texts, problems = [], []
    for record in records_in(file):
        if record.problem:
            problems.append((record.line, record.problem))
        else:
            texts += [Text(f"#{record.id} {record.title}", 1), *_paragraphs(record)]
    extracted = assemble(texts)
    extracted.warnings = [listed(problems)] if problems else []
    if texts:
        extracted.warnings.append(
            "It was stored as one document. `citebus ingest` stores each record with its metadata."
        )
    return extracted


def _paragraphs(record: Record) -> Iterator[Text]:
    found = from_text(record.text)
    return (Text(found.text[each.start : each.end]) for each in found.paragraphs)
