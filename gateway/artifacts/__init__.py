"""The types of artifact, each with its check and its preview. Importing a module here registers its types."""

from importlib.metadata import entry_points

from . import questions, research, scans
from .registry import ArtifactType, Preview, Producer, has_passages, is_run_input, register, registered

__all__ = [
    "ArtifactType",
    "Preview",
    "Producer",
    "has_passages",
    "is_run_input",
    "questions",
    "register",
    "registered",
    "research",
    "scans",
]

ENTRY_POINT_GROUP = "citebus.artifacts"


def register_installed() -> None:
    """Other packages name their own ArtifactType objects in entry points."""
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        register(entry_point.load())
