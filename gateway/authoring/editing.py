"""Makes one change to a pipeline's graph, and draws a pipeline. Nothing is stored."""

from copy import deepcopy

from citebus.errors import InvalidInputError
from citebus.formats.definitions import bundled, key_of
from citebus.v1.definitions_pb2 import Pipeline
from citebus.v1.drawing_pb2 import PipelineEdit
from citebus.v1.pipelines_pb2 import DrawPipelineResponse, EditPipelineResponse, PostLayoutRequest

from .drafts import Author, received
from .graph import kinds, switches, wiring
from .graph.drawing import draw
from .graph.outline import Outline
from .layouts.exporting import layout_file
from .layouts.file import read_layout
from .layouts.importing import lay_over
from .resolving import ByKey
from .rules import check_size


def edited(pipeline: Pipeline, edit: PipelineEdit, definitions: ByKey, author: Author) -> EditPipelineResponse:
    """The result may be unable to run, as between two changes to its edges. Its drawing then says why."""
    check_size(pipeline, author.settings.limits)
    outline, added, dropped = Outline(deepcopy(pipeline), definitions, author.types), "", []
    match edit.WhichOneof("change"):
        case "add":
            added = wiring.add(outline, edit.add)
        case "remove":
            wiring.remove(outline, edit.remove)
        case "swap":
            wiring.swap(outline, edit.swap.source, edit.swap.target)
        case "connect":
            wiring.connect(outline, edit.connect.source, edit.connect.target, edit.connect.handle)
        case "disconnect":
            wiring.disconnect(outline, edit.disconnect.source, edit.disconnect.target)
        case "switch_on":
            switches.switch(outline, edit.switch_on, on=True)
        case "switch_off":
            switches.switch(outline, edit.switch_off, on=False)
        case "reset":
            switches.reset(outline)
        case "import_layout":
            dropped = _import(outline, edit.import_layout, author)
        case _:
            raise InvalidInputError("Say which change to make.")
    switches.tidy_looks(outline.pipeline)
    # This refuses a cycle.
    outline.steps()
    return EditPipelineResponse(pipeline=outline.pipeline, added=added, dropped=dropped)


def drawn(
    pipeline: Pipeline, definitions: ByKey, author: Author, *, with_settings: bool = True
) -> DrawPipelineResponse:
    check_size(pipeline, author.settings.limits)
    outline = Outline(pipeline, definitions, author.types)
    drawing = draw(outline, author.settings.pipeline.enabled_stages)
    drawing.problem = _problem(outline, author) if with_settings else ""
    file = layout_file(outline, drawing, with_settings=with_settings)
    return DrawPipelineResponse(drawing=drawing, looks=pipeline.looks, file=file)


def _import(outline: Outline, file: bytes, author: Author) -> list[str]:
    layout = read_layout(file, author.settings.limits)
    switches.reset(outline)
    dropped = layout.dropped() + lay_over(outline, layout, PostLayoutRequest(), author.settings.limits)
    blank = [name for name in layout.ids(kinds.TOOL) if not layout.data(name).get("tool")]
    if problem := _problem(outline, author):
        raise InvalidInputError(problem)
    return dropped + [f"{name!r} names no tool, so it only passes its input on." for name in blank]


def _problem(outline: Outline, author: Author) -> str:
    """Why saving the pipeline would be refused."""
    try:
        given = received(bundled([outline.pipeline]), outline.definitions, author.settings)
        author.resolver({**outline.definitions, **given}).check(key_of(outline.pipeline))
    except InvalidInputError as error:
        return str(error)
    return ""
