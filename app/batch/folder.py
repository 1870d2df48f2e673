"""The output folder: which files are already right, and putting the others in place.

A file is recorded, with its hash, before it takes its name. So one that is there is never made twice, and one
that a power cut tore is found out.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...runtime.audio.captions import CAPTION_FORMATS, Captioner
from ...runtime.audio.encode import FORMATS, encode_file
from ...runtime.errors import BadInput
from ...runtime.speech import Chunk
from ...runtime.system.files import PARTIAL, atomic_write, sha256
from .item import Notify
from .ledger import Audio, Ledger

STATE = ".batch"
SPARE = f"{STATE}/spare-"  # a replaced file waits here until the run ends, in case a later row has its text


class OutputFolder:
    def __init__(self, path: Path, source: str, format: str, captions: Sequence[str], notify: Notify) -> None:
        self.path, self.format = path, format
        self._captions = captions
        (path / STATE).mkdir(parents=True, exist_ok=True)
        self._ledger = Ledger(path / STATE / "state.sqlite", source, notify)
        for abandoned in path.glob(f".{'[0-9a-f]' * 16}{PARTIAL}"):
            abandoned.unlink()

    def name_for(self, stem: str) -> str:
        return stem + FORMATS[self.format].suffix

    def reuse(self, name: str, fingerprint: str) -> Audio | None:
        """Have the right file at `name` without synthesis, if the folder holds that audio under any name."""
        if self._path(name).is_dir():
            raise BadInput(f"A folder named {name} is in the way.")
        audio = self._ledger.get(name)
        if audio and audio.fingerprint == fingerprint and self._is_whole(name, audio):
            self._write_captions(name, audio, self._captions)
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
        warnings: list[str],
    ) -> Audio:
        """`rates` are the chunks' and the file's. `warnings` may grow until the chunks end."""
        captioner = Captioner()
        with atomic_write(self._path(name), durable=False) as file:
            seconds = encode_file(file, captioner.through(chunks), rates[0], self.format, rates[1])
            file.seek(0)
            digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
            audio = Audio(fingerprint, digest, seconds, warnings, captioner.cues)
            self._record(name, audio)
        return audio

    def tidy(self) -> int:
        """After a whole run, drop files whose audio has a new name. Counts other leftovers, which stay."""
        staying = 0
        for name, twin in self._ledger.leftovers():
            path, audio = self._path(name), self._ledger.get(name)
            if name.startswith(SPARE) or not path.exists():
                path.unlink(missing_ok=True)
            elif not (twin and audio and self._is_whole(name, audio)):
                staying += 1
                continue
            elif not path.samefile(self._path(twin)):  # where case is ignored, A.wav is the new a.wav
                for each in (*(path.with_suffix(f".{kind}") for kind in CAPTION_FORMATS), path):
                    each.unlink(missing_ok=True)
            self._ledger.forget(name)
        return staying

    def close(self) -> None:
        self._ledger.close()

    def _copy(self, other: str, name: str, audio: Audio) -> None:
        with atomic_write(self._path(name), durable=False) as file, self._path(other).open("rb") as original:
            shutil.copyfileobj(original, file)
            file.flush()
            self._record(name, audio)
        if other.startswith(SPARE):
            self._path(other).unlink()
            self._ledger.forget(other)

    def _record(self, name: str, audio: Audio) -> None:
        """The last step before new audio takes its name."""
        path, earlier = self._path(name), self._ledger.get(name)
        # Captions from an earlier run must not outlive their audio.
        stale = [kind for kind in CAPTION_FORMATS if earlier and path.with_suffix(f".{kind}").exists()]
        if earlier and earlier.fingerprint != audio.fingerprint and self._is_whole(name, earlier):
            self._ledger.put(SPARE + earlier.fingerprint, earlier)
            path.replace(self._path(SPARE + earlier.fingerprint))
        self._write_captions(name, audio, {*self._captions, *stale})
        self._ledger.put(name, audio)
        self._ledger.mark_current(name)

    def _write_captions(self, name: str, audio: Audio, kinds: Iterable[str]) -> None:
        for kind in kinds:
            path, content = (
                self._path(name).with_suffix(f".{kind}"),
                CAPTION_FORMATS[kind](audio.cues).encode(),
            )
            if not path.is_file() or path.read_bytes() != content:
                with atomic_write(path, durable=False) as file:
                    file.write(content)

    def _is_whole(self, name: str, audio: Audio) -> bool:
        path = self._path(name)
        return path.is_file() and sha256(path) == audio.sha256

    def _path(self, name: str) -> Path:
        # In UTF-8 whatever the locale, which under cron may be ASCII.
        return self.path / os.fsdecode(name.encode())
