"""A sentence through the talker, the predictor and the codec."""

from pathlib import Path

import numpy as np

from ...audio.pace import stretch
from ...errors import TooLarge
from ...inference.batching import Batch
from ...inference.drawing import Drawing, queued, sounded
from ...inference.lengths import Lengths, Limits, lengths_for
from ...inference.sessions import Sessions
from ...messages import Message
from ...models import Model
from ...settings import Settings
from ...speech import Samples
from ...system.machine import MB
from .. import Report, Step, Steps, Utterance
from .codec import CodecStream
from .config import LANGUAGES, POSITIONS, config_of
from .options import Options
from .prompt import Prompt, Script, text_of
from .sampling import LEAST_FRAMES, Sampler
from .talker import Sequence, Talker, sequence_for

# English takes about 3 frames a token. The model sometimes misses its end, and would babble for minutes.
LIMITS = Limits(least_per_text_token=0, most_per_text_token=10, longest_seconds=60)
SPARE_TOKENS = 2  # for the silence at both ends, which a single word has too
SPEAKING = ("talker.", "predictor.", "codec.", "codes.")  # the files that are in memory meanwhile
WORKING_SHARE = 1.4  # memory when loaded and speaking, over their size


class Qwen3:
    reentrant = False  # its sentences share the talker's steps instead

    def __init__(self, model: Model, settings: Settings) -> None:
        self.config = config_of(model)
        self.sessions = open_sessions(model.folder, settings.threads)
        loaded = sum(file["bytes"] for name, file in model.files.items() if name.startswith(SPEAKING))
        self.memory = int(loaded * WORKING_SHARE)
        self.talker = Talker(self.sessions, self.config, settings.batch_size)
        self.batch = Batch(self.talker, settings.kv_cache_mb * MB)

    def speak(self, utterance: Utterance, report: Report) -> Steps:
        return queued(self._speak(utterance, report))

    def unload(self) -> None:
        self.batch.evict_all()
        self.talker.unload()
        self.sessions.unload()

    def _speak(self, utterance: Utterance, report: Report) -> Steps:
        options: Options = utterance.options
        script = self._script(utterance)
        prompt, codec = self.talker.prompter(script), CodecStream(self.sessions, script.voice)
        lengths = self._lengths(utterance, script, prompt)

        def sequence(random: np.random.Generator) -> Sequence:
            return sequence_for(prompt, Sampler(self.config, lengths, random), lengths.expected)

        def at_speed(samples: Samples) -> Samples:
            speed = utterance.speed
            return samples if speed == 1 else stretch(samples, speed, self.config.sample_rate)

        with Drawing(self.batch, utterance, lengths, sequence, "talker") as drawing:
            yield Step("talker")
            start = 0
            for end in options.chunk_ends() if utterance.speed == 1 else ():  # the stretch takes all at once
                frames = yield from drawing.until(end, None if start else 1)
                if len(frames) < end:
                    break
                yield from sounded("codec", codec.push(frames[start:end]))
                start = end
            may_redraw = start == 0 and not utterance.held_seconds
            frames = yield from drawing.finish(report, may_redraw=may_redraw, may_babble=True)
        yield from sounded("codec", codec.push(frames[start:]), at_speed)

    def _script(self, utterance: Utterance) -> Script:
        segment = utterance.segment
        return Script(
            text=text_of(segment),
            language=LANGUAGES.get(segment.language, "auto"),
            voice=utterance.voice.arrays(),
            instruction=utterance.options.instruct,
        )

    def _lengths(self, utterance: Utterance, script: Script, prompt: Prompt) -> Lengths:
        config, tokens = self.config, len(self.talker.prompter.encode(script.text)) + SPARE_TOKENS
        longest = min(LIMITS.longest_seconds, (config.most_frames + 0.5) / config.frame_rate)
        lengths = lengths_for(utterance, tokens, config.frame_rate, LIMITS._replace(longest_seconds=longest))
        if len(prompt.inputs) + lengths.most > POSITIONS:
            raise TooLarge(
                Message(
                    "The sentence, with its voice's transcript, is more than the model can read.",
                    "prompt_too_long",
                )
            )
        return lengths._replace(least=max(lengths.least, LEAST_FRAMES))


def open_sessions(folder: Path, threads: int) -> Sessions:
    # The graphs are fused as written. Folding their constants would only take time and memory.
    return Sessions(folder, threads, optimise=False)
