"""Decides which stored document an upload is a version of, or what a new document is called.

A document is identified by its origin and the name that it was given there. The name that it is stored under is the
same, unless another document of the connection had that name first.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count
from pathlib import PurePosixPath
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from citebus.catalog.jobs import State
from citebus.catalog.tables import documents, jobs, versions
from citebus.errors import ConflictError, InvalidInputError, NotFoundError
from citebus.formats.names import LONGEST_NAME, canonical, checked_name, format_of, record_of
from citebus.v1 import documents_pb2 as pb

DEEPEST_FOLDER = 64

# A document, with the hash and the job of its newest upload.
Stored = Row[Any]

_current = versions.alias("in_use")
_STORED = (
    select(documents, versions.c.sha256, versions.c.job_id, jobs.c.state, _current.c.sha256.label("current_sha256"))
    .join_from(documents, versions, versions.c.id == documents.c.latest_version_id)
    .join(jobs, jobs.c.id == versions.c.job_id)
    .outerjoin(_current, _current.c.id == documents.c.current_version_id)
)
# The concatenation makes SQLite go by the name, and not through the whole connection.
_IN_CONNECTION = documents.c.connection_id.concat("") == bindparam("connection")
_NAMED_OR_GIVEN = _STORED.where(
    _IN_CONNECTION, (documents.c.name == bindparam("name")) | documents.c.given_name.in_(bindparam("given_names"))
)
_NAMED = _STORED.where(_IN_CONNECTION, documents.c.name == bindparam("name"))
_A_RECORD = (
    select(*documents.c["origin", "given_name"])
    .where(_IN_CONNECTION, documents.c.record_file == bindparam("file"))
    .limit(1)
)
# A folder's name may hold what a document's may not. After a "#", the rest of a name could pass for a record's id.
_UNFIT_FOR_A_NAME = re.compile("[\x00-\x1f\x7f-\x9f#]")


@dataclass(frozen=True)
class Place:
    name: str
    # This is None when the upload is a new document.
    stored: Stored | None = None


def place_of(db: Connection, connection_id: str, header: pb.UploadHeader) -> Place:
    stored = same_document(db, connection_id, header)
    if stored:
        return Place(stored.name, stored)
    return Place(_free_name(db, connection_id, header))


def namesake(db: Connection, connection_id: str, name: str) -> str | None:
    """Another document of the connection whose file has this file's name, in whichever folder."""
    file = PurePosixPath(name).name
    named = (documents.c.name == file) | documents.c.name.endswith(f"/{file}", autoescape=True)
    others = select(documents.c.name).where(documents.c.connection_id == connection_id, documents.c.name != name)
    found: str | None = db.scalar(others.where(named).limit(1))
    return found


def same_document(db: Connection, connection_id: str, header: pb.UploadHeader) -> Stored | None:
    if header.replaces:
        return _named_for_replacement(db, connection_id, header)
    names = {"name": header.name, "given_names": _spellings(header.origin, header.name)}
    found = db.execute(_NAMED_OR_GIVEN, {"connection": connection_id, **names}).all()
    holder = next((each for each in found if each.name == header.name), None)
    if not header.origin:
        return _by_name_alone(holder, header)
    if own := [each for each in found if is_from(each.origin, each.given_name, header)]:
        return next((each for each in own if each.origin == header.origin), own[0])
    namesakes = [each for each in found if header.name in (each.name, each.given_name)]
    if header.on_clash == pb.ON_CLASH_REPLACE:
        return _only_one(namesakes, header)
    if holder is None:
        return None
    if not holder.origin and _has_bytes(holder, header):
        return holder
    if header.on_clash == pb.ON_CLASH_REFUSE:
        raise _taken(header)
    if not holder.origin and header.on_clash != pb.ON_CLASH_KEEP_BOTH:
        raise ConflictError(
            f"A different {header.name!r} is stored, and its folder is not known. Give --replace if this file is a "
            "new version of it, or --keep-both if it is another document."
        )
    return None


def _by_name_alone(holder: Stored | None, header: pb.UploadHeader) -> Stored | None:
    if holder is None or _has_bytes(holder, header):
        return holder
    if header.on_clash == pb.ON_CLASH_REFUSE:
        raise _taken(header)
    return None if header.on_clash == pb.ON_CLASH_KEEP_BOTH else holder


