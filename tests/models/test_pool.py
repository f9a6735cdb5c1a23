import asyncio
import threading

import pytest

from citebus.models.pool import Pool
from citebus.runtime.tasks import background


class Recorder:
    """Holds the pool's thread on the first item, until it is released."""

    def __init__(self):
        self.done, self.started, self.release = [], threading.Event(), threading.Event()

    def __call__(self, item):
        self.started.set()
        self.release.wait()
        self.done.append(item)
        return item


async def test_a_query_overtakes_waiting_ingestion():
    pool, work = Pool(1), Recorder()
    bulk = asyncio.create_task(pool.map(work, ["bulk 1", "bulk 2", "bulk 3"], priority=3))
    await asyncio.to_thread(work.started.wait)
    query = asyncio.create_task(pool.map(work, ["query"], priority=1))
    await asyncio.sleep(0)
    work.release.set()
    assert await asyncio.gather(bulk, query) == [["bulk 1", "bulk 2", "bulk 3"], ["query"]]
    assert work.done == ["bulk 1", "query", "bulk 2", "bulk 3"]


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
