"""Gives a document its file's new name. Its text, its scans and its chunks in the indexes stay as they are."""

from pathlib import PurePosixPath

from sqlalchemy import Connection

from citebus.catalog import audit, changes, profiles, reading
from citebus.profiles.naming import named_profile
from citebus.text.words import terms


def rename(db: Connection, who: audit.Actor, document_id: str, given_name: str) -> str:
    """Gives the name that it is stored under now. Its title and its profile draw on the name, so they follow."""
    before, name = changes.rename(db, who, document_id, given_name)
    if version_id := before.current_version_id:
        title = profiles.title_of(db, version_id)
        of_file, colon, own = title.partition(": ")
        if set(terms(of_file)) <= set(terms(before.name)):
            title = f"{PurePosixPath(name).stem}{colon}{own}"
        profile = named_profile(name, title, reading.version_text(db, version_id).text)
        profiles.replace(db, version_id, title, profile)
    return name
