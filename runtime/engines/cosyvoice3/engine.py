"""A sentence through the three stages."""

from collections.abc import Callable, Generator, Iterator
from functools import partial

import numpy as np

from ...inference.clip_prompt import ClipPrompt
from ...inference.lengths import Limits, lengths_for
from ...inference.sampling import RepeatAwareSampler
from ...inference.sessions import open_sessions, release_working_memory
from ...inference.solver import Solver, solver_for
from ...inference.token_engine import SentencePlan, TokenEngine, sounded
from ...inference.vocoder import Source, Vocoder, WaveStream, change_speed
from ...model import Model
from ...settings import Settings
from ...system import machine
from .. import Step, Steps, Utterance
from .config import Config
from .flow import Floats, Flow
from .language_model import LanguageModel, audible
from .prompt import build_prompt
from .streaming import BlockCache, MelStream, Stretch

SOURCE_NOISE = 2  # has random numbers of its own
LIMITS = Limits(least_per_text_token=2, most_per_text_token=20, longest_seconds=30)
LONG_FLOW = 800  # frames; its working memory, if kept, would add to the caches


class CosyVoice3(TokenEngine):
    def __init__(self, model: Model, settings: Settings) -> None:
        self.config, sessions = model.config_as(Config), open_sessions(model.folder, settings.threads)
        self.language_model = LanguageModel(sessions, self.config, settings.batch_size)
        self.flow, self.vocoder = Flow(sessions, self.config), Vocoder(sessions, self.config)
        # The tables stay on disk, and working memory takes about their size.
        spare = (settings.memory_mb * machine.MB or machine.total_memory() // 2) - model.size
        cache_bytes = max(0, min(settings.flow_cache_mb * machine.MB, spare))
        self.blocks, self.positions = BlockCache(cache_bytes), self.config.positions
        super().__init__(sessions, self.language_model, settings, model.size + cache_bytes)

    def unload(self) -> None:
        self.flow.unload()
        self.blocks.clear()
        super().unload()

    def plan(self, utterance: Utterance) -> SentencePlan:
        prompt, options = build_prompt(utterance), utterance.options
        solver = solver_for(utterance.voice.model, options, bool(prompt.prompt_mel.size))
        mels = MelStream(self.flow, self.blocks, prompt, solver, self.flow.noise)
        random, stretch = utterance.random(SOURCE_NOISE), Stretch(utterance.speed)
        waves = WaveStream(
            self.vocoder, source_for(self.vocoder, lambda shape: random.random(shape, np.float32))
        )

        def chunk_ends() -> Iterator[int]:
            while options.first_chunk:
                yield mels.tokens_needed(1 if mels.sent else options.first_chunk)

        def streamed(tokens: list[int], last: bool) -> Steps:
            mel = yield from mels.chunk(tokens, last=last)
            # A block at a time, so that no rounding depends on how much the cache had room for.
            for end in range(size := self.config.block_frames, len(mel) + size, size):
                final = last and end >= len(mel)
                block = stretch.push(mel[end - size : end], last=final)
                yield from sounded("vocoder", waves.push(block, last=final))

        def whole(tokens: list[int], last: bool) -> Steps:
            mel = yield from self._whole_mel(prompt, tokens, solver)
            yield from sounded("vocoder", waves.push(change_speed(mel, utterance.speed), last=last))

        lengths = lengths_for(utterance, len(prompt.text_tokens), self.config.token_rate, LIMITS)
        sampler = partial(RepeatAwareSampler, self.config, lengths, stops=self.config.markers)
        return SentencePlan(
            prompt, lengths, sampler, chunk_ends(), streamed if options.first_chunk else whole, audible
        )

    def _whole_mel(
        self, prompt: ClipPrompt, tokens: list[int], solver: Solver
    ) -> Generator[Step, None, Floats]:
        conditions = self.flow.conditions(prompt, tokens)
        try:
            for x in self.flow.solve(self.flow.noise(len(conditions)), conditions, solver):
                mel = x[prompt.prompt_mel.shape[-1] :]
                yield Step("flow")
        finally:
            if len(conditions) > LONG_FLOW:
                release_working_memory()
        return mel


def source_for(vocoder: Vocoder, noise: Callable[[tuple[int, int]], Floats]) -> Source:
    return Source(vocoder.config, np.zeros(len(vocoder.config.harmonic_weights)), noise, held=True)
