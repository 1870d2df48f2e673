"""Sentences going through the stages, for the self-check. The talker's reference fixes what follows."""

from pathlib import Path

import numpy as np

from ...runtime.engines.qwen3.codec import CodecStream
from ...runtime.engines.qwen3.config import Config
from ...runtime.engines.qwen3.enrolment import speaker_mel, speaker_vector
from ...runtime.engines.qwen3.prompt import Codes, Prompt, Prompter, Script
from ...runtime.engines.qwen3.sampling import Sampler
from ...runtime.engines.qwen3.talker import Talker
from ...runtime.inference.lengths import Lengths
from ...runtime.inference.sessions import Sessions, open_sessions
from ...runtime.voices.voice import Arrays
from ..graphs.matmul import Floats

SENTENCES = {"chinese": "今天下午可能会下雨。", "english": "The train leaves from platform nine."}
FRAMES = 16  # drawn for each sentence


class Probes:
    def __init__(self, target: Path, config: Config, voices: list[Arrays]) -> None:
        """`target` holds the tables, a predictor to draw with, and a Base model's codec and encoders."""
        self._target, self._config, self._prompter = target, config, Prompter(target, config)
        self._prompts = [
            self._prompter(Script(text, language, voice))
            for (language, text), voice in zip(SENTENCES.items(), (voices[0], voices[-1]), strict=True)
        ]
        count = len(SENTENCES) + (config.variant == "base")
        self._frames: list[list[Codes]] = [[] for _ in range(count)]
        self._hidden: list[list[Floats]] = [[] for _ in range(count)]

    def talker(self, folder: Path) -> list[Arrays]:
        talker, drawing = (Talker(open_sessions(each), self._config) for each in (folder, self._target))
        sampler = Sampler(self._config, Lengths(FRAMES, FRAMES, FRAMES, FRAMES), np.random.default_rng(0))
        outputs: list[Arrays] = []
        for probe, (frames, kept) in enumerate(zip(self._frames, self._hidden, strict=True)):
            if probe == len(self._prompts):
                self._prompts.append(self._clone())
            talker.cache.clear()
            talker.cache.lengths.append(0)
            prompt, seen = self._prompts[probe], []
            inputs = prompt.inputs
            for number in range(FRAMES):
                hidden, logits = talker.decoder.prefill(inputs, 0)
                seen.append((hidden, logits[: self._config.codebook_size]))
                if number == len(frames):
                    begun, uniforms = sampler(logits, frames) or ((), ())
                    frames.append(
                        drawing.predict(hidden[None], np.array([begun]), np.array([uniforms]))[0][0]
                    )
                    kept.append(hidden)
                inputs = self._prompter.embed(frames[number]) + prompt.trailing
            states, scores = map(np.array, zip(*seen, strict=True))
            outputs.append({"hidden": states, "logits": _centred(scores)})
        return outputs

    def predictor(self, folder: Path) -> list[Arrays]:
        talker = Talker(open_sessions(folder), self._config)
        uniforms = np.zeros((FRAMES, self._config.codebooks - 1), np.float32)
        # Each pass is judged alone, since an outlier may be at one position only.
        return [
            {"code_logits": _centred(logits)}
            for hidden, frames in zip(self._hidden, self._frames, strict=True)
            for logits in talker.predict(np.array(hidden), np.array(frames), uniforms)[1]
        ]

    def codec(self, folder: Path) -> list[Arrays]:
        sessions = open_sessions(folder)
        return [{"wave": _wave(sessions, frames)} for frames in self._frames]

    def _clone(self) -> Prompt:
        """A Base model speaks only clones. Its own first sentence stands for the clip."""
        (_, transcript), (language, text) = SENTENCES.items()
        sessions, clip = open_sessions(self._target), self._frames[0]
        speaker = speaker_vector(sessions, speaker_mel(_wave(sessions, clip), self._config.sample_rate))
        sessions.unload()
        words = np.array(self._prompter.encode(transcript))
        voice = {"speaker": speaker, "transcript": words, "codes": np.array(clip)}
        return self._prompter(Script(text, language, voice))


def _wave(sessions: Sessions, frames: list[Codes]) -> Floats:
    return np.concatenate(list(CodecStream(sessions, {}).push(frames)))


def _centred(logits: Floats) -> Floats:
    """An offset changes no draw."""
    return np.asarray(logits - logits.mean(axis=-1, keepdims=True))
