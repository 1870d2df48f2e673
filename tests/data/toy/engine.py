"""A family of humming voices, for runtime/engines/toy. A voice's array is its pitch."""

import numpy as np

from ...inference.sessions import Sessions
from .. import Step
from ..family import Ability, Cloning, Entry, Family

RATE = 8000
ABILITIES = frozenset({Ability.CLONE})


class Toy:
    memory, reentrant = 1000, True

    def __init__(self, model, settings):
        self.sessions = Sessions(model.folder, settings.threads)

    def speak(self, utterance, report):
        second = np.sin(2 * np.pi * utterance.voice.arrays()["hertz"] * np.arange(RATE) / RATE) / 4
        for _ in utterance.segment.text.split():
            yield Step("hum", second.astype(np.float32))

    def unload(self):
        pass


def enrol(enrolment):
    clip = enrolment.clip
    yield Step("listen")
    return {"hertz": np.array(round(np.abs(np.fft.rfft(clip.samples)).argmax() / clip.duration))}


FAMILY = Family(
    name="toy",
    title="Toy",
    maker="The toy shop",
    url="https://example.org/toy",
    create=Toy,
    cost=lambda model, settings: 0.001,
    entries=(Entry("hummer", "toy", "It hums", ("en",), "toys/hummer", 1000, abilities=ABILITIES),),
    abilities=lambda model: ABILITIES,
    voice_arrays=frozenset({"hertz"}),
    cloning=Cloning(enrol, memory=1000),
)
