"""What a filter means. Every index must agree with this."""

from collections.abc import Mapping

from citebus.v1 import filter_pb2 as pb


def matches(condition: pb.Filter, metadata: Mapping[str, pb.MetadataValue]) -> bool:
    """An empty filter matches everything."""
    return _holds(condition, metadata) != condition.negated


def _holds(condition: pb.Filter, metadata: Mapping[str, pb.MetadataValue]) -> bool:
    match condition.operator:
        case pb.OPERATOR_AND | pb.OPERATOR_UNSPECIFIED:
            return all(matches(operand, metadata) for operand in condition.operands)
        case pb.OPERATOR_OR:
            return any(matches(operand, metadata) for operand in condition.operands)
        case pb.OPERATOR_EXISTS:
            return condition.key in metadata
    stored = metadata.get(condition.key)
    kind = stored.WhichOneof("kind") if stored is not None else None
    if kind is None:
        return False
    value, constants = getattr(stored, kind), [getattr(each, kind) for each in condition.values if each.HasField(kind)]
    if condition.operator == pb.OPERATOR_IN:
        return value in constants
    or_equal = condition.operator == pb.OPERATOR_AT_LEAST
    return any(value > constant or (or_equal and value == constant) for constant in constants)
