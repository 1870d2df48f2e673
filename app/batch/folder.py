"""The output folder: which files are already right, and putting the others in place.

A file is recorded, with its hash, before it takes its name. So one that is there is never made twice, and one
that a power cut tore is found out.
"""

import hashlib
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ...runtime.audio.captions import CAPTION_FORMATS, Captioner
from ...runtime.audio.cues import Cue, cut
from ...runtime.audio.encode import FORMATS, encode_file
from ...runtime.audio.remux import MUXERS, copy_with_tags
from ...runtime.engines import Utterance
from ...runtime.errors import BadInput
from ...runtime.messages import Message, Notify
from ...runtime.speech import Chunk
from ...runtime.system.files import PARTIAL, atomic_write, sha256
from . import format_1
from .fingerprint import fingerprint_of
from .ledger import FORMAT, Audio, Ledger
from .names import STATE, safe_stem
from .outputs import Outputs

SPARE = f"{STATE}/spare-"  # a replaced file waits here until the run ends, in case a later row has its text


class OutputFolder:
    def __init__(
        self,
        path: Path,
        source: str,
        format: str,
        captions: Sequence[str],
        notify: Notify,
        parts: bool = False,
        listed: Iterable[str] = (),
    ) -> None:
        """`parts` are files that will be joined into one. They are kept out of sight, for a later run.

        `listed` are the files that an earlier run said it made, for a ledger that does not know of them.
        """
        self.path, self.format, self.holds_parts = path, format, parts
        self._captions = captions
        self._prefix = f"{STATE}/parts/{safe_stem(source)}/" if parts else ""
        self._swept: set[Path] = set()
        (path / STATE).mkdir(parents=True, exist_ok=True)
        self._ledger = Ledger(path / STATE / "state.sqlite", self._prefix + source, notify)
        self._outputs = Outputs(path, self._ledger, notify)
        self._path = self._outputs.path
        if self._ledger.found_format < FORMAT:
            self._upgrade(listed)
        self.is_old = self._ledger.has_old_fingerprints()
        self.voices = self._ledger.voices()  # chosen for each role; `reuse` keeps any new ones
        self._sweep(path)

    def name_for(self, stem: str) -> str:
        return self._prefix + stem + FORMATS[self.format].suffix

    def find(self, name: str) -> tuple[Path, Audio]:
        """A file that this run has made or kept."""
        audio = self._ledger.get(name)
        assert audio
        return self._path(name), audio

    def fingerprint(self, utterances: Sequence[Utterance], sample_rate: int, rate: int) -> str:
        fingerprint = fingerprint_of(utterances, sample_rate, self.format, rate)
        if self.is_old:
            format_1.renew(self._ledger, fingerprint, utterances, sample_rate, self.format, rate)
        return fingerprint

    def check_free(self, name: str, captions: Iterable[str]) -> None:
        for each in (name, *(_beside(name, kind) for kind in captions)):
            self._outputs.check(each)

    def reuse(self, name: str, fingerprint: str) -> Audio | None:
        """Have the right file at `name` without synthesis, if the folder holds that audio under any name."""
        path = self._path(name)
        self._ledger.keep_voices(self.voices)
        if not self.holds_parts:
            if not path.parent.resolve().is_relative_to(self.path.resolve()):
                raise BadInput("link_leads_out", name=name)
            self.check_free(name, self._captions)
        self._sweep(path.parent)
        audio = self._ledger.get(name)
        if audio and audio.fingerprint == fingerprint and self._is_whole(name, audio):
            self.write_captions(name, audio.cues, self._captions)
            self._ledger.mark_current(name)
            return audio
        while holder := self._ledger.holder(fingerprint):
            other, audio = holder
            if self._is_whole(other, audio):
                self._copy(other, name, audio)
                return audio
            self._ledger.forget(other)
        return None

    def write(
        self,
        name: str,
        fingerprint: str,
        chunks: Iterable[Chunk],
        rates: tuple[int, int],
        warnings: list[Message],
    ) -> Audio:
        """`rates` are the chunks' and the file's. `warnings` may grow until the chunks end."""
        captioner = Captioner()
        with atomic_write(self._path(name), durable=False) as file:
            seconds = encode_file(file, captioner.through(chunks), rates[0], self.format, rates[1])
            cues = list(cut(captioner.cues, captioner.words))
            audio = Audio(fingerprint, _digest(file), seconds, warnings, cues, {})
            self._record(name, audio)
        return audio

    def tag(self, name: str, audio: Audio, tags: dict[str, str]) -> None:
        """Apart from speaking, so that a new title or track number costs no synthesis."""
        if tags != audio.tags and self.format in MUXERS:
            with atomic_write(self._path(name), durable=False) as file:
                copy_with_tags(self._path(name), Path(file.name), self.format, tags)
                self._record(name, audio._replace(sha256=_digest(file), tags=tags))
            self._drop(SPARE + audio.fingerprint)

    @contextmanager
    def joining(self, name: str) -> Iterator[BinaryIO]:
        """The one file that the parts go into."""
        with atomic_write(self._path(name)) as file:
            yield file
            self._outputs.make_way(name, _digest(file))

    def write_captions(self, name: str, cues: list[Cue], kinds: Iterable[str]) -> None:
        for kind in kinds:
            caption, content = _beside(name, kind), CAPTION_FORMATS[kind](cues).encode()
            if not self._path(caption).is_file() or self._path(caption).read_bytes() != content:
                with atomic_write(self._path(caption), durable=False) as file:
                    file.write(content)
                    self._outputs.make_way(caption, _digest(file))

    def tidy(self) -> int:
        """After a whole run, drop files whose audio has a new name. Counts other leftovers, which stay."""
        staying = 0
        for name, twin in self._ledger.leftovers():
            path, audio = self._path(name), self._ledger.get(name)
            if name.startswith(f"{STATE}/") or not path.exists():
                path.unlink(missing_ok=True)
            elif not (twin and audio and self._is_whole(name, audio)):
                staying += 1
                continue
            elif not path.samefile(self._path(twin)):  # where case is ignored, A.wav is the new a.wav
                for each in (*(_beside(name, kind) for kind in self._own_captions(name)), name):
                    self._path(each).unlink(missing_ok=True)
            self._ledger.forget(name)
        return staying

    def close(self) -> None:
        self._ledger.close()

    def _upgrade(self, listed: Iterable[str]) -> None:
        with self._ledger.upgrading() as files:
            for name in listed:
                for each in (name, *(_beside(name, kind) for kind in CAPTION_FORMATS)):
                    if self._path(each).exists():
                        self._ledger.note_output(each, "")
            for name, audio in files:
                self._ledger.note_output(name, audio.sha256)
                for kind, write in CAPTION_FORMATS.items():
                    if self._path(caption := _beside(name, kind)).exists():
                        self._ledger.note_output(
                            caption, hashlib.sha256(write(audio.cues).encode()).hexdigest()
                        )

    def _own_captions(self, name: str) -> list[str]:
        return [kind for kind in CAPTION_FORMATS if self._outputs.is_ours(_beside(name, kind))]

    def _copy(self, other: str, name: str, audio: Audio) -> None:
        with atomic_write(self._path(name), durable=False) as file, self._path(other).open("rb") as original:
            shutil.copyfileobj(original, file)
            file.flush()
            self._record(name, audio)
        if other.startswith(SPARE):
            self._drop(other)

    def _drop(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)
        self._ledger.forget(name)

    def _sweep(self, folder: Path) -> None:
        """Remove what a killed run left half written."""
        if folder not in self._swept:
            self._swept.add(folder)
            for abandoned in folder.glob(f".{'[0-9a-f]' * 16}{PARTIAL}"):
                abandoned.unlink()

    def _record(self, name: str, audio: Audio) -> None:
        """The last step before new audio takes its name."""
        path, earlier = self._path(name), self._ledger.get(name)
        # Captions from an earlier run must not outlive their audio.
        stale = self._own_captions(name) if earlier else []
        if earlier and earlier != audio and self._is_whole(name, earlier):
            self._ledger.put(SPARE + earlier.fingerprint, earlier)
            path.replace(self._path(SPARE + earlier.fingerprint))
        if not self.holds_parts:
            self._outputs.make_way(name, audio.sha256)
        self.write_captions(name, audio.cues, {*self._captions, *stale})
        self._ledger.put(name, audio)
        self._ledger.mark_current(name)

    def _is_whole(self, name: str, audio: Audio) -> bool:
        path = self._path(name)
        return path.is_file() and sha256(path) == audio.sha256


def _beside(name: str, kind: str) -> str:
    return f"{name.rpartition('.')[0]}.{kind}"


def _digest(file: BinaryIO) -> str:
    file.flush()
    return sha256(Path(file.name))
