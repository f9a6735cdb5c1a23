"""What a stage event says of the artifacts that a node handed on."""

from collections.abc import Sequence

from google.protobuf import any_pb2

from ..artifacts import Preview, registered

LONGEST_PREVIEW = 200


def preview_of(outputs: Sequence[any_pb2.Any]) -> Preview:
    """The counts of all of them, and the first text."""
    counts: dict[str, int] = {}
    text = ""
    for output in outputs:
        kind = registered(output.TypeName())
        if kind and kind.preview:
            preview = kind.preview(kind.message.FromString(output.value))
            counts.update(preview.counts)
            text = text or preview.text
    return Preview(counts, text[:LONGEST_PREVIEW])
