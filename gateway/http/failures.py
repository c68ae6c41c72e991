"""How every expected failure crosses HTTP."""

import json
from collections.abc import Mapping

from fastapi import Response
from fastapi.exceptions import RequestValidationError

from mwp_core.errors import InputError, LimitError, RealmwpError, UnavailableError
from mwp_core.rpc.errors import AccessError, AuthenticationError, DeadlineError, OverloadedError, code_of


class BodyTooLargeError(LimitError):
    """The request's body is over the limit."""


class MediaTypeError(InputError):
    """The request's body is not marked as JSON."""


_STATUSES: dict[type, int] = {
    InputError: 400,
    AuthenticationError: 401,
    AccessError: 403,
    BodyTooLargeError: 413,
    MediaTypeError: 415,
    OverloadedError: 429,
    RealmwpError: 500,
    UnavailableError: 503,
    DeadlineError: 504,
}
_HEADERS = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}, 503: {"retry-after": "1"}}
_MAX_MESSAGE_CHARACTERS = 500


def failure_response(status: int, code: str, message: str, headers: Mapping[str, str]) -> Response:
    # Escaped to ASCII, since a message may quote half a surrogate pair.
    body = json.dumps({"error": {"code": code, "message": message[:_MAX_MESSAGE_CHARACTERS]}})
    return Response(body, status, headers, "application/json")


def error_response(error: RealmwpError) -> Response:
    status = next(_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES)
    return failure_response(status, code_of(error).name, str(error), _HEADERS.get(status, {}))


def first_complaint(error: RequestValidationError) -> str:
    complaint = error.errors()[0]
    if complaint["type"] == "json_invalid":
        return f"the body is not valid JSON, at character {complaint['loc'][-1]}"
    field = ".".join(map(str, complaint["loc"][1:]))
    if not field:
        return "the body must be a JSON object"
    if complaint["type"] == "extra_forbidden":
        return f"{field}: there is no such field"
    return f"{field}: {complaint['msg'].lower()}"
