"""JSON request bodies, read the way that people send them."""

from collections.abc import Callable, Coroutine, Mapping
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator, model_validator
from starlette.datastructures import MutableHeaders

from ...runtime.errors import BadInput, near_matches
from ...runtime.request import check_unicode

CURL_DEFAULT = "application/x-www-form-urlencoded"
MAX_NOTES = 5


class Body(BaseModel):
    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, body: object) -> object:
        if not isinstance(body, dict):
            return body
        for name in body:
            check_unicode(name, "A field's name")
        return {name: value for name, value in body.items() if value is not None}

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_no_number(cls, value: object, info: ValidationInfo) -> object:
        if isinstance(value, bool) and cls.model_fields[str(info.field_name)].annotation is not bool:
            raise ValueError("should not be true or false")
        return value

    def notes(self) -> list[str]:
        """Warnings about fields that mean nothing here, which may be misspelt."""
        return [
            f"The field {name[:40]!r} was ignored.{near_matches(name, type(self).model_fields)}"
            for name in list(self.model_extra or {})[:MAX_NOTES]
        ]


class _JsonRoute(APIRoute):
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
    return APIRouter(route_class=_JsonRoute)


def invalid(problem: Mapping[str, Any]) -> BadInput:
    """One of pydantic's complaints, as a sentence."""
    _, *place = problem["loc"]
    if problem["type"] == "json_invalid":
        return BadInput(f"The body is not valid JSON: {problem['ctx']['error']} (character {place[0]}).")
    if not place:
        return BadInput("The body must be a JSON object, sent as Content-Type: application/json.")
    field = str(place[0])
    if problem["type"] == "missing":
        return BadInput(f"{field} is required.", field=field)
    if problem["type"] == "string_unicode":
        return BadInput(f"{field} has a lone surrogate. Send valid UTF-8.", field=field)
    cause = problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
    return BadInput(f"{field} {cause}." if cause.startswith("should") else f"{field}: {cause}.", field=field)
