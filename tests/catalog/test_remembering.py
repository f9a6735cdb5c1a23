from contextlib import closing

from sqlalchemy import insert, select

from citebus.catalog import Catalog, open_catalog, revisions
from citebus.catalog.tables import singletons
from citebus.settings import Settings


async def test_a_read_is_remembered_until_any_process_changes_the_catalog(tmp_path):
    reads = []

    def names(db):
        reads.append(list(db.scalars(select(singletons.c.name))))
        return reads[-1]

    settings = Settings(data_dir=tmp_path)
    async with open_catalog(settings) as catalog:
        assert await catalog.remembered("names", names) == []
        await catalog.write(revisions.set_resumable_layout, "")
        assert await catalog.remembered("names", names) == []
        assert len(reads) == 1
        with closing(Catalog(settings)) as other, other.transaction() as db:
            db.execute(insert(singletons).values(name="new", tag="", value=b""))
        assert await catalog.remembered("names", names) == ["new"]
