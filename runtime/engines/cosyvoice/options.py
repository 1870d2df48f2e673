"""What a request and the settings ask of CosyVoice-300M, and what that costs."""

from dataclasses import dataclass

from ...inference.solver import PLAIN, PROMPTED, choose
from ...model import Model
from ...request import Request
from ...settings import Settings
from ...system.machine import MB

LATER_CHUNK_FACTOR = 4  # only a request's first sentence is in a hurry; larger chunks cost less
PACED_CHUNK_FACTOR = 2  # but in pace, it has to be ready before the sentence before has played
MAX_STEPS_IN_PACE = 4
# By the start of their files' names: the published model's INT8 graphs' size, and their seconds of work
# for a second of audio. Work is taken to follow size, which also tells float32 from INT8.
LANGUAGE_MODEL = (("lm.",), 194 * MB, 0.48)
VOCODER = (("vocoder_", "pitch."), 42 * MB, 0.22)
FLOW_STEP = (("estimator.",), 84 * MB, 0.06)
OVERHEAD = 0.08  # of Python and of calling operators, whatever their size


@dataclass(frozen=True)
class Options:
    instruct: str
    steps: int
    guidance: float
    first_chunk: int  # speech tokens; 0 speaks the segment in one piece
    fitted: str = ""  # the quality whose fitted solver to take; else Euler's
    short_clip: bool = False  # a clone's clip is cut short
    keeps_pace: bool = False  # quick enough for chunks that are each ready before those so far have played


def options_for(model: Model, request: Request, settings: Settings, opening: bool) -> Options:
    choice = choose(model, request, settings, PROMPTED if model.variant == "base" else PLAIN)
    keeps_pace = request.streamed and choice.steps <= MAX_STEPS_IN_PACE
    factor = 1 if opening else PACED_CHUNK_FACTOR if keeps_pace else LATER_CHUNK_FACTOR
    return Options(
        instruct=(request.instruct or "").strip(),
        first_chunk=settings.chunk_tokens * factor if request.streamed else 0,
        short_clip=(request.quality or settings.quality) == "fast",
        keeps_pace=keeps_pace,
        **choice._asdict(),
    )


def cost(model: Model, settings: Settings) -> float:
    def work(starts: tuple[str, ...], size: int, seconds: float) -> float:
        sizes = [file["bytes"] for name, file in model.files.items() if name.startswith(starts)]
        return seconds * sum(sizes or [size]) / size

    steps = options_for(model, Request(""), settings, True).steps
    return OVERHEAD + work(*LANGUAGE_MODEL) + work(*VOCODER) + steps * work(*FLOW_STEP)
