"""A tool that the Studio has never heard of."""

from citebus.kit import Service, Stage
from citebus.v1.artifacts_pb2 import Candidates
from citebus.v1.settings_pb2 import TopSettings

service = Service("house")


@service.node(Stage.CHUNK)
async def keep_first(settings: TopSettings, candidates: Candidates) -> Candidates:
    """Keeps the first candidates."""
    return Candidates(passages=candidates.passages[: settings.count])


service.run()
