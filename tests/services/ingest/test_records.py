"""JSON Lines."""

import io
import json

import pytest

from citebus.formats.metadata import unpack
from citebus.formats.records import read_records
from tests.support.commands import against
from tests.support.files import chunks, extract

LEEDS = {"_id": "a/1.pdf", "title": "Leeds shop", "text": "The rent is £900.", "metadata": {"year": 2020, "let": True}}
YORK = {"id": 2, "content": "The rent is £75.", "year": 2024}
HULL = {"id": 3, "text": "The rent is £1."}


def lines(*records):
    return "".join((each if isinstance(each, str) else json.dumps(each, ensure_ascii=False)) + "\n" for each in records)


def parsed(data):
    return list(read_records(io.BytesIO(data.encode() if isinstance(data, str) else data)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_records_read_the_same_however_they_were_saved(encoding):
    saved = lines(LEEDS, " ", {"ID": 2, "Text": "One\u2028line"}, {"body": ["No", "id"]}).replace("\n", "\r\n")
    assert [(each.line, each.id, each.text) for each in parsed(saved.encode(encoding))] == [
        *((1, "a/1.pdf", "The rent is £900."), (3, "2", "One\u2028line"), (4, "line-4", "No\n\nid"))
    ]


def test_other_fields_are_metadata():
    fields = {"by": {"name": "Ann"}, "tags": ["a", 1], "no": None, "n": 2**60, "x": float("nan"), "long": "x" * 2000}
    [record] = parsed(lines({**LEEDS, **fields, "rows": [{"a": 1}]}))
    assert record.metadata == {"year": 2020, "let": True, "by.name": "Ann", "tags": "a, 1", "n": str(2**60)}
    assert record.left_out == ["long", "rows"]


def test_a_record_with_no_text_field_is_read_as_its_fields():
    assert parsed(lines({"question": "Why?", "answer": "Because."}))[0].text == "question: Why?\n\nanswer: Because."


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id": 5, text}', "at column 11"),
        (b"[1, 2]", "not one JSON object"),
        (b'{"text": "\xa3900"}', "UTF-8"),
        (b'{"id": 2, "text": "Again."}', "that of line 1"),
        (b'{"id": 5, "text": "", "year": 1}', "no text"),
        (b"[" * 5000, "too deeply"),
    ],
    ids=range(6),
)
def test_a_bad_line_has_its_cause_and_spoils_no_other(line, cause):
    first, bad, last = parsed(lines(YORK).encode() + line + b"\n" + lines(HULL).encode())
    assert (first.problem, bad.line, cause in bad.problem, last.problem) == ("", 2, True, "")


def test_a_json_array_is_named_as_such():
    [record] = parsed(json.dumps([YORK, HULL], indent=2))
    assert "JSON, not JSON Lines" in record.problem


def test_a_file_that_is_sent_whole_has_a_section_for_each_record():
    file = lines(YORK, "{", LEEDS)
    assert chunks("a.jsonl", file)[-1].section == "#a/1.pdf Leeds shop"
    assert extract("a.jsonl", file).warnings[0].startswith("Line 2: It is not JSON")


async def test_each_record_is_a_document_that_follows_its_line(system, tmp_path):
    folder = tmp_path / "files"
    folder.mkdir()
    (folder / "note.txt").write_text("A note.")

    async def ingest(*records, flags=("--sync", "--json")):
        (folder / "shops.jsonl").write_text(lines(*records))
        result = await against(system)("ingest", folder, *flags)
        return result.code, next(line for line in result.lines if line["document"] == "shops.jsonl")

    async def stored():
        return {each.name.removeprefix("shops.jsonl"): each for each in await system.client.documents()}

    code, said = await ingest(LEEDS, YORK, HULL)
    assert (code, said["status"], said["records"]) == (0, "ready", {"added": 3})
    assert await system.found("rent", filter="year < 2022 AND let == true") == {"shops.jsonl#a/1.pdf"}
    before = await stored()
    assert before["#a/1.pdf"].title == "Leeds shop"

    # The bad line may be the record that seems to have left, so none is deleted.
    code, said = await ingest(
        {**LEEDS, "metadata": {"year": 2021}}, {**YORK, "content": "It is £80."}, "{oops", HULL | {"id": "\n\t4\x01"}
    )
    assert (code, said["records"]) == (1, {"relabelled": 1, "replaced": 1, "failed": 2})
    assert said["error"].startswith("Line 3: It is not JSON")
    after = await stored()
    assert after.keys() == before.keys()
    assert after["#a/1.pdf"].version_id == before["#a/1.pdf"].version_id
    assert unpack(after["#a/1.pdf"].metadata) == {"year": 2021}

    assert (await ingest(HULL))[1]["status"] == "unchanged"
    assert (await stored()).keys() == {"#3", "note.txt"}
    await against(system)("documents", "delete", "shops.jsonl")
    assert (await stored()).keys() == {"note.txt"}
