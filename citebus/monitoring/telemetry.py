"""Tracing. Spans hold names, counts and status codes: never a question, a document or an error's text."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, nullcontext
from functools import lru_cache

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.trace import NonRecordingSpan, Span, SpanContext, SpanKind, StatusCode, TraceFlags, Tracer
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from citebus.errors import SetupError

ERROR_TYPE = "error.type"
RPC_SYSTEM = "rpc.system.name"
RPC_METHOD = "rpc.method"
MESSAGING_SYSTEM = "messaging.system"
MESSAGING_DESTINATION = "messaging.destination.name"
MESSAGING_OPERATION = "messaging.operation.name"
GENAI_OPERATION = "gen_ai.operation.name"
GENAI_PROVIDER = "gen_ai.provider.name"
GENAI_MODEL = "gen_ai.request.model"
GENAI_INPUT_TOKENS = "gen_ai.usage.input_tokens"
GENAI_OUTPUT_TOKENS = "gen_ai.usage.output_tokens"
NODE_TYPE = "citebus.node.type"
NODE_RECOVERED = "citebus.node.recovered"
JOB_ID = "citebus.job.id"

RECENT_PARENTS = 64

_PROPAGATOR = TraceContextTextMapPropagator()
_SILENT, _IDS = trace.NoOpTracer(), RandomIdGenerator()


@asynccontextmanager
async def tracing(service: str, replica: str) -> AsyncIterator[Tracer]:
    """A provider for each service, so that a trace looks the same from one process as from eight."""
    if not (exporter := _exporter()):
        yield _SILENT
        return
    name = f"{os.environ.get('OTEL_SERVICE_NAME') or 'citebus'}-{service}"
    resource = Resource.create({"service.name": name, "service.instance.id": replica})
    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    provider.add_span_processor(BatchSpanProcessor(exporter))
    try:
        yield provider.get_tracer("citebus")
    finally:
        await asyncio.to_thread(provider.shutdown)


def _exporter() -> SpanExporter | None:
    def variable(name: str) -> str:
        names = f"OTEL_EXPORTER_OTLP_TRACES_{name}", f"OTEL_EXPORTER_OTLP_{name}"
        return next(filter(None, map(os.environ.get, names)), "")

    endpoint = variable("ENDPOINT")
    if "otlp" not in (os.environ.get("OTEL_TRACES_EXPORTER") or ("otlp" if endpoint else "none")):
        return None
    protocol = variable("PROTOCOL") or ("grpc" if endpoint.rstrip("/").endswith(":4317") else "http/protobuf")
    if protocol == "grpc":
        from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as over_grpc

        return over_grpc.OTLPSpanExporter()
    if protocol == "http/protobuf":
        from opentelemetry.exporter.otlp.proto.http import trace_exporter as over_http

        return over_http.OTLPSpanExporter()
    raise SetupError(f"OTEL_EXPORTER_OTLP_PROTOCOL must be grpc or http/protobuf, not {protocol!r}.")


def span(
    tracer: Tracer,
    name: str,
    attributes: Mapping[str, str],
    kind: SpanKind = SpanKind.INTERNAL,
    parent: Mapping[str, str] | None = None,
) -> AbstractContextManager[Span]:
    """A span under the current one, or under the remote `parent` that `carrier` described."""
    context = None if parent is None else _context_from(parent.get("traceparent", ""), parent.get("tracestate", ""))
    if tracer is _SILENT:
        return _carried(trace.get_current_span(context))
    return _recorded(tracer, name, attributes, kind, context)


@contextmanager
def _recorded(
    tracer: Tracer, name: str, attributes: Mapping[str, str], kind: SpanKind, context: Context | None
) -> Iterator[Span]:
    with tracer.start_as_current_span(
        name, context, kind, attributes, record_exception=False, set_status_on_exception=False
    ) as current:
        try:
            yield current
        except BaseException as error:
            current.set_attribute(ERROR_TYPE, type(error).__name__)
            current.set_status(StatusCode.ERROR)
            raise


@lru_cache(RECENT_PARENTS)
def _context_from(traceparent: str, tracestate: str) -> Context:
    """While no spans are made, all requests of a run have the same parent."""
    return _PROPAGATOR.extract({"traceparent": traceparent, "tracestate": tracestate})


def _carried(parent: Span) -> AbstractContextManager[Span]:
    """With nowhere to send spans, none is made. A trace keeps its id, for the logs and for services that do export."""
    if not parent.get_span_context().is_valid:
        ids = _IDS.generate_trace_id(), _IDS.generate_span_id()
        parent = NonRecordingSpan(SpanContext(*ids, is_remote=False, trace_flags=TraceFlags(TraceFlags.SAMPLED)))
    if parent is trace.get_current_span():
        return nullcontext(parent)
    return trace.use_span(parent, record_exception=False, set_status_on_exception=False)


def carrier() -> dict[str, str]:
    fields: dict[str, str] = {}
    _PROPAGATOR.inject(fields)
    return fields


def trace_id() -> str:
    return trace.format_trace_id(trace.get_current_span().get_span_context().trace_id)
