"""A sentence through the three stages."""

from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path

import numpy as np

from ...errors import TooLarge
from ...inference.batching import Batch
from ...inference.drawing import Drawing, queued, sounded
from ...inference.lengths import Lengths, Limits, lengths_for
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

SOURCE_NOISE = 2  # has random numbers of its own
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
        return queued(self._speak(utterance, report))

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
                yield from sounded(
                    "vocoder", waves.push(stretch.push(mel[end - size : end], last=final), last=final)
                )

        lengths = lengths_for(utterance, len(prompt.text_tokens), self.config.token_rate, LIMITS)
        with Drawing(self.batch, utterance, lengths, partial(self._sequence, prompt, lengths)) as drawing:
            yield Step("lm")
            while options.first_chunk:
                needed = mels.tokens_needed(1 if mels.sent else options.first_chunk)
                tokens = yield from _until_audible(drawing, needed, None if mels.sent else 1)
                if len(tokens) < needed:
                    break
                yield from streamed(tokens[:needed], last=False)
            drawn = yield from drawing.finish(report, may_redraw=not mels.sent)
        if options.first_chunk:
            yield from streamed(audible(drawn), last=True)
        else:
            mel = yield from self._whole_mel(prompt, audible(drawn), solver)
            yield from sounded("vocoder", waves.push(change_speed(mel, utterance.speed), last=True))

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

    def _sequence(self, prompt: Prompt, lengths: Lengths, random: np.random.Generator) -> Sequence:
        sampler = RepeatAwareSampler(self.config, lengths, random, self.config.markers)
        sequence = sequence_for(prompt, sampler, lengths.expected)
        if sequence.given + lengths.most > self.config.positions:
            raise TooLarge(
                Message(
                    "The instruction or the voice's transcript is too long for this model.", "prompt_too_long"
                )
            )
        return sequence


def open_sessions(folder: Path, threads: int) -> Sessions:
    # The graphs are fused as written. Folding their constants would only take time and memory.
    return Sessions(folder, threads, paired=("estimator", "vocoder_coarse", "vocoder_fine"), optimise=False)


def source_for(vocoder: Vocoder, noise: Callable[[tuple[int, int]], Floats]) -> Source:
    return Source(vocoder.config, np.zeros(len(vocoder.config.harmonic_weights)), noise, held=True)


def _until_audible(
    drawing: Drawing[Sequence], count: int, together: int | None
) -> Generator[Step, None, list[int]]:
    """Until it ends, or the flow has `count` tokens. Returns those that it has."""
    sequence = drawing.sequence
    while (missing := count - len(tokens := audible(sequence.tokens))) > 0 and not sequence.ended:
        yield from drawing.until(len(sequence.tokens) + missing, together)
    return tokens
