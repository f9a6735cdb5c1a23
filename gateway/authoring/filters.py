"""Checks the filters of a definition that is being saved. Those that are stored already keep their meaning."""

from collections.abc import Iterator

from citebus.filtering.parser import parse_filter, parse_stored_filter
from citebus.formats.definitions import Definition, key_of, plain
from citebus.settings import Limits
from citebus.v1.definitions_pb2 import Pipeline, PipelineNode, Tool

from ..planning.built_in import SEARCH_TOOL
from ..planning.expansion import RETRIEVE
from .resolving import ByKey


def check_filters(definition: Definition, stored: ByKey, wanted: ByKey, limits: Limits) -> None:
    """`stored` has the definitions before the save, and `wanted` those after it."""
    earlier = stored.get(key_of(definition))
    if definition == earlier:
        return
    carried = set(_written(earlier, stored))
    if isinstance(definition, Pipeline) and earlier is None:
        # A new pipeline is given a copy of the global search settings, which its author did not write.
        copied = plain(definition.search).get("filter")
        carried = {text for text in _written(stored.get(f"tool/{SEARCH_TOOL}"), stored) if text == copied}
    for text in _written(definition, wanted):
        if text not in carried:
            parse_filter(text, limits)
    for text in _in_force(definition, wanted):
        parse_stored_filter(text)


def _written(definition: Definition | None, definitions: ByKey) -> Iterator[str]:
    """The filters that stand in the definition itself."""
    layers = []
    if isinstance(definition, Tool) and definition.type == RETRIEVE.name:
        layers = [definition.settings]
    elif isinstance(definition, Pipeline):
        layers = [definition.search, *(node.settings for node in definition.nodes if _retrieves(node, definitions))]
    for settings in layers:
        yield from _if_any(plain(settings).get("filter"))


def _in_force(definition: Definition, definitions: ByKey) -> Iterator[str]:
    """The filters that its searches would run with, wherever they were written."""
    if not isinstance(definition, Pipeline):
        yield from _written(definition, definitions)
        return
    for node in definition.nodes:
        if _retrieves(node, definitions):
            tool = definitions.get(f"tool/{node.tool}")
            beneath = tool.settings if isinstance(tool, Tool) else definition.search
            yield from _if_any((plain(beneath) | plain(node.settings)).get("filter"))


def _retrieves(node: PipelineNode, definitions: ByKey) -> bool:
    tool = definitions.get(f"tool/{node.tool}")
    return (tool.type if isinstance(tool, Tool) else node.type) == RETRIEVE.name


def _if_any(value: object) -> Iterator[str]:
    """A value that is no text is refused later, with its node's name."""
    if isinstance(value, str) and value.strip():
        yield value
