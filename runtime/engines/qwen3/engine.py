"""A sentence through the talker, the predictor and the codec."""

from pathlib import Path

import numpy as np

from ...audio.pace import stretch
from ...errors import TooLarge
from ...inference.batching import Batch
from ...inference.lengths import Lengths, Limits, length_warnings, lengths_for
from ...inference.sessions import Sessions
from ...messages import Message
from ...models import Model
from ...settings import Settings
from ...system.machine import MB
from .. import Report, Step, Steps, Utterance
from .codec import CodecStream
from .config import LANGUAGES, POSITIONS, config_of
from .options import Options
from .prompt import Codes, Prompt, Script
from .sampling import LEAST_FRAMES, Sampler
from .talker import Sequence, Talker, sequence_for

FIRST_DRAW, SECOND_DRAW = range(2)  # each has random numbers of its own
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
        steps = self._speak(utterance, report)
        next(steps)  # queues it, so that other sentences' steps may carry it along
        return steps

    def unload(self) -> None:
        self.batch.evict_all()
        self.talker.unload()
        self.sessions.unload()

    def _speak(self, utterance: Utterance, report: Report) -> Steps:
        options: Options = utterance.options
        script = self._script(utterance)
        prompt, codec = self.talker.prompter(script), CodecStream(self.sessions, script.voice)
        lengths = self._lengths(utterance, script, prompt)
        sequence = self._queue(utterance, prompt, lengths, FIRST_DRAW)
        try:
            yield Step("talker")
            start = 0
            for end in options.chunk_ends() if utterance.speed == 1 else ():  # the stretch takes all at once
                yield from self._draw(sequence, end, alone=start == 0)
                if len(sequence.tokens) < end:
                    break
                yield from self._sound(codec, sequence.tokens[start:end], utterance.speed)
                start = end
            yield from self._draw(sequence, lengths.most + 1)
            frames, report.batch_size = sequence.tokens, sequence.batch_size
            if start == 0 and not utterance.held_seconds and not _is_plausible(frames, lengths):
                sequence = self._queue(utterance, prompt, lengths, SECOND_DRAW)
                yield from self._draw(sequence, lengths.most + 1)
                frames = max(
                    frames, sequence.tokens, key=lambda each: (_is_plausible(each, lengths), len(each))
                )
        finally:
            self.batch.discard(sequence)
        report.warnings += length_warnings(utterance.segment.text, len(frames), lengths)
        yield from self._sound(codec, frames[start:], utterance.speed)

    def _script(self, utterance: Utterance) -> Script:
        segment = utterance.segment
        return Script(
            text="".join(run.written or run.text for run in segment.runs).strip(),  # it reads kanji itself
            language=LANGUAGES.get(segment.language, "auto"),
            voice=utterance.voice.arrays(),
            instruction=utterance.options.instruct,
            streaming_text=self.config.variant == "base",  # as the official code has it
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

    def _queue(self, utterance: Utterance, prompt: Prompt, lengths: Lengths, purpose: int) -> Sequence:
        sequence = sequence_for(
            prompt, Sampler(self.config, lengths, utterance.random(purpose)), lengths.expected
        )
        self.batch.add(sequence)
        return sequence

    def _draw(self, sequence: Sequence, count: int, *, alone: bool = False) -> Steps:
        while len(sequence.tokens) < count and not sequence.ended:
            self.batch.step(sequence, alone=alone)
            yield Step("talker")

    def _sound(self, codec: CodecStream, frames: list[Codes], speed: float) -> Steps:
        pieces = []
        for piece in codec.push(frames):
            pieces.append(piece)
            yield Step("codec")
        if pieces:
            samples = np.concatenate(pieces)
            yield Step("codec", samples if speed == 1 else stretch(samples, speed, self.config.sample_rate))


def open_sessions(folder: Path, threads: int) -> Sessions:
    # The graphs are fused as written. Folding their constants would only take time and memory.
    return Sessions(folder, threads, optimise=False)


def _is_plausible(frames: list[Codes], lengths: Lengths) -> bool:
    return lengths.plausible <= len(frames) < lengths.most
