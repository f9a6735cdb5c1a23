"""A package that is installed beside the gateway adds a type of artifact, and the gateway is not changed for it."""

import pytest
from google.protobuf.struct_pb2 import ListValue

from citebus.errors import InvalidInputError
from citebus.gateway.artifacts import registry
from citebus.kit import Service, Stage
from citebus.v1.artifacts_pb2 import Answer, Question
from tests.support.system import stage

PACKAGE = """
from google.protobuf.struct_pb2 import ListValue

from citebus.errors import InvalidInputError
from citebus.gateway.artifacts import ArtifactType, Preview


async def check(words, producer):
    if len(words) > 3:
        raise InvalidInputError(f"The {producer.node_id} stage gave too many words.")
    return words


WORDS = ArtifactType(ListValue, preview=lambda words: Preview(counts={"words": len(words)}), check=check)
"""


async def test_an_installed_artifact_type_is_checked_and_previewed(system, tmp_path, monkeypatch):
    about = tmp_path / "site" / "house_words-1.0.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text("Name: house-words\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text("[citebus.artifacts]\nwords = house_words:WORDS\n")
    (about.parent / "house_words.py").write_text(PACKAGE)
    monkeypatch.syspath_prepend(about.parent)
    monkeypatch.setattr(registry, "_TYPES", dict(registry._TYPES))
    house = Service("house")

    @house.node(Stage.QUERY)
    async def split(question: Question) -> ListValue:
        words = ListValue()
        words.extend(question.text.split())
        return words

    @house.node(Stage.GENERATION)
    async def last(words: ListValue) -> Answer:
        return Answer(text=words[-1])

    await system.start(house)
    await system.start("gateway")
    await system.chain("house.split", "house.last")
    result = await system.client.ask("one two three", pipeline="chain")
    assert (result.answer, stage(result, "n0").counts) == ("three", {"words": 3})
    with pytest.raises(InvalidInputError, match="n0 stage gave too many words"):
        await system.client.ask("one two three four", pipeline="chain")
