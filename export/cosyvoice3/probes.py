"""The speech on which an export checks its precisions and fits its solver."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...runtime.engines.cosyvoice3 import FAMILY
from ...runtime.engines.cosyvoice3.config import Config
from ...runtime.engines.cosyvoice3.engine import source_for
from ...runtime.engines.cosyvoice3.flow import Flow, MaskedFlow, branches_for
from ...runtime.engines.cosyvoice3.language_model import LanguageModel
from ...runtime.engines.cosyvoice3.prompt import SYSTEM
from ...runtime.engines.cosyvoice3.tokenizer import END_OF_PROMPT, encode
from ...runtime.inference.batching import decode, replay
from ...runtime.inference.clip_prompt import ClipPrompt
from ...runtime.inference.lengths import Lengths
from ...runtime.inference.sampling import RepeatAwareSampler
from ...runtime.inference.sessions import open_sessions
from ...runtime.inference.solver import PLAIN, PROMPTED, STEPS, Euler
from ...runtime.inference.vocoder import Vocoder, WaveStream
from ...runtime.messages import Progress
from ...runtime.voices.voice import Arrays
from ..graphs.decoder import MIN_LOGITS_DB
from ..graphs.matmul import Floats
from ..graphs.solver_fitting import Example, fit_solvers

SENTENCES = (
    "今天下午可能会下雨，出门记得带伞。",
    "The train to the coast leaves from platform nine.",
    "请把窗户关上，外面的风太大了。",
    "She counted the coins twice and put them away.",
)
TOKENS, PROMPT_TOKENS = 50, 18  # of each sentence; so few bound the cost of fitting
MIN_DB = {"logits": MIN_LOGITS_DB, "velocity": 18, "mel": 22, "wave": 25}  # decibels


class Probes:
    """Sentences going through the stages. Each one's first run, the exact one, fixes the next one's input."""

    def __init__(self, folder: Path, config: Config, speakers: list[Floats]) -> None:
        self._config = config
        system = np.array([*encode(folder, SYSTEM), END_OF_PROMPT])
        self._prompts = [
            ClipPrompt(np.array(encode(folder, sentence)), speakers[number % len(speakers)], system)
            for number, sentence in enumerate(SENTENCES)
        ]
        self._tokens: list[list[int]] = []
        self._continued: list[list[int]] = []  # the tokens of the clones' sentences
        self._clips: dict[int, Floats] = {}
        self._mels: list[Floats] = []

    def logits(self, folder: Path) -> list[Arrays]:
        """Each sentence alone. Then the first two stand for clips, which the others go on from."""
        with open_sessions(folder) as sessions:
            model = LanguageModel(sessions, self._config, len(SENTENCES))
            self._tokens, alone = self._decode(model, self._prompts, self._tokens)
            clones = [
                replace(
                    prompt,
                    prompt_text_tokens=np.concatenate([clip.prompt_text_tokens, clip.text_tokens]),
                    llm_prompt_tokens=np.array(tokens),
                )
                for prompt, clip, tokens in zip(self._prompts[2:], self._prompts, self._tokens, strict=False)
            ]
            self._continued, cloned = self._decode(model, clones, self._continued)
            model.unload()
        return alone + cloned

    def mels(self, folder: Path) -> list[Arrays]:
        """One sentence alone, and two after a clip: one masked, and one whole."""
        results, solver = [], Euler(STEPS, self._config.guidance)
        with open_sessions(folder) as sessions:
            make = partial(self._example, Flow(sessions, self._config))
            for example in (make(0), make(1, masked=True, prompted=True), make(2, prompted=True)):
                first, *_, mel = solver.solve(example.noise, _by_step(example, solver))
                speech = slice(example.prompt_frames, None)
                results.append({"velocity": (first - example.noise)[speech], "mel": mel[speech]})
        self._mels = self._mels or [each["mel"] for each in results]
        return results

    def waves(self, folder: Path) -> list[Arrays]:
        with open_sessions(folder) as sessions:
            vocoder, random = Vocoder(sessions, self._config), np.random.default_rng(0)
            waves = WaveStream(vocoder, source_for(vocoder, lambda shape: random.random(shape, np.float32)))
            return [{"wave": np.concatenate(list(waves.push(np.concatenate(self._mels), last=True)))}]

    def solvers(self, folder: Path, progress: Progress) -> dict[str, Any]:
        """Fitted on two sentences and scored on the other two, with and without a clip and the mask."""
        with open_sessions(folder) as sessions:
            example = partial(self._example, Flow(sessions, self._config))
            fitting = [example(0, masked=True), example(1, prompted=True)]
            scoring = {PLAIN: [example(2), example(3, masked=True)]}
            scoring[PROMPTED] = [example(2, masked=True, prompted=True), example(3, prompted=True)]
            return fit_solvers(fitting, scoring, self._config.guidance, progress, FAMILY.plain_steps)

    def _decode(
        self, model: LanguageModel, prompts: list[ClipPrompt], drawn: list[list[int]]
    ) -> tuple[list[list[int]], list[Arrays]]:
        """Each prompt's tokens, which are those `drawn` before if there are any, and its logits."""
        lengths, random = Lengths(TOKENS, TOKENS, TOKENS, TOKENS), np.random.default_rng(0)
        samplers = [RepeatAwareSampler(self._config, lengths, random, self._config.markers) for _ in prompts]
        decoded = decode(model, zip(prompts, [replay(each) for each in drawn] or samplers, strict=True))
        # An offset changes no draw.
        centred = [{"logits": logits - logits.mean(axis=1, keepdims=True)} for _, logits in decoded]
        return [tokens for tokens, _ in decoded], centred

    def _example(self, flow: Flow, number: int, *, masked: bool = False, prompted: bool = False) -> Example:
        prompt, tokens, guidance = self._prompts[number], self._tokens[number], self._config.guidance
        noise = flow.noise(len(tokens) * self._config.token_frames)
        if prompted:  # its own first words stand for a clip, made from other noise as a recording would be
            clip = tokens[:PROMPT_TOKENS]
            if number not in self._clips:
                conditions = flow.conditions(prompt, clip)
                *_, self._clips[number] = flow.solve(
                    noise[-len(conditions) :], conditions, Euler(STEPS, guidance)
                )
            prompt = replace(prompt, flow_prompt_tokens=np.array(clip), prompt_mel=self._clips[number].T)
            tokens = tokens[PROMPT_TOKENS:]
        branches = branches_for(flow.conditions(prompt, tokens), guidance)
        velocities = MaskedFlow(flow, branches).velocities if masked else partial(flow.velocities, branches)
        return Example(noise, velocities, prompt.prompt_mel.shape[-1])


def _by_step(example: Example, solver: Euler) -> Callable[[int, Floats], Any]:
    return lambda step, x: example.velocities(solver.times[step], x)
