import grpc
import pytest

from citebus.errors import NotFoundError
from citebus.v1.query_pb2 import SearchRequest
from citebus.v1.query_pb2_grpc import QueryServiceStub
from tests.support.collector import collector
from tests.support.system import running_system


@pytest.mark.parametrize("protocol", ["grpc", "http/protobuf"])
async def test_a_request_is_one_connected_trace_with_no_text_in_it(tmp_path, monkeypatch, chat, protocol):
    chat.script = ["The zebra rent is £900 [1]."]
    async with collector(protocol) as received:
        for name, value in received.environment.items():
            monkeypatch.setenv(name, value)
        async with running_system(tmp_path, llm={"base_url": chat.url}) as system:
            await system.add("zebra.txt", "The zebra rent is £900.")
            result = await system.client.ask("How much is the zebra rent?")
            with pytest.raises(NotFoundError):
                await system.client.read("zebra.pdf")
            async with grpc.aio.insecure_channel(system.address) as channel:
                headers = (("authorization", f"Bearer {system.key}"), ("traceparent", f"00-{'ab' * 16}-{'cd' * 8}-01"))
                continued = await QueryServiceStub(channel).Search(SearchRequest(query="zebra"), metadata=headers)

    spans = received.spans(result.trace_id)
    on_the_path = "gateway", "intent", "planner", "dense", "sparse", "rerank", "answer"
    assert {service for service, _ in spans} == {f"citebus-{name}" for name in on_the_path}
    ids = {span.span_id for _, span in spans}
    assert [span.name for _, span in spans if span.parent_span_id not in ids] == ["citebus.v1.QueryService/Ask"]
    [llm] = [span for _, span in spans if span.name == "chat scripted"]
    assert {a.key: a.value.int_value for a in llm.attributes}["gen_ai.usage.output_tokens"] == 7

    [upload] = [span for _, span in received.spans() if span.name.endswith("UploadDocument")]
    fed = {service for service, _ in received.spans(upload.trace_id.hex())}
    assert fed == {"citebus-gateway", "citebus-ingest", "citebus-dense", "citebus-sparse"}
    assert continued.trace_id == "ab" * 16
    assert "zebra" not in str(received.exports)
