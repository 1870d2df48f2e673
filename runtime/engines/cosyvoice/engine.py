"""A sentence through the three stages."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...inference.batching import Batch
from ...inference.drawing import Drawing, queued, sounded
from ...inference.lengths import Limits, lengths_for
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
from .prompt import build_prompt

FLOW_NOISE, SOURCE_NOISE = 2, 3  # each has random numbers of its own
# The official cap of 20 cuts short English off. The model learnt from speech of up to 30 seconds.
LIMITS = Limits(least_per_text_token=2, most_per_text_token=40, longest_seconds=30)
LARGEST_HOP = 250  # tokens that a streamed chunk grows to
PACED_GROWTH = 0.4  # a chunk's share of all before it: about the lead that those have gained on playback
PACED_ROWS = 2  # the next sentence goes along; more would spend that lead
LONG_FLOW = 600  # tokens; its working memory, if kept, would add to the cache of the tokens to come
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
        return queued(self._speak(utterance, report))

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
            yield from sounded("vocoder", waves.push(change_speed(mel, utterance.speed), last=last))

        def sequence(random: np.random.Generator) -> Sequence:
            return sequence_for(prompt, RepeatAwareSampler(self.config, lengths, random), lengths.expected)

        lengths = lengths_for(utterance, len(prompt.text_tokens), self.config.token_rate, LIMITS)
        together = PACED_ROWS if options.keeps_pace else None
        with Drawing(self.batch, utterance, lengths, sequence) as drawing:
            yield Step("lm")
            start = 0
            for hop in _hops(options):
                end = start + hop + OVERLAP
                tokens = yield from drawing.until(end, together if start else 1)
                if len(tokens) < end:
                    break
                yield from sound(tokens[start:end], last=False)
                start += hop
            tokens = yield from drawing.finish(report, together, may_redraw=start == 0)
        yield from sound(tokens[start:], last=True)
        release_working_memory()  # or it would add to the next sentences' cache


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
