"""What every request passes before any route sees it. Whatever is not listed as open is guarded."""

import hashlib
import hmac
from collections.abc import Callable, Sequence
from urllib.parse import unquote_to_bytes

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...runtime import messages
from ...runtime.errors import TooLarge
from ...runtime.settings import Settings
from ...runtime.system.machine import MB
from .errors import Unauthorized, explain, refusal
from .origins import check_host, check_site

OPEN_PATHS = ("/", "/health", "/ready", "/favicon.ico")
OPEN_FOLDERS = ("/ui/", "/static/")
# Open WebUI asks for these without its key. A stranger gets them too, less the saved voices.
KEY_OPTIONAL_PATHS = ("/v1/audio/voices", "/v1/audio/models")
KEY_PROTOCOL = "bearer"  # a browser's WebSocket sets no header, so it offers this subprotocol and the key
UPLOAD_PATHS = ("/api/voices", "/api/jobs", "/inference_zero_shot", "/inference_cross_lingual")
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
                message["headers"] = [*message.get("headers", ()), *SAFETY_HEADERS]
                self._replied(scope, message.get("status", 101))
            await send(message)

        try:
            headers = Headers(scope=scope)
            if not is_open(scope.get("method", ""), scope["path"]):
                self._admit(scope, headers)
            await self._app(scope, self._limited(scope["path"], headers, receive), send_safely)
        except Exception as error:
            failure = explain(error)
            if not started:
                await refusal(scope, failure)(scope, receive, send_safely)

    def _admit(self, scope: Scope, headers: Headers) -> None:
        if key := self._settings.api_key:  # a page that rebinds its name to this server has no key
            offers = offered_keys(headers, scope.get("subprotocols", ()))
            if offers or scope["path"] not in KEY_OPTIONAL_PATHS:
                check_key(offers, key)
        else:
            check_host(headers, self._settings)
        check_site(headers, self._settings)

    def _limited(self, path: str, headers: Headers, receive: Receive) -> Receive:
        """Refuse a body by its stated length before reading any, and by its running total if it has none."""
        upload = path in UPLOAD_PATHS and headers.get("content-type", "").lower().startswith("multipart/")
        setting = "max_upload_mb" if upload else "max_body_mb"
        megabytes: float = getattr(self._settings, setting)
        room = megabytes * MB
        advice = f"The body is larger than {megabytes:g} MB. Send less, or raise the {setting} setting."
        too_large = messages.Message(advice, "body_too_large", most_bytes=int(room))
        if int(headers.get("content-length", 0)) > room:
            raise TooLarge(too_large)

        async def receive_within_limit() -> Message:
            nonlocal room
            message = await receive()
            room -= len(message.get("body", b""))
            if room < 0:
                raise HTTPException(413, too_large)  # the one kind that FastAPI lets out of its body reader
            return message

        return receive_within_limit


def offered_keys(headers: Headers, subprotocols: Sequence[str] = ()) -> list[bytes]:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    in_headers = [token.strip() if scheme.lower() == "bearer" else "", headers.get("x-api-key", "")]
    offers = [offer.encode("latin-1") for offer in in_headers if offer]
    if KEY_PROTOCOL in subprotocols:
        offers += [unquote_to_bytes(offer) for offer in subprotocols if offer != KEY_PROTOCOL][:1]
    return offers


def check_key(offers: Sequence[bytes], key: str) -> None:
    # Digests are of one length, so that the comparison does not reveal the key's length either.
    wanted = hashlib.sha256(key.encode()).digest()
    matches = [hmac.compare_digest(hashlib.sha256(offer).digest(), wanted) for offer in offers]
    if not any(matches):
        problem = "The API key is wrong." if offers else "This server needs an API key."
        raise Unauthorized(f"{problem} Send it as 'Authorization: Bearer KEY' or 'X-API-Key: KEY'.")
