"""What the manifest says of an exported CosyVoice model, besides its graphs."""

from dataclasses import dataclass

from ...inference.vocoder import VocoderConfig


@dataclass(frozen=True)
class Config(VocoderConfig):
    variant: str
    token_rate: int  # speech tokens a second

    cache_shape: list[int]  # the language model's layers, heads and head size
    top_p: float
    top_k: int
    repeat_window: int
    repeat_share: float

    guidance: float

    def frames(self, tokens: int) -> int:
        return int(tokens / self.token_rate * self.sample_rate / self.frame_samples)
