"""The routes, put together behind their guard."""

import functools
import importlib.metadata
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from starlette.middleware.cors import CORSMiddleware

from ...runtime.synthesizer import Synthesizer
from ..installer import Installer
from . import library, official, openai, page, recordings, status, text, tts, voices
from .errors import Failure, OpenAiFailure, handle_errors
from .guard import Guard, is_open
from .metrics import Metrics
from .origins import cors_origins

EXPOSED_HEADERS = ("X-Voice", "X-Sample-Rate", "X-Warnings", "Retry-After", "Content-Range")
KEY_SCHEMES = {
    "bearer": {"type": "http", "scheme": "bearer"},
    "header": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
}


def create_app(synthesizer: Synthesizer, installer: Installer) -> FastAPI:
    settings = synthesizer.settings
    # FastAPI's documentation pages load their scripts from a CDN.
    app = FastAPI(title="CosyVoice Lite", docs_url=None, redoc_url=None, redirect_slashes=False)
    app.state.synthesizer = synthesizer
    app.state.installer = installer
    app.state.recordings = recordings.Recordings(settings)
    app.state.metrics = Metrics(synthesizer)
    app.state.warming = False
    for module in (status, tts, recordings, openai, text, library, voices, official, page):
        app.include_router(module.router)
    app.openapi = functools.cache(lambda: _schema(app))  # type: ignore[method-assign]
    handle_errors(app)
    app.add_middleware(Guard, settings=settings, replied=app.state.metrics.replied)
    if settings.cors_origins:  # outside the guard: a preflight has no key, and a page must see refusals
        app.add_middleware(
            CORSMiddleware,
            allow_origins=cors_origins(settings),
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=EXPOSED_HEADERS,
        )
    return app


def _schema(app: FastAPI) -> dict[str, Any]:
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
    return schema
