"""No original is given out or parsed unless its content matches its checksum."""

import hashlib

import pytest

from citebus.catalog.originals import Damage, DamagedOriginalError, Originals
from citebus.runtime.tasks import background
from citebus.settings import OriginalsSettings
from tests.support.system import eventually

LEASE = b"The rent is 900 pounds a month. The deposit is 50 pounds."
SHA256 = hashlib.sha256(LEASE).hexdigest()


@pytest.mark.parametrize("left", [None, b"", LEASE[:20], LEASE.replace(b"900", b"100")])
def test_a_damaged_original_is_refused_and_storing_it_again_repairs_it(tmp_path, left):
    originals = Originals(OriginalsSettings(), tmp_path)
    originals.put(LEASE)
    assert originals.is_intact(SHA256)
    (tmp_path / SHA256).unlink()
    if left is not None:
        (tmp_path / SHA256).write_bytes(left)
    assert not originals.is_intact(SHA256)
    assert originals.damage(SHA256) is (Damage.MISSING if left is None else Damage.CHANGED)
    with pytest.raises(DamagedOriginalError, match="again to repair it"):
        originals.read(SHA256)
    originals.put(LEASE)
    assert originals.read(SHA256) == LEASE


@pytest.mark.servers
def test_a_damaged_original_in_a_bucket_is_refused_and_repaired(tmp_path, s3):
    originals = Originals(OriginalsSettings(**s3.settings), tmp_path)
    assert not originals.is_intact(SHA256)
    with originals.receive() as incoming:
        incoming.write(LEASE)
        incoming.sync()
        incoming.path.write_bytes(LEASE[:20])
        originals.stage(incoming)
    assert not originals.is_intact(SHA256, len(LEASE))
    assert originals.damage(SHA256) is Damage.CHANGED
    originals.put(LEASE)
    assert originals.is_intact(SHA256, len(LEASE))
    assert originals.read(SHA256) == LEASE


async def test_a_truncated_original_is_neither_downloaded_nor_parsed(system, http):
    await system.add("lease.txt", LEASE)
    (system.data_dir / "originals" / SHA256).write_bytes(LEASE[:20])
    headers = {"authorization": f"Bearer {system.key}"}
    async with http.get(f"{system.url}/api/documents/original?name=lease.txt", headers=headers) as response:
        assert (response.ok, "is damaged" in await response.text()) == (False, True)

    await system.stop("ingest")
    async with background(system.add("copy.txt", LEASE)):
        await eventually(lambda: has_documents(system, 2))
    (system.data_dir / "originals" / SHA256).write_bytes(LEASE[:20])
    await system.start("ingest")
    assert "is damaged" in await eventually(lambda: failure_of(system, "copy.txt"))


async def has_documents(system, count):
    return len(await system.client.documents()) == count


async def failure_of(system, name):
    return next(document.error for document in await system.client.documents() if document.name == name)
