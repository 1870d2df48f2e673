import pytest


@pytest.fixture
def no_fitting(monkeypatch):
    """Skips fitting the solver, which is half of a small export and has tests of its own."""
    monkeypatch.setattr("cosyvoice_lite.export.cosyvoice.convert.fit_flow", lambda *_: {})
