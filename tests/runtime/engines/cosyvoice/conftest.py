import pytest

from cosyvoice_lite.export.install.models import export_model
from cosyvoice_lite.runtime.engines.cosyvoice.engine import CosyVoice
from cosyvoice_lite.runtime.models import read_model
from cosyvoice_lite.runtime.settings import Settings


@pytest.fixture(scope="session")
def engines(tmp_path_factory, tiny_checkpoint, tiny_cosyvoice):
    """The tiny stand-in's engine, by precision."""
    exact = export_model(tiny_checkpoint, tmp_path_factory.mktemp("fp32") / "model", precision="fp32")
    return {"fp32": CosyVoice(exact, Settings()), "int8": CosyVoice(read_model(tiny_cosyvoice), Settings())}


@pytest.fixture
def engine(engines):
    return engines["fp32"]
