"""Each stage's output, from the code that serves requests, with the random draws supplied."""

from typing import cast

import numpy as np

from ...errors import BadInput
from ...inference.batching import decode, replay
from ...inference.clip_prompt import ClipPrompt
from ...inference.solver import STEPS, Euler, schedule
from ...inference.vocoder import Source, Vocoder, WaveStream
from ...model import Model
from ...settings import Settings
from ...voices.voice import Arrays
from .. import completed
from .engine import CosyVoice3, source_for
from .flow import Floats
from .language_model import audible
from .streaming import MelStream

NEEDED = {"text_tokens", "prompt_text_tokens", "speech_tokens", "flow_speaker", "flow_noise"}


def trace_model(model: Model, settings: Settings, given: Arrays) -> Arrays:
    """Mels are (bins, frames) here, as in the official code."""
    if "text_stream" in given:
        raise BadInput("no_text_stream")
    given = {name: array for name, array in given.items() if array.size}
    if missing := NEEDED - set(given):
        raise BadInput("input_lacks", names=", ".join(sorted(missing)))
    engine = CosyVoice3(model, settings)
    prompt = ClipPrompt.of(given)
    drawn, noise = given["speech_tokens"].tolist(), given["flow_noise"].T
    ((_, logits),) = decode(engine.language_model, [(prompt, replay(drawn))])
    flow = _streamed_flow if "stream" in given else _whole_flow
    mels = flow(engine, prompt, audible(drawn), noise, Euler(STEPS, engine.config.guidance))
    chunk = engine.config.block_frames if "stream" in given else len(noise)
    return {"logits": logits} | mels | _vocoder_stages(engine.vocoder, given, chunk)


def _whole_flow(
    engine: CosyVoice3, prompt: ClipPrompt, tokens: list[int], noise: Floats, solver: Euler
) -> Arrays:
    conditions = engine.flow.conditions(prompt, tokens)
    noise = noise[: len(conditions)]
    first, *_, last = engine.flow.solve(noise, conditions, solver)
    return {
        "mu": np.hsplit(conditions, 3)[1].T,
        "velocity": (first - noise).T / schedule(STEPS)[1],
        "mel": last[prompt.prompt_mel.shape[-1] :].T,
    }


def _streamed_flow(
    engine: CosyVoice3, prompt: ClipPrompt, tokens: list[int], noise: Floats, solver: Euler
) -> Arrays:
    stream = MelStream(engine.flow, engine.blocks, prompt, solver, lambda frames: noise[:frames])
    mels = []
    while (needed := stream.tokens_needed(1)) <= len(tokens):
        mels.append(completed(stream.chunk(tokens[:needed], last=False)))
    mels.append(completed(stream.chunk(tokens, last=True)))
    return {"stream_mel": np.concatenate(mels).T}


def _vocoder_stages(vocoder: Vocoder, given: Arrays, chunk: int) -> Arrays:
    """The stages are given `chunk` frames at a time."""
    outputs: Arrays = {}
    if {"given_f0", "source_noise"} <= given.keys():
        noises = iter(_pieces(given["source_noise"].T, chunk * vocoder.config.frame_samples))
        source = source_for(vocoder, lambda shape: next(noises)[: shape[0]])
        outputs["source"] = np.concatenate([source(f0) for f0 in _pieces(given["given_f0"], chunk)])
    if {"given_mel", "given_source"} <= given.keys():
        pitches: list[Floats] = []

        def recorded(f0: Floats) -> Floats:
            start = sum(map(len, pitches)) * vocoder.config.frame_samples
            pitches.append(f0)
            return given["given_source"][start : start + len(f0) * vocoder.config.frame_samples]

        waves, mels = (
            WaveStream(vocoder, cast(Source, recorded)),
            _pieces(np.ascontiguousarray(given["given_mel"].T), chunk),
        )
        wave = [piece for mel in mels for piece in waves.push(mel, last=mel is mels[-1])]
        outputs |= {"f0": np.concatenate(pitches), "wave": np.concatenate(wave)}
    return outputs


def _pieces(array: Floats, length: int) -> list[Floats]:
    return np.split(array, range(length, len(array), length))
