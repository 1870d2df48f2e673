"""A sentence through the three stages."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...inference.sessions import Sessions, release_working_memory
from ...models import Model, damaged
from ...settings import Settings
from ...system import machine
from .. import Report, Step, Steps, Utterance
from .config import Config
from .flow import OVERLAP, Flow, MelStream, change_speed
from .language_model import LanguageModel, Sequence
from .prompt import Prompt, build_prompt
from .sampling import Lengths, Sampler, lengths_for
from .vocoder import Source, Vocoder, WaveStream

FIRST_DRAW, SECOND_DRAW, FLOW_NOISE, SOURCE_NOISE = range(4)  # each has random numbers of its own
LARGEST_HOP = 250  # tokens that a streamed chunk grows to
LONG_FLOW = 600  # tokens; its working memory, if kept, would add to the next long sentence's cache
WORKING_SHARE = 1.5  # memory when loaded and speaking, over size on disk


class CosyVoice:
    reentrant = False  # its sentences share the language model's steps instead

    def __init__(self, model: Model, settings: Settings) -> None:
        try:
            self.config = Config(**model.config)
        except TypeError as error:
            raise damaged(model.folder, error) from error
        self.sessions = open_sessions(model.folder, settings.threads)
        self.memory = int(model.size * WORKING_SHARE)
        self.language_model = LanguageModel(
            self.sessions, self.config, settings.batch_size, settings.kv_cache_mb * machine.MB
        )
        self.flow = Flow(self.sessions, self.config)
        self.vocoder = Vocoder(self.sessions, self.config)

    def speak(self, utterance: Utterance, report: Report) -> Steps:
        steps = self._speak(utterance, report)
        next(steps)  # puts it in the language model's queue, where other sentences' steps may carry it along
        return steps

    def lengths(self, utterance: Utterance, prompt: Prompt) -> Lengths:
        return lengths_for(utterance.segment.text, len(prompt.text_tokens), self.config)

    def _speak(self, utterance: Utterance, report: Report) -> Steps:
        prompt = build_prompt(utterance)
        noise = utterance.random(FLOW_NOISE)
        mels = MelStream(
            self.flow,
            prompt,
            utterance.steps,
            utterance.guidance,
            lambda shape: noise.standard_normal(shape, np.float32),
        )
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

        lengths = self.lengths(utterance, prompt)
        sequence = self._queue(utterance, prompt, lengths, FIRST_DRAW)
        try:
            yield Step("lm")
            start = 0
            for hop in _hops(utterance.first_chunk):
                end = start + hop + OVERLAP
                yield from self._draw(sequence, end, alone=start == 0)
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
            self.language_model.discard(sequence)
        report.warnings += _doubts(utterance.segment.text, len(tokens), lengths)
        yield from sound(tokens[start:], last=True)

    def _queue(self, utterance: Utterance, prompt: Prompt, lengths: Lengths, purpose: int) -> Sequence:
        sequence = Sequence(
            prompt, Sampler(self.config, lengths, utterance.random(purpose)), lengths.expected
        )
        self.language_model.add(sequence)
        return sequence

    def _draw(self, sequence: Sequence, count: int, *, alone: bool = False) -> Steps:
        while len(sequence.tokens) < count and not sequence.ended:
            self.language_model.step(sequence, alone=alone)
            yield Step("lm")


def open_sessions(folder: Path, threads: int) -> Sessions:
    # The graphs are fused as written. Folding their constants would only take time and memory.
    return Sessions(folder, threads, paired=("estimator", "vocoder_coarse", "vocoder_fine"), optimise=False)


def _hops(first: int) -> Iterator[int]:
    """New tokens in each streamed chunk: few, so that sound starts soon, then more, which costs less."""
    while first:
        yield first
        first = max(first, min(2 * first, LARGEST_HOP))


def _doubts(text: str, tokens: int, lengths: Lengths) -> list[str]:
    if tokens >= lengths.most:
        return [f"The speech for {text!r} reached the length cap and may be cut off. Try another seed."]
    if tokens < lengths.plausible:
        return [f"The speech for {text!r} ended early and may lack words. Try another seed."]
    return []
