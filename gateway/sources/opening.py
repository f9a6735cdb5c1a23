"""Opens a location, if the operator allows it."""

import os
from pathlib import Path, PurePosixPath

from citebus.errors import ForbiddenError, InvalidInputError, SetupError
from citebus.formats.names import checked_name
from citebus.settings import Settings

from .buckets import SCHEME, Bucket
from .folders import Folder
from .interface import Store


def roots_of(settings: Settings) -> list[str]:
    return [root.strip() for root in settings.sources.roots.split(";") if root.strip()]


def open_store(location: str, settings: Settings) -> Store:
    """It blocks. It is called for each sync, so a root that has been taken away, or a new link, is noticed."""
    checked_name("location", location)
    if not (roots := roots_of(settings)):
        raise SetupError("No source is allowed. The operator lists folders and buckets in CITEBUS_SOURCES__ROOTS.")
    if not (location.startswith(SCHEME) or Path(location).is_absolute()):
        raise InvalidInputError("A location is a folder's full path on the gateway's machine, or s3://BUCKET/PREFIX.")
    spelled = _spelled(location)
    is_allowed = any(PurePosixPath(spelled).is_relative_to(_spelled(root)) for root in roots)
    if not is_allowed or ".." in spelled.split("/"):
        raise ForbiddenError(f"A source must lie under one of: {', '.join(roots)} (CITEBUS_SOURCES__ROOTS).")
    return Bucket(spelled, settings.sources.endpoint_url) if spelled.startswith(SCHEME) else Folder(spelled)


def _spelled(location: str) -> str:
    return location.rstrip("/") if location.startswith(SCHEME) else os.path.realpath(Path(location).expanduser())
