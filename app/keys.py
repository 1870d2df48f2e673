"""The API key, as HTTP and gRPC callers send it."""

import hashlib
import hmac
from collections.abc import Mapping, Sequence
from urllib.parse import unquote_to_bytes

from ..runtime.errors import BadInput

KEY_PROTOCOL = "bearer"  # a browser's WebSocket sets no header, so it offers this subprotocol and the key


class Unauthorized(BadInput):
    code, status = "unauthorized", 401


def offered_keys(headers: Mapping[str, str], subprotocols: Sequence[str] = ()) -> list[bytes]:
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
        raise Unauthorized("key_wrong" if offers else "key_needed")
