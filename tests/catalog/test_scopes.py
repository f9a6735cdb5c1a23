from citebus.catalog import connections, open_catalog, scopes
from citebus.v1.filter_pb2 import OPERATOR_EXISTS, Filter
from citebus.v1.node_pb2 import Scope


async def test_narrowing_keeps_the_filter_and_leaves_the_callers_scope_alone(system):
    added = await system.add("lease.txt", "The rent is due.", connection="a")
    await system.add("other.txt", "The rent is late.", connection="b")
    async with open_catalog(system.settings) as catalog:
        wide = Scope(connection_ids=await catalog.read(connections.by_id))
        wide.filter.CopyFrom(Filter(operator=OPERATOR_EXISTS, key="signed"))
        narrow = await catalog.read(scopes.narrow, wide, ["a"], ["lease.txt"])
    assert (len(narrow.connection_ids), narrow.document_ids, narrow.filter) == (1, [added.document_id], wide.filter)
    assert (len(wide.connection_ids), wide.document_ids) == (2, [])
