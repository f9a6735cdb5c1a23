"""The node types last announced, so that a gateway compiles pipelines while their services are down."""

from sqlalchemy import Connection, delete, insert, select

from citebus.catalog.tables import node_types
from citebus.v1.node_pb2 import NodeType


def load(db: Connection) -> dict[str, NodeType]:
    return {row.name: NodeType.FromString(row.declaration) for row in db.execute(select(node_types))}


def save(db: Connection, declarations: list[NodeType]) -> None:
    for declaration in declarations:
        db.execute(delete(node_types).where(node_types.c.name == declaration.name))
        db.execute(insert(node_types).values(name=declaration.name, declaration=declaration.SerializeToString()))
