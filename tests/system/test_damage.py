"""Damage is reported as damage, and is repaired where that can be done."""

import asyncio
import shutil
import sqlite3

import pytest
from sqlalchemy.exc import OperationalError

from citebus.catalog import run_records
from citebus.errors import InvalidInputError, SetupError
from citebus.settings import Settings
from citebus.system.backups import back_up, check_backup, restore
from tests.support import commands
from tests.support.commands import against
from tests.support.system import eventually

RENT, DEPOSIT = "The rent is £900 a month.", "The deposit is £50."


def originals_in(folder):
    return sorted(path for path in (folder / "originals").rglob("[0-9a-f]*") if path.is_file())


@pytest.mark.parametrize("fault", ["older", "emptied"])
async def test_indexes_that_are_behind_say_so_and_catch_up(system, tmp_path, http, fault):
    indexes, older = system.data_dir / "indexes", tmp_path / "older"
    await system.add("lease.txt", RENT)
    await system.stop("dense", "sparse")
    shutil.copytree(indexes, older)
    for name in "dense", "sparse":
        await system.start(name)
    await system.add("deposit.txt", DEPOSIT)
    await system.stop("gateway", "ingest", "dense", "sparse")
    shutil.rmtree(indexes)
    if fault == "older":
        shutil.copytree(older, indexes)
    for name in "dense", "sparse", "gateway":
        await system.start(name)

    if fault == "older":
        result = await system.client.ask("How much is the deposit?")
        assert (result.partial, "behind" in " ".join(result.warnings)) == (True, True)
    assert (await http.get(f"{system.url}/readyz")).status == 503
    await system.start("ingest")

    async def is_whole():
        return not (await system.client.status()).problems

    await eventually(is_whole)
    result = await system.client.ask("How much is the deposit?")
    assert ("£50" in result.answer, result.partial, result.warnings) == (True, False, [])
    assert (await http.get(f"{system.url}/readyz")).status == 200


@pytest.mark.parametrize("fault", ["missing", "empty", "changed"])
async def test_a_backup_with_a_bad_catalog_is_refused(system, tmp_path, fault):
    await system.add("lease.txt", RENT)
    await back_up(system.settings, backup := tmp_path / "backup")
    assert not (await check_backup(system.settings, backup)).faults
    catalog = backup / "catalog.db"
    if fault == "missing":
        catalog.unlink()
    else:
        catalog.write_bytes(catalog.read_bytes().replace(b"900", b"100") if fault == "changed" else b"")
    with pytest.raises(InvalidInputError, match="catalog"):
        await restore(Settings(data_dir=tmp_path / "new"), backup)


async def test_an_emptied_catalog_does_not_start_as_a_new_system(system):
    await system.add("lease.txt", RENT)
    await system.stop()
    for path in system.data_dir.glob("catalog.db*"):
        path.write_bytes(b"")
    with pytest.raises(SetupError, match="originals"):
        await system.start("gateway")
    assert len(originals_in(system.data_dir)) == 1


async def test_check_finds_a_damaged_original_and_repairs_it_from_a_backup_or_the_file(system, tmp_path):
    citebus = against(system)
    await system.add("lease.txt", RENT)
    await back_up(system.settings, backup := tmp_path / "backup")
    assert (await citebus("check")).code == 0
    [original] = originals_in(system.data_dir)
    original.write_text("The rent")
    found = await citebus("check")
    assert (found.code, "lease.txt" in found.out) == (1, True)
    on_its_machine = {"CITEBUS_ADDRESS": system.address, "CITEBUS_API_KEY": system.key}
    on_its_machine["CITEBUS_DATA_DIR"] = str(system.data_dir)
    repaired = await commands.citebus("check", "--repair", "--from", backup, env=on_its_machine)
    assert repaired.code == 0, repaired.err
    assert original.read_text() == RENT
    original.unlink()
    assert "repaired" in (await system.add("lease.txt", RENT)).warnings[0]
    assert not (await system.client.check()).faults

    originals_in(backup)[0].write_text("The rent")
    assert [fault.part for fault in (await check_backup(system.settings, backup)).faults] == ["original"]


async def test_a_turn_that_cannot_be_stored_says_so_and_so_does_the_status(system, monkeypatch):
    def disk_is_full(*_):
        raise OperationalError("INSERT", {}, sqlite3.OperationalError("database or disk is full"))

    await system.add("lease.txt", RENT)
    conversation = (await system.client.new_conversation()).id
    monkeypatch.setattr(run_records, "add", disk_is_full)
    result = await system.client.ask("How much is the rent?", conversation_id=conversation)
    assert ("£900" in result.answer, "stored" in " ".join(result.warnings)) == (True, True)
    assert (await against(system)("status")).code == 1


async def test_a_delete_erases_only_the_answers_that_cite_the_document_and_empties_the_log(system):
    await system.add("lease.txt", f"{RENT} It is paid in marmalade.")
    await system.add("deposit.txt", DEPOSIT)
    rent, deposit = [await system.client.ask(f"How much is the {what}?") for what in ("rent", "deposit")]
    assert "£900" in rent.answer
    assert "marmalade" in str(await system.client.run(deposit.run.id))
    assert await system.client.answers_erased_with("lease.txt") == 1
    await system.client.delete("lease.txt")
    erased, kept = await asyncio.gather(system.client.run(rent.run.id), system.client.run(deposit.run.id))
    assert (erased.withheld, kept.withheld, kept.answer) == (True, False, deposit.answer)
    assert not any(b"marmalade" in path.read_bytes() for path in system.data_dir.glob("catalog.db*"))
