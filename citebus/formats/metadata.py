"""A document's metadata, as Python values and as messages."""

from collections.abc import Mapping

from citebus.v1.filter_pb2 import MetadataValue

Value = str | int | float | bool


def pack(values: Mapping[str, Value]) -> dict[str, MetadataValue]:
    return {key: _pack(value) for key, value in values.items()}


def _pack(value: Value) -> MetadataValue:
    if isinstance(value, bool):
        return MetadataValue(flag=value)
    return MetadataValue(text=value) if isinstance(value, str) else MetadataValue(number=value)


def unpack(messages: Mapping[str, MetadataValue]) -> dict[str, Value]:
    return {key: _unpack(messages[key]) for key in sorted(messages)}


def _unpack(message: MetadataValue) -> Value:
    if message.HasField("number"):
        return int(message.number) if message.number.is_integer() else message.number
    return message.flag if message.HasField("flag") else message.text
