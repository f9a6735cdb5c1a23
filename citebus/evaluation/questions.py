"""Questions with the documents that answer them, and the CSV file that lists them."""

import random
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path, PurePosixPath

from citebus.errors import InvalidInputError
from citebus.evaluation.tables import Row, read_table, reading
from citebus.formats.names import canonical, record_of

COLUMNS = {
    "question": ("question", "questiontext", "query", "querie", "querytext", "q", "prompt", "claim", "input"),
    "document": (
        *("document", "documentname", "doc", "docname", "file", "filename", "relevantdocument", "relevantdoc"),
        *("expecteddocument", "sourcedocument", "sourcefile", "source", "path", "documentid", "docid", "corpusid"),
    ),
    "relevance": ("relevance", "relevant", "grade"),
}
_NO_DOCUMENT = {"-", "–", "—", "none", "n/a", "na", "null", "unanswerable"}


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    # How well each document answers it, from 1 up. With none, it is unanswerable.
    relevant: dict[str, int] = field(default_factory=dict)


def sampled(questions: Sequence[Question], most: int | None) -> list[Question]:
    """The same ones each time."""
    return random.Random(0).sample(questions, most) if most and most < len(questions) else list(questions)


class QuestionFile:
    """Reading it needs no documents, so a fault in its form shows before anything is started."""

    def __init__(self, path: Path, legacy_encoding: str = "cp1252") -> None:
        self.path = path
        with reading(path):
            rows = read_table(path.read_bytes(), COLUMNS, ("question", "document"), legacy_encoding)
            # A sheet's row of totals would pass for an unanswerable question.
            self._rows = [row for row in rows if row["document"] or row["question"].lower().rstrip("s:") != "total"]
            for row in self._rows:
                if not any(map(str.isalnum, row["question"])):
                    raise InvalidInputError(f"Line {row.line:,} has no question. Write one, or delete the row.")
            if not self._rows:
                raise InvalidInputError("It has no questions. Put one on each row below the header.")

    def questions(self, documents: Collection[str]) -> list[Question]:
        """Rows with the same question are one question. Its id is its first line."""
        names, found = _Names(documents), dict[str, Question]()
        with reading(self.path):
            for row in self._rows:
                text = canonical(" ".join(row["question"].split()))
                question = found.setdefault(text.casefold(), Question(str(row.line), text))
                named = [name for cell in row.cells["document"] for name in names.in_cell(cell, row)]
                if named and (grade := row.grade("relevance")):
                    question.relevant.update(dict.fromkeys(named, grade))
        return list(found.values())


class _Names:
    """A name may lack its folder or its ending, or differ in case, while only one document fits."""

    def __init__(self, documents: Collection[str]) -> None:
        self._exact = set(documents)
        self._loose = defaultdict[str, set[str]](set)
        for name in documents:
            path, file = PurePosixPath(name), record_of(name)
            short = [name.removeprefix(f"{file}#")] if file else [path.name, path.stem, name.removesuffix(path.suffix)]
            for form in name, *short:
                self._loose[form.casefold()].add(name)

    def in_cell(self, cell: str, row: Row) -> list[str]:
        if cell.casefold() in _NO_DOCUMENT and not self._fitting(cell):
            return []
        # A name may itself hold a comma.
        parts = [cell]
        for separators in "[\n;|]", ",":
            parts = [each for part in parts for each in ([part] if self._fitting(part) else re.split(separators, part))]
        return [self._one(part.strip(), row) for part in parts if part.strip()]

    def _fitting(self, written: str) -> set[str]:
        name = canonical(written.strip())
        if name in self._exact:
            return {name}
        steps = name.replace("\\", "/").casefold().split("/")
        tails = ("/".join(steps[start:]) for start in range(len(steps)))
        # Folders may be dropped only from above a whole name: b/lease.pdf is not a/lease.pdf.
        whole = ({each for each in self._loose.get(tail, ()) if each.casefold() == tail} for tail in tails)
        return self._loose.get("/".join(steps)) or next(filter(None, whole), set())

    def _one(self, written: str, row: Row) -> str:
        fitting = sorted(self._fitting(written))
        if len(fitting) == 1:
            return fitting[0]
        said = f"Line {row.line:,} names {written!r}"
        if fitting:
            raise InvalidInputError(f"{said}, which could be {fitting[0]!r} or {fitting[1]!r}. Write the whole name.")
        close = get_close_matches(written, self._exact, 1)
        remedy = f"Did you mean {close[0]!r}?" if close else "Correct the name, or add the document."
        raise InvalidInputError(f"{said}, which is not among the documents. {remedy}")
