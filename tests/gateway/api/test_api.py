import asyncio

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from citebus import AsyncClient
from citebus.errors import AuthenticationError, BusyError, InvalidInputError, NotFoundError
from citebus.gateway.api import documents
from citebus.v1 import access_pb2, documents_pb2, history_pb2, pipelines_pb2, query_pb2, system_pb2
from citebus.v1.documents_pb2_grpc import DocumentServiceStub
from tests.support.system import ANY_NOTICE, eventually

SERVICES = [
    service
    for module in (query_pb2, documents_pb2, system_pb2, pipelines_pb2, history_pb2, access_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
]


async def test_health_and_reflection_need_no_key(library):
    async with grpc.aio.insecure_channel(library.address) as channel:
        health = await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        request = reflection_pb2.ServerReflectionRequest(list_services="")
        [reply] = [r async for r in reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo([request])]
    assert health.status == health_pb2.HealthCheckResponse.SERVING
    assert {each.name for each in reply.list_services_response.service} >= {each.full_name for each in SERVICES}


@pytest.mark.parametrize("method", [m for service in SERVICES for m in service.methods], ids=lambda m: m.name)
@pytest.mark.parametrize("header", ["", "Bearer ", "Bearer wrong", "Basic KEY"])
async def test_every_rpc_needs_the_key(library, method, header):
    metadata = [("authorization", header.replace("KEY", library.key))] if header else []
    async with grpc.aio.insecure_channel(library.address) as channel:
        call = channel.unary_stream(f"/{method.containing_service.full_name}/{method.name}")(b"", metadata=metadata)
        assert await call.code() == grpc.StatusCode.UNAUTHENTICATED


async def test_a_wrong_key_is_told_where_the_right_one_is(library):
    async with AsyncClient(library.address, "wrong") as client:
        with pytest.raises(AuthenticationError, match=r"admin\.key"):
            await client.search("notice")
    assert (library.data_dir / "admin.key").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("question", "options", "kind", "cause"),
    [
        ("", {}, InvalidInputError, "question is empty"),
        (" \u200b?\n", {}, InvalidInputError, "question is empty"),
        ("x" * 8001, {}, InvalidInputError, "CITEBUS_LIMITS__QUESTION_CHARACTERS"),
        ("x" * 5_000_000, {}, InvalidInputError, "too large"),
        ("bad \udcff byte", {}, InvalidInputError, "UTF-8"),
        ("notice", {"top_k": 101}, InvalidInputError, "CITEBUS_LIMITS__TOP_K"),
        ("notice", {"top_k": 0}, InvalidInputError, "at least 1"),
        ("notice", {"top_k": -1}, InvalidInputError, "out of range"),
        ("notice", {"pipeline": "nope"}, NotFoundError, "There are: balanced"),
        ("notice", {"mode": "nope"}, NotFoundError, "There are: answer, deep, retrieve"),
        ("notice", {"dense_threshold": float("nan")}, InvalidInputError, "from -1 to 1"),
        ("notice", {"history": [{"question": "a"}] * 101}, InvalidInputError, "CITEBUS_LIMITS__HISTORY_TURNS"),
        ("notice", {"attachments": ["a.txt"]}, InvalidInputError, "belong to a conversation"),
        ("notice", {"conversation_id": "nope"}, NotFoundError, "no such conversation"),
        ("notice", {"connections": ["nope"]}, NotFoundError, "no connection named 'nope'"),
        ("notice", {"documents": ["é" * 50_000]}, NotFoundError, "no document named"),
    ],
    ids=range(16),
)
async def test_a_bad_question_is_refused_with_the_cause(library, question, options, kind, cause):
    for call in library.client.search, library.client.ask:
        with pytest.raises(kind, match=cause):
            await call(question, **options)


@pytest.mark.parametrize(
    "query",
    [
        'title:"x" AND (notice* OR -^~ {[ \\',
        "'; DROP TABLE chunks; --",
        "notice\x00\r\nPUB x 1",
        "the",
        "通知期間 🐝",
        " ".join(f"w{number % 900}" for number in range(1600)),
    ],
    ids=range(6),
)
async def test_any_words_are_only_words(library, query):
    response = await library.client.search(query)
    assert (len(response.hits), response.partial) == (5, False)


