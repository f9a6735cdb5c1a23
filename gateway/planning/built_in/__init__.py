"""What Citebus ships: the definitions and the services' declarations, which lie beside this file."""

from functools import cache
from importlib.resources import files

from google.protobuf import text_format

from citebus.formats import definitions
from citebus.formats.definitions import Definition
from citebus.settings import Limits
from citebus.v1.node_pb2 import Announcement, NodeType

from ...nodes.retrieval import own_nodes
from ..expansion import RETRIEVE

DEFAULT, DEFAULT_MODE = "balanced", "answer"
# The shared tool that is the global search settings.
SEARCH_TOOL = "search"
SCAN = "scan.review"


@cache
def built_in() -> dict[str, Definition]:
    sources = (file.read_text("utf-8") for file in files(__name__).iterdir() if file.name.endswith(".yaml"))
    parsed = (definitions.parse(source, Limits().definition_bytes) for source in sources)
    return {key: definition for each in parsed for key, definition in definitions.by_key(each).items()}


@cache
def built_in_types() -> dict[str, NodeType]:
    """With these at hand, the first start needs no service to be running."""
    services = text_format.Parse((files(__name__) / "node_types.txtpb").read_text("utf-8"), Announcement())
    declared = *services.node_types, RETRIEVE, *(node.declaration for node in own_nodes.nodes.values())
    return {kind.name: kind for kind in declared}
