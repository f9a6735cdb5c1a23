"""A prefix in an S3 bucket as a source."""

import errno
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from citebus.formats.syncing import is_passed_over
from citebus.runtime.extras import needing

from .interface import PIECE_BYTES, Entry, Listing

SCHEME = "s3://"


@dataclass(frozen=True)
class Bucket:
    location: str
    endpoint_url: str

    def list(self) -> Listing:
        bucket, _, prefix = f"{self.location}/".removeprefix(SCHEME).partition("/")
        listing, page = Listing(), {"Bucket": bucket, "Prefix": prefix}
        with self._client() as s3:
            # The library's own `find` takes a bucket that is missing or forbidden for an empty one.
            while True:
                reply = s3.call_s3("list_objects_v2", **page)
                for item in reply.get("Contents", ()):
                    path = item["Key"].removeprefix(prefix)
                    if path and not path.endswith("/") and not is_passed_over(path):
                        listing.entries.append(Entry(path, item["Size"], f"{item['Size']} {item['ETag']}"))
                if not reply.get("IsTruncated"):
                    return listing
                page["ContinuationToken"] = reply["NextContinuationToken"]

    def fetch(self, path: str, write: Callable[[bytes], None]) -> None:
        with self._client() as s3, s3.open(f"{self.location}/{path}", "rb") as file:
            while piece := file.read(PIECE_BYTES):
                write(piece)

    @contextmanager
    def _client(self) -> Iterator[Any]:
        with needing("s3"):
            from botocore.exceptions import BotoCoreError
            from s3fs import S3FileSystem
        try:
            yield S3FileSystem(endpoint_url=self.endpoint_url or None, use_listings_cache=False)
        except BotoCoreError as error:
            raise OSError(errno.EIO, str(error)) from None
