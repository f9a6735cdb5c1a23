"""Checks a node's settings against the message that its type declares."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from google.protobuf import any_pb2, descriptor_pb2, json_format, message_factory
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import Message

from citebus.errors import InvalidInputError
from citebus.v1 import options_pb2
from citebus.v1.node_pb2 import NodeType


def pack_settings(node: str, declaration: NodeType, values: Mapping[str, Any]) -> any_pb2.Any:
    kind = declaration.settings_type and _message_class(declaration.settings_type, tuple(declaration.settings_files))
    names = list(kind.DESCRIPTOR.fields_by_name) if kind else []
    for name in values.keys() - set(names):
        raise InvalidInputError(f"The node {node!r} has no setting {name!r}. It has: {', '.join(names) or 'none'}.")
    packed = any_pb2.Any()
    if kind:
        try:
            settings = json_format.ParseDict(dict(values), kind())
        except json_format.ParseError as error:
            raise InvalidInputError(f"The node {node!r} has a wrong setting: {error}") from None
        for field, value in settings.ListFields():
            _check_range(node, field, value)
        packed.Pack(settings, deterministic=True)
    return packed


@lru_cache(maxsize=256)
def _message_class(name: str, files: tuple[bytes, ...]) -> type[Message]:
    """Built from the declaration, since the node's code may be newer than this gateway's, or a user's."""
    pool = DescriptorPool()
    for file in descriptor_pb2.DESCRIPTOR.serialized_pb, options_pb2.DESCRIPTOR.serialized_pb, *files:
        pool.AddSerializedFile(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))


def _check_range(node: str, field: Any, value: Any) -> None:
    descriptor: FieldDescriptor = field
    options = descriptor_pb2.FieldOptions.FromString(descriptor.GetOptions().SerializeToString())
    bounds = options.Extensions[options_pb2.setting]
    numbers = value.values() if isinstance(value, Mapping) else value if descriptor.is_repeated else [value]
    for number in numbers:
        if bounds.HasField("min") and not number >= bounds.min:
            raise InvalidInputError(f"The setting {field.name} of {node!r} must be at least {bounds.min:g}.")
        if bounds.HasField("max") and not number <= bounds.max:
            raise InvalidInputError(f"The setting {field.name} of {node!r} must be at most {bounds.max:g}.")
