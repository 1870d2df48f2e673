"""`serve`: the HTTP server, with Wyoming and gRPC beside it where their ports are set."""

import argparse
import asyncio
import importlib.metadata
import ipaddress
import logging
import secrets

from ...runtime.errors import BadInput
from ...runtime.settings import Settings
from ...runtime.synthesizer import Synthesizer
from ...runtime.system.encoding import decode_text
from ...runtime.system.files import atomic_write
from ...runtime.system.privacy import make_private
from ..http.ports import listen
from ..http.server import serve
from ..logs import start_logging

log = logging.getLogger("cosyvoice_lite.http")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Every flag of this command is a setting."""


def run(args: argparse.Namespace, settings: Settings) -> None:
    settings = with_kept_key(settings)
    sockets = listen(settings.host, settings.port)
    start_logging()
    log.info("CosyVoice Lite %s is starting.", importlib.metadata.version("cosyvoice-lite"))
    for warning in exposure(settings, [sock.getsockname()[0] for sock in sockets]):
        log.warning("%s", warning)
    asyncio.run(serve(Synthesizer(settings), sockets))


def with_kept_key(settings: Settings) -> Settings:
    """The key is printed when it is made, and never again, since a container's output is its log."""
    if settings.api_key or not settings.api_key_file:
        return settings
    from filelock import FileLock

    make_private(settings.data)
    path = settings.data / settings.api_key_file
    if not path.exists():
        with FileLock(settings.data / ".api-key.lock"):  # replicas may start together
            if not path.exists():
                with atomic_write(path, private=True) as file:
                    file.write((key := secrets.token_urlsafe(24)).encode())
                print(f"The server's API key is {key}", flush=True)
    if not (key := decode_text(path.read_bytes(), str(path)).strip()):
        raise BadInput("key_file_empty", path=path)
    print(f"Callers need the API key, which is in {path}.", flush=True)
    return settings.but(api_key=key)


def exposure(settings: Settings, addresses: list[str]) -> list[str]:
    """What listening on these addresses leaves open to others."""
    if all(ipaddress.ip_address(address).is_loopback for address in addresses):
        return []
    warnings = []
    if not settings.api_key:
        warnings.append(
            f"Listening on {settings.host} without an API key. Anyone who can reach this machine can speak, "
            "and change its voices and models. Set one with --api-key or COSYVOICE_LITE_API_KEY."
        )
    if settings.wyoming:
        warnings.append(
            f"Wyoming has no authentication: anyone who can reach port {settings.wyoming} can speak."
        )
    return warnings
