"""An OTLP receiver that keeps what it is sent."""

from contextlib import asynccontextmanager

import grpc
from aiohttp import web
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as pb
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2_grpc as pb_grpc

from tests.support.web import web_server


class Collector(pb_grpc.TraceServiceServicer):
    def __init__(self):
        self.exports = []

    async def Export(self, request, context):  # noqa: N802
        self.exports.append(request)
        return pb.ExportTraceServiceResponse()

    async def receive(self, request):
        self.exports.append(pb.ExportTraceServiceRequest.FromString(await request.read()))
        return web.Response(content_type="application/x-protobuf")

    def spans(self, trace_id=None):
        """Pairs of a service's name and a span."""
        return [
            (next(a.value.string_value for a in batch.resource.attributes if a.key == "service.name"), span)
            for export in self.exports
            for batch in export.resource_spans
            for scope in batch.scope_spans
            for span in scope.spans
            if trace_id in (None, span.trace_id.hex())
        ]


@asynccontextmanager
async def collector(protocol="http/protobuf"):
    """Its `environment` points an exporter at it."""
    receiver, server = Collector(), grpc.aio.server()
    pb_grpc.add_TraceServiceServicer_to_server(receiver, server)
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    try:
        async with web_server([web.post("/v1/traces", receiver.receive)]) as url:
            receiver.environment = {
                "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{port}" if protocol == "grpc" else url,
                "OTEL_EXPORTER_OTLP_PROTOCOL": protocol,
                "OTEL_BSP_SCHEDULE_DELAY": "100",
            }
            yield receiver
    finally:
        await server.stop(None)
