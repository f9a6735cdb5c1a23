"""Every Prometheus metric. No label holds anything that a user wrote."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

from citebus import errors

disable_created_metrics()  # type: ignore[no-untyped-call]

_CALLERS_FAULTS = (
    errors.InvalidInputError,
    errors.NotFoundError,
    errors.ForbiddenError,
    errors.ConflictError,
    errors.AuthenticationError,
)
_SECONDS = 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300

REQUESTS = Counter("citebus_requests", "Requests that ended.", ["service", "operation", "outcome"])
REQUEST_SECONDS = Histogram(
    "citebus_request_seconds", "How long they took.", ["service", "operation"], buckets=_SECONDS
)
IN_HAND = Gauge("citebus_requests_in_hand", "Requests under way.", ["service"])
CAPACITY = Gauge("citebus_capacity", "Requests that a replica takes before it says that it is busy.", ["service"])
STAGES = Counter("citebus_stages", "Stages of runs that ended, as the gateway saw them.", ["node_type", "state"])
STAGE_SECONDS = Histogram(
    "citebus_stage_seconds", "How long they took, the bus included.", ["node_type"], buckets=_SECONDS
)
QUEUE_DEPTH = Gauge("citebus_queue_depth", "Jobs that wait or run, in the whole catalog.", ["queue"])
JOBS = Counter("citebus_jobs", "Attempts at jobs.", ["kind", "outcome"])
LLM_TOKENS = Counter("citebus_llm_tokens", "Tokens, as the LLM server counted them.", ["direction"])


def outcome_of(error: BaseException | None) -> str:
    """A request that is "rejected" is the caller's fault, and an "error" is ours."""
    if error is None:
        return "ok"
    if isinstance(error, asyncio.CancelledError | errors.ClientGoneError):
        return "cancelled"
    if isinstance(error, errors.BusyError):
        return "busy"
    return "rejected" if isinstance(error, _CALLERS_FAULTS) else "error"


def expect(service: str, operation: str) -> None:
    """A counter that first appears at 1 would show no rate for its first error."""
    for outcome in "ok", "error", "busy":
        REQUESTS.labels(service, operation, outcome)


@contextmanager
def measured(service: str, operation: str) -> Iterator[None]:
    in_hand, seconds = _gauge_and_histogram(service, operation)
    started, failure = time.perf_counter(), None
    in_hand.inc()
    try:
        yield
    except BaseException as error:
        failure = error
        raise
    finally:
        in_hand.dec()
        REQUESTS.labels(service, operation, outcome_of(failure)).inc()
        seconds.observe(time.perf_counter() - started)


@cache
def _gauge_and_histogram(service: str, operation: str) -> tuple[Gauge, Histogram]:
    return IN_HAND.labels(service), REQUEST_SECONDS.labels(service, operation)
