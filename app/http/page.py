"""The page's files. A request only ever picks one from a list, so it never names a path."""

import functools
import gzip
from pathlib import Path

from fastapi import APIRouter, Request, Response

from ... import webui
from ...runtime import messages
from ...runtime.errors import NotFound

MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}

router = APIRouter(include_in_schema=False)


@router.api_route("/", methods=["GET", "HEAD"])
def index(http: Request) -> Response:
    return page_file(http, "index.html")


@router.api_route("/favicon.ico", methods=["GET", "HEAD"])
def icon(http: Request) -> Response:
    return page_file(http, "icon.svg")


@router.api_route("/ui/{name:path}", methods=["GET", "HEAD"])
def page_file(http: Request, name: str) -> Response:
    if not (path := _files().get(name)):
        raise NotFound("no_page_file")
    content, headers = path.read_bytes(), {"Cache-Control": "no-cache", "Vary": "Accept-Encoding"}
    if "gzip" in http.headers.get("accept-encoding", ""):
        content, headers["Content-Encoding"] = gzip.compress(content, mtime=0), "gzip"
    return Response(content, headers=headers, media_type=MEDIA_TYPES[path.suffix])


@functools.cache
def _files() -> dict[str, Path]:
    folder = Path(webui.__file__).parent
    own = {
        path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.suffix in MEDIA_TYPES
    }
    return own | {f"messages/{path.name}": path for path in Path(messages.__file__).parent.glob("*.json")}
