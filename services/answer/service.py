from citebus.kit import Service, Stage
from citebus.v1.artifacts_pb2 import *

service = Service("answer")


@service.node(Stage.GENERATION)
async def compose(evidence: Evidence) -> Answer:
    return Answer(text="x")
