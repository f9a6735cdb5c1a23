"""What every transport must do, seen through the bus."""

import asyncio
import random
from contextlib import AsyncExitStack

import pytest
from opentelemetry.sdk.trace import TracerProvider

from citebus.bus import Bus, MemoryTransport, link
from citebus.bus.nats import connect_nats
from citebus.errors import BusyError, CitebusError, DeadlineError, InvalidInputError, UnavailableError
from citebus.monitoring import telemetry
from citebus.runtime.tasks import background
from citebus.system.private_nats import private_nats
from tests.support.system import eventually

ACK_WAIT = 2.0
TRACER = TracerProvider().get_tracer("test")


class Severable:
    """A transport whose process can die: it says nothing more, and hears nothing."""

    def __init__(self, transport):
        self._transport = transport
        self._subscriptions = []
        self._dead = False
        self.lose = lambda data: False

    def __getattr__(self, name):
        return getattr(self._transport, name)

    async def publish(self, subject, data, reply=""):
        if not self._dead and not self.lose(data):
            await self._transport.publish(subject, data, reply)

    async def subscribe(self, *arguments):
        self._subscriptions.append(await self._transport.subscribe(*arguments))
        mine = self._subscriptions[-1]

        async def unsubscribe():
            if not self._dead:
                await mine()

        return unsubscribe

    async def die(self):
        self._dead = True
        for unsubscribe in self._subscriptions:
            await unsubscribe()


@pytest.fixture(params=["in-process", "nats"])
async def join(request, monkeypatch):
    """Puts another replica on the bus. Over NATS, each has its own connection."""
    monkeypatch.setattr(link, "MISSED_HEARTBEATS", 2)
    async with AsyncExitStack() as stack:
        shared, nats = MemoryTransport(ACK_WAIT), None
        if request.param == "nats":
            nats = await stack.enter_async_context(private_nats(request.getfixturevalue("nats_program")))

        async def join(name="replica", capacity=64):
            transport = await stack.enter_async_context(connect_nats(nats, ACK_WAIT)) if nats else shared
            return await stack.enter_async_context(Bus(Severable(transport), name, TRACER, capacity))

        yield join


async def serve(join, handler, **options):
    bus = await join(**options)
    await bus.serve("echo.say", handler)
    return bus


def ask(bus, body=b"", **options):
    return bus.request("echo.say", body, **{"timeout": 30, "read_only": True} | options)


async def echo(body, send):
    return body


class Hanging:
    def __init__(self, first_item=None):
        self.started, self.stopped, self.first_item = asyncio.Event(), asyncio.Event(), first_item

    async def __call__(self, body, send):
        try:
            if self.first_item:
                await send(self.first_item)
            self.started.set()
            await asyncio.Event().wait()
        finally:
            self.stopped.set()


async def test_items_arrive_in_order_before_the_reply(join):
    async def count(body, send):
        for number in range(200):
            await send(b"%d" % number)
        return body

    async def keep(item):
        items.append(int(item))

    await serve(join, count)
    items = []
    assert await ask(await join(), b"done", on_item=keep) == b"done"
    assert items == list(range(200))


@pytest.mark.parametrize("size", [0, 2**20 - link.FRAME_ROOM, 2**20, link.MAX_MESSAGE_BYTES])
async def test_a_message_of_any_size_up_to_the_limit_crosses_both_ways(join, size):
    await serve(join, echo)
    body = random.Random(0).randbytes(size)
    assert await ask(await join(), body) == body


async def test_a_message_past_the_limit_is_refused_and_the_bus_goes_on(join):
    async def inflate(body, send):
        return body * (link.MAX_MESSAGE_BYTES + 1)

    await serve(join, inflate)
    caller = await join()
    for body in b"x", bytes(link.MAX_MESSAGE_BYTES + 1):
        with pytest.raises(InvalidInputError, match="32 MiB"):
            await ask(caller, body)
    assert await ask(caller) == b""


@pytest.mark.parametrize("error", [InvalidInputError("The file is empty."), UnavailableError("It is down.")])
async def test_an_error_crosses_with_its_kind_and_message(join, error):
    async def fail(body, send):
        raise error

    await serve(join, fail)
    with pytest.raises(type(error), match=str(error)):
        await ask(await join())


@pytest.mark.parametrize("kind", [KeyError, TimeoutError])
async def test_a_crash_names_the_service_but_not_what_the_handler_held(join, kind):
    async def crash(body, send):
        raise kind("secret text")

    await serve(join, crash)
    with pytest.raises(CitebusError, match=rf"^The echo service failed \({kind.__name__}\); its log says more.$"):
        await ask(await join())


async def test_a_service_that_is_not_running_is_named_with_the_remedy(join):
    with pytest.raises(UnavailableError, match=r"echo service is not running.*citebus serve echo"):
        await ask(await join())


async def test_a_deadline_ends_the_call_and_its_handler(join):
    await serve(join, handler := Hanging())
    with pytest.raises(DeadlineError, match=r"0\.2 seconds"):
        await ask(await join(), timeout=0.2)
    await handler.stopped.wait()


@pytest.mark.parametrize("before_it_is_accepted", [False, True])
async def test_cancelling_the_caller_stops_the_handler(join, before_it_is_accepted):
    await serve(join, handler := Hanging())
    async with background(ask(await join(), timeout=1000)):
        await (asyncio.sleep(0) if before_it_is_accepted else handler.started.wait())
    await eventually(handler.stopped.is_set, 5)


