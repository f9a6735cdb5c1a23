import asyncio
import os
import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest

from citebus.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError, SetupError, UnavailableError
from citebus.gateway.sources.folders import Folder
from tests.support.commands import against

CONTRACT = (
    "# Supply Agreement\n\nThis Agreement is governed by the laws of Narnia.\n\nThe Supplier's liability is unlimited."
)


class Share:
    def __init__(self, folder):
        self.folder, self.location = folder, str(folder)
        folder.mkdir()

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def remove(self, name):
        (self.folder / name).unlink()


class Prefix:
    def __init__(self, s3):
        from s3fs import S3FileSystem

        self.files = S3FileSystem(endpoint_url=s3.settings["endpoint_url"], use_listings_cache=False)
        self.location = s3.settings["location"]

    def write(self, name, text):
        self.files.pipe(f"{self.location}/{name}", text.encode())

    def remove(self, name):
        self.files.rm_file(f"{self.location}/{name}")


async def connect(system, store, **settings):
    store.settings = {"roots": store.location, **settings}
    await system.start("gateway", sources=store.settings)
    await system.client.set_connection("share")
    await system.client.set_source("share", store.location, minutes=0)
    return store


@pytest.fixture
async def share(system, tmp_path):
    return await connect(system, Share(tmp_path / "share"))


@pytest.fixture(params=["folder", pytest.param("bucket", marks=pytest.mark.servers)])
def unconnected(request, tmp_path):
    if request.param == "folder":
        return Share(tmp_path / "share"), {}
    s3 = request.getfixturevalue("s3")
    return Prefix(s3), {"endpoint_url": s3.settings["endpoint_url"]}


@pytest.fixture
async def store(system, unconnected):
    return await connect(system, unconnected[0], **unconnected[1])


async def sync(system, **options):
    last = (await system.client.sync("share", **options)).last_sync
    return {field.name: value for field, value in last.ListFields() if field.name != "ended_at"}


async def names(system):
    return sorted(each.name for each in await system.client.documents("share"))


async def test_a_source_is_followed_and_a_renamed_file_keeps_its_decisions(system, store):
    for name in "a.txt", "b.txt", "deep/c.txt", ".hidden.txt", "photo.gif":
        store.write(name, f"The rent in {name} is 900 euros.")
    store.write("msa.md", CONTRACT)
    assert await sync(system) == {"added": 4, "skipped": 1, "fetched": 4}
    assert await sync(system) == {"unchanged": 4, "skipped": 1}
    [flag, *_] = (await system.client.scan("msa.md")).flags
    await system.client.decide(flag.id, "dismissed")

    store.write("a.txt", "The deposit is 400 euros.")
    store.remove("b.txt")
    store.remove("msa.md")
    store.write("signed/Quarnley.md", CONTRACT)
    assert await sync(system) == {"replaced": 1, "renamed": 1, "deleted": 1, "unchanged": 1, "skipped": 1, "fetched": 2}
    assert await names(system) == ["a.txt", "deep/c.txt", "signed/Quarnley.md"]
    assert [(each.id, each.document) for each in await system.client.flags(status="dismissed")] == [
        (flag.id, "signed/Quarnley.md")
    ]
    assert "400 euros" in (await system.client.ask("How much is the deposit?")).answer
    assert "Narnia" in (await system.client.ask("Which law governs the Quarnley agreement?")).answer


async def test_a_sync_whose_gateway_and_worker_stop_is_finished_by_others(system, store):
    wanted = sorted(f"{number}.txt" for number in range(40))
    for name in wanted:
        store.write(name, f"This is the file {name}.")
    run_id = await system.client.start_sync("share")
    while len(await names(system)) < 3:
        await asyncio.sleep(0.01)
    await system.stop("ingest")
    await system.start("gateway", sources=store.settings)
    await system.start("ingest")
    assert not (await system.client.watch_run(run_id)).error
    assert await names(system) == wanted
    assert all(each.version_id for each in await system.client.documents("share"))


@pytest.mark.each_catalog
async def test_a_source_that_is_gone_or_has_lost_most_files_deletes_nothing(system, share):
    for name in "abc":
        share.write(f"{name}.txt", f"The text of {name}.")
    await sync(system)
    share.remove("a.txt")
    share.remove("b.txt")
    assert "2 of the 3 files are gone" in (await sync(system))["problem"]
    assert len(await names(system)) == 3
    assert (await sync(system, allow_many_deletions=True))["deleted"] == 2
    shutil.rmtree(share.folder)
    with pytest.raises(UnavailableError, match="cannot be listed"):
        await sync(system, allow_many_deletions=True)
    [source] = await system.client.sources()
    assert ("cannot be listed" in source.last_sync.problem, await names(system)) == (True, ["c.txt"])


