"""Finds the documents that `citebus ingest --sync` deletes."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from citebus.cli.sources import Source, is_passed_over, origin_of
from citebus.errors import InvalidInputError
from citebus.formats.names import record_of
from citebus.v1.documents_pb2 import Document


def have_left(
    stored: Sequence[Document],
    paths: Sequence[Path],
    sources: Sequence[Source],
    records: Mapping[Source, Collection[str]],
) -> list[str]:
    """The names of the documents that came from these folders or JSON Lines files, and are no longer there.

    `records` has the stored names of the records of each JSON Lines file that had no bad line.
    """
    if any(source.problem for source in sources):
        raise InvalidInputError("Nothing was deleted, because not every file could be listed and named.")
    folders = {origin_of(path) for path in paths if path.is_dir()}
    files = {Path(source.origin, source.name): source for source in sources}

    def has_left(document: Document) -> bool:
        file = record_of(document.given_name) or document.given_name
        if source := files.get(Path(document.origin, file)):
            return source in records and document.name not in records[source]
        if document.origin not in folders:
            return False
        # A hidden file is not listed with its folder, but it may have been given alone.
        return not (is_passed_over(file) and Path(document.origin, file).exists())

    gone = {each.name for each in stored if has_left(each)}
    if gone and not any(each.version_id for each in stored if each.name not in gone):
        raise InvalidInputError("Nothing was deleted: --sync does not empty a connection.")
    return sorted(gone)
