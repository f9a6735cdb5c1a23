"""A server's log: sentences, or JSON lines that name their trace."""

import logging

from opentelemetry import trace
from pythonjsonlogger.json import JsonFormatter

from citebus.settings import LogSettings


def configure_logging(settings: LogSettings, service: str) -> None:
    handler = logging.StreamHandler()
    if settings.format == "json":
        names = {"levelname": "level", "name": "logger"}
        formatter = JsonFormatter(
            [*names, "message"], rename_fields=names, static_fields={"service": service}, timestamp="time"
        )
        handler.setFormatter(formatter)
        handler.addFilter(_add_trace)
    # Libraries stay at warnings: their other lines hold URLs and request bodies.
    logging.basicConfig(handlers=[handler], format="%(message)s", force=True)
    logging.getLogger("citebus").setLevel(settings.level.upper())
    logging.captureWarnings(True)


def _add_trace(record: logging.LogRecord) -> bool:
    if (span := trace.get_current_span().get_span_context()).is_valid:
        record.trace_id, record.span_id = trace.format_trace_id(span.trace_id), trace.format_span_id(span.span_id)
    return True
