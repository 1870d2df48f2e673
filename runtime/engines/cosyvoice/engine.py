"""A sentence through the three stages."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...inference.batching import Batch
from ...inference.lengths import Lengths, Limits, length_warnings, lengths_for
from ...inference.sampling import RepeatAwareSampler
from ...inference.sessions import Sessions, release_working_memory
from ...inference.solver import PLAIN, PROMPTED, Choice, solver_for
from ...inference.vocoder import Source, Vocoder, WaveStream, change_speed
from ...models import Model, damaged
from ...settings import Settings
from ...system import machine
from .. import Report, Step, Steps, Utterance
from .config import Config
from .flow import OVERLAP, Flow, MelStream
from .language_model import LanguageModel, Sequence, sequence_for
from .options import Options
from .prompt import Prompt, build_prompt

FIRST_DRAW, SECOND_DRAW, FLOW_NOISE, SOURCE_NOISE = range(4)  # each has random numbers of its own
# The official cap of 20 cuts short English off. The model learnt from speech of up to 30 seconds.
LIMITS = Limits(least_per_text_token=2, most_per_text_token=40, longest_seconds=30)
LARGEST_HOP = 250  # tokens that a streamed chunk grows to
PACED_GROWTH = 0.4  # a chunk's share of all before it: about the lead that those have gained on playback
HURRIED = 120  # tokens for which that lead is too slim to carry other sentences along
LONG_FLOW = 600  # tokens; its working memory, if kept, would add to the next long sentence's cache
WORKING_SHARE = 1.5  # memory when loaded and speaking, over size on disk


class CosyVoice:
    reentrant = False  # its sentences share the language model's steps instead

    def __init__(self, model: Model, settings: Settings) -> None:
        try:
            self.config = Config(**model.config)
        except TypeError as error:
            raise damaged(model.folder, error) from error
        self.model = model
        self.sessions = open_sessions(model.folder, settings.threads)
        self.memory = int(model.size * WORKING_SHARE)
        self.language_model = LanguageModel(self.sessions, self.config, settings.batch_size)
        self.batch = Batch(self.language_model, settings.kv_cache_mb * machine.MB)
        self.flow = Flow(self.sessions, self.config)
        self.vocoder = Vocoder(self.sessions, self.config)

    def speak(self, utterance: Utterance, report: Report) -> Steps:
        steps = self._speak(utterance, report)
        next(steps)  # puts it in the language model's queue, where other sentences' steps may carry it along
        return steps

    def unload(self) -> None:
        self.batch.evict_all()
        self.language_model.unload()
        self.flow.unload()
        self.sessions.unload()

    def _speak(self, utterance: Utterance, report: Report) -> Steps:
        prompt, options = build_prompt(utterance), utterance.options
        choice = Choice(options.steps, options.guidance, options.fitted)
        solver = solver_for(self.model, choice, PROMPTED if prompt.prompt_mel.size else PLAIN)
        noise = utterance.random(FLOW_NOISE)
        mels = MelStream(self.flow, prompt, solver, lambda shape: noise.standard_normal(shape, np.float32))
        waves = WaveStream(self.vocoder, Source.drawn(self.config, utterance.random(SOURCE_NOISE)))

        def sound(tokens: list[int], *, last: bool) -> Steps:
            try:
                mel = yield from mels.chunk(tokens, last=last)
            finally:
                if len(prompt.flow_prompt_tokens) + len(tokens) > LONG_FLOW:
                    release_working_memory()
            pieces = []
            for piece in waves.push(change_speed(mel, utterance.speed), last=last):
                pieces.append(piece)
                yield Step("vocoder")
            if pieces:
                yield Step("vocoder", np.concatenate(pieces))

        lengths = lengths_for(utterance, len(prompt.text_tokens), self.config.token_rate, LIMITS)
        sequence = self._queue(utterance, prompt, lengths, FIRST_DRAW)
        try:
            yield Step("lm")
            start = 0
            for hop in _hops(options):
                end = start + hop + OVERLAP
                yield from self._draw(sequence, end, alone=start < (HURRIED if options.keeps_pace else 1))
                if len(sequence.tokens) < end:
                    break
                yield from sound(sequence.tokens[start:end], last=False)
                start += hop
            yield from self._draw(sequence, lengths.most + 1)
            tokens, report.batch_size = sequence.tokens, sequence.batch_size
            if len(tokens) < lengths.plausible and start == 0:
                sequence = self._queue(utterance, prompt, lengths, SECOND_DRAW)
                yield from self._draw(sequence, lengths.most + 1)
                tokens = max(tokens, sequence.tokens, key=len)
        finally:
            self.batch.discard(sequence)
        report.warnings += length_warnings(utterance.segment.text, len(tokens), lengths)
        yield from sound(tokens[start:], last=True)

    def _queue(self, utterance: Utterance, prompt: Prompt, lengths: Lengths, purpose: int) -> Sequence:
        sampler = RepeatAwareSampler(self.config, lengths, utterance.random(purpose))
        sequence = sequence_for(prompt, sampler, lengths.expected)
        self.batch.add(sequence)
        return sequence

    def _draw(self, sequence: Sequence, count: int, *, alone: bool = False) -> Steps:
        while len(sequence.tokens) < count and not sequence.ended:
            self.batch.step(sequence, alone=alone)
            yield Step("lm")


def open_sessions(folder: Path, threads: int) -> Sessions:
    # The graphs are fused as written. Folding their constants would only take time and memory.
    return Sessions(folder, threads, paired=("estimator", "vocoder_coarse", "vocoder_fine"), optimise=False)


def _hops(options: Options) -> Iterator[int]:
    """New tokens in each streamed chunk: few, so that sound starts soon, then more, which costs less."""
    hop, sent = options.first_chunk, 0
    while hop:
        yield hop
        sent += hop
        hop = max(hop, min(int(sent * PACED_GROWTH) if options.keeps_pace else 2 * hop, LARGEST_HOP))
