"""A scripted engine, so that tests decide when each step ends. The real engines have tests of their own."""

import json
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.engines import Step
from cosyvoice_lite.runtime.messages import verbatim
from cosyvoice_lite.runtime.scheduling import scheduler
from support.manifests import CONFIGS

TIMEOUT = 60
CATALOGUE = {
    "cosy": (
        "cosyvoice",
        22050,
        "zh en ja yue ko",
        "中文女:zh:female 中文男:zh:male 英文女:en:female 韩语女:ko:female",
    ),
    "kokoro": ("kokoro", 24000, "en zh ja", "af_heart:en:female am_adam:en:male zf_xiaobei:zh:female"),
    "piper": ("piper", 22050, "en", "piper:en:female"),
    "huayan": ("piper", 16000, "zh", "huayan:zh:female"),
}


class Studio:
    """A sentence that begins "Hold" waits for `release`; "Endless" never ends; "Fail" breaks halfway."""

    def __init__(self, folder):
        self.folder = folder
        self.started, self.stopped, self.unloaded = [], [], []
        self.release = threading.Event()
        self.changed = threading.Condition()
        self.opened = []

    def install(self, name, like=None, variant="sft", edition=0):
        engine, rate, languages, voices = CATALOGUE[like or name]
        manifest = {
            "format": 1,
            "engine": engine,
            "precision": "fp32",
            "sample_rate": rate,
            "languages": languages.split(),
            "voices": [
                dict(zip(("name", "language", "gender"), v.split(":"), strict=True)) for v in voices.split()
            ],
            "config": CONFIGS[engine] | {"variant": variant, "edition": edition},
            "files": {},
        }
        (self.folder / "models" / name).mkdir(parents=True, exist_ok=True)
        (self.folder / "manifest").write_text(json.dumps(manifest))
        (self.folder / "manifest").replace(self.folder / "models" / name / "manifest.json")

    def open(self, *models, **settings):
        for name in models:
            self.install(name)
        self.opened.append(Synthesizer(models=self.folder / "models", data=self.folder / "data", **settings))
        return self.opened[-1]

    def until(self, condition):
        with self.changed:
            assert self.changed.wait_for(condition, TIMEOUT)

    def note(self, log, entry):
        with self.changed:
            log.append(entry)
            self.changed.notify_all()

    def make_engine(self, model, settings):
        return SimpleNamespace(
            sessions=SimpleNamespace(threads=settings.threads),
            memory=100_000_000,
            reentrant=model.engine != "cosyvoice",
            speak=self.speak,
            unload=lambda: self.note(self.unloaded, model.name),
        )

    def speak(self, utterance, report):
        text = utterance.segment.text.strip()
        self.note(self.started, text)
        try:
            if text.startswith("Hold"):
                assert self.release.wait(TIMEOUT)
            while text.startswith("Endless"):
                self.release.wait(0.001)
                yield Step("work")
            for _ in range(2):
                yield Step("work", utterance.random().uniform(-1, 1, 5000).astype(np.float32))
                if text.startswith("Fail"):
                    raise RuntimeError("broken on purpose")
            if text.startswith("Warn"):
                report.warnings.append(verbatim("a warning"))
        finally:
            self.note(self.stopped, text)


@pytest.fixture
def studio(tmp_path, monkeypatch):
    studio = Studio(tmp_path)
    monkeypatch.setattr(scheduler, "make_engine", studio.make_engine)
    monkeypatch.setattr(scheduler, "IDLE_CHECK_SECONDS", 0.02)
    yield studio
    studio.release.set()
    for tts in studio.opened:
        tts.close()
