"""JSON request bodies, read the way that people send them."""

from collections.abc import Callable, Coroutine, Mapping, Sequence
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.datastructures import MutableHeaders

from ...runtime.errors import BadInput, near_matches
from ...runtime.messages import Message, notes
from ...runtime.validation import CallerFields, refusal

CURL_DEFAULT = "application/x-www-form-urlencoded"
MAX_NOTES = 5


class Body(CallerFields, extra="allow", defer_build=False):
    def notes(self) -> list[Message]:
        """Warnings about fields that mean nothing here, which may be misspelt."""
        return [
            Message("field_ignored", name=name[:40], **near_matches(name, type(self).model_fields))
            for name in list(self.model_extra or {})[:MAX_NOTES]
        ]


class JsonRoute(APIRoute):
    """Takes JSON that `curl -d` labelled as a form, or that has no label."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_as_json(http: Request) -> Response:
            headers = MutableHeaders(scope=http.scope)
            if headers.get("content-type", CURL_DEFAULT).startswith(CURL_DEFAULT):
                headers["content-type"] = "application/json"
            return await handle(Request(http.scope, http.receive))

        return handle_as_json


def json_router() -> APIRouter:
    return APIRouter(route_class=JsonRoute)


def invalid(problem: Mapping[str, Any]) -> BadInput:
    """What FastAPI finds before any `Body` does."""
    _, *place = problem["loc"]
    if problem["type"] == "json_invalid":
        return BadInput("body_not_json", cause=problem["ctx"]["error"], place=place[0])
    return refusal({**problem, "loc": place}, {}) if place else BadInput("body_not_object")


def warned(warnings: Sequence[Message]) -> dict[str, Any]:
    """A reply's warnings, as text and as data."""
    return {"warnings": list(map(str, warnings)), "notes": notes(warnings)}
