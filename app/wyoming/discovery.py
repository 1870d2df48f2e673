"""Announcing the Wyoming port over mDNS, where Home Assistant looks for it."""

import ipaddress
import logging
import re
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import psutil

from ...runtime.settings import Settings

SERVICE = "_wyoming._tcp.local."

log = logging.getLogger(__name__)


@asynccontextmanager
async def announcing(settings: Settings) -> AsyncIterator[None]:
    """Does nothing unless asked to. Speech goes on if it fails: the port can still be entered by hand."""
    async with AsyncExitStack() as stack:
        if settings.zeroconf:
            try:
                await _announce(settings, stack)
            except Exception as error:
                log.warning("Wyoming is not announced on the network: %s", str(error) or repr(error))
        yield


async def _announce(settings: Settings, stack: AsyncExitStack) -> None:
    addresses = _addresses(settings.host)
    if not addresses:
        raise OSError(f"no other machine can reach {settings.host}. Listen with --host 0.0.0.0.")
    from zeroconf.asyncio import AsyncServiceInfo, AsyncZeroconf

    machine = re.sub(r"[^A-Za-z0-9-]", "-", socket.gethostname().partition(".")[0])[:40]
    name = f"cosyvoice-lite-{machine}-{settings.wyoming}"
    zeroconf = AsyncZeroconf()
    stack.push_async_callback(zeroconf.async_close)  # which also withdraws the announcement
    await zeroconf.async_register_service(
        AsyncServiceInfo(
            SERVICE,
            f"{name}.{SERVICE}",
            settings.wyoming,
            parsed_addresses=addresses,
            server=f"{name}.local.",
        )
    )


def _addresses(host: str) -> list[str]:
    """Where other machines reach a server that listens on `host`."""
    if host in ("", "0.0.0.0", "::"):
        family = socket.AF_INET6 if host == "::" else socket.AF_INET
        found = [
            one.address for card in psutil.net_if_addrs().values() for one in card if one.family == family
        ]
    else:
        found = [str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    parsed = map(ipaddress.ip_address, found)
    return [str(address) for address in parsed if not (address.is_loopback or address.is_link_local)]
