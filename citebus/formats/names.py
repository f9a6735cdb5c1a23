"""The names of things, and the formats that a document's may end in."""

import re
import unicodedata
from pathlib import PurePosixPath

from citebus.errors import InvalidInputError

DEFAULT_CONNECTION = "default"
LONGEST_NAME = 1024
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_BY_ENDING = {
    ".pdf": "pdf",
    ".docx": "docx",
    ".doc": "doc",
    ".odt": "odt",
    ".rtf": "rtf",
    ".pptx": "pptx",
    ".ppt": "ppt",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".xls": "xls",
    ".csv": "csv",
    ".tsv": "csv",
    ".eml": "eml",
    ".msg": "msg",
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".tif", ".tiff"), "image"),
    ".jsonl": "records",
    ".ndjson": "records",
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "text",
    ".text": "text",
}
_SAVE_AS = {
    ".pages": "DOCX",
    **dict.fromkeys((".xlsb", ".ods", ".numbers"), "XLSX"),
    **dict.fromkeys((".odp", ".key"), "PPTX"),
    **dict.fromkeys((".bmp", ".gif", ".heic", ".webp"), "PNG"),
    ".json": "JSON Lines",
}
FORMATS = "PDF, Word, ODT, RTF, PowerPoint, Excel, CSV, EML, MSG, HTML, Markdown, text, JSON Lines, PNG, JPEG or TIFF"
_RECORD = re.compile(r"(?is)(.+?\.(?:jsonl|ndjson))#.+")


def canonical(name: str) -> str:
    """macOS spells an accented name differently from a keyboard."""
    return unicodedata.normalize("NFC", name)


def checked_name(what: str, name: str) -> str:
    if not name.strip() or len(name) > LONGEST_NAME or _CONTROL.search(name):
        raise InvalidInputError(f"A {what} must have 1 to {LONGEST_NAME:,} characters, and no control character.")
    return canonical(name)


def spoken(enum_value: str) -> str:
    """ROLE_READER becomes "reader"."""
    return enum_value.rpartition("_")[2].lower()


def record_name(file: str, record_id: str) -> str:
    return canonical(f"{file}#{record_id}")


def record_of(name: str) -> str:
    """The JSON Lines file whose record has this name. Empty for any other document."""
    return found[1] if (found := _RECORD.fullmatch(name)) else ""


def holds_records(name: str) -> bool:
    return _BY_ENDING.get(PurePosixPath(name).suffix.lower()) == "records"


def format_of(name: str) -> str:
    if record_of(name):
        return "record"
    ending = PurePosixPath(name).suffix.lower()
    if ending not in _BY_ENDING:
        what = f"{ending} files" if ending else "a file whose name has no ending"
        raise InvalidInputError(f"Citebus cannot read {what}. Save it as {_SAVE_AS.get(ending, FORMATS)}.")
    return _BY_ENDING[ending]
