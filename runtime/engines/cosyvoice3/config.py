"""What the manifest says of an exported CosyVoice 3 model, besides its graphs."""

from dataclasses import dataclass

from ...inference.vocoder import VocoderConfig

MAX_STEPS = 16  # what depends on the flow's time is computed at export, for schedules up to this long


@dataclass(frozen=True)
class Config(VocoderConfig):
    variant: str
    token_rate: int  # speech tokens a second

    cache_shape: list[int]  # the language model's layers, key heads and head size
    positions: int  # the most that it reads
    speech_tokens: int  # every id from here up is a marker, and ends the speech if drawn
    markers: int
    top_p: float
    top_k: int
    repeat_window: int
    repeat_share: float

    token_frames: int
    lookahead: int  # tokens after a frame's own that reach it
    block_frames: int  # in the masked flow a frame sees to the end of its block
    guidance: float
    times: list[float]  # of the rows of the table of modulations
