from dataclasses import replace

import pytest

from cosyvoice_lite.export.install.models import export_model
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.models import read_model


class Placeholders(Synthesizer):
    seconds = 1.0  # of every sentence; 0 leaves its length to the model

    def utterance(self, *given):
        return replace(super().utterance(*given), held_seconds=self.seconds)


@pytest.fixture(scope="session")
def models3(tmp_path_factory, cosyvoice3_checkpoint, tiny_cosyvoice3):
    exact = export_model(cosyvoice3_checkpoint, tmp_path_factory.mktemp("exact") / "model", precision="fp32")
    return {"fp32": exact, "int8": read_model(tiny_cosyvoice3)}


@pytest.fixture
def tts(tiny_cosyvoice3, tmp_path):
    settings = {"steps": 2, "cache_memory_mb": 0, "cache_disk_mb": 0}
    with Placeholders(models=tiny_cosyvoice3.parent, data=tmp_path, **settings) as synthesizer:
        yield synthesizer
