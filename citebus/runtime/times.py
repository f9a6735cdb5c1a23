"""The catalog keeps times as seconds since 1970, and the API as timestamps."""

from google.protobuf.timestamp_pb2 import Timestamp

DAY = 24 * 3600


def timestamp(seconds: float | None) -> Timestamp | None:
    return None if seconds is None else Timestamp(seconds=int(seconds))
