"""The clause types that every playbook can name: those of the shipped model, and those defined by examples."""

from functools import cache
from importlib.resources import files

import yaml

from citebus.v1.playbooks_pb2 import ClauseType


@cache
def known_types() -> dict[str, ClauseType]:
    listed = yaml.load((files(__package__) / "clause_types.yaml").read_bytes(), yaml.CSafeLoader)
    return {name: ClauseType(name=name, **fields) for name, fields in listed.items()}
