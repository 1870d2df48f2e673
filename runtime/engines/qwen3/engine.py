"""A sentence through the talker, the predictor and the codec."""

from functools import partial

import numpy as np

from ...audio.pace import stretch
from ...inference.lengths import Limits, lengths_for
from ...inference.sessions import open_sessions
from ...inference.token_engine import SentencePlan, TokenEngine, sounded
from ...model import Model
from ...settings import Settings
from .. import Steps, Utterance
from .codec import CodecStream
from .config import LANGUAGES, POSITIONS, Config
from .prompt import Codes, Script, text_of
from .sampling import MIN_FRAMES, Sampler
from .talker import Talker

# English takes about 3 frames a token. The model sometimes misses its end, and would babble for minutes.
LIMITS = Limits(least_per_text_token=0, most_per_text_token=10, longest_seconds=60)
SPARE_TOKENS = 2  # for the silence at both ends, which a single word has too
SPEAKING = ("talker.", "predictor.", "codec.", "codes.")  # the files that are in memory meanwhile
WORKING_SHARE = 1.4  # memory when loaded and speaking, over their size


class Qwen3(TokenEngine):
    stage, positions = "talker", POSITIONS

    def __init__(self, model: Model, settings: Settings) -> None:
        self.config, sessions = model.config_as(Config), open_sessions(model.folder, settings.threads)
        self.talker = Talker(sessions, self.config, settings.batch_size)
        loaded = sum(file["bytes"] for name, file in model.files.items() if name.startswith(SPEAKING))
        super().__init__(sessions, self.talker, settings, loaded * WORKING_SHARE)

    def plan(self, utterance: Utterance) -> SentencePlan:
        config, options, segment, speed = self.config, utterance.options, utterance.segment, utterance.speed
        language = LANGUAGES.get(segment.language, "auto")
        script = Script(text_of(segment), language, utterance.voice.arrays(), options.instruct)
        codec, start = CodecStream(self.sessions, script.voice), 0

        def render(frames: list[Codes], last: bool) -> Steps:
            nonlocal start
            new, start = frames[start:], len(frames)
            at_speed = partial(stretch, speed=speed, rate=config.sample_rate)
            return sounded("codec", codec.push(new), np.asarray if speed == 1 else at_speed)

        tokens = len(self.talker.prompter.encode(script.text)) + SPARE_TOKENS
        longest = min(LIMITS.longest_seconds, (config.most_frames + 0.5) / config.frame_rate)
        lengths = lengths_for(utterance, tokens, config.frame_rate, LIMITS._replace(longest_seconds=longest))
        lengths = lengths._replace(least=max(lengths.least, MIN_FRAMES))
        ends = options.chunk_ends() if speed == 1 else ()  # the stretch takes all at once
        prompt, sampler = self.talker.prompter(script), partial(Sampler, config, lengths)
        return SentencePlan(prompt, lengths, sampler, ends, render, may_babble=not utterance.held_seconds)
