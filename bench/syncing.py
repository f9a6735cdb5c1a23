"""A folder and a bucket follow their changes through SIGKILL, and a second sync of many files reads none of them.

    python -m bench.syncing [FILES]

It needs minio on PATH, and the `s3` extra.
"""

import asyncio
import hashlib
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
from fsspec.implementations.local import LocalFileSystem
from s3fs import S3FileSystem

from bench.processes import held, served, timed
from tests.support.programs import Minio

FILES, IN_BUCKET, CHANGED = 10_000, 1_500, 100


class Files:
    def __init__(self, system, location):
        self.system, self.location, self.texts = system, location, {}

    def write(self, texts):
        self.system.pipe({f"{self.location}/{name}": text.encode() for name, text in texts.items()})
        self.texts |= texts

    def remove(self, names):
        self.system.rm([f"{self.location}/{name}" for name in names])
        return [self.texts.pop(name) for name in names]

    def change(self):
        """Adds, edits, renames and deletes. Gives the new names of the renamed files by their old ones."""
        names = list(self.texts)
        edited, renamed, deleted = (names[part * CHANGED : (part + 1) * CHANGED] for part in range(3))
        self.write({f"new/{name}": f"A new file beside {name}." for name in edited})
        self.write({name: f"The edited text of {name}." for name in edited})
        self.write(dict(zip((f"renamed/{name}" for name in renamed), self.remove(renamed), strict=True)))
        self.remove(deleted)
        return {name: f"renamed/{name}" for name in renamed}


async def kill_in_mid_sync(system, done):
    """Kills the gateway, the ingest worker and NATS at once."""
    run_id = await system.client.start_sync("share")
    while (await system.client.run(run_id)).progress.done < done:
        await asyncio.sleep(0.02)
    for process in system.process, *system.process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    return run_id


async def follow(files, count, data_dir, **settings):
    settings["SOURCES__ROOTS"] = files.location
    files.write({f"{number % 50}/{number}.txt": f"The text of file {number}." for number in range(count)})
    async with served(data_dir, "up", **settings) as system:
        await system.client.set_connection("share")
        await system.client.set_source("share", files.location, minutes=0)
        run_id = await kill_in_mid_sync(system, CHANGED)
    async with served(data_dir, "up", **settings) as system:
        first, _ = await timed(system.client.watch_run(run_id))
        second, source = await timed(system.client.sync("share"))
        print(f"{files.location}: {count:,} files took {first:.0f} s, and {second:.1f} s when unchanged.")
        ids = {each.name: each.id for each in await system.client.documents("share")}
        renamed = files.change()
        run_id = await kill_in_mid_sync(system, CHANGED * 3 // 2)
    async with served(data_dir, "up", **settings) as system:
        await system.client.watch_run(run_id)
        stored = {each.name: each for each in await system.client.documents("share")}
    wanted = {(name, hashlib.sha256(text.encode()).hexdigest()) for name, text in files.texts.items()}
    wrong = wanted ^ {(name, each.sha256) for name, each in stored.items()}
    renewed = sum(new not in stored or stored[new].id != ids[old] for old, new in renamed.items())
    met = [
        held("files read by the second sync", source.last_sync.fetched, at_most=0),
        held("documents lost, doubled or stale", len(wrong), at_most=0),
        held("renamed files that became new documents", renewed, at_most=0),
    ]
    return all(met)


async def main(count=FILES):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        met = await follow(Files(LocalFileSystem(auto_mkdir=True), str(scratch / "share")), int(count), scratch / "a")
        async with Minio() as minio:
            credentials = {
                "ACCESS_KEY_ID": "citebus",
                "SECRET_ACCESS_KEY": minio.secret,
                "EC2_METADATA_DISABLED": "true",
            }
            os.environ |= {f"AWS_{name}": value for name, value in credentials.items()}
            (bucket := S3FileSystem(endpoint_url=minio.url)).mkdir("firm")
            files = Files(bucket, "s3://firm/share")
            return await follow(files, IN_BUCKET, scratch / "b", SOURCES__ENDPOINT_URL=minio.url) and met


if __name__ == "__main__":
    sys.exit(not asyncio.run(main(*sys.argv[1:])))
