"""The sizes and tensors of a HiFT vocoder, plain or causal. The defaults are the official ones."""

import math
from dataclasses import dataclass

from .hyperparameters import KIND, Section
from .tensors import Rows, layer, transposed

DILATIONS = [1, 3, 5]


@dataclass(frozen=True)
class Hift:
    causal: bool
    mel_bins: int
    first_kernel: int
    pitch_channels: int
    harmonics: int  # the fundamental included
    sine_amplitude: float
    noise_std: float
    voiced_threshold: float
    vocoder_channels: int
    upsample_rates: tuple[int, ...]
    upsample_kernels: tuple[int, ...]
    resblock_kernels: tuple[int, ...]
    resblock_dilations: tuple[tuple[int, ...], ...]
    source_resblock_kernels: tuple[int, ...]
    source_resblock_dilations: tuple[tuple[int, ...], ...]
    n_fft: int
    fft_hop: int
    leaky_slope: float
    audio_limit: float

    @property
    def frame_samples(self) -> int:
        return math.prod(self.upsample_rates) * self.fft_hop


def read_hift(hift: Section, sample_rate: int, mel_bins: int, mel_hop: int, *, causal: bool = False) -> Hift:
    pitch = hift.section("f0_predictor")
    hift.require(KIND, "Causal" * causal + "HiFTGenerator")
    pitch.require(KIND, "Causal" * causal + "ConvRNNF0Predictor")
    hift.require("sampling_rate", sample_rate, 22050)
    istft = hift.section("istft_params", {"n_fft": 16, "hop_len": 4})
    config = Hift(
        causal=causal,
        mel_bins=mel_bins,
        first_kernel=hift.size("conv_pre_look_right", 4) + 1 if causal else 7,
        pitch_channels=pitch.size("cond_channels", 512),
        harmonics=hift.size("nb_harmonics", 8) + 1,
        sine_amplitude=hift.number("nsf_alpha", 0.1),
        noise_std=hift.number("nsf_sigma", 0.003),
        voiced_threshold=hift.number("nsf_voiced_threshold", 10),
        vocoder_channels=hift.size("base_channels", 512),
        upsample_rates=hift.sizes("upsample_rates", [8, 8]),
        upsample_kernels=hift.sizes("upsample_kernel_sizes", [16, 16]),
        resblock_kernels=hift.sizes("resblock_kernel_sizes", [3, 7, 11]),
        resblock_dilations=hift.table("resblock_dilation_sizes", [DILATIONS] * 3),
        source_resblock_kernels=hift.sizes("source_resblock_kernel_sizes", [7, 11]),
        source_resblock_dilations=hift.table("source_resblock_dilation_sizes", [DILATIONS] * 2),
        n_fft=istft.size("n_fft"),
        fft_hop=istft.size("hop_len"),
        leaky_slope=hift.number("lrelu_slope", 0.1),
        audio_limit=hift.number("audio_limit", 0.99, most=1),
    )
    _check(hift, config, mel_hop)
    if config.n_fft % (2 * config.fft_hop):
        raise istft.refusal("n_fft", config.n_fft, "an even multiple of hop_len")
    return config


def _check(hift: Section, config: Hift, mel_hop: int) -> None:
    rates, kernels = config.upsample_rates, config.upsample_kernels
    if len(rates) < 2 or min(rates) < 2 or config.frame_samples != mel_hop:
        raise hift.refusal("upsample_rates", rates, f"two or more whose product with hop_len is {mel_hop}")
    if not config.causal and kernels != tuple(2 * rate for rate in rates):
        raise hift.refusal("upsample_kernel_sizes", kernels, "twice the upsample_rates")
    for key, values, count in [
        ("upsample_kernel_sizes", kernels, len(rates)),
        ("resblock_dilation_sizes", config.resblock_dilations, len(config.resblock_kernels)),
        ("source_resblock_kernel_sizes", config.source_resblock_kernels, len(rates)),
        ("source_resblock_dilation_sizes", config.source_resblock_dilations, len(rates)),
    ]:
        if len(values) != count:
            raise hift.refusal(key, values, f"{count} entries")
    for key, sizes in [
        ("resblock_kernel_sizes", config.resblock_kernels),
        ("source_resblock_kernel_sizes", config.source_resblock_kernels),
    ]:
        if not all(size % 2 for size in sizes):
            raise hift.refusal(key, sizes, "odd sizes")


def layout(config: Hift) -> Rows:
    pitch, channels, spectrum = config.pitch_channels, config.vocoder_channels, config.n_fft + 2
    yield from layer("f0_predictor.condnet.0", pitch, config.mel_bins, 4 if config.causal else 3)
    for index in range(1, 5):
        yield from layer(f"f0_predictor.condnet.{2 * index}", pitch, pitch, 3)
    yield from layer("f0_predictor.classifier", 1, pitch)
    yield from layer("m_source.l_linear", 1, config.harmonics)
    yield from layer("conv_pre", channels, config.mel_bins, config.first_kernel)
    resblocks = list(zip(config.resblock_kernels, config.resblock_dilations, strict=True))
    for level, kernel in enumerate(config.upsample_kernels):
        if config.causal:
            yield from layer(f"ups.{level}", channels // 2, channels, kernel)
        else:
            yield from transposed(f"ups.{level}", channels, channels // 2, kernel)
        channels //= 2
        stride = math.prod(config.upsample_rates[level + 1 :])
        yield from layer(f"source_downs.{level}", channels, spectrum, 2 * stride if stride > 1 else 1)
        source = config.source_resblock_kernels[level], config.source_resblock_dilations[level]
        yield from _resblock(f"source_resblocks.{level}", channels, *source)
        for index, resblock in enumerate(resblocks, level * len(resblocks)):
            yield from _resblock(f"resblocks.{index}", channels, *resblock)
    yield from layer("conv_post", spectrum, channels, 7)


def _resblock(name: str, channels: int, kernel: int, dilations: tuple[int, ...]) -> Rows:
    for index in range(len(dilations)):
        for half in (1, 2):
            yield from layer(f"{name}.convs{half}.{index}", channels, channels, kernel)
            yield f"{name}.activations{half}.{index}.alpha", (channels,)