async def test_the_handler_of_a_caller_that_died_is_stopped(join):
    await serve(join, handler := Hanging())
    caller = await join()
    async with background(ask(caller, timeout=1000)):
        await handler.started.wait()
        await caller.transport.die()
    await eventually(handler.stopped.is_set, 10)


async def test_a_slow_handler_is_not_taken_for_dead(join):
    calls = []

    async def slow(body, send):
        calls.append(body)
        await asyncio.sleep(3)
        return b"late"

    await serve(join, slow)
    assert await ask(await join()) == b"late"
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("read_only", "streamed", "sent_again"), [(True, None, True), (False, None, False), (True, b"token", False)]
)
async def test_a_request_to_a_replica_that_died_is_sent_again_only_if_that_is_safe(
    join, read_only, streamed, sent_again
):
    doomed = await serve(join, handler := Hanging(streamed))
    call = asyncio.create_task(ask(await join(), b"again", read_only=read_only))
    await handler.started.wait()
    await serve(join, echo)
    await doomed.transport.die()
    if sent_again:
        assert await call == b"again"
    else:
        with pytest.raises(UnavailableError, match="stopped in mid-request"):
            await call


async def test_a_replica_that_stops_hands_its_requests_to_another(join):
    leaving = await serve(join, handler := Hanging())
    call = asyncio.create_task(ask(await join(), b"again"))
    await handler.started.wait()
    await serve(join, echo)
    await leaving.stop_serving()
    assert await call == b"again"


async def test_a_lost_item_fails_the_call_instead_of_leaving_a_gap(join):
    async def count(body, send):
        for item in b"one", b"two", b"three":
            await send(item)
        return b""

    (await serve(join, count)).transport.lose = lambda data: b"two" in data
    with pytest.raises(UnavailableError):
        await ask(await join())


async def test_a_full_replica_says_busy_and_the_caller_finds_a_free_one(join):
    await serve(join, handler := Hanging(), name="full", capacity=1)
    caller = await join()
    async with background(ask(caller)):
        await handler.started.wait()
        with pytest.raises(BusyError, match="echo service is busy"):
            await ask(caller)
        await serve(join, echo, name="free")
        assert [await ask(caller, b"ok") for _ in range(5)] == [b"ok"] * 5


async def test_requests_run_side_by_side_and_are_shared_between_replicas(join):
    barrier = asyncio.Barrier(40)

    def named(name):
        async def handler(body, send):
            await barrier.wait()
            return name

        return handler

    await serve(join, named(b"a"))
    await serve(join, named(b"b"))
    caller = await join()
    assert set(await asyncio.gather(*(ask(caller) for _ in range(40)))) == {b"a", b"b"}


async def test_the_handler_runs_in_the_callers_trace(join):
    async def report(body, send):
        return telemetry.trace_id().encode()

    await serve(join, report)
    with telemetry.span(TRACER, "request", {}):
        assert (await ask(await join())).decode() == telemetry.trace_id()


async def test_a_broadcast_reaches_every_listener(join):
    heard = asyncio.Queue()
    for _ in range(3):
        await (await join()).listen("news", heard.put)
    await (await join()).broadcast("news", b"hello")
    assert [await heard.get() for _ in range(3)] == [b"hello"] * 3


async def test_queued_work_waits_for_workers_and_each_item_goes_to_one(join):
    sender, done = await join(), []
    for number in range(20):
        await sender.enqueue("jobs", b"%d" % number)
    assert (await sender.backlog("jobs"), await sender.backlog("other")) == (20, 0)

    async def worker(item):
        done.append(int(item))

    first, second = await join(), await join()
    async with background(first.work("jobs", worker), first.work("jobs", worker), second.work("jobs", worker)):
        await eventually(lambda: len(done) >= 20)
    assert sorted(done) == list(range(20))
    assert await sender.backlog("jobs") == 0


async def test_work_comes_again_when_its_worker_asks_or_fails_and_not_once_it_is_done(join):
    bus, outcomes, seen = await join(), [0.05, RuntimeError(), None], []

    async def worker(item):
        seen.append(item)
        if isinstance(outcome := outcomes.pop(0), Exception):
            raise outcome
        return outcome

    await bus.enqueue("jobs", b"job")
    async with background(bus.work("jobs", worker)):
        await eventually(lambda: not outcomes)
        await asyncio.sleep(ACK_WAIT * 1.2)
    assert seen == [b"job"] * 3


async def test_slow_work_stays_with_its_worker_until_that_dies(join):
    first, second, slow, taken = await join(), await join(), Hanging(), asyncio.Queue()
    await first.enqueue("jobs", b"job")
    async with AsyncExitStack() as later:
        async with background(first.work("jobs", lambda item: slow(item, None))):
            await slow.started.wait()
            await later.enter_async_context(background(second.work("jobs", taken.put)))
            await asyncio.sleep(ACK_WAIT * 1.5)
            assert taken.empty()
        assert await taken.get() == b"job"


async def test_a_draining_replica_takes_nothing_new_and_finishes_what_it_has(join):
    caller, leaving, reached, go_on = await join(), await join("leaving"), asyncio.Event(), asyncio.Event()

    async def slow(body, send):
        reached.set()
        await go_on.wait()
        return b"finished"

    subscription = await leaving.serve("slow.call", slow)
    request = asyncio.create_task(caller.request("slow.call", b"", timeout=30, read_only=False))
    await reached.wait()
    draining = asyncio.create_task(leaving.drain([subscription], 30))
    await asyncio.sleep(0.3)
    with pytest.raises(UnavailableError, match="not running"):
        await caller.request("slow.call", b"", timeout=30, read_only=False)
    go_on.set()
    assert await request == b"finished"
    await draining
