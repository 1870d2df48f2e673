"""The OpenAPI description."""

import importlib.metadata
from typing import Any, Literal

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel

from ...runtime.messages import Value
from .guard import KEY_OPTIONAL_PATHS, is_open

KEY_SCHEMES = {
    "bearer": {"type": "http", "scheme": "bearer"},
    "header": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
}


class Failure(BaseModel):
    status: Literal["error"] = "error"
    code: str
    message: str
    reason: str | None = None
    values: dict[str, Value] | None = None


class OpenAiProblem(BaseModel):
    message: str
    type: str
    param: str | None
    code: str


class OpenAiFailure(BaseModel):
    error: OpenAiProblem


def describe(app: FastAPI) -> dict[str, Any]:
    """FastAPI's schema, with our errors in place of its own, and the key."""
    schema = get_openapi(
        title=app.title, version=importlib.metadata.version("cosyvoice-lite"), routes=app.routes
    )
    shapes = schema["components"]["schemas"]
    for name in ("HTTPValidationError", "ValidationError"):
        shapes.pop(name, None)
    for failure in (Failure, OpenAiFailure):
        shapes[failure.__name__] = failure.model_json_schema(ref_template="#/components/schemas/{model}")
        shapes |= shapes[failure.__name__].pop("$defs", {})
    schema["components"]["securitySchemes"] = KEY_SCHEMES
    for path, operations in schema["paths"].items():
        shape = (OpenAiFailure if path.startswith("/v1/") else Failure).__name__
        content = {"application/json": {"schema": {"$ref": f"#/components/schemas/{shape}"}}}
        for method, operation in operations.items():
            operation["responses"].pop("422", None)
            operation["responses"]["4XX"] = {"description": "The caller's mistake", "content": content}
            operation["responses"]["5XX"] = {"description": "Not possible just now", "content": content}
            if app.state.synthesizer.settings.api_key and not is_open(method.upper(), path):
                operation["security"] = [{scheme: []} for scheme in KEY_SCHEMES]
                operation["security"] += [{}] if path in KEY_OPTIONAL_PATHS else []
    return schema
