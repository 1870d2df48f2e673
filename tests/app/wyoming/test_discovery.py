"""Announcing the Wyoming port on the local network."""

import asyncio
import socket
from types import SimpleNamespace
from unittest import mock

import pytest

from cosyvoice_lite.app.wyoming import discovery
from cosyvoice_lite.runtime.settings import Settings

HOST = "127.0.0.1"


@pytest.mark.parametrize(
    ("settings", "addresses"),
    [
        (Settings(host="0.0.0.0", wyoming=10200, zeroconf=True), ["192.0.2.7"]),
        (Settings(host="0.0.0.0", wyoming=10200), None),
        (Settings(host=HOST, wyoming=10200, zeroconf=True), None),
    ],
)
def test_zeroconf_is_opt_in_and_withdrawn(settings, addresses, monkeypatch, caplog):
    zeroconf = mock.AsyncMock()
    monkeypatch.setattr("zeroconf.asyncio.AsyncZeroconf", lambda: zeroconf)
    cards = {name: [SimpleNamespace(family=socket.AF_INET, address=name)] for name in (HOST, "192.0.2.7")}
    monkeypatch.setattr(discovery.psutil, "net_if_addrs", lambda: cards)

    async def scenario():
        async with discovery.announcing(settings):
            zeroconf.async_close.assert_not_called()

    asyncio.run(scenario())
    if addresses:
        [service] = zeroconf.async_register_service.call_args.args
        assert (service.type, service.port, service.parsed_addresses()) == (
            "_wyoming._tcp.local.",
            10200,
            addresses,
        )
        zeroconf.async_close.assert_awaited_once()
    else:
        assert zeroconf.mock_calls == []
        assert ("--host 0.0.0.0" in caplog.text) == settings.zeroconf
