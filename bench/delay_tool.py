"""A node that takes a fixed time and no CPU."""

import asyncio

from citebus.kit import Service, Stage
from citebus.v1.artifacts_pb2 import Answer

SECONDS = 0.4

service = Service("delay")


@service.node(Stage.GENERATION)
async def wait() -> Answer:
    """Waits."""
    await asyncio.sleep(SECONDS)
    return Answer(text="Done.")


if __name__ == "__main__":
    service.run()
