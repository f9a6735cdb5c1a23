"""Checks, completes and describes settings, by the message that declares them."""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from google.protobuf import any_pb2, descriptor_pb2, json_format, message_factory
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import Message

from citebus.errors import InvalidInputError
from citebus.filtering import expressions
from citebus.formats.definitions import explained, struct
from citebus.v1 import options_pb2, settings_pb2
from citebus.v1.node_pb2 import NodeType
from citebus.v1.pipelines_pb2 import SettingInfo

Values = Mapping[str, Any]

_KINDS = {
    FieldDescriptor.CPPTYPE_STRING: "text",
    FieldDescriptor.CPPTYPE_ENUM: "text",
    FieldDescriptor.CPPTYPE_BOOL: "flag",
    FieldDescriptor.CPPTYPE_DOUBLE: "number",
    FieldDescriptor.CPPTYPE_FLOAT: "number",
    FieldDescriptor.CPPTYPE_MESSAGE: "group",
}


def merged(*layers: Values) -> dict[str, Any]:
    """Later layers win, setting by setting. A null takes a setting back to its default."""
    values: dict[str, Any] = {}
    for layer in layers:
        for name, value in layer.items():
            below = values.get(name)
            values[name] = merged(below, value) if isinstance(below, dict) and isinstance(value, dict) else value
    return values


def settings_of(node: str, declaration: NodeType, values: Values) -> Message | None:
    """With every default written out."""
    kind = _class_of(declaration)
    _check_names(node, kind.DESCRIPTOR if kind else None, values)
    if kind is None:
        return None
    try:
        settings = json_format.ParseDict(dict(values), kind())
    except json_format.ParseError as error:
        raise InvalidInputError(f"The node {node!r} has a wrong setting: {explained(error)}") from None
    complete(settings, repr(node))
    return settings


def pack_settings(node: str, declaration: NodeType, values: Values) -> any_pb2.Any:
    packed = any_pb2.Any()
    if (settings := settings_of(node, declaration, values)) is not None:
        packed.Pack(settings, deterministic=True)
    return packed


def complete(settings: Message, owner: str, prefix: str = "") -> None:
    """Checks the values, and writes the defaults in."""
    given = {field.name for field, _ in settings.ListFields()}
    for field in settings.DESCRIPTOR.fields:
        value = getattr(settings, field.name)
        if _is_group(field):
            if field.name in given or value.DESCRIPTOR.file is settings_pb2.DESCRIPTOR:
                complete(value, owner, f"{prefix}{field.name}.")
        elif field.name in given:
            for each in value.values() if isinstance(value, Mapping) else value if field.is_repeated else [value]:
                if fault := _fault(_options(field), each):
                    raise InvalidInputError(f"The setting {prefix}{field.name} of {owner} {fault}")
        elif field.has_default_value:
            setattr(settings, field.name, value)


def _fault(rules: options_pb2.Setting, value: Any) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return "must be a finite number."
    if isinstance(value, int | float):
        if rules.HasField("min") and value < rules.min:
            return f"must be at least {rules.min:g}."
        return f"must be at most {rules.max:g}." if rules.HasField("max") and value > rules.max else ""
    if rules.choices and value not in rules.choices:
        return f"must be one of: {', '.join(rules.choices)}."
    if lacking := [f"{{{name}}}" for name in rules.placeholders if f"{{{name}}}" not in str(value)]:
        return f"lacks the placeholder {' and '.join(lacking)}."
    if rules.syntax == "cel":
        try:
            expressions.check(value)
        except InvalidInputError as error:
            return f"cannot be used. {error}"
    return ""


def _check_names(node: str, descriptor: Any, values: Values, prefix: str = "") -> None:
    fields = descriptor.fields_by_name if descriptor else {}
    for name, value in values.items():
        if name not in fields:
            choices = ", ".join(prefix + each for each in fields) or "none"
            raise InvalidInputError(f"The node {node!r} has no setting {prefix + name!r}. It has: {choices}.")
        if _is_group(fields[name]) and value is not None:
            if not isinstance(value, dict):
                raise InvalidInputError(f"The setting {prefix + name} of {node!r} must hold settings of its own.")
            _check_names(node, fields[name].message_type, value, f"{prefix}{name}.")


def describe(declaration: NodeType) -> list[SettingInfo]:
    kind = _class_of(declaration)
    return list(describe_message(kind.DESCRIPTOR)) if kind else []


def describe_message(descriptor: Any, prefix: str = "", inside: tuple[str, ...] = ()) -> Iterator[SettingInfo]:
    for field in descriptor.fields:
        if _is_group(field) and field.message_type.full_name not in inside:
            yield from describe_message(field.message_type, f"{prefix}{field.name}.", (*inside, descriptor.full_name))
            continue
        is_map = field.message_type and field.message_type.GetOptions().map_entry
        element = field.message_type.fields_by_name["value"] if is_map else field
        many = "map of " if is_map else "list of " if field.is_repeated else ""
        kind = many + _KINDS.get(element.cpp_type, "integer")
        info = SettingInfo(name=prefix + field.name, kind=kind, setting=_options(field))
        default = field.default_value
        if field.enum_type and not field.is_repeated:
            info.setting.choices[:] = field.enum_type.values_by_name
            default = field.enum_type.values_by_number[default].name
        if isinstance(default, str | int | float) and (field.has_default_value or not field.has_presence):
            info.default_value.CopyFrom(struct({"": default}).fields[""])
        yield info


def _is_group(field: Any) -> bool:
    """Protobuf's own messages, such as Duration, are written as single values."""
    inner = field.message_type
    return bool(inner and not field.is_repeated and not inner.full_name.startswith("google.protobuf."))


def _options(field: Any) -> options_pb2.Setting:
    options = descriptor_pb2.FieldOptions.FromString(field.GetOptions().SerializeToString())
    return options.Extensions[options_pb2.setting]


def _class_of(declaration: NodeType) -> type[Message] | None:
    name, files = declaration.settings_type, tuple(declaration.settings_files)
    return _message_class(name, files) if name else None


@lru_cache(maxsize=256)
def _message_class(name: str, files: tuple[bytes, ...]) -> type[Message]:
    """A custom tool's is built from its declaration, since the gateway has none of its code."""
    pool = settings_pb2.DESCRIPTOR.pool
    if files:
        pool = DescriptorPool()
        for file in descriptor_pb2.DESCRIPTOR.serialized_pb, options_pb2.DESCRIPTOR.serialized_pb, *files:
            pool.AddSerializedFile(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))
