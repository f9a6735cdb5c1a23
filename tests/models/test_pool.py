import asyncio
import threading

import pytest

from citebus.models.pool import Pool
from citebus.runtime.tasks import background
from citebus.v1.endpoints_pb2 import PRIORITY_BULK, PRIORITY_QUERY, PRIORITY_UPLOAD


class Recorder:
    """Holds the pool's thread on the first item, until it is released."""

    def __init__(self):
        self.done, self.started, self.release = [], threading.Event(), threading.Event()

    def __call__(self, item):
        self.started.set()
        self.release.wait()
        self.done.append(item)
        return item


async def test_a_query_overtakes_a_waiting_upload():
    pool, work = Pool(1), Recorder()
    upload = asyncio.create_task(pool.map(work, ["part 1", "part 2", "part 3"], priority=PRIORITY_UPLOAD))
    await asyncio.to_thread(work.started.wait)
    query = asyncio.create_task(pool.map(work, ["query"], priority=1))
    await asyncio.sleep(0)
    work.release.set()
    assert await asyncio.gather(upload, query) == [["part 1", "part 2", "part 3"], ["query"]]
    assert work.done == ["part 1", "query", "part 2", "part 3"]


async def test_cancelling_drops_the_texts_that_have_not_started():
    pool, work = Pool(1), Recorder()
    async with background(pool.map(work, range(50), priority=1)):
        await asyncio.to_thread(work.started.wait)
    work.release.set()
    await pool.map(work, ["next"], priority=9)
    assert work.done == [0, "next"]


async def test_every_thread_takes_a_share_of_one_request():
    all_three = threading.Barrier(3, timeout=20)
    assert sorted(await Pool(3).map(lambda _: all_three.wait(), range(3), priority=1)) == [0, 1, 2]


async def test_a_failure_reaches_the_caller_and_spares_the_thread():
    pool = Pool(1)
    with pytest.raises(ZeroDivisionError):
        await pool.map(lambda n: 1 / n, [0], priority=1)
    assert await pool.map(lambda n: 1 / n, [2], priority=1) == [0.5]


async def test_a_query_does_not_wait_for_the_text_that_a_bulk_load_is_at():
    pool, work = Pool(1), Recorder()
    bulk = asyncio.create_task(pool.map(work, ["bulk"], PRIORITY_BULK))
    await asyncio.to_thread(work.started.wait)
    assert await pool.map(str.upper, ["query"], PRIORITY_QUERY) == ["QUERY"]
    assert not work.done
    work.release.set()
    assert await bulk == ["bulk"]
