"""A name is not an identity: files of one name from different folders, on the command line."""

import json

from tests.support.commands import against
from tests.support.contracts import SUPPLY


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


async def texts(system, connection=""):
    documents = await system.client.documents(connection)
    return {each.name: (await system.client.read(each.name, each.connection)).text for each in documents}


async def test_files_of_one_name_from_two_folders_stay_apart_through_changes_and_syncs(system, tmp_path):
    citebus, a, b = against(system), tmp_path / "A", tmp_path / "B"
    write(a / "terms.txt", "Pay in 30 days.")
    write(b / "terms.txt", "Pay in 60 days.")
    write(b / "other.txt", "Something else.")
    write(a / "shops.jsonl", json.dumps({"id": 1, "text": "Leeds"}))
    write(b / "shops.jsonl", json.dumps({"id": 1, "text": "York"}) + "\n" + json.dumps({"id": 2, "text": "Hull"}))
    await citebus("ingest", a, "--meta", "client=acme")
    second = await citebus("ingest", b, "--json")
    assert {line["document"] for line in second.lines} == {"B/terms.txt", "B/shops.jsonl", "other.txt"}
    assert (second.code, "both are kept" in second.err) == (0, True)
    assert not any(each.metadata for each in await system.client.documents() if each.name.startswith("B/"))

    # A lone file's origin is its folder, and a hidden one that is still there is not swept away with the folder.
    await citebus("ingest", write(b / "terms.txt", "Pay in 90 days."), write(b / ".notes.txt", "Hidden."))
    assert (await texts(system))["B/terms.txt"] == "Pay in 90 days."
    (b / "terms.txt").unlink()
    write(b / "shops.jsonl", json.dumps({"id": 2, "text": "Hull"}))
    await citebus("ingest", b, "--sync")
    stored = await texts(system)
    assert set(stored) == {"terms.txt", "other.txt", ".notes.txt", "shops.jsonl#1", "B/shops.jsonl#2"}
    assert (stored["terms.txt"], stored["shops.jsonl#1"].strip()) == ("Pay in 30 days.", "Leeds")


async def test_only_replace_says_that_a_file_from_elsewhere_is_the_same_document(system, tmp_path):
    citebus = against(system)
    first = await system.add("terms.txt", "Pay in 30 days.", metadata={"client": "acme"})
    refused = await citebus("ingest", write(tmp_path / "A" / "terms.txt", "Pay in 45 days."))
    assert (refused.code, "--replace" in refused.err) == (1, True)
    await citebus("ingest", tmp_path / "A", "--replace")
    [document] = await system.client.documents()
    assert (document.id, document.origin, *document.metadata) == (first.document_id, str(tmp_path / "A"), "client")

    await citebus("ingest", write(tmp_path / "B" / "terms.txt", "Pay in 60 days."))
    newer = write(tmp_path / "C" / "terms.txt", "Pay in 75 days.")
    unclear = await citebus("ingest", newer, "--replace")
    assert (unclear.code, "B/terms.txt, terms.txt" in unclear.err) == (1, True)
    await citebus("ingest", newer, "--replace-named", "B/terms.txt")
    assert await texts(system) == {"terms.txt": "Pay in 45 days.", "B/terms.txt": "Pay in 75 days."}


async def test_a_namesake_neither_takes_a_contracts_place_nor_its_dismissals(system, tmp_path):
    citebus = against(system)
    acme, globex = (write(tmp_path / "deals" / name / "msa.md", SUPPLY) for name in ("acme", "globex"))
    await citebus("scan", acme)
    for flag in await system.client.flags():
        await system.client.decide(flag.id, "dismissed", "Agreed with Acme.")
    result = await citebus("scan", globex, "--fail-on", "high", "--json")
    assert (result.code, result.lines[0]["document"]) == (1, "globex/msa.md")

    # The same two files, reached through the folder above them.
    await citebus("scan", tmp_path / "deals")
    assert {each.document for each in await system.client.contracts()} == {"msa.md", "globex/msa.md"}
    assert {flag.document for flag in await system.client.flags(status="dismissed")} == {"msa.md"}
