"""Pipelines, tools, prompts and modes: their keys, their hashes, and their YAML."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any, TypeVar

import yaml
from google.protobuf import json_format
from google.protobuf.message import Message
from google.protobuf.struct_pb2 import Struct

from citebus.errors import InvalidInputError, NotFoundError, past_limit
from citebus.v1.definitions_pb2 import Definitions, Mode, Pipeline, Prompt, Tool

T = TypeVar("T")
Definition = Pipeline | Tool | Prompt | Mode
KINDS: dict[str, type[Definition]] = {"pipeline": Pipeline, "tool": Tool, "prompt": Prompt, "mode": Mode}

# The fields whose keys have no order of their own.
_UNORDERED = "settings", "search", "join", "evidence"
# A field by which a file that holds one definition shows its kind.
_TELLING = {"nodes": "pipeline", "text": "prompt", "policy": "mode", "type": "tool"}


def key_of(definition: Definition) -> str:
    return f"{type(definition).__name__.lower()}/{definition.name}"


def listed(definitions: Definitions) -> list[Definition]:
    return [*definitions.pipelines, *definitions.tools, *definitions.prompts, *definitions.modes]


def by_key(definitions: Definitions) -> dict[str, Definition]:
    return {key_of(definition): definition for definition in listed(definitions)}


def require(found: Mapping[str, T], key: str) -> T:
    if key not in found:
        kind, _, name = key.partition("/")
        others = ", ".join(other.partition("/")[2] for other in sorted(found) if other.startswith(f"{kind}/"))
        raise NotFoundError(f"There is no {kind} named {name!r}. There are: {others or 'none'}.")
    return found[key]


def bundled(definitions: Iterable[Definition]) -> Definitions:
    bundle = Definitions()
    for definition in sorted(definitions, key=key_of):
        getattr(bundle, f"{key_of(definition).partition('/')[0]}s").append(definition)
    return bundle


def plain(message: Message) -> Any:
    """A whole number has no decimal point, although a setting holds it as a double."""
    try:
        return json.loads(json_format.MessageToJson(message, preserving_proto_field_name=True), parse_float=_number)
    except (ValueError, json_format.Error):
        raise InvalidInputError("A setting is not a finite number.") from None


def _number(text: str) -> float:
    return int(text[:-2]) if text.endswith(".0") else float(text)


def struct(values: Mapping[str, Any]) -> Struct:
    return json_format.ParseDict(dict(values), Struct())


def digest(*parts: Message | Mapping[str, str]) -> str:
    """Over sorted JSON, since protobuf's bytes may differ between its versions."""
    values = [plain(part) if isinstance(part, Message) else dict(part) for part in parts]
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def parse(source: str, most_bytes: int) -> Definitions:
    """The file holds one definition, or lists of them under pipelines, tools, prompts and modes."""
    values = _load(source, most_bytes)
    if not isinstance(values, dict) or not values:
        raise InvalidInputError("The file must hold a definition, such as 'name: …' and 'nodes: […]'.")
    kind = next((kind for field, kind in _TELLING.items() if field in values), "pipeline" if "name" in values else "")
    try:
        if kind:
            return bundled([json_format.ParseDict(values, KINDS[kind]())])
        return json_format.ParseDict(values, Definitions())
    except (json_format.ParseError, TypeError) as error:
        raise InvalidInputError(f"The file is wrong: {explained(error)}") from None


def _load(source: str, most_bytes: int) -> object:
    too_large = past_limit("The file", most_bytes, "bytes", "definition_bytes")
    if len(source) > most_bytes:
        raise too_large
    try:
        loaded = yaml.safe_load(source)
        # Dates become text again, and aliases can't make a small file huge.
        encoder = json.JSONEncoder(default=str, allow_nan=False)
        if any(size > most_bytes for size in accumulate(map(len, encoder.iterencode(loaded)))):
            raise too_large
        return json.loads(encoder.encode(loaded))
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        raise InvalidInputError(f"The file is not valid YAML: {' '.join(str(error).split())}") from None


def explained(error: Exception) -> str:
    """Protobuf's message, without the words that only its own users know."""
    said = re.sub(r'Failed to parse \w+ field: (?=Failed|Message)|Message type "[\w.]+" ', "", str(error))
    said = re.sub(r'Available Fields\(except extensions\): "\[(.*)\]"', _choices, said)
    return " ".join(said.replace("has no field named", "there is no field").split()).rstrip(".") + "."


def _choices(fields: re.Match[str]) -> str:
    return "There are: " + re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", fields[1].replace("'", ""))


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def dump(message: Message) -> str:
    return yaml.dump(_ordered(plain(message)), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


def _ordered(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key: json.loads(json.dumps(inner, sort_keys=True)) if key in _UNORDERED else _ordered(inner)
            for key, inner in value.items()
        }
    return [_ordered(inner) for inner in value] if isinstance(value, list) else value
