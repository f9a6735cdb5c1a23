from contextlib import closing

import pytest

from citebus.filtering.parser import parse_stored_filter
from citebus.formats import metadata
from citebus.services.sparse import committed
from citebus.services.sparse.index import KeywordIndex
from citebus.v1.endpoints_pb2 import IndexEntry, IndexLabels, IndexWrite
from citebus.v1.node_pb2 import Scope


def write_of(number, connection="c"):
    """The higher its number, the worse it matches "rent"."""
    labels = IndexLabels(metadata=metadata.pack({"number": number, "group": number % 5}), revision=1)
    entry = IndexEntry(text="rent" + " word" * number)
    return IndexWrite(connection_id=connection, document_id="d", version_id=str(number), labels=labels, entries=[entry])


def found(index, condition=""):
    scope = Scope(connection_ids=["c"], filter=parse_stored_filter(condition) if condition else None)
    return [int(match.ref.version_id) for match in index.search(["rent"], scope, 3)[0].matches]


@pytest.fixture
def index(tmp_path):
    with closing(KeywordIndex(tmp_path)) as opened:
        opened.write(*(write_of(number) for number in range(1, 36)))
        yield opened


@pytest.mark.parametrize("many", [1, 1000])
@pytest.mark.parametrize(
    ("condition", "best"),
    [("group == 2", [2, 7, 12]), ("not (group == 2)", [1, 3, 4]), ("number > 20", [21, 22, 23]), ("number == 9", [9])],
)
def test_a_filter_gives_the_same_however_many_versions_it_names(index, monkeypatch, many, condition, best):
    monkeypatch.setattr(committed, "MANY_VERSIONS", many)
    assert found(index, condition) == best
    index.remove(str(best[0]))
    assert found(index, condition)[: len(best) - 1] == best[1:]


def test_the_first_chunk_of_another_connection_is_kept_out_at_once(index):
    assert found(index) == [1, 2, 3]
    index.write(write_of(0, "other"))
    assert found(index) == [1, 2, 3]
