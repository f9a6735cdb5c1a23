"""Imports what only an extra installs."""

from collections.abc import Iterator
from contextlib import contextmanager

from citebus.errors import SetupError


@contextmanager
def needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise SetupError(f"This needs the extra {extra!r} ({error}). Install it: pip install '.[{extra}]'") from None
