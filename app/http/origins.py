"""Keeping other sites' pages from using a visitor's browser to reach this server."""

import ipaddress
import socket
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from ...runtime.settings import Settings
from .errors import Forbidden

# Nobody can register a name under these in the public DNS.
PRIVATE_SUFFIXES = (
    ".corp", ".home", ".home.arpa", ".internal", ".intranet", ".lan", ".local", ".localdomain", ".localhost",
    ".private", ".svc",
)  # fmt: skip


def check_host(headers: Headers, settings: Settings) -> None:
    """Refuse DNS rebinding: a site that points its own name at this server, to count as the same origin."""
    for authority in _authorities(headers):
        name, _ = _split(authority)
        if not (_is_private(name) or _is_listed(name, settings)):
            raise Forbidden("unknown_host", name=name[:255])


def check_site(headers: Headers, settings: Settings) -> None:
    """Refuse what a browser sends for another site's page. Other clients send none of these headers."""
    source = headers.get("origin") or headers.get("referer")
    if source and {"*", _origin(source)} & set(cors_origins(settings)):
        return
    if site := headers.get("sec-fetch-site"):
        ours = site in ("same-origin", "none")
    else:  # browsers leave it out on plain HTTP
        ours = not source or _is_own_page(source, headers, settings)
    if not ours:
        raise Forbidden("other_site")


def check_not_anonymous(headers: Headers) -> None:
    """Over plain HTTP, a page can have a browser GET with nothing to show whose page it is.

    Apps pass for browsers by name too, but do not say which languages their user reads.
    """
    is_browser = headers.get("user-agent", "").startswith("Mozilla/") and "accept-language" in headers
    if is_browser and {"sec-fetch-site", "origin", "referer"}.isdisjoint(headers.keys()):
        raise Forbidden("other_site")


def cors_origins(settings: Settings) -> list[str]:
    """The setting as browsers spell origins: in lower case, with no path."""
    return [_origin(origin) for origin in settings.cors_origins]


def _origin(url: str) -> str:
    return "/".join(url.lower().split("/")[:3])


def _is_own_page(url: str, headers: Headers, settings: Settings) -> bool:
    name, port = _split(_origin(url).partition("://")[2])
    if not name:  # "null": a sandboxed frame or a local file
        return False
    own = [_split(authority) for authority in _authorities(headers)]
    proxied = "x-forwarded-for" in headers  # nginx's $host drops the port
    return (name, port) in own or (proxied and (name, None) in own) or name in _listed(settings)


def _authorities(headers: Headers) -> list[str]:
    """The names that the client asked for: of this server, and of any proxy before it."""
    named = [headers.get("host", ""), *headers.get("x-forwarded-host", "").split(",")]
    return [authority.strip() for authority in named if authority.strip()]


def _split(authority: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(f"//{authority}")
        return (parts.hostname or "").removesuffix("."), parts.port
    except ValueError:
        raise Forbidden("not_a_host", authority=authority[:255]) from None


def _is_private(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return "." not in name or name.endswith(PRIVATE_SUFFIXES)
    return True


def _is_listed(name: str, settings: Settings) -> bool:
    own = (settings.host.lower(), socket.gethostname().lower())
    return name in own or any(fnmatchcase(name, pattern) for pattern in _listed(settings))


def _listed(settings: Settings) -> list[str]:
    """allowed_hosts as bare names, though people write URLs and ports there too."""
    return [_split(entry.split("://")[-1])[0] for entry in settings.allowed_hosts]
