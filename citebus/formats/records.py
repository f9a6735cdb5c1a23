"""The records of a JSON Lines file: an id, a title, a text and metadata on each line."""

import json
import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from citebus.formats.metadata import Value

# What each part may be called, in any case. The first that a record has counts.
ID_FIELDS = "_id", "id", "doc_id", "docid", "uuid"
TITLE_FIELDS = ("title",)
TEXT_FIELDS = "text", "content", "contents", "page_content", "body", "abstract"
METADATA_FIELDS = "metadata", "meta"
LONGEST_VALUE = 1000
# A larger whole number would lose digits as metadata, so it becomes text.
LARGEST_EXACT = 2**53
LISTED_PROBLEMS = 10


@dataclass
class Record:
    line: int
    id: str = ""
    title: str = ""
    text: str = ""
    metadata: dict[str, Value] = field(default_factory=dict)
    # The fields that are too long or too nested to be metadata.
    left_out: list[str] = field(default_factory=list)
    # Why the line is no record.
    problem: str = ""


def read_records(file: BinaryIO) -> Generator[Record, None, None]:
    from citebus.text.decoding import unicode_lines  # Slow to import.

    first_lines: dict[str, int] = {}
    for number, line in enumerate(map(str.rstrip, unicode_lines(file)), 1):
        if number == 1 and line in ("[", "{"):
            yield Record(1, problem="The file is JSON, not JSON Lines. Put each record on a line of its own.")
            return
        if line:
            record = _parse(number, line)
            if record.id and (first := first_lines.setdefault(record.id, number)) != number:
                record = Record(number, problem=f"Its id is that of line {first:,}. Give each record its own.")
            yield record


def listed(problems: list[tuple[int, str]]) -> str:
    """The first of some lines' problems, in one sentence each."""
    first = [f"Line {line:,}: {problem}" for line, problem in sorted(problems)[:LISTED_PROBLEMS]]
    rest = len(problems) - len(first)
    return " ".join([*first, f"{rest:,} more lines have problems."] if rest else first)


def _parse(number: int, line: str) -> Record:
    try:
        line.encode()
        fields = json.loads(line)
    except UnicodeEncodeError:
        return Record(number, problem="It is not valid UTF-8. Save the file as UTF-8.")
    except json.JSONDecodeError as error:
        return Record(number, problem=f"It is not JSON ({error.msg.removesuffix(' at')} at column {error.colno:,}).")
    except (ValueError, RecursionError):
        return Record(number, problem="It nests too deeply, or has a number that is too long.")
    if not isinstance(fields, dict):
        return Record(number, problem='It is not one JSON object, such as {"id": "a1", "text": "..."}.')
    record = Record(number, _take(fields, ID_FIELDS) or f"line-{number}", _take(fields, TITLE_FIELDS))
    has_text_field = any(key.lower() in TEXT_FIELDS and isinstance(value, str | None) for key, value in fields.items())
    record.text = _take(fields, TEXT_FIELDS)
    values = dict(_flattened(fields))
    if not (record.text or has_text_field):
        record.text = "\n\n".join(f"{key}: {value}" for key, value in values.items() if _is_plain(value))
    for key, value in values.items():
        if _is_plain(value) and len(str(value)) <= LONGEST_VALUE:
            record.metadata[key] = value
        else:
            record.left_out.append(key)
    if not (record.text or record.title):
        record.problem = 'It has no text. Put that in a field "text".'
    return record


def _take(fields: dict[str, Any], names: tuple[str, ...]) -> str:
    for name in names:
        for key in [key for key in fields if key.lower() == name]:
            value = fields[key]
            parts = value if isinstance(value, list) else [value]
            if all(isinstance(part, str | int | float) for part in parts):
                del fields[key]
                if text := _whole("\n\n".join(map(str, parts))).strip():
                    return text
    return ""


def _flattened(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """{"author": {"name": "A"}} has the key author.name, and a list of values is one text."""
    for name, value in fields.items():
        key = prefix + _whole(name)
        if isinstance(value, dict) and key.count(".") < 8:
            yield from _flattened(value, "" if key.lower() in METADATA_FIELDS else f"{key}.")
        elif isinstance(value, list) and all(map(_is_plain, value)):
            yield from [(key, _whole(", ".join(map(str, value))))] if value else []
        elif isinstance(value, str) or (isinstance(value, int) and abs(value) > LARGEST_EXACT):
            yield key, _whole(str(value))
        elif value is not None and not (isinstance(value, float) and not math.isfinite(value)):
            yield key, value


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int | float)


def _whole(text: str) -> str:
    """A program that cut a text short may have left half of an emoji."""
    return text.encode(errors="ignore").decode()
