"""What the manifest says of an exported CosyVoice model, besides its graphs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    variant: str
    sample_rate: int
    token_rate: int  # speech tokens a second

    cache_shape: list[int]  # the language model's layers, heads and head size
    top_p: float
    top_k: int
    repeat_window: int
    repeat_share: float

    guidance: float

    frame_samples: int
    n_fft: int
    fft_hop: int
    sine_amplitude: float
    noise_std: float
    voiced_threshold: float
    audio_limit: float
    harmonic_weights: list[float]
    harmonic_bias: float
    context_frames: dict[str, int]  # how far the "pitch", "coarse" and "fine" graphs see

    def frames(self, tokens: int) -> int:
        return int(tokens / self.token_rate * self.sample_rate / self.frame_samples)
