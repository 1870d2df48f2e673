"""A sentence through the three stages."""

from collections.abc import Callable, Generator
from pathlib import Path

import numpy as np

from ...errors import TooLarge
from ...inference.batching import Batch
from ...inference.lengths import Lengths, Limits, length_warnings, lengths_for
from ...inference.sampling import RepeatAwareSampler
from ...inference.sessions import Sessions, release_working_memory
from ...inference.solver import PLAIN, PROMPTED, Choice, Solver, solver_for
from ...inference.vocoder import Source, Vocoder, WaveStream, change_speed
from ...messages import Message
from ...models import Model, damaged
from ...settings import Settings
from ...system import machine
from .. import Report, Step, Steps, Utterance
from .config import Config
from .flow import Floats, Flow
from .language_model import LanguageModel, Sequence, audible, sequence_for
from .prompt import Prompt, build_prompt
from .streaming import BlockCache, MelStream, Stretch

FIRST_DRAW, SECOND_DRAW, SOURCE_NOISE = range(3)  # each has random numbers of its own
LIMITS = Limits(least_per_text_token=2, most_per_text_token=20, longest_seconds=30)
LONG_FLOW = 800  # frames; its working memory, if kept, would add to the caches


class CosyVoice3:
    reentrant = False  # its sentences share the language model's steps instead

    def __init__(self, model: Model, settings: Settings) -> None:
        try:
            self.config = Config(**model.config)
        except TypeError as error:
            raise damaged(model.folder, error) from error
        self.sessions = open_sessions(model.folder, settings.threads)
        self.language_model = LanguageModel(self.sessions, self.config, settings.batch_size)
        self.batch = Batch(self.language_model, settings.kv_cache_mb * machine.MB)
        self.flow = Flow(self.sessions, self.config)
        self.vocoder = Vocoder(self.sessions, self.config)
        # The tables stay on disk, and working memory takes about their size.
        spare = (settings.memory_mb * machine.MB or machine.total_memory() // 2) - model.size
        cache_bytes = max(0, min(settings.flow_cache_mb * machine.MB, spare))
        self.blocks = BlockCache(cache_bytes)
        self.memory = model.size + cache_bytes

    def speak(self, utterance: Utterance, report: Report) -> Steps:
        steps = self._speak(utterance, report)
        next(steps)  # puts it in the language model's queue, where other sentences' steps may carry it along
        return steps

    def unload(self) -> None:
        self.batch.evict_all()
        self.language_model.unload()
        self.flow.unload()
        self.blocks.clear()
        self.sessions.unload()

    def _speak(self, utterance: Utterance, report: Report) -> Steps:
        prompt, options = build_prompt(utterance), utterance.options
        choice = Choice(options.steps, options.guidance, options.fitted)
        solver = solver_for(utterance.voice.model, choice, PROMPTED if prompt.prompt_mel.size else PLAIN)
        mels = MelStream(self.flow, self.blocks, prompt, solver, self.flow.noise)
        random, stretch = utterance.random(SOURCE_NOISE), Stretch(utterance.speed)
        source = source_for(self.vocoder, lambda shape: random.random(shape, np.float32))
        waves = WaveStream(self.vocoder, source)

        def streamed(tokens: list[int], *, last: bool) -> Steps:
            mel = yield from mels.chunk(tokens, last=last)
            # A block at a time, so that no rounding depends on how much the cache had room for.
            for end in range(size := self.config.block_frames, len(mel) + size, size):
                final = last and end >= len(mel)
                yield from _sound(waves, stretch.push(mel[end - size : end], last=final), last=final)

        lengths = lengths_for(utterance, len(prompt.text_tokens), self.config.token_rate, LIMITS)
        sequence = self._queue(utterance, prompt, lengths, FIRST_DRAW)
        try:
            yield Step("lm")
            while options.first_chunk:
                needed = mels.tokens_needed(1 if mels.sent else options.first_chunk)
                tokens = yield from self._draw(sequence, needed, alone=not mels.sent)
                if len(tokens) < needed:
                    break
                yield from streamed(tokens[:needed], last=False)
            yield from self._draw(sequence, lengths.most + 1)
            drawn, report.batch_size = sequence.tokens, sequence.batch_size
            if len(drawn) < lengths.plausible and not mels.sent:
                sequence = self._queue(utterance, prompt, lengths, SECOND_DRAW)
                yield from self._draw(sequence, lengths.most + 1)
                drawn = max(drawn, sequence.tokens, key=len)
        finally:
            self.batch.discard(sequence)
        report.warnings += length_warnings(utterance.segment.text, len(drawn), lengths)
        if options.first_chunk:
            yield from streamed(audible(drawn), last=True)
        else:
            mel = yield from self._whole_mel(prompt, audible(drawn), solver)
            yield from _sound(waves, change_speed(mel, utterance.speed), last=True)

    def _whole_mel(self, prompt: Prompt, tokens: list[int], solver: Solver) -> Generator[Step, None, Floats]:
        conditions = self.flow.conditions(prompt, tokens)
        try:
            for x in self.flow.solve(self.flow.noise(len(conditions)), conditions, solver):
                mel = x[prompt.prompt_mel.shape[-1] :]
                yield Step("flow")
        finally:
            if len(conditions) > LONG_FLOW:
                release_working_memory()
        return mel

    def _queue(self, utterance: Utterance, prompt: Prompt, lengths: Lengths, purpose: int) -> Sequence:
        sampler = RepeatAwareSampler(self.config, lengths, utterance.random(purpose), self.config.markers)
        sequence = sequence_for(prompt, sampler, lengths.expected)
        if sequence.given + lengths.most > self.config.positions:
            raise TooLarge(
                Message(
                    "The instruction or the voice's transcript is too long for this model.", "prompt_too_long"
                )
            )
        self.batch.add(sequence)
        return sequence

    def _draw(
        self, sequence: Sequence, count: int, *, alone: bool = False
    ) -> Generator[Step, None, list[int]]:
        """Until it ends, or the flow has `count` tokens. Returns those that it has."""
        while (missing := count - len(tokens := audible(sequence.tokens))) > 0 and not sequence.ended:
            goal = len(sequence.tokens) + missing
            while len(sequence.tokens) < goal and not sequence.ended:
                self.batch.step(sequence, alone=alone)
                yield Step("lm")
        return tokens


def open_sessions(folder: Path, threads: int) -> Sessions:
    # The graphs are fused as written. Folding their constants would only take time and memory.
    return Sessions(folder, threads, paired=("estimator", "vocoder_coarse", "vocoder_fine"), optimise=False)


def source_for(vocoder: Vocoder, noise: Callable[[tuple[int, int]], Floats]) -> Source:
    return Source(vocoder.config, np.zeros(len(vocoder.config.harmonic_weights)), noise, held=True)


def _sound(waves: WaveStream, mel: Floats, *, last: bool) -> Steps:
    pieces = []
    for piece in waves.push(mel, last=last):
        pieces.append(piece)
        yield Step("vocoder")
    if pieces:
        yield Step("vocoder", np.concatenate(pieces))
