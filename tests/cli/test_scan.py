"""`citebus scan`, `flags`, `playbooks` and `contracts`."""

import csv

from icalendar import Calendar
from selectolax.lexbor import LexborHTMLParser

from tests.support.commands import against
from tests.support.contracts import CAPPED, SUPPLY, playbook

MARKUP = "<script>alert(1)</script>"


async def test_a_folder_is_scanned_decided_on_and_exported(system, tmp_path):
    citebus, folder, page = against(system), tmp_path / "contracts", tmp_path / "review.html"
    folder.mkdir()
    for name, text in {
        "=<b>.txt": SUPPLY.replace("manufacture", MARKUP),
        "capped.txt": CAPPED,
        "broken.pdf": "no",
    }.items():
        (folder / name).write_text(text)
    result = await citebus("scan", folder, "--json")
    assert (result.code, [(line["document"], bool(line["error"])) for line in result.lines]) == (
        1,
        [("=<b>.txt", False), ("broken.pdf", True), ("capped.txt", False)],
    )
    assert {"type", "text", "start", "end", "page", "confidence", "value"} <= result.lines[0]["clauses"][0].keys()
    [flag] = [each for each in result.lines[2]["flags"] if each["severity"] == "high"]

    assert (await citebus("scan", "capped.txt", "--fail-on", "high")).code == 1
    await citebus("flags", "dismiss", flag["id"], "--note", "Struck out.")
    table = await citebus("scan", "capped.txt", "--fail-on", "high")
    assert (table.code, "MEDIUM  renewal-notice" in table.out, "1 more resolved or dismissed" in table.out) == (
        0,
        True,
        True,
    )

    matrix = await citebus("scan", "=<b>.txt", "capped.txt", "--format", "matrix")
    rows = csv.DictReader(matrix.out.removeprefix("\ufeff").splitlines())
    assert [(row["document"], row["non-compete"]) for row in rows] == [("'=<b>.txt", "high"), ("capped.txt", "settled")]
    await citebus("scan", "=<b>.txt", "capped.txt", "--output", page)
    html = LexborHTMLParser(page.read_text())
    assert (html.css("script, b, link, img"), any(MARKUP in each.text() for each in html.css("mark"))) == ([], True)

    register = await citebus("contracts", "--deadline", "2027-Q2", "--today", "2026-12-25", "--json")
    assert [(row["next_renewal"]["value"], row["notice_deadline"]["value"]) for row in register.lines] == [
        ("2027-09-15", "2027-05-18")
    ] * 2
    await citebus("contracts", "--today", "2027-06-01", "--output", file := tmp_path / "dates.ics")
    deadlines = [each for each in Calendar.from_ical(file.read_bytes()).events if "notice" in each["summary"]]
    assert {(str(each.start), each["description"].startswith("Passed.")) for each in deadlines} == {
        ("2027-05-18", True),
        ("2028-11-15", False),
    }


async def test_a_playbook_file_is_tried_refused_and_saved(system, tmp_path):
    citebus, file = against(system), tmp_path / "own.json"
    (contract := tmp_path / "supply.txt").write_text(SUPPLY)
    file.write_text(playbook(("insurence", "forbidden")))
    refused = await citebus("scan", contract, "--playbook", file)
    assert (refused.code, f"{file}:8: There is no clause type" in refused.err, await system.client.documents()) == (
        1,
        True,
        [],
    )
    file.write_text(playbook(("insurance", "forbidden"), description="Für uns"), encoding="utf-16")
    assert (
        "1 flag (1 high) against the playbook own (not stored)."
        in (await citebus("scan", contract, "--playbook", file)).out
    )
    assert (await citebus("playbooks", "save", file)).out == "Saved own, version 1.\n"
