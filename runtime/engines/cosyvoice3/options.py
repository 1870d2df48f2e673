"""What a request and the settings ask of CosyVoice 3."""

from dataclasses import dataclass

from ...inference.solver import PROMPTED, choose
from ...model import Model
from ...request import Request
from ...settings import Settings
from .config import MAX_STEPS

SETTING_TOKEN_RATE = 50  # of `chunk_tokens`
FIXED_COST, STEP_COST = 0.8, 0.21  # measured with a clip of 5 s


@dataclass(frozen=True)
class Options:
    instruct: str
    steps: int
    guidance: float
    fitted: str
    first_chunk: int  # the fewest speech tokens in it; 0 speaks the segment in one piece, with no mask


def options_for(model: Model, request: Request, settings: Settings, opening: bool) -> Options:
    steps, guidance, fitted = choose(model, request, settings, PROMPTED)
    first_chunk = settings.chunk_tokens * model.config["token_rate"] // SETTING_TOKEN_RATE
    instruction = (request.instruct or "").strip()
    return Options(instruction, min(steps, MAX_STEPS), guidance, fitted, first_chunk * request.streamed)


def cost(model: Model, settings: Settings) -> float:
    return FIXED_COST + STEP_COST * options_for(model, Request(""), settings, True).steps
