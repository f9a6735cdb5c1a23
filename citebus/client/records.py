"""Storing a JSON Lines file, with a document for each record."""

import json
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from citebus.client.ingested import Ingested, Listener
from citebus.errors import CitebusError, InvalidInputError
from citebus.formats import metadata
from citebus.formats.names import record_name, record_of
from citebus.formats.records import Record, listed, read_records
from citebus.runtime.tasks import together
from citebus.v1.documents_pb2 import UploadHeader, WholeUpload

Store = Callable[[list[WholeUpload], Listener], Awaitable[list[Ingested | CitebusError]]]

GROUPS_AT_ONCE = 8
MOST_TOGETHER, MOST_CHARACTERS = 32, 100_000
# More records than this are a bulk load, which other people's uploads may overtake.
LARGEST_UPLOAD = 20


async def ingest_records(path: Path, shared: UploadHeader, store: Store, listener: Listener) -> Ingested:
    changes: dict[str, str] = {}
    bad_lines: list[tuple[int, str]] = []
    warnings: list[str] = []
    left_out: dict[str, None] = {}

    # How far each record is would only be noise.
    only_waits = Listener(on_wait=lambda detail: listener.tell(detail, waiting=True))

    async def work() -> None:
        for group in groups:
            bad_lines.extend((record.line, record.problem) for record in group if record.problem)
            sound = [record for record in group if not record.problem]
            outcomes = await store([_upload_of(record, shared) for record in sound], only_waits)
            for record, stored in zip(sound, outcomes, strict=True):
                if isinstance(stored, CitebusError):
                    bad_lines.append((record.line, str(stored)))
                else:
                    changes[stored.name] = stored.change
                    warnings.extend(stored.warnings)
                    left_out.update(dict.fromkeys(record.left_out))
            listener.tell(f"Stored {len(changes):,} records.")

    with path.open("rb") as file, closing(read_records(file)) as records:
        groups = _grouped(records, shared)
        await together(work() for _ in range(GROUPS_AT_ONCE))
    if not changes:
        raise InvalidInputError(f"The file has no record that could be stored. {listed(bad_lines)}".rstrip())
    kinds = set(changes.values())
    change = kinds.pop() if len(kinds) == 1 else "metadata" if kinds == {"metadata", "none"} else "replaced"
    if left_out:
        fields = ", ".join(list(left_out)[:10])
        warnings.append(f"These fields are too long or too nested to be metadata, and were left out: {fields}.")
    stored_name = record_of(next(iter(changes)))
    return Ingested(stored_name, "", change, list(dict.fromkeys(warnings)), changes, sorted(bad_lines))


def _grouped(records: Iterable[Record], shared: UploadHeader) -> Iterator[list[Record]]:
    """Short records of a bulk load go together."""
    group, characters = list[Record](), 0
    for record in records:
        characters += len(record.text)
        if group and (len(group) == MOST_TOGETHER or characters > MOST_CHARACTERS or not _is_bulk(group[0], shared)):
            yield group
            group, characters = [], len(record.text)
        group.append(record)
    yield group


def _is_bulk(record: Record, shared: UploadHeader) -> bool:
    return shared.bulk or record.line > LARGEST_UPLOAD


def _upload_of(record: Record, shared: UploadHeader) -> WholeUpload:
    """The metadata is not in the bytes, so that a change to it alone embeds nothing again."""
    data = json.dumps({"title": record.title, "text": record.text}, ensure_ascii=False).encode()
    header = UploadHeader(metadata=metadata.pack(record.metadata))
    header.MergeFrom(shared)
    header.name, header.size = record_name(shared.name, record.id), len(data)
    header.bulk = _is_bulk(record, shared)
    header.replace_metadata = True
    return WholeUpload(header=header, data=data)