def _named_for_replacement(db: Connection, connection_id: str, header: pb.UploadHeader) -> Stored:
    found = _named(db, connection_id, header.replaces)
    if found is None:
        raise NotFoundError(f"There is no document named {header.replaces!r} to replace.")
    if format_of(header.replaces) != format_of(header.name):
        raise InvalidInputError(
            f"{header.name!r} is not in the format of {header.replaces!r}, so it cannot replace it. "
            "Add it as a new document."
        )
    return found


def _only_one(namesakes: list[Stored], header: pb.UploadHeader) -> Stored | None:
    """A guess between two documents could destroy the wrong one."""
    candidates = [each for each in namesakes if _has_bytes(each, header)] or namesakes
    if len(candidates) > 1:
        choices = ", ".join(sorted(each.name for each in candidates))
        raise ConflictError(
            f"Several documents came as {header.name!r}. Name the one to replace with --replace-named: {choices}."
        )
    return candidates[0] if candidates else None


def _taken(header: pb.UploadHeader) -> ConflictError:
    return ConflictError(f"A different {header.name!r} is stored already.")


def _has_bytes(stored: Stored, header: pb.UploadHeader) -> bool:
    if stored.state == State.FAILED and stored.current_sha256 == header.sha256:
        return True
    return bool(stored.sha256 == header.sha256)


def is_from(origin: str, given_name: str, header: pb.UploadHeader) -> bool:
    """The file "acme/msa.md" of the folder /contracts is also the file "msa.md" of /contracts/acme."""
    return bool(origin) and f"{origin}/{given_name}" == f"{header.origin}/{header.name}"


def _spellings(origin: str, name: str) -> list[str]:
    """The names that a file has in each of the folders that hold it."""
    parts = f"{origin}/{name}".split("/")[-DEEPEST_FOLDER:]
    return [name, *("/".join(parts[start:]) for start in range(len(parts)))]


def _named(db: Connection, connection_id: str, name: str) -> Stored | None:
    return db.execute(_NAMED, {"connection": connection_id, "name": name}).first()


def _free_name(db: Connection, connection_id: str, header: pb.UploadHeader) -> str:
    names: Iterator[str]
    if file := record_of(header.name):
        files = _files_for_record(db, connection_id, file, header)
        names = (each + header.name.removeprefix(file) for each in files)
    else:
        names = chain(_with_folders(header.name, header.origin), _numbered(header.name))
    free = next(name for name in names if not _named(db, connection_id, name))
    return checked_name("document's name", free)


def _files_for_record(db: Connection, connection_id: str, file: str, header: pb.UploadHeader) -> Iterator[str]:
    """The records of a file stay under one name, which no other file's records have, since a delete goes by it."""

    def a_record_of(name: str) -> Row[Any] | None:
        return db.execute(_A_RECORD, {"connection": connection_id, "file": name}).first()

    if not header.origin:
        yield file
    names = _with_folders(file, header.origin)
    whole_file = pb.UploadHeader(origin=header.origin, name=file)
    for name in dict.fromkeys([*names, *_spellings(header.origin, file)]):
        if (record := a_record_of(name)) and is_from(record.origin, record_of(record.given_name), whole_file):
            yield name
    if header.on_clash == pb.ON_CLASH_REPLACE:
        yield file
    for name in chain(names, _numbered(file)):
        record = a_record_of(name)
        if record is None or is_from(record.origin, record_of(record.given_name), whole_file):
            yield name
        elif not record.origin and header.on_clash != pb.ON_CLASH_KEEP_BOTH:
            # Its records are about to adopt this origin.
            yield name


def _with_folders(name: str, origin: str) -> list[str]:
    """Gives "msa.md", "globex/msa.md", "contracts/globex/msa.md" and so on."""
    names = [name]
    for folder in reversed(re.findall(r"[^/\\]+", canonical(origin))):
        names.append(f"{_UNFIT_FOR_A_NAME.sub('_', folder)}/{names[-1]}")
    return [each for each in names if len(each) <= LONGEST_NAME]


def _numbered(name: str) -> Iterator[str]:
    """Gives "msa (2).md", "msa (3).md" and so on."""
    ending = PurePosixPath(name).suffix
    return (f"{name.removesuffix(ending)} ({number}){ending}" for number in count(2))
