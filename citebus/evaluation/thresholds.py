"""Which threshold can make a pipeline find nothing, and where its definition keeps that."""

from dataclasses import dataclass

from citebus.client import AsyncClient
from citebus.client.asynchronous import Options
from citebus.errors import InvalidInputError, UnavailableError
from citebus.evaluation.copied_pipelines import RETRIEVE
from citebus.evaluation.searching import WARM_UPS, patiently, timed_search
from citebus.formats.definitions import by_key, require
from citebus.v1.definitions_pb2 import Pipeline, Tool
from citebus.v1.query_pb2 import STAGE_STATE_SKIPPED, SearchResponse


@dataclass(frozen=True)
class Threshold:
    pipeline: str
    # The id of the stage that applies it.
    node: str
    # "rerank" or "dense".
    score: str

    @property
    def lowest(self) -> float:
        """Its range is from this to the opposite."""
        return -30 if self.score == "rerank" else -1

    @property
    def lifted(self) -> Options:
        """A value that is set already would hide the scores below it."""
        return {"rerank_threshold": self.lowest} if self.score == "rerank" else {"dense_threshold": self.lowest}

    async def save(self, client: AsyncClient, value: float) -> None:
        """In the pipeline's own node, so that the others that share its tool stay as they are."""
        found = by_key((await patiently(client.drafts)).definitions)
        pipeline = require(found, f"pipeline/{self.pipeline}")
        assert isinstance(pipeline, Pipeline)
        tools = {each.name: each.type for each in found.values() if isinstance(each, Tool)}
        for node in pipeline.nodes:
            if (node.type or tools[node.tool]) != RETRIEVE:
                if node.id == self.node:
                    node.settings["threshold"] = value
            elif not node.capability:
                node.settings.get_or_create_struct(self.score)["threshold"] = value
        await patiently(lambda: client.save(pipeline))


async def find_threshold(client: AsyncClient, options: Options) -> Threshold:
    """From the stages that really run, since a setting or a layout can switch one off."""
    response = whole((await timed_search(client, WARM_UPS[0], options))[0])
    ran = {stage.node_type: stage.node for stage in response.stages if stage.state != STAGE_STATE_SKIPPED}
    name = response.run.pipeline
    if "rerank.cross_encoder" in ran:
        return Threshold(name, ran["rerank.cross_encoder"], "rerank")
    if "dense.search" in ran and "sparse.search" not in ran:
        return Threshold(name, ran["dense.search"], "dense")
    raise InvalidInputError(
        f"No threshold can make {name!r} find nothing. Choose a pipeline that reranks, or that searches by vector only."
    )


def whole(response: SearchResponse) -> SearchResponse:
    if response.partial:
        raise UnavailableError(f"A search lost a stage, so its scores would mislead. {' '.join(response.warnings)}")
    return response
