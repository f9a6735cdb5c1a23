"""Pipelines as users write them, and the built-in ones, which lie beside this file."""

from importlib.resources import files
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, PositiveFloat, ValidationError

from citebus.errors import InvalidInputError

DEFAULT = "balanced"


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Node(_Strict):
    id: str
    type: str
    settings: dict[str, Any] = {}
    enabled: bool = True
    timeout_seconds: PositiveFloat | None = None


class Edge(_Strict):
    source: str
    target: str
    branch: str = ""


class Pipeline(_Strict):
    name: str
    purpose: str = ""
    nodes: list[Node]
    edges: list[Edge] = []
    join: dict[str, Any] = {}
    evidence: dict[str, Any] = {}


def parse(source: str) -> Pipeline:
    try:
        return Pipeline.model_validate(yaml.safe_load(source))
    except yaml.YAMLError as error:
        raise InvalidInputError(f"The pipeline is not valid YAML: {' '.join(str(error).split())}") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "its top"
        raise InvalidInputError(f"The pipeline is wrong at {place}: {first['msg']}.") from None


def built_in() -> dict[str, Pipeline]:
    sources = (file.read_text("utf-8") for file in files(__name__).iterdir() if file.name.endswith(".yaml"))
    return {pipeline.name: pipeline for pipeline in map(parse, sources)}
