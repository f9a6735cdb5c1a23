"""The commands, against a running system."""

import asyncio

import pytest
from click.testing import CliRunner

from citebus.cli.main import main
from tests.support.commands import against, citebus
from tests.support.files import pdf
from tests.support.system import NOTICE


def folder(path, **files):
    for name, text in files.items():
        file = path / f"{name.replace('__', '/')}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    return path


async def names(system):
    return [document.name for document in await system.client.documents()]


async def test_ask_prints_the_answer_its_source_and_the_waterfall(library):
    result = await against(library)("ask", NOTICE, "--trace")
    assert (result.code, result.err) == (0, "")
    assert (
        "ninety (90) days' written notice. [1]\n\n[1] harbourline-services-agreement.md, 5. Termination" in result.out
    )
    bars = [line.split()[0] for line in result.out.splitlines() if "█" in line]
    assert bars == [
        *("intent", "focus", "kind", "expand", "planner", "dense", "sparse", "join", "rerank", "evidence"),
        *("lookup", "read", "answer"),
    ]


async def test_a_terminal_that_lacks_a_letter_still_gets_the_answer(library):
    env = {"CITEBUS_ADDRESS": library.address, "CITEBUS_API_KEY": library.key, "PYTHONIOENCODING": "latin-1"}
    result = await citebus("ask", NOTICE, "--trace", env=env)
    assert (result.code, "ninety" in result.out) == (0, True)


async def test_json_has_every_field_even_when_empty_and_a_bad_line_of_a_batch_fails_alone(library, tmp_path):
    batch = tmp_path / "questions.txt"
    batch.write_text(f"{NOTICE}\r\n\r\n???\r\nWho won the World Cup?\r\n", encoding="utf-16")
    asked, searched = await asyncio.gather(
        *(against(library)(verb, "--batch", batch, "--json") for verb in ("ask", "search"))
    )
    answered, refused, declined = asked.lines
    assert (asked.code, refused["answered"], "empty" in refused["error"]) == (1, False, True)
    assert declined.pop("run").items() >= {"pipeline": "balanced", "mode": "answer", "draft": False}.items()
    assert declined.pop("focus").items() >= {"basis": "unspecified", "documents": [], "missing": []}.items()
    assert declined | {"trace_id": ""} == {
        "hits": [],
        "final_prompt": None,
        "scans": [],
        "tally": None,
        "answer": "The documents don't say.",
        "answered": False,
        "citations": [],
        "warnings": [],
        "partial": False,
        "trace_id": "",
    }
    assert answered["citations"][0].keys() >= {"number", "document", "page", "section", "start", "end", "quote"}
    hit = searched.lines[0]["hits"][0]
    assert (hit["page"], hit["scores"]["blended"]) == (None, hit["score"])
    [shown] = (await against(library)("documents", "show", hit["document"], "--json")).lines
    assert (shown["text"][hit["start"] : hit["end"]], shown["pages"]) == (hit["text"], [])


async def test_one_bad_file_fails_alone_and_litter_is_passed_over(system, tmp_path):
    files = folder(tmp_path / "files", sub__good="The rent is £900.", empty="", **{".hidden": "x", "~$lock": "x"})
    (files / "locked.pdf").write_bytes(pdf("Text.", password="secret"))
    (files / "photo.gif").write_bytes(b"gif")
    (files / "loop").symlink_to(files)
    with (files / "huge.txt").open("wb") as huge:
        huge.truncate(100 * 1024**3)
    result = await against(system)("ingest", files, tmp_path / "absent.txt", "--json")
    causes = {
        "empty.txt": "empty",
        "locked.pdf": "password",
        "photo.gif": ".gif",
        "huge.txt": "CITEBUS_LIMITS__FILE_BYTES",
        "absent.txt": "No such file",
    }
    statuses = {line["document"]: line["status"] for line in result.lines}
    assert (result.code, statuses) == (1, {"sub/good.txt": "ready"} | dict.fromkeys(causes, "failed"))
    assert all(causes.get(line["document"], "") in line["error"] for line in result.lines)


async def test_ingest_says_what_it_replaced_and_stores_typed_metadata(system, tmp_path):
    files = folder(tmp_path / "files", a="One.", b="Two.")
    meta = "--meta=year=2020", "--meta=signed=true", "--meta=code=007", "--meta=note=a=b"
    await against(system)("ingest", files, *meta)
    result = await against(system)("ingest", folder(files, b="Changed."))
    assert sorted(map(str.split, result.out.splitlines())) == [["replaced", "b.txt"], ["unchanged", "a.txt"]]
    listed = (await against(system)("documents", "list", "--json")).lines
    assert [line["metadata"] for line in listed] == [{"year": 2020, "signed": True, "code": "007", "note": "a=b"}] * 2


async def test_two_files_that_would_share_a_name_do_not_replace_each_other(system, tmp_path):
    first, second = folder(tmp_path / "first", a="One."), folder(tmp_path / "second", a="Two.")
    result = await against(system)("ingest", first, second, "--replace")
    assert (result.code, "would take the place of" in result.err) == (1, True)
    assert (await against(system)("ingest", first, second)).code == 0
    assert [(await system.client.read(name)).text for name in ("a.txt", "second/a.txt")] == ["One.", "Two."]


async def test_sync_removes_only_what_left_that_folder_and_never_everything(system, tmp_path):
    files = folder(tmp_path / "files", a="One.", b="Two.")
    await against(system)("ingest", files)
    await system.add("by-hand.txt", "Three.")
    (files / "b.txt").unlink()
    assert "deleted    b.txt" in (await against(system)("ingest", files, "--sync")).out
    assert await names(system) == ["a.txt", "by-hand.txt"]

    await system.client.delete("by-hand.txt")
    (files / "a.txt").unlink()
    for left in {}, {"unreadable": ""}:
        result = await against(system)("ingest", folder(files, **left), "--sync")
        assert (result.code, "does not empty a connection" in result.err) == (1, True)
    assert await names(system) == ["a.txt"]


async def test_status_names_a_service_that_is_down(system):
    await system.stop("rerank")
    result = await against(system)("status")
    assert result.code == 1
    assert [line.split()[0] for line in result.out.splitlines() if "not running" in line] == ["rerank"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["ask"],
        ["search", "x", "--top-k", "0"],
        ["ingest", "a", "--meta", "k"],
        ["ingest", "a", "--sync"],
        ["serve", "x"],
    ],
)
def test_wrong_usage_exits_with_2(arguments):
    assert CliRunner().invoke(main, arguments).exit_code == 2
