"""Every error that Citebus raises. Each crosses the bus and gRPC as itself."""

from typing import ClassVar

# The gRPC trailer that says whether trying again can help.
RETRYABLE_KEY = "citebus-retryable"


class CitebusError(Exception):
    """Its message is a sentence for the user, with the cause and, where there is one, the remedy."""

    code: ClassVar[int] = 13  # The gRPC status code.
    retryable: ClassVar[bool] = False


class ClientGoneError(CitebusError):
    """The client left in mid-request, so nobody hears of it."""

    code = 1


class InvalidInputError(CitebusError):
    """The request or the file is wrong, or past a limit."""

    code = 3


class DeadlineError(CitebusError):
    code = 4
    retryable = True


class NotFoundError(CitebusError):
    """The thing doesn't exist, or is outside the caller's scope."""

    code = 5


class ForbiddenError(CitebusError):
    """The caller's role is too low. What is out of scope is not found instead."""

    code = 7


class BusyError(CitebusError):
    code = 8
    retryable = True


class SetupError(CitebusError):
    """An operator has to change something first: a setting, a model, an index."""

    code = 9


class ConflictError(CitebusError):
    """Someone else changed the thing first."""

    code = 10


class UnavailableError(CitebusError):
    code = 14
    retryable = True


class AuthenticationError(CitebusError):
    code = 16


_BY_CODE = {kind.code: kind for kind in CitebusError.__subclasses__()}


def error_for(code: int, message: str) -> CitebusError:
    return _BY_CODE.get(code, CitebusError)(message)


def past_limit(what: str, limit: int, unit: str, setting: str) -> InvalidInputError:
    return InvalidInputError(f"{what} is over the limit of {limit:,} {unit} (CITEBUS_LIMITS__{setting.upper()}).")


def unexpected(who: str, error: Exception) -> CitebusError:
    """Names only the error's type, since its text may quote a document."""
    return CitebusError(f"The {who} failed ({type(error).__name__}); its log says more.")
