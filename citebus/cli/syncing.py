"""Finds the documents that `citebus ingest --sync` renames and deletes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from citebus.cli.sources import Source, origin_of
from citebus.errors import InvalidInputError
from citebus.formats.names import record_of
from citebus.formats.syncing import Departed, is_passed_over, why_not_delete
from citebus.runtime.datafiles import checksum
from citebus.v1.documents_pb2 import Document

# Whoever runs the command sees each deletion, so a few are never refused.
FEW_DELETIONS = 10


def renamed(stored: Sequence[Document], paths: Sequence[Path], sources: Sequence[Source]) -> Iterator[tuple[str, str]]:
    """Each document whose file has another name now, with that name."""
    for folder in {origin_of(path) for path in paths if path.is_dir()}:
        own = {each.given_name: each for each in stored if each.origin == folder and not record_of(each.given_name)}
        gone = {name: each.sha256 for name, each in own.items() if not Path(folder, name).exists()}
        departed = Departed(gone)
        for source in sources if gone else ():
            if source.origin == folder and source.name not in own and not source.problem:
                with suppress(OSError):
                    if source.path.is_file() and (former := departed.take_renamed(source.name, checksum(source.path))):
                        yield own[former].name, source.name


def have_left(
    stored: Sequence[Document],
    paths: Sequence[Path],
    sources: Sequence[Source],
    records: Mapping[Source, Collection[str]],
    allow_many: bool,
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
    origins = folders | {source.origin for source in records}
    refusal = why_not_delete(len(gone), sum(each.origin in origins for each in stored))
    if refusal and len(gone) > FEW_DELETIONS and not allow_many:
        raise InvalidInputError(f"{refusal} If that is right, add --allow-many-deletions.")
    return sorted(gone)
