"""The sentences that a batch has spoken, kept without loss, and what each row is made of.

They are plain files, so that a server can read them while the batch runs.
"""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from ...runtime.audio.decode import decode_flac
from ...runtime.audio.encode import encode_file
from ...runtime.messages import Message, Note, noted, notes
from ...runtime.options import SpeechOptions
from ...runtime.request import Request
from ...runtime.speech import Chunk, Word
from ...runtime.system.files import atomic_write, checked, with_checksum
from .corrections import Correction, CorrectionFile
from .names import STATE, safe_stem


class Sentence(BaseModel):
    correction: Correction  # which also says which sentence it is
    options: SpeechOptions  # its own voice, speed and volume, and its row's other options
    keys: list[str] = []  # of its audio: one, unless it has been reworded
    pause: float = 0.0  # seconds after it
    warnings: list[Note] = []

    def request(self, correction: Correction, **others: object) -> Request:
        """For it alone."""
        seed = (self.options.seed + correction.take) % 2**63
        return Request.of(self.options, correction.words, seed=seed, **others)


class Transcript(BaseModel):
    number: int
    title: str
    speaker: str
    label: str
    sentences: list[Sentence]


class SentenceFolder:
    def __init__(self, output: Path, source: str) -> None:
        """`source` names the input, since several may share a folder."""
        self.path = output / STATE / "sentences" / safe_stem(source)
        self.corrections = CorrectionFile(self.path / "corrections.json")

    def keep(self, key: str, chunk: Chunk) -> None:
        encode_file(audio := io.BytesIO(), [chunk], chunk.sample_rate, "flac")
        about = [chunk.sample_rate, chunk.text, chunk.source, chunk.words, notes(chunk.warnings)]
        body = json.dumps(about).encode() + b"\n" + audio.getvalue()
        with atomic_write(self._audio(key), durable=False) as file:  # the checksum finds a torn one
            file.write(with_checksum(body))

    def has(self, key: str) -> bool:
        return bool(self._body(key))

    def chunk(self, key: str, sentence: int = 0) -> Chunk | None:
        about, _, audio = self._body(key).partition(b"\n")
        if not audio:
            return None
        rate, text, source, words, warnings = json.loads(about)
        samples = np.divide(decode_flac(audio), 32767, dtype=np.float32)
        return Chunk(
            samples,
            rate,
            text,
            source,
            sentence,
            tuple(Word(*each) for each in words),
            tuple(map(noted, warnings)),
        )

    def warnings(self, key: str) -> list[Message]:
        """From its first line alone, since every run asks this of every sentence in the book."""
        with suppress(FileNotFoundError, ValueError), self._audio(key).open("rb") as file:
            file.seek(len(with_checksum(b"")))
            return list(map(noted, json.loads(file.readline())[-1]))
        return []

    def transcript(self, number: int) -> Transcript | None:
        with suppress(OSError, ValueError):
            return Transcript(**json.loads((self.path / "rows" / f"{number}.json").read_bytes()))
        return None

    def transcripts(self, first: int = 1) -> Iterator[Transcript]:
        numbers = sorted(int(path.stem) for path in self.path.glob("rows/[0-9]*.json"))
        return filter(None, (self.transcript(number) for number in numbers if number >= first))

    def write(self, transcript: Transcript) -> None:
        if transcript != self.transcript(transcript.number):
            with atomic_write(self.path / "rows" / f"{transcript.number}.json", durable=False) as file:
                file.write(json.dumps(transcript.model_dump(exclude_defaults=True)).encode())

    def tidy(self, count: int) -> None:
        """After all `count` rows have been made, drop what none of them uses."""
        for path in self.path.glob("rows/*"):
            if not (path.stem.isdecimal() and int(path.stem) <= count):
                path.unlink()
        unused = set(self.path.glob("audio/?/*"))
        for row in self.transcripts():
            unused.difference_update(self._audio(key) for sentence in row.sentences for key in sentence.keys)
        for path in unused:
            path.unlink()

    def _audio(self, key: str) -> Path:
        return self.path / "audio" / key[:1] / key

    def _body(self, key: str) -> bytes:
        with suppress(FileNotFoundError):
            return checked(self._audio(key).read_bytes())
        return b""
