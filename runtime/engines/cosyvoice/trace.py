"""Each stage's output, from the code that serves requests, with the random draws supplied."""

import numpy as np

from ...errors import BadInput
from ...inference.batching import decode, replay
from ...inference.solver import STEPS, Euler, schedule
from ...inference.vocoder import Source
from ...model import Model
from ...settings import Settings
from ...voices.voice import Arrays
from .. import completed
from .engine import CosyVoice
from .flow import OVERLAP, Floats, MelStream
from .prompt import Prompt

OFFICIAL_HOP = 100


def trace_model(model: Model, settings: Settings, given: Arrays) -> Arrays:
    noise = "stream_noise" if "stream_noise" in given else "flow_noise"
    if missing := {"text_tokens", "speech_tokens", "flow_speaker", noise} - set(given):
        raise BadInput("input_lacks", names=", ".join(sorted(missing)))
    return trace(CosyVoice(model, settings), given)


def trace(engine: CosyVoice, given: Arrays) -> Arrays:
    """Mels are (bins, frames) here, as in the official code."""
    prompt, tokens = Prompt.of(given), given["speech_tokens"].tolist()
    ((_, logits),) = decode(engine.language_model, [(prompt, replay(tokens))])
    outputs = {"text": engine.language_model.encode_text(prompt), "logits": logits}
    if given.get("stream_noise", np.empty(0)).size:
        return outputs | {"stream_mel": _streamed_mel(engine, prompt, tokens, given["stream_noise"]).T}
    mu, speaker = engine.flow.encode(prompt, tokens)
    noise = given["flow_noise"].T
    first, *_, last = engine.flow.solve(noise, mu, speaker, prompt, Euler(STEPS, engine.config.guidance))
    velocity = (first - noise) / schedule(STEPS)[1]
    outputs |= {"mu": mu.T, "velocity": velocity.T, "mel": last[prompt.prompt_mel.shape[-1] :].T}
    return outputs | _vocoder_stages(engine, {name: array for name, array in given.items() if array.size})


def _streamed_mel(engine: CosyVoice, prompt: Prompt, tokens: list[int], noise: Floats) -> Floats:
    noises = iter(noise)
    stream = MelStream(
        engine.flow,
        prompt,
        Euler(STEPS, engine.config.guidance),
        lambda shape: next(noises).T[: shape[0]].copy(),
    )
    mels = []
    while len(tokens) >= OFFICIAL_HOP + OVERLAP:
        mels.append(completed(stream.chunk(tokens[: OFFICIAL_HOP + OVERLAP], last=False)))
        tokens = tokens[OFFICIAL_HOP:]
    return np.concatenate([*mels, completed(stream.chunk(tokens, last=True))])


def _vocoder_stages(engine: CosyVoice, given: Arrays) -> Arrays:
    outputs = {}
    if "given_f0" in given:
        source = Source(engine.config, given["source_phase"], lambda _: given["source_noise"].T)
        outputs["source"] = source(given["given_f0"])
    if "given_mel" in given:
        mel = given["given_mel"].T
        outputs["f0"] = engine.vocoder.pitch(mel, 0, len(mel))
        if "given_source" in given:
            outputs["wave"] = np.concatenate(
                list(engine.vocoder.render(mel, given["given_source"], 0, len(mel)))
            )
    return outputs
