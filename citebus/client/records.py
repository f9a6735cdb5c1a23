"""Storing a JSON Lines file, with a document for each record."""

import json
from collections.abc import Awaitable, Callable
from contextlib import closing
from io import BytesIO
from pathlib import Path

from citebus import metadata
from citebus.client.ingested import Content, Ingested, OnProgress
from citebus.errors import CitebusError, InvalidInputError
from citebus.names import record_name
from citebus.records import Record, listed, read_records
from citebus.tasks import together
from citebus.v1.documents_pb2 import UploadHeader

Store = Callable[[UploadHeader, Content, OnProgress | None], Awaitable[Ingested]]

RECORDS_AT_ONCE = 8
# More records than this are a bulk load, which other people's uploads may overtake.
LARGEST_UPLOAD = 20


async def ingest_records(path: Path, shared: UploadHeader, store: Store, on_progress: OnProgress | None) -> Ingested:
    changes: dict[str, str] = {}
    bad_lines: list[tuple[int, str]] = []
    left_out: dict[str, None] = {}

    def waiting(detail: str) -> None:
        if on_progress and detail.startswith("Waiting"):
            on_progress(detail)

    async def work() -> None:
        for record in records:
            try:
                if record.problem:
                    raise InvalidInputError(record.problem)
                stored = await store(*_upload_of(record, shared), waiting)
            except CitebusError as error:
                # A refusal or a failed job is this record's. Any other error would meet every record.
                if type(error) not in (InvalidInputError, CitebusError):
                    raise
                bad_lines.append((record.line, str(error)))
            else:
                changes[stored.name] = stored.change
                left_out.update(dict.fromkeys(record.left_out))
                if on_progress:
                    on_progress(f"Stored {len(changes):,} records.")

    with path.open("rb") as file, closing(read_records(file)) as records:
        await together(work() for _ in range(RECORDS_AT_ONCE))
    if not changes:
        raise InvalidInputError(f"The file has no record that could be stored. {listed(bad_lines)}".rstrip())
    kinds = set(changes.values())
    change = kinds.pop() if len(kinds) == 1 else "metadata" if kinds == {"metadata", "none"} else "replaced"
    fields = ", ".join(list(left_out)[:10])
    warnings = [f"These fields are too long or too nested to be metadata, and were left out: {fields}."]
    return Ingested(shared.name, "", change, warnings if left_out else [], changes, sorted(bad_lines))


def _upload_of(record: Record, shared: UploadHeader) -> tuple[UploadHeader, Content]:
    """The metadata is not in the bytes, so that a change to it alone embeds nothing again."""
    data = json.dumps({"title": record.title, "text": record.text}, ensure_ascii=False).encode()
    header = UploadHeader(metadata=metadata.pack(record.metadata))
    header.MergeFrom(shared)
    header.name, header.size = record_name(shared.name, record.id), len(data)
    header.bulk = shared.bulk or record.line > LARGEST_UPLOAD
    header.replace_metadata = True
    return header, lambda: BytesIO(data)
