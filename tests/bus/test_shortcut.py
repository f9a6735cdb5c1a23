import asyncio
from contextlib import nullcontext

from citebus.bus import MemoryTransport
from citebus.bus.shortcut import Shortcut
from citebus.kit import Service, Stage
from citebus.kit.node import subject_of
from citebus.settings import Settings
from citebus.v1.artifacts_pb2 import Queries
from citebus.v1.node_pb2 import NodeReply, NodeRequest


class Broker(MemoryTransport):
    def __init__(self):
        super().__init__()
        self.requests = 0

    async def publish(self, subject, data, reply=""):
        self.requests += not subject.startswith("citebus-topic.")
        await super().publish(subject, data, reply)


echo, caller = Service("echo"), Service("caller", lambda host: nullcontext(host.bus))


@echo.node(Stage.QUERY)
async def say() -> Queries:
    return Queries()


async def replicas_that_answer(bus):
    body = NodeRequest().SerializeToString()
    replies = [
        await bus.request(subject_of(echo.nodes["echo.say"].declaration), body, timeout=5, read_only=True)
        for _ in range(40)
    ]
    return {NodeReply.FromString(reply).replica for reply in replies}


async def test_requests_stay_in_the_process_until_another_replica_joins():
    broker, settings = Broker(), Settings()
    inside = await Shortcut(broker).start()
    async with echo.running(settings, inside), caller.running(settings, inside) as bus:
        assert len(await replicas_that_answer(bus)) == 1
        assert broker.requests == 0
        async with echo.running(settings, broker):
            await asyncio.sleep(0)
            assert len(await replicas_that_answer(bus)) == 2
