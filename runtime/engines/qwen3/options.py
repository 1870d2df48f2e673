"""What a request and the settings ask of Qwen3-TTS."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...model import Model
from ...request import Request
from ...settings import Settings
from .config import Config

SETTING_RATE = 50  # `chunk_tokens` a second
OPENING_SHARE = 1 / 3  # of a chunk, in a request's first
GROWTH = 8  # frames for each that a chunk grows by: any faster, and playback would overtake it
# The 0.6B model's measured cost, split by the bytes that a frame reads:
# the predictor's and the codec's, then the talker's.
FIXED_COST, TALKER_COST = 1.05, 0.3  # the latter at a width of 1,024
FLOAT_FACTOR = 2.5


@dataclass(frozen=True)
class Options:
    instruct: str
    first_chunk: int  # frames; 0 speaks the segment in one piece
    chunk: int

    def chunk_ends(self) -> Iterator[int]:
        end = 0
        while self.first_chunk:
            end += min(self.first_chunk + end // GROWTH, self.chunk)
            yield end


def options_for(model: Model, request: Request, settings: Settings, opening: bool) -> Options:
    instruct = (request.instruct or "").strip()
    if not request.streamed:
        return Options(instruct, 0, 0)
    chunk = settings.chunk_tokens / SETTING_RATE * model.config_as(Config).frame_rate
    return Options(instruct, max(1, round(chunk * (OPENING_SHARE if opening else 1))), max(1, round(chunk)))


def cost(model: Model, settings: Settings) -> float:
    in_int8: float = FIXED_COST + TALKER_COST * (model.config["width"] / 1024) ** 2
    return in_int8 * (FLOAT_FACTOR if model.precision == "fp32" else 1)