@pytest.mark.servers
async def test_a_bucket_that_is_missing_is_not_an_empty_one(s3, system):
    missing = Prefix(s3)
    missing.location = "s3://no-such-bucket/files"
    await connect(system, missing, endpoint_url=s3.settings["endpoint_url"])
    with pytest.raises(UnavailableError, match="cannot be listed"):
        await sync(system)


async def test_each_failure_is_listed_until_its_file_is_mended_and_is_not_fetched_again(system, share):
    share.write("empty.txt", "")
    share.write("broken.pdf", "No PDF.")
    share.write("rows.jsonl", "{}")
    (share.folder / os.fsdecode(b"caf\xe9.txt")).write_text("Its name is not UTF-8.")
    done = await against(system)("sources", "sync", "share")
    assert (done.code, "empty.txt: The file is empty." in done.err) == (1, True)
    share.write("empty.txt", "Now it has text.")
    source = await system.client.sync("share")
    assert ([each.name for each in source.failures], source.last_sync.fetched) == (["broken.pdf", "rows.jsonl"], 1)


async def test_a_renamed_file_that_cannot_be_read_yet_keeps_its_document(system, share, monkeypatch):
    for name in "a", "bb", "ccc":
        share.write(f"{name}.txt", f"The text of {name}.")
    await sync(system)
    (share.folder / "a.txt").rename(share.folder / "z.txt")
    with monkeypatch.context() as patch:
        patch.setattr(Folder, "fetch", Mock(side_effect=PermissionError(13, "Permission denied")))
        [failure] = (await system.client.sync("share")).failures
    assert (failure.error, len(await names(system))) == ("It cannot be read: Permission denied.", 3)
    assert (await sync(system))["renamed"] == 1


async def test_a_synced_document_cannot_be_moved_since_it_would_come_back(system, share):
    share.write("a.txt", "Inside.")
    await sync(system)
    await system.client.set_connection("secret")
    with pytest.raises(ConflictError, match="next sync would put"):
        await system.client.move("a.txt", "secret")


async def test_nothing_outside_the_roots_is_read(system, share, tmp_path):
    outside = Share(tmp_path / "share-private")
    outside.write("pay.txt", "Salaries.")
    share.write("a.txt", "Inside.")
    (share.folder / "pay.txt").symlink_to(outside.folder / "pay.txt")
    (share.folder / "all").symlink_to(outside.folder)
    os.mkfifo(share.folder / "pipe.txt")
    await sync(system)
    assert await names(system) == ["a.txt"]
    for name in "pay.txt", "all/pay.txt", "pipe.txt":
        with pytest.raises(OSError, match="no file inside"):
            Folder(share.location).fetch(name, print)
    for location in outside.location, f"{share.location}/all", f"{share.location}/../share-private", "s3://other":
        with pytest.raises(ForbiddenError, match="must lie under"):
            await system.client.set_source("share", location)
    with pytest.raises(InvalidInputError, match="full path"):
        await system.client.set_source("share", "share")
    with pytest.raises(ForbiddenError, match="role admin"):
        await (await system.user("eve", "*:restricted", role="editor")).set_source("share", share.location)
    with pytest.raises(NotFoundError):
        await (await system.user("ada", "other:internal", role="admin")).sync("share")
    await system.start("gateway")
    with pytest.raises(SetupError, match="CITEBUS_SOURCES__ROOTS"):
        await sync(system)


async def test_the_schedule_syncs_a_source_that_is_due(system, share):
    share.write("a.txt", "Inside.")
    await system.client.set_source("share", share.location, minutes=5)
    async with asyncio.timeout(30):
        while not (await system.client.sources())[0].last_sync.added:
            await asyncio.sleep(0.2)
    assert [each.id for each in await system.client.keys()] == ["admin"]


async def test_ingest_sync_renames_too_and_spares_a_folder_that_lost_most_files(system, tmp_path):
    folder, citebus = Share(tmp_path / "files"), against(system)
    for number in range(14):
        folder.write(f"{number}.txt", f"The file {number}.")
    await citebus("ingest", folder.location, "--connection", "share")
    before = {each.name: each.id for each in await system.client.documents("share")}
    Path(folder.location, "0.txt").rename(folder.folder / "first.txt")
    for number in range(2, 14):
        folder.remove(f"{number}.txt")
    done = await citebus("ingest", folder.location, "--connection", "share", "--sync")
    assert (done.code, "--allow-many-deletions" in done.err, len(await names(system))) == (1, True, 14)
    await citebus("ingest", folder.location, "--connection", "share", "--sync", "--allow-many-deletions")
    after = {each.name: each.id for each in await system.client.documents("share")}
    assert after == {"first.txt": before["0.txt"], "1.txt": before["1.txt"]}
