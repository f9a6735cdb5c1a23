import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from citebus.catalog import open_catalog
from citebus.catalog.tables import schema
from citebus.errors import SetupError
from citebus.settings import Settings
from citebus.system.cluster import free_port
from citebus.v1.access_pb2 import SENSITIVITY_INTERNAL
from tests.support.system import running_system


async def differences(folder, catalog=None):
    async with open_catalog(Settings(data_dir=folder, catalog=catalog or {})) as catalog:
        return await catalog.read(lambda db: compare_metadata(MigrationContext.configure(db), schema))


@pytest.mark.each_catalog
async def test_the_migrations_build_the_tables_that_the_code_declares_even_when_started_together(tmp_path, catalog):
    assert await asyncio.gather(differences(tmp_path, catalog), differences(tmp_path, catalog)) == [[], []]


async def test_a_catalog_of_a_newer_release_is_refused(tmp_path):
    await differences(tmp_path)
    with closing(sqlite3.connect(tmp_path / "catalog.db")) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SetupError, match="newer Citebus"):
        await differences(tmp_path)


async def test_a_damaged_catalog_is_named_and_left_as_it_is(tmp_path):
    (tmp_path / "catalog.db").write_text("not a database" * 100)
    with pytest.raises(SetupError, match=r"catalog\.db cannot be opened"):
        await differences(tmp_path)
    assert (tmp_path / "catalog.db").read_text() == "not a database" * 100


async def test_a_catalog_of_the_first_release_opens_whole_with_its_admin_key(tmp_path):
    (data_dir := tmp_path / "data").mkdir()
    (data_dir / "admin.key").write_text("cb_from-the-first-release\n")
    with closing(sqlite3.connect(data_dir / "catalog.db")) as db:
        db.executescript(Path(__file__).with_name("format-0001.sql").read_text())
    async with running_system(tmp_path) as system:
        stored = await system.client.read("lease.txt")
        assert (stored.text.split()[-3:], stored.document.metadata["year"].number) == (["pounds", "a", "month."], 2020)
        [connection] = await system.client.connections()
        assert (connection.name, connection.compartment, connection.sensitivity) == (
            "property",
            "property",
            SENSITIVITY_INTERNAL,
        )
        await system.client.reindex()
        result = await system.client.ask("How much is the rent?", filter="year == 2020")
        assert (result.answer, system.key) == ("The rent is 900 pounds a month. [1]", "cb_from-the-first-release")
    assert await differences(data_dir) == []


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("mysql://a:hush@127.0.0.1/b", "must be like postgresql://"),
        ("postgres://a:hush@127.0.0.1:PORT/b", "b at 127.0.0.1 cannot be opened"),
    ],
)
async def test_a_wrong_url_is_named_without_its_password(tmp_path, url, cause):
    with pytest.raises(SetupError, match=cause) as refusal:
        await differences(tmp_path, {"url": url.replace("PORT", str(free_port()))})
    assert "hush" not in str(refusal.value)
