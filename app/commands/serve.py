"""`serve`: the HTTP server, with Wyoming and gRPC beside it where their ports are set."""

import argparse
import asyncio
import importlib.metadata
import ipaddress
import logging

from ...runtime.settings import Settings
from ...runtime.synthesizer import Synthesizer
from ..http.ports import listen
from ..http.server import serve
from ..logs import start_logging

log = logging.getLogger("cosyvoice_lite.http")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Every flag of this command is a setting."""


def run(args: argparse.Namespace, settings: Settings) -> None:
    sockets = listen(settings.host, settings.port)
    start_logging()
    log.info("CosyVoice Lite %s is starting.", importlib.metadata.version("cosyvoice-lite"))
    for warning in exposure(settings, [sock.getsockname()[0] for sock in sockets]):
        log.warning("%s", warning)
    asyncio.run(serve(Synthesizer(settings), sockets))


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
