"""What every request passes before any route sees it. Whatever is not listed as open is guarded."""

import re
from collections.abc import Callable
from uuid import uuid4

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...runtime import messages
from ...runtime.errors import TooLarge
from ...runtime.settings import Settings
from ...runtime.system.machine import MB
from ..keys import check_key, offered_keys
from .errors import ours, refusal
from .origins import check_host, check_not_anonymous, check_site

OPEN_PATHS = ("/", "/health", "/ready", "/favicon.ico")
OPEN_FOLDERS = ("/ui/", "/static/")
# Open WebUI asks for these without its key. A stranger gets them too, less the saved voices.
KEY_OPTIONAL_PATHS = ("/v1/audio/voices", "/v1/audio/models")
UPLOAD_PATHS = re.compile(r"/api/voices(?:/upload)?|/api/jobs|/inference_\w+")
LANGUAGE = re.compile(r"([a-z]+)[^,;]*(?:; *q=([01]\.?[0-9]*))?")
POLICY = (
    "default-src 'self'; img-src 'self' data:; media-src 'self' blob:; connect-src 'self' blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
)
SAFETY_HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


def is_open(method: str, path: str) -> bool:
    return method in ("GET", "HEAD") and (path in OPEN_PATHS or path.startswith(OPEN_FOLDERS))


class Guard:
    """Also answers for every error, so that each reply has our shape and headers, and is counted."""

    def __init__(self, app: ASGIApp, settings: Settings, replied: Callable[[Scope, int], None]) -> None:
        self._app = app
        self._settings = settings
        self._replied = replied

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def send_safely(message: Message) -> None:
            nonlocal started
            if message["type"] in (
                "http.response.start",
                "websocket.http.response.start",
                "websocket.accept",
            ):
                started = True
                message["headers"] = [
                    *message.get("headers", ()),
                    *SAFETY_HEADERS,
                    (b"x-request-id", uuid4().hex.encode()),
                ]
                self._replied(scope, message.get("status", 101))
            await send(message)

        try:
            headers = Headers(scope=scope)
            messages.language.set(_language(headers.get("accept-language", "")))
            if not is_open(scope.get("method", ""), scope["path"]):
                self._admit(scope, headers)
            await self._app(scope, self._limited(scope["path"], headers, receive), send_safely)
        except Exception as error:
            failure = ours(error)
            if not started:
                await refusal(scope, failure)(scope, receive, send_safely)

    def _admit(self, scope: Scope, headers: Headers) -> None:
        if key := self._settings.api_key:  # a page that rebinds its name to this server has no key
            offers = offered_keys(headers, scope.get("subprotocols", ()))
            if offers or scope["path"] not in KEY_OPTIONAL_PATHS:
                check_key(offers, key)
        else:
            check_host(headers, self._settings)
            if scope.get("method") == "GET" and scope["path"].startswith("/api/tts/"):
                check_not_anonymous(headers)
        check_site(headers, self._settings)

    def _limited(self, path: str, headers: Headers, receive: Receive) -> Receive:
        """Refuse a body by its stated length before reading any, and by its running total if it has none."""
        upload = UPLOAD_PATHS.fullmatch(path) and headers.get("content-type", "").lower().startswith(
            "multipart/"
        )
        setting = "max_upload_mb" if upload else "max_body_mb"
        megabytes: float = getattr(self._settings, setting)
        room = megabytes * MB
        too_large = messages.Message("body_too_large", most_bytes=int(room), setting=setting)
        if int(headers.get("content-length", 0)) > room:
            raise TooLarge(too_large)

        async def receive_within_limit() -> Message:
            nonlocal room
            message = await receive()
            room -= len(message.get("body", b""))
            if room < 0:
                raise TooLarge(too_large)
            return message

        return receive_within_limit


def _language(accepted: str) -> str:
    known = [each for each in LANGUAGE.findall(accepted[:200].lower()) if each[0] in messages.LANGUAGES]
    return str(max(known, key=lambda each: float(each[1] or 1), default=["en"])[0])
