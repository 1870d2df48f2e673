"""Every failure as a reply: in our shape, or in OpenAI's under /v1/."""

import errno
import json
import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import Scope

from ...runtime.errors import BadInput, Cancelled, DiskFull, NotFound, SpeechError, TooLarge, Unavailable
from ...runtime.messages import Message, message_of
from ..logs import log_refusal

MAX_MESSAGE = 2000  # characters; a message may quote what the caller sent
OPENAI_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
SPEAKING_PATHS = ("/tts", "/api/tts", "/v1/audio/speech", "/inference_")  # how they begin
LOGGED = "logged"  # in a request's scope, once it is the Synthesizer's to log

log = logging.getLogger("cosyvoice_lite.http")


class Unauthorized(BadInput):
    code, status = "unauthorized", 401


class Forbidden(BadInput):
    code, status = "forbidden", 403


def refusal(scope: Scope, error: SpeechError, headers: Mapping[str, str] | None = None) -> Response:
    if scope["path"].startswith(SPEAKING_PATHS) and LOGGED not in scope:
        log_refusal(error)
    return error_response(scope["path"], error, headers)


def error_response(path: str, error: SpeechError, headers: Mapping[str, str] | None = None) -> Response:
    headers = dict(headers or {})
    if seconds := getattr(error, "retry_after", None):
        headers["Retry-After"] = str(seconds)
    if isinstance(error, Unauthorized):
        headers["WWW-Authenticate"] = "Bearer"
    body = openai_shape(error) if path.startswith("/v1/") else our_shape(error)
    return Response(to_json(body), error.status, headers, "application/json")


def our_shape(error: SpeechError) -> dict[str, Any]:
    cause = message_of(error)
    shape: dict[str, Any] = {"status": "error", "code": error.code, "message": _message(error)}
    return shape if cause.code == error.code else shape | {"reason": cause.code, "values": cause.values}


def openai_shape(error: SpeechError) -> dict[str, Any]:
    kind = OPENAI_TYPES.get(error.status, "invalid_request_error" if error.status < 500 else "server_error")
    param = {"text": "input", "format": "response_format", "instruct": "instructions"}.get(
        error.field or "", error.field
    )
    return {"error": {"message": _message(error), "type": kind, "param": param, "code": error.code}}


def to_json(value: object) -> bytes:
    """Valid UTF-8 on one line, even if the value quotes a lone surrogate."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    for separator in "\x85\u2028\u2029":  # some readers of lines split at these too
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode(errors="replace")


def explain(error: Exception) -> SpeechError:
    """Any exception as one of our family. One that nobody expected is logged, and its details stay there."""
    match error:
        case SpeechError():
            return error
        case HTTPException():
            return _refused(error)
        case ClientDisconnect() | ConnectionError():
            return Cancelled("The caller left.")
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return DiskFull("The server's disk is full. Free some space and try again.")
        case OSError():
            log.error("A file could not be used: %r", str(error))
            return Unavailable(
                Message(
                    f"The server cannot use one of its files: {error.strerror}. Its log says which.",
                    "unusable_file",
                )
            )
    log.error("A request failed unexpectedly.", exc_info=error)
    return SpeechError("The server failed unexpectedly. Its log has the details.")


def _message(error: SpeechError) -> str:
    text, half = str(error), MAX_MESSAGE // 2
    return text if len(text) <= MAX_MESSAGE else f"{text[:half]} … {text[-half:]}"


def _refused(error: HTTPException) -> SpeechError:
    """The framework's own refusals. It wraps whatever went wrong in reading a body."""
    match error.status_code, error.__cause__:
        case 400, UnicodeDecodeError():
            return BadInput("The body is not valid UTF-8. Encode the JSON as UTF-8.")
        case 400, RecursionError():
            return BadInput("The body's JSON is nested too deeply.")
        case 400, ValueError() as cause:
            return BadInput(f"The body cannot be read: {str(cause).partition(';')[0]}.")
        case 400, _:
            return BadInput(error.detail)
        case 404, _:
            return NotFound("There is no such route. /openapi.json lists them.")
        case 413, _:
            return TooLarge(error.detail)
    other = SpeechError(error.detail)
    other.status, other.code = error.status_code, HTTPStatus(error.status_code).name.lower()
    return other
