"""What the talker is given for an utterance. Each position is a text part plus a codec part."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import BadInput
from ...inference.bpe import Bpe
from ...inference.decoder import Floats
from ...inference.tables import Table
from ...text import Segment
from ...voices.voice import Arrays
from .config import Config

Codes = NDArray[np.int64]  # the last axis is a frame's codebooks


@dataclass(frozen=True)
class Script:
    """`voice` may hold a `speaker` vector, a `dialect` id, and a clip's `transcript` tokens and `codes`."""

    text: str
    language: str  # as the checkpoint names it, or "auto"
    voice: Arrays
    instruction: str = ""
    # A token a frame, not all before the first. It is reported to rush a clone, so it is for `trace`.
    streaming_text: bool = False


class Prompt(NamedTuple):
    inputs: Floats  # before the first draw
    trailing: Floats  # the text part beside each frame that is fed back; the last serves for all later ones

    @property
    def length(self) -> int:
        return len(self.inputs)


def text_of(segment: Segment) -> str:
    return "".join(run.written or run.text for run in segment.runs).strip()  # it reads kanji itself


class Prompter:
    def __init__(self, folder: Path, config: Config) -> None:
        self._config = config
        self.encode = Bpe(folder / "bpe.npz").encode
        self._text, self._codes = Table(folder / "text.npy"), Table(folder / "codes.npy")
        self._offsets = np.append(
            0, config.talker_codes + config.codebook_size * np.arange(config.codebooks - 1)
        )

    def embed(self, frames: Codes) -> Floats:
        """The sum of each frame's codes' rows."""
        summed: Floats = self._codes[frames + self._offsets].sum(axis=-2)
        return summed

    def __call__(self, script: Script) -> Prompt:
        ids, voice = self._config.text_ids, script.voice
        pad, bos, eos = self._text[[ids["tts_pad"], ids["tts_bos"], ids["tts_eos"]]]
        codec_pad, codec_bos = self._tags("pad", "bos")
        opening = [self._text[self._roles(script.instruction)], pad + self._language(script)]
        opening += [pad + self._speaker(voice)] if "speaker" in voice else []
        opening.append(bos + codec_pad)
        text = np.vstack([self._text[[*voice.get("transcript", ()), *self.encode(script.text)]], eos])
        sound = np.vstack([codec_bos, *(self.embed(voice["codes"]) if "codes" in voice else ())])
        if not script.streaming_text:
            return Prompt(np.vstack([*opening, text + codec_pad, sound + pad]), pad[None])
        text = np.vstack([text, *[pad] * max(1, len(sound) + 1 - len(text))])
        return Prompt(np.vstack([*opening, sound + text[: len(sound)]]), text[len(sound) :])

    def _roles(self, instruction: str) -> list[int]:
        start, end = (self._config.text_ids[name] for name in ("im_start", "im_end"))
        newline = self.encode("\n")
        user = [start, *self.encode("user"), *newline, *self.encode(instruction), end, *newline]
        return [*(user if instruction else ()), start, *self.encode("assistant"), *newline]

    def _language(self, script: Script) -> Floats:
        language = self._config.language_ids.get(script.language)
        if script.language in ("chinese", "auto") and "dialect" in script.voice:
            language = int(script.voice["dialect"])
        if language is None:
            return self._tags("nothink", "think_bos", "think_eos")
        return np.vstack([self._tags("think", "think_bos"), self._codes[language], self._tags("think_eos")])

    def _speaker(self, voice: Arrays) -> Floats:
        if voice["speaker"].shape != (self._config.width,):
            raise BadInput("voice_misfit", field="voice")
        return voice["speaker"]

    def _tags(self, *names: str) -> Floats:
        return self._codes[[self._config.tag_ids[name] for name in names]]
