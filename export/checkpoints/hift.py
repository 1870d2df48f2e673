"""The sizes and tensors of a HiFT vocoder, plain or causal. The defaults are the official ones."""

import math
from typing import Literal

from .configuration import KIND, ConfigSection, Number, Rules, Share, Size, Sizes, at
from .tensors import Rows, layer, transposed

DILATIONS = (1, 3, 5)


class Hift(ConfigSection):
    kind: Literal["HiFTGenerator", "CausalHiFTGenerator"] = at(KIND)
    pitch_kind: str = at(f"f0_predictor.{KIND}")
    sampling_rate: Size = 22050
    mel_bins: Size = at("in_channels", 80)
    conv_pre_look_right: Size = 4
    pitch_channels: Size = at("f0_predictor.cond_channels", 512)
    nb_harmonics: Size = 8
    sine_amplitude: Number = at("nsf_alpha", 0.1)
    noise_std: Number = at("nsf_sigma", 0.003)
    voiced_threshold: Number = at("nsf_voiced_threshold", 10.0)
    vocoder_channels: Size = at("base_channels", 512)
    upsample_rates: Sizes = (8, 8)
    upsample_kernels: Sizes = at("upsample_kernel_sizes", (16, 16))
    resblock_kernels: Sizes = at("resblock_kernel_sizes", (3, 7, 11))
    resblock_dilations: tuple[Sizes, ...] = at("resblock_dilation_sizes", (DILATIONS,) * 3)
    source_resblock_kernels: Sizes = at("source_resblock_kernel_sizes", (7, 11))
    source_resblock_dilations: tuple[Sizes, ...] = at("source_resblock_dilation_sizes", (DILATIONS,) * 2)
    n_fft: Size = at("istft_params.n_fft", 16)
    fft_hop: Size = at("istft_params.hop_len", 4)
    leaky_slope: Number = at("lrelu_slope", 0.1)
    audio_limit: Share = 0.99

    @property
    def causal(self) -> bool:
        return self.kind.startswith("Causal")

    @property
    def first_kernel(self) -> int:
        return self.conv_pre_look_right + 1 if self.causal else 7

    @property
    def harmonics(self) -> int:
        """The fundamental included."""
        return self.nb_harmonics + 1

    @property
    def frame_samples(self) -> int:
        return math.prod(self.upsample_rates) * self.fft_hop

    def rules(self) -> Rules:
        rates, kernels = self.upsample_rates, self.upsample_kernels
        pitch = "Causal" * self.causal + "ConvRNNF0Predictor"
        yield "f0_predictor", self.pitch_kind, self.pitch_kind == pitch, pitch
        yield (
            "istft_params.n_fft",
            self.n_fft,
            not self.n_fft % (2 * self.fft_hop),
            "an even multiple of hop_len",
        )
        yield "upsample_rates", rates, min(len(rates), *rates) > 1, "two or more, each above 1"
        twice = self.causal or kernels == tuple(2 * rate for rate in rates)
        yield "upsample_kernel_sizes", kernels, twice, "twice the upsample_rates"
        for key, values, count in [
            ("upsample_kernel_sizes", kernels, len(rates)),
            ("resblock_dilation_sizes", self.resblock_dilations, len(self.resblock_kernels)),
            ("source_resblock_kernel_sizes", self.source_resblock_kernels, len(rates)),
            ("source_resblock_dilation_sizes", self.source_resblock_dilations, len(rates)),
        ]:
            yield key, values, len(values) == count, f"{count} entries"
        sizes = self.resblock_kernels + self.source_resblock_kernels
        yield "resblock_kernel_sizes", sizes, all(size % 2 for size in sizes), "odd sizes, the source's too"

    def serves(self, sample_rate: int, mel_hop: int, *, causal: bool) -> Rules:
        yield "hift", self.kind, self.causal == causal, "Causal" * causal + "HiFTGenerator"
        yield "hift.sampling_rate", self.sampling_rate, self.sampling_rate == sample_rate, str(sample_rate)
        hop = f"rates whose product with hop_len is {mel_hop}"
        yield "hift.upsample_rates", self.upsample_rates, self.frame_samples == mel_hop, hop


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
