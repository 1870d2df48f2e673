"""Form bodies as UTF-8 or not at all. The framework falls back to Latin-1, which would then be spoken."""

from collections.abc import Callable, Coroutine
from typing import Any
from urllib.parse import parse_qsl

from fastapi import Request, Response
from fastapi.routing import APIRoute
from python_multipart.multipart import File, create_form_parser
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from ...runtime.errors import BadInput

BYTES = "latin-1"  # one character a byte, so nothing is lost before we decode it
MAX_FIELDS = 100


class FormRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_as_utf_8(http: Request) -> Response:
            return await handle(FormRequest(http.scope, http.receive))

        return handle_as_utf_8


class FormRequest(Request):
    async def form(self, **_: Any) -> FormData:  # type: ignore[override]
        kind = self.headers.get("content-type", "")
        if kind.lower().startswith("multipart/form-data"):
            return FormData(await self._parts(kind))
        if kind.lower().startswith("application/x-www-form-urlencoded"):
            return FormData([*query_fields(await self.body())])
        raise BadInput("body_not_form")

    async def _parts(self, kind: str) -> list[tuple[str, str | UploadFile]]:
        parts: list[tuple[str, str | UploadFile]] = []

        def add(part: Any) -> None:
            if len(parts) == MAX_FIELDS:
                raise BadInput("too_many_fields", most=MAX_FIELDS)
            name = (part.field_name or b"").decode(BYTES)
            if isinstance(part, File):  # a large one is in a temporary file, which goes when it is closed
                part.file_object.seek(0)
                filename = (part.file_name or b"").decode(errors="replace")
                parts.append((name, UploadFile(part.file_object, size=part.size, filename=filename)))
            else:
                parts.append((name, _text(name, part.value or b"")))

        parser = create_form_parser({"Content-Type": kind.encode(BYTES)}, add, add)
        async for chunk in self.stream():
            await run_in_threadpool(parser.write, chunk)
        parser.finalize()
        return parts


def query_fields(query: bytes) -> list[tuple[str, str]]:
    """`curl -d` sends its text with no percent-encoding."""
    if query.count(b"&") >= MAX_FIELDS:
        raise BadInput("too_many_fields", most=MAX_FIELDS)
    pairs = parse_qsl(query.decode(BYTES), keep_blank_values=True, encoding=BYTES)
    return [(name, _text(name, value.encode(BYTES))) for name, value in pairs]


def _text(name: str, value: bytes) -> str:
    try:
        return value.decode("utf-8-sig")
    except UnicodeError:
        raise BadInput("field_not_utf8", name=name[:40]) from None
