"""Reads the caller's reference files. A file's content shows its format, whatever it is called."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from citebus.errors import InvalidInputError, past_limit
from citebus.settings import Settings
from citebus.text.decoding import decode
from citebus.v1.papers_pb2 import Paper, ReferenceFiles

from .cleaning import BadRecordError, clean
from .columns import from_columns
from .csl import read_json
from .embase import FIELDS_BY_ROW, read_fields_by_row
from .endnote_xml import read_endnote
from .pubmed_xml import read_pubmed
from .records import Record
from .tables import read_csv, read_spreadsheet
from .unused import UnusedColumns

MOST_NAMED = 50
# XLSX and ODS are ZIP archives, and XLS is an OLE file.
_SPREADSHEETS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_JSON = re.compile(r"\s*(?:\{|\[\s*[{\]])")
_BIBTEX = re.compile(r"^[ \t]*@[A-Za-z]+\s*[{(]", re.MULTILINE)
OPENING = 20_000


@dataclass
class Reading:
    papers: list[Paper] = field(default_factory=list)
    # A sentence for each record that was left out.
    left_out: list[str] = field(default_factory=list)
    # A sentence for each file that has columns which seem to matter, and were not used.
    unused: list[str] = field(default_factory=list)

    @property
    def warnings(self) -> list[str]:
        more = len(self.left_out) - MOST_NAMED
        rest = [f"{more:,} more records were left out."] if more > 0 else []
        return [*self.unused, *self.left_out[:MOST_NAMED], *rest]


def read_files(files: ReferenceFiles, settings: Settings) -> Reading:
    """A file that cannot be read at all is an error: to go on without it would pass for a complete result."""
    reading = Reading()
    for file in files.files:
        before, faults = len(reading.papers), len(reading.left_out)
        columns = UnusedColumns()
        try:
            for record in _records(zlib.decompress(file.data), settings):
                _add(reading, file.name, record)
                columns.note(record.values)
                if len(reading.papers) + len(reading.left_out) > (most := settings.limits.reference_records):
                    raise past_limit("The number of records", most, "records", "reference_records")
        except InvalidInputError as error:
            raise InvalidInputError(f"{file.name}: {error}") from None
        if len(reading.papers) == before:
            first = "".join(reading.left_out[faults : faults + 1])
            raise InvalidInputError(f"{file.name} has no record that can be read. {first}".strip())
        if warning := columns.warning(reading.papers[before:]):
            reading.unused.append(f"{file.name}: {warning}")
    return reading


def _add(reading: Reading, file: str, record: Record) -> None:
    place = f"{file}, {record.place}"
    try:
        if record.problem:
            raise BadRecordError(record.problem)
        own_id, paper = from_columns(record.values)
    except (BadRecordError, UnicodeError, RecursionError) as error:
        why = error if isinstance(error, BadRecordError) else "a value in it is not valid text"
        reading.left_out.append(f"{place}: The record was left out: {why}.")
    else:
        paper.origins.add(provider="files", id=clean(own_id) or place, place=place)
        reading.papers.append(paper)


def _records(data: bytes, settings: Settings) -> Iterator[Record]:
    if data.startswith(_SPREADSHEETS):
        return read_spreadsheet(data, settings.limits)
    text = re.sub(r"\r\n?", "\n", decode(data, settings.ingest.legacy_encoding))
    opening = text[:OPENING]
    if not text.strip():
        return iter(())
    if _JSON.match(opening):
        return read_json(text)
    if opening.lstrip().startswith("<"):
        return _read_xml(text)
    from .tagged import EndNote, Medline, RefWorks, Ris, WebOfScience

    for kind in Ris, Medline, WebOfScience, EndNote, RefWorks:
        if kind.START.search(opening):
            return kind().records(text)
    if _BIBTEX.search(opening):
        from .bibtex import read_bibtex

        return read_bibtex(text)
    return read_fields_by_row(text) if FIELDS_BY_ROW.search(opening) else read_csv(text)


def _read_xml(text: str) -> Iterator[Record]:
    if "<PubmedArticle" in text:
        read = read_pubmed
    elif "<records" in text and "<titles" in text:
        read = read_endnote
    else:
        raise InvalidInputError("Of XML and HTML, only the XML of PubMed and EndNote can be read. Export it as RIS.")
    try:
        return read(ElementTree.fromstring(text.lstrip()))
    except ElementTree.ParseError as error:
        raise InvalidInputError(f"It is not valid XML ({error}). Export it again.") from None
