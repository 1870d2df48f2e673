"""The routes, put together behind their guard."""

import functools

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware

from ..service import Service
from . import (
    conversation,
    jobs,
    library,
    official,
    openai,
    page,
    proofing,
    recordings,
    sillytavern,
    status,
    text,
    tts,
    voices,
)
from .bodies import invalid
from .errors import refusal
from .guard import Guard
from .metrics import Metrics
from .origins import cors_origins
from .schema import describe

ROUTES = (
    status,
    tts,
    conversation,
    recordings,
    openai,
    text,
    library,
    voices,
    jobs,
    proofing,
    official,
    sillytavern,
    page,
)
EXPOSED_HEADERS = ("X-Voice", "X-Sample-Rate", "X-Warnings", "X-Request-Id", "Retry-After", "Content-Range")


def create_app(service: Service) -> FastAPI:
    synthesizer, settings = service.synthesizer, service.settings
    # FastAPI's documentation pages load their scripts from a CDN.
    app = FastAPI(title="CosyVoice Lite", docs_url=None, redoc_url=None, redirect_slashes=False)
    app.state.service, app.state.synthesizer = service, synthesizer
    app.state.recordings = recordings.Recordings(settings)
    app.state.metrics = Metrics(synthesizer)
    app.state.warming = False
    for module in ROUTES:
        app.include_router(module.router)
    app.openapi = functools.cache(lambda: describe(app))  # type: ignore[method-assign]
    for kind in (HTTPException, RequestValidationError):  # the guard answers for every other kind
        app.add_exception_handler(kind, _refuse)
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


async def _refuse(http: Request, error: Exception) -> Response:
    failure = invalid(error.errors()[0]) if isinstance(error, RequestValidationError) else error
    return refusal(http.scope, failure, getattr(error, "headers", None))
