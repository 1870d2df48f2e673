from types import SimpleNamespace

import pytest


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that downloads would have waited between attempts."""
    waited = []
    for module in (
        "cosyvoice_lite.export.install.hub",
        "huggingface_hub.file_download",
        "huggingface_hub.utils._http",
    ):
        monkeypatch.setattr(f"{module}.time", SimpleNamespace(sleep=waited.append))
    return waited
