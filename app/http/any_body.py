"""A speaking route's fields, from wherever a simple client can put them: a query, a form or plain text."""

import json
import re
from collections.abc import Callable, Coroutine
from email.message import Message as Header
from typing import Any

from fastapi import Request, Response
from starlette.datastructures import MutableHeaders
from starlette.types import Message

from ...runtime.errors import BadInput
from ...runtime.system.encoding import codec_named
from .bodies import CURL_DEFAULT, JsonRoute
from .forms import FormRequest, query_fields

FORM = re.compile(rb"\w+=")


class AnyBodyRoute(JsonRoute):
    """The endpoint gets one JSON body. `http.state.is_plain_json` tells whether that is all that was sent."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_any(http: Request) -> Response:
            body, query = await http.body(), dict(query_fields(http.scope["query_string"]))
            fields = await _fields(http, body)
            http.state.is_plain_json = fields is None and not query
            if not http.state.is_plain_json:
                body = _merged(query, fields, body)
                MutableHeaders(scope=http.scope)["content-type"] = "application/json"
            return await handle(Request(http.scope, _replaying(body, http)))

        return handle_any


async def _fields(http: Request, body: bytes) -> dict[str, object] | None:
    """None for JSON, which `curl -d` labels as a form."""
    kind = Header()
    kind["content-type"] = http.headers.get("content-type", CURL_DEFAULT)
    match kind.get_content_type():
        case _ if http.method == "GET":
            return {}
        case "text/plain":
            try:
                return {
                    "text": body.decode(codec_named(kind.get_content_charset("utf-8"))).removeprefix("\ufeff")
                }
            except UnicodeError:
                raise BadInput("field_not_utf8", name="text") from None
        case form if form == "multipart/form-data" or (form == CURL_DEFAULT and FORM.match(body)):
            try:
                fields = await FormRequest(http.scope, _replaying(body, http)).form()
            except ValueError:
                raise BadInput("body_not_form") from None
            if file := next((name for name, value in fields.items() if not isinstance(value, str)), None):
                raise BadInput("not_a_string", name=file[:40], field=file[:40])
            return dict(fields)
    return None


def _merged(query: dict[str, str], fields: dict[str, object] | None, body: bytes) -> bytes:
    try:
        return json.dumps(query | (json.loads(body or "{}") if fields is None else fields)).encode()
    except (ValueError, TypeError, RecursionError):
        return body  # whose fault the framework will name


def _replaying(body: bytes, http: Request) -> Callable[[], Coroutine[Any, Any, Message]]:
    waiting: list[Message] = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return waiting.pop() if waiting else await http.receive()

    return receive
