"""Says why an LLM server failed. Its own words may hold keys, addresses or prompts, so they go only to the log."""

import logging
import re
from typing import TYPE_CHECKING

from citebus.errors import UnavailableError

if TYPE_CHECKING:
    from openai import APIError

log = logging.getLogger(__name__)

LONGEST_LOGGED = 300
TOO_LONG = "The prompt is too long for the LLM. Set CITEBUS_LLM__CONTEXT_TOKENS to what its server takes."
_BY_STATUS = {
    401: "The LLM server refused the key (CITEBUS_LLM__API_KEY).",
    403: "The LLM server refused the key (CITEBUS_LLM__API_KEY).",
    404: "The LLM server has no such model or path (CITEBUS_LLM__MODEL, CITEBUS_LLM__BASE_URL).",
    429: "The LLM server is over its rate limit or its quota.",
}
_OF_LENGTH = re.compile(r"(?i)context.(?:length|size|window)|too long|too many tokens|maximum.{0,20}tokens")
_OF_SUPPORT = re.compile(r"(?i)unsupported|not support|unrecogni[sz]ed|unknown|not (?:permitted|allowed)")
# A request still makes sense without these, or with another name for the first.
_OPTIONAL_FIELDS = "max_tokens", "temperature", "stream_options", "response_format"


class LlmServerError(UnavailableError):
    """`said` is for the operator alone."""

    said = ""


def explained(error: "APIError") -> LlmServerError:
    status, said = getattr(error, "status_code", 0), _said(error)
    log.warning("The LLM server gave an error (%s): %s", status or "in its stream", said)
    usual = TOO_LONG if _OF_LENGTH.search(said) else "The LLM server gave an error. `citebus llm check` shows it."
    failure = LlmServerError(_BY_STATUS.get(status, usual))
    failure.said = said
    return failure


def refused_field(error: "APIError") -> str:
    """Empty unless the error is that the server does not take one of the optional fields."""
    said = _said(error)
    if getattr(error, "status_code", 0) not in (400, 422) or not _OF_SUPPORT.search(f"{error.code} {said}"):
        return ""
    return next((name for name in _OPTIONAL_FIELDS if name == error.param or name in said), "")


def _said(error: "APIError") -> str:
    said = error.body.get("message") if isinstance(error.body, dict) else None
    return " ".join(str(said or error.message).split())[:LONGEST_LOGGED]
