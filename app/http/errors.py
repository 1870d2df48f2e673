"""Every failure as a reply: in our shape, or in OpenAI's under /v1/."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import Scope
from starlette.websockets import WebSocketDisconnect

from ...runtime.errors import BadInput, Cancelled, NotFound, SpeechError
from ...runtime.messages import message_of, verbatim
from ..failures import explain
from ..keys import Unauthorized
from ..service import refused

OPENAI_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
SPEAKING_PATHS = ("/tts", "/api/tts", "/v1/audio/speech", "/inference_")  # how they begin


class Forbidden(BadInput):
    code, status = "forbidden", 403


def refusal(scope: Scope, error: Exception, headers: Mapping[str, str] | None = None) -> Response:
    failure = refused(ours(error)) if scope["path"].startswith(SPEAKING_PATHS) else ours(error)
    return error_response(scope["path"], failure, headers)


def error_response(path: str, error: SpeechError, headers: Mapping[str, str] | None = None) -> Response:
    headers = dict(headers or {})
    if seconds := getattr(error, "retry_after", None):
        headers["Retry-After"] = str(seconds)
    if isinstance(error, Unauthorized):
        headers["WWW-Authenticate"] = "Bearer"
    body = openai_shape(error) if path.startswith("/v1/") else our_shape(error)
    return Response(to_json(body), error.status, headers, "application/json")


def our_shape(error: SpeechError) -> dict[str, Any]:
    return {"status": "error", "code": error.code, **message_of(error).note()}


def openai_shape(error: SpeechError) -> dict[str, Any]:
    kind = OPENAI_TYPES.get(error.status, "invalid_request_error" if error.status < 500 else "server_error")
    param = {"text": "input", "format": "response_format", "instruct": "instructions"}.get(
        error.field or "", error.field
    )
    return {"error": {"message": str(error), "type": kind, "param": param, "code": error.code}}


def to_json(value: object) -> bytes:
    """Valid UTF-8 on one line, even if the value quotes a lone surrogate."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    for separator in "\x85\u2028\u2029":  # some readers of lines split at these too
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode(errors="replace")


def ours(error: Exception) -> SpeechError:
    """Also for the framework's exceptions. It wraps whatever went wrong in reading a body."""
    if isinstance(error, ClientDisconnect | WebSocketDisconnect):
        return Cancelled("cancelled")
    if not isinstance(error, HTTPException):
        return explain(error)
    match error.status_code, error.__cause__:
        case 400, SpeechError() as failure:
            return failure
        case 400, UnicodeDecodeError():
            return BadInput("body_not_utf8")
        case 400, RecursionError():
            return BadInput("body_too_deep")
        case 400, cause:
            return BadInput("body_unreadable", cause=str(cause or error.detail).partition(";")[0])
        case 404, _:
            return NotFound("no_route")
    other = SpeechError(verbatim(error.detail))
    other.status, other.code = error.status_code, HTTPStatus(error.status_code).name.lower()
    return other
