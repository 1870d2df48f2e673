"""What a request and the settings ask of CosyVoice-300M."""

from dataclasses import dataclass

from ...models import Model
from ...request import Request
from ...settings import QUALITY_STEPS, Settings

LATER_CHUNK_FACTOR = 4  # only a request's first sentence is in a hurry; larger chunks cost less
FIXED_COST, STEP_COST = 0.6, 0.045


@dataclass(frozen=True)
class Options:
    instruct: str
    steps: int
    guidance: float
    first_chunk: int  # speech tokens; 0 speaks the segment in one piece


def options_for(model: Model, request: Request, settings: Settings, opening: bool) -> Options:
    steps = QUALITY_STEPS[request.quality or settings.quality]
    first_chunk = settings.chunk_tokens * (1 if opening else LATER_CHUNK_FACTOR)
    return Options(
        instruct=(request.instruct or "").strip(),
        steps=steps if request.quality else settings.steps or steps,
        guidance=settings.guidance if settings.guidance >= 0 else model.config["guidance"],
        first_chunk=first_chunk if request.streamed else 0,
    )


def cost(model: Model, settings: Settings) -> float:
    return FIXED_COST + STEP_COST * options_for(model, Request(""), settings, True).steps