async def test_a_hit_keeps_every_score_and_a_larger_top_k_only_appends(library):
    few, many = [(await library.client.search(ANY_NOTICE, top_k=k)).hits for k in (3, 100)]
    assert list(many[:3]) == list(few)
    assert len(many) == (await library.client.status()).chunks
    assert [hit.score for hit in many] == sorted((hit.score for hit in many), reverse=True)
    assert few[0].scores.keys() == {"dense", "sparse", "fused", "rerank", "blended"}
    assert few[0].score == few[0].scores["blended"]


async def test_a_narrow_scope_still_gets_its_matches_from_both_indexes(system):
    await system.add("crowd.txt", "".join(f"RENT {n}\n\nThe rent is due.\n\n" for n in range(150)), connection="a")
    await system.add("lone.txt", "Bees fly far, and some say that they pay no rent at all.", connection="b")
    await system.add("other.txt", "The rent is due.", connection="b")
    for narrowing, names in (
        ({"connections": ["b"]}, {"lone.txt", "other.txt"}),
        ({"documents": ["lone.txt"]}, {"lone.txt"}),
    ):
        hits = (await system.client.search("The rent is due", **narrowing)).hits
        assert {hit.document for hit in hits} == names
        assert all({"dense", "sparse"} <= hit.scores.keys() for hit in hits)
    with pytest.raises(NotFoundError):
        await system.client.search("rent", connections=["a"], documents=["lone.txt"])


async def test_an_empty_system_says_so(system):
    result = await system.client.ask("What is the rent?")
    assert (result.answered, result.partial) == (False, False)
    assert "no documents" in result.warnings[0]


async def test_long_lists_and_texts_arrive_whole(library, monkeypatch):
    name = "quillfeather-nda.txt"
    expected = await library.client.documents(), await library.client.read(name)
    monkeypatch.setattr(documents, "PAGE_SIZE", 1)
    monkeypatch.setattr(documents, "TEXT_PIECE", 100)
    assert (await library.client.documents(), await library.client.read(name)) == expected
    assert len(expected[0]) == 4


@pytest.mark.parametrize(
    ("header", "data", "cause"),
    [
        (None, b"text", "must start with its header"),
        ({"name": "a.txt"}, b"", "empty"),
        ({"name": "a.txt", "size": 9}, b"cut off", "cut off"),
        ({"name": "a.txt", "sha256": "0" * 64}, b"changed", "changed"),
        ({"name": "a.txt"}, b"x" * 101, "CITEBUS_LIMITS__FILE_BYTES"),
        ({"name": "a\n.txt"}, None, "control character"),
        ({"name": "a.txt", "metadata": {"k": {"number": float("nan")}}}, None, "finite number"),
        ({"name": "a.txt", "metadata": {"k": {"text": "x" * 9000}}}, None, "CITEBUS_LIMITS__METADATA_BYTES"),
    ],
    ids=range(8),
)
async def test_a_bad_upload_is_refused_and_leaves_nothing(system, header, data, cause):
    await system.start("gateway", limits={"file_bytes": 100})
    # Nothing follows the piece that is refused, since gRPC may report a write to an ended call as its own fault.
    pieces = [documents_pb2.UploadDocumentRequest(header=header)] if header else []
    if data is not None:
        pieces.append(documents_pb2.UploadDocumentRequest(data=data))
    async with grpc.aio.insecure_channel(system.address) as channel:
        call = DocumentServiceStub(channel).UploadDocument(pieces, metadata=[("authorization", f"Bearer {system.key}")])
        assert (await call.code(), cause in await call.details()) == (grpc.StatusCode.INVALID_ARGUMENT, True)
    assert await system.client.documents() == []
    assert not any(path.is_file() for path in (system.data_dir / "originals").rglob("*"))


async def test_a_full_gateway_refuses_a_run_and_takes_the_next_when_there_is_room(system, chat):
    await system.start("gateway", bus={"capacity": 1})
    await system.use_llm(chat, "answer")
    chat.script = [go_on := asyncio.Event(), "Yes."]
    first = asyncio.create_task(system.client.ask("Hello?", pipeline="none"))
    await eventually(lambda: chat.requests)
    with pytest.raises(BusyError, match="CITEBUS_BUS__CAPACITY"):
        await system.client.search("rent")
    go_on.set()
    await first
    assert not (await system.client.search("rent")).partial
