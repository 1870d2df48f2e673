"""A sentence through the three stages."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...inference.lengths import Limits, lengths_for
from ...inference.sampling import RepeatAwareSampler
from ...inference.sessions import open_sessions, release_working_memory
from ...inference.solver import solver_for
from ...inference.token_engine import SentencePlan, TokenEngine, sounded
from ...inference.vocoder import Source, Vocoder, WaveStream, change_speed
from ...model import Model
from ...settings import Settings
from .. import Steps, Utterance
from .config import Config
from .flow import OVERLAP, Flow, MelStream
from .language_model import LanguageModel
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


class CosyVoice(TokenEngine):
    def __init__(self, model: Model, settings: Settings) -> None:
        self.config, sessions = model.config_as(Config), open_sessions(model.folder, settings.threads)
        self.language_model = LanguageModel(sessions, self.config, settings.batch_size)
        self.flow, self.vocoder = Flow(sessions, self.config), Vocoder(sessions, self.config)
        super().__init__(sessions, self.language_model, settings, model.size * WORKING_SHARE)

    def unload(self) -> None:
        self.flow.unload()
        super().unload()

    def plan(self, utterance: Utterance) -> SentencePlan:
        prompt, options, noise = build_prompt(utterance), utterance.options, utterance.random(FLOW_NOISE)
        solver = solver_for(utterance.voice.model, options, bool(prompt.prompt_mel.size))
        mels = MelStream(self.flow, prompt, solver, lambda shape: noise.standard_normal(shape, np.float32))
        waves = WaveStream(self.vocoder, Source.drawn(self.config, utterance.random(SOURCE_NOISE)))
        start = 0

        def render(tokens: list[int], last: bool) -> Steps:
            nonlocal start
            new, start = tokens[start:], len(tokens) - OVERLAP
            try:
                mel = yield from mels.chunk(new, last=last)
            finally:
                if len(prompt.flow_prompt_tokens) + len(new) > LONG_FLOW:
                    release_working_memory()
            yield from sounded("vocoder", waves.push(change_speed(mel, utterance.speed), last=last))
            if last:
                release_working_memory()  # or it would add to the next sentences' cache

        lengths = lengths_for(utterance, len(prompt.text_tokens), self.config.token_rate, LIMITS)
        sampler = partial(RepeatAwareSampler, self.config, lengths)
        together = PACED_ROWS if options.keeps_pace else None
        return SentencePlan(prompt, lengths, sampler, _chunk_ends(options), render, together=together)


def _chunk_ends(options: Options) -> Iterator[int]:
    """Few tokens at first, so that sound starts soon, then more, which costs less."""
    hop, sent = options.first_chunk, 0
    while hop:
        yield (sent := sent + hop) + OVERLAP
        hop = max(hop, min(int(sent * PACED_GROWTH) if options.keeps_pace else 2 * hop, LARGEST_HOP))
