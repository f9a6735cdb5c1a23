"""CSL-JSON, and JSON or JSON Lines with any of the usual field names."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from citebus.errors import InvalidInputError
from citebus.v1.papers_pb2 import Paper

from .cleaning import PREPRINT
from .columns import joined_keywords
from .records import Record

# Under which some programs put the list.
_LISTS = "items", "references", "papers", "records", "data", "results"


def read_json(text: str) -> Iterator[Record]:
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as error:
        if text.lstrip().startswith("["):
            raise InvalidInputError(f"It is not valid JSON ({error}). Export it again.") from None
        yield from _read_lines(text)
        return
    if isinstance(whole, dict):
        whole = next(
            (whole[name] for name in _LISTS if isinstance(whole.get(name), list) and "title" not in whole), [whole]
        )
    yield from (_record(f"item {number}", item) for number, item in enumerate(whole, 1))


def _read_lines(text: str) -> Iterator[Record]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield _record(f"line {number}", json.loads(line))
        except (ValueError, RecursionError):
            yield Record(f"line {number}", problem="it is not valid JSON")


def _record(place: str, item: object) -> Record:
    if not isinstance(item, dict):
        return Record(place, problem="it is not a JSON object")
    # BEIR keeps all but the title and the text under metadata.
    values = (item["metadata"] if isinstance(item.get("metadata"), dict) else {}) | item
    if values.get("type") == PREPRINT and not values.keys() & {"journal", "venue"}:
        values["type"] = "preprint"
    return Record(place, values)


def csl_item(paper: Paper) -> dict[str, Any]:
    names = [
        {"family": each.family, "given": each.given} if each.given else {"literal": each.family}
        for each in paper.authors
    ]
    item = {
        "id": paper.key,
        "type": paper.type or "document",
        "title": paper.title,
        "author": names,
        "issued": paper.year and {"date-parts": [[paper.year]]},
        "container-title": paper.venue,
        "volume": paper.volume,
        "issue": paper.issue,
        "page": paper.pages,
        "publisher": paper.publisher,
        **{name.upper(): paper.ids.get(name) for name in ("doi", "pmid", "pmcid")},
        "URL": paper.url,
        "keyword": joined_keywords(paper),
        "note": "Retracted" * paper.retracted,
        "abstract": paper.abstract,
    }
    return {name: value for name, value in item.items() if value}


def write_csl(papers: Sequence[Paper]) -> str:
    return json.dumps([csl_item(paper) for paper in papers], ensure_ascii=False, indent=2) + "\n"


def write_lines(papers: Sequence[Paper]) -> str:
    items = (csl_item(paper) | {"merged_ids": [origin.id for origin in paper.origins]} for paper in papers)
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items)
