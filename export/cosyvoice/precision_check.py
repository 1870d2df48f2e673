"""The sentences on which each INT8 stage is held to float32."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ...runtime.engines.cosyvoice.config import Config
from ...runtime.engines.cosyvoice.flow import Flow
from ...runtime.engines.cosyvoice.language_model import LanguageModel
from ...runtime.engines.cosyvoice.prompt import Prompt
from ...runtime.engines.cosyvoice.tokenizer import encode
from ...runtime.inference.batching import decode, replay
from ...runtime.inference.lengths import Lengths
from ...runtime.inference.sampling import RepeatAwareSampler
from ...runtime.inference.sessions import Sessions, open_sessions
from ...runtime.inference.solver import STEPS, Euler
from ...runtime.inference.vocoder import Source, Vocoder
from ...runtime.voices.voice import Arrays
from ..graphs.matmul import Floats

SENTENCES = ("今天下午可能会下雨，出门记得带伞。", "The train to the coast leaves from platform nine.")
TOKENS = 60  # drawn for each sentence
MIN_DB = {"text": 25, "logits": 22, "mu": 25, "velocity": 18, "mel": 22, "f0": 60, "wave": 25}  # decibels


@dataclass
class Probe:
    """A sentence going through the stages. Each one's first run, in float32, fixes the next one's input."""

    config: Config
    own: Prompt
    clip: "Probe | None" = None  # an earlier one, whose speech this one clones
    kept: dict[str, Floats] = field(default_factory=dict)
    tokens: list[int] = field(default_factory=list)

    @property
    def prompt(self) -> Prompt:
        if not (clip := self.clip):
            return self.own
        tokens = np.array(clip.tokens, np.int64)
        # Until the estimator has run, only the mel's size counts.
        mel = clip.kept.get("mel", clip.kept.get("mu", np.empty(0, np.float32)))
        return replace(
            self.own,
            prompt_text_tokens=clip.own.text_tokens,
            llm_prompt_tokens=tokens,
            flow_prompt_tokens=tokens,
            prompt_mel=mel.T,
        )

    def text(self, sessions: Sessions) -> Arrays:
        text = LanguageModel(sessions, self.config).encode_text(self.prompt)
        self.kept.setdefault("text", text)
        return {"text": text}

    def logits(self, sessions: Sessions) -> Arrays:
        sampler = RepeatAwareSampler(
            self.config, Lengths(TOKENS, TOKENS, TOKENS, TOKENS), np.random.default_rng(0)
        )
        model, choose = LanguageModel(sessions, self.config), replay(self.tokens) if self.tokens else sampler

        def draw(logits: Floats, tokens: list[int]) -> int | None:
            if len(tokens) == TOKENS:
                self.kept.setdefault("cache_peaks", np.abs(model.cache.copy_of(0)).max(axis=2))
            return choose(logits, tokens)

        ((self.tokens, logits),) = decode(
            model, [(replace(self.prompt, encoded_text=self.kept["text"]), draw)]
        )
        return {"logits": logits - logits.mean(axis=1, keepdims=True)}  # an offset changes no draw

    def mu(self, sessions: Sessions) -> Arrays:
        mu, speaker = Flow(sessions, self.config).encode(self.prompt, self.tokens)
        self.kept = {"mu": mu, "speaker": speaker} | self.kept
        return {"mu": mu}

    def mel(self, sessions: Sessions) -> Arrays:
        mu, speaker = self.kept["mu"], self.kept["speaker"]
        noise = np.random.default_rng(0).standard_normal(mu.shape, np.float32)
        first, *_, mel = Flow(sessions, self.config).solve(
            noise, mu, speaker, self.prompt, Euler(STEPS, self.config.guidance)
        )
        speech = slice(self.prompt.prompt_mel.shape[-1], None)
        self.kept.setdefault("mel", mel[speech])
        return {"velocity": (first - noise)[speech], "mel": mel[speech]}

    def wave(self, sessions: Sessions) -> Arrays:
        vocoder, mel = Vocoder(sessions, self.config), self.kept["mel"]
        f0 = vocoder.pitch(mel, 0, len(mel))
        # The least change of pitch adds up to another phase, which no listener hears.
        source = Source.drawn(self.config, np.random.default_rng(0))(self.kept.setdefault("f0", f0))
        return {"f0": f0, "wave": np.concatenate(list(vocoder.render(mel, source, 0, len(mel))))}


Output = Callable[[Probe, Sessions], Arrays]


def make_probes(config: Config, speakers: list[Floats]) -> list[Probe]:
    """Chinese in the first voice and English in the last; with the model for cloning, a clone too."""
    probes = [
        Probe(config, Prompt(np.array(encode(sentence)), flow_speaker=speaker, llm_speaker=speaker))
        for sentence, speaker in zip(SENTENCES, (speakers[0], speakers[-1]), strict=True)
    ]
    if config.variant == "base":
        chinese, english = probes
        probes.append(Probe(config, replace(chinese.own, text_tokens=english.own.text_tokens), clip=chinese))
    return probes


def cache_peaks(probes: list[Probe]) -> Floats:
    """The last probe is left out, so that the check meets a sentence that the scales were not fitted to."""
    return np.asarray(np.max([probe.kept["cache_peaks"] for probe in probes[:-1]], axis=0))


def run_stage(output: Output, probes: list[Probe], folder: Path) -> list[Arrays]:
    with open_sessions(folder) as sessions:
        return [output(probe, sessions) for probe in probes]
