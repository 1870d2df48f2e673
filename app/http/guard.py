"""What every request passes before any route sees it. Whatever is not listed as open is guarded."""

import hashlib
import hmac
from collections.abc import Callable

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...runtime.errors import TooLarge
from ...runtime.settings import Settings
from ...runtime.system.machine import MB
from .errors import Unauthorized, error_response, explain
from .origins import check_host, check_site

OPEN_PATHS = ("/", "/health", "/ready", "/favicon.ico")
OPEN_FOLDERS = ("/ui/", "/static/")
UPLOAD_PATHS = ("/api/voices", "/inference_zero_shot", "/inference_cross_lingual")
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
            if message["type"] == "http.response.start":
                started = True
                message["headers"] = [*message.get("headers", ()), *SAFETY_HEADERS]
                self._replied(scope, message["status"])
            await send(message)

        try:
            headers = Headers(scope=scope)
            if not is_open(scope["method"], scope["path"]):
                self._admit(headers)
            await self._app(scope, self._limited(scope["path"], headers, receive), send_safely)
        except Exception as error:
            failure = explain(error)
            if not started:
                await error_response(scope["path"], failure)(scope, receive, send_safely)

    def _admit(self, headers: Headers) -> None:
        if self._settings.api_key:  # a page that rebinds its name to this server has no key
            check_key(headers, self._settings.api_key)
        else:
            check_host(headers, self._settings)
        check_site(headers, self._settings)

    def _limited(self, path: str, headers: Headers, receive: Receive) -> Receive:
        """Refuse a body by its stated length before reading any, and by its running total if it has none."""
        upload = path in UPLOAD_PATHS and headers.get("content-type", "").lower().startswith("multipart/")
        setting = "max_upload_mb" if upload else "max_body_mb"
        megabytes: float = getattr(self._settings, setting)
        refusal = f"The body is larger than {megabytes:g} MB. Send less, or raise the {setting} setting."
        room = megabytes * MB
        if int(headers.get("content-length", 0)) > room:
            raise TooLarge(refusal)

        async def receive_within_limit() -> Message:
            nonlocal room
            message = await receive()
            room -= len(message.get("body", b""))
            if room < 0:
                raise HTTPException(413, refusal)  # the one kind that FastAPI lets out of its body reader
            return message

        return receive_within_limit


def check_key(headers: Headers, key: str) -> None:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    offers = [token.strip() if scheme.lower() == "bearer" else "", headers.get("x-api-key", "")]
    # Digests are of one length, so that the comparison does not reveal the key's length either.
    wanted = hashlib.sha256(key.encode()).digest()
    matches = [
        hmac.compare_digest(hashlib.sha256(offer.encode("latin-1")).digest(), wanted) for offer in offers
    ]
    if not any(matches):
        problem = "The API key is wrong." if any(offers) else "This server needs an API key."
        raise Unauthorized(f"{problem} Send it as 'Authorization: Bearer KEY' or 'X-API-Key: KEY'.")
