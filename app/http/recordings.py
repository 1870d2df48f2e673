"""The audio behind audio_url, and its captions: files in a bounded folder that replicas may share."""

import json
import os
import re
import secrets
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fastapi import APIRouter, Request, Response
from starlette.responses import FileResponse
from starlette.types import Receive, Scope, Send

from ...runtime.audio.captions import CAPTION_FORMATS, Captioner, Cue
from ...runtime.audio.codecs import Sink
from ...runtime.audio.decode import read_back
from ...runtime.audio.encode import FORMATS, Encoder, output_rate, write_audio
from ...runtime.errors import Damaged, NotFound
from ...runtime.settings import Settings
from ...runtime.speech import Chunk, Word
from ...runtime.system.bounded_folder import BoundedFolder
from ...runtime.system.files import atomic_write
from ...runtime.system.machine import MB
from ...runtime.threads import in_thread
from ...runtime.validation import parsed

FORMAT = 1
NAME = re.compile(r"([0-9a-f]{32})\.([a-z0-9]+)")
CAPTION_TYPES = {"srt": "application/x-subrip; charset=utf-8", "vtt": "text/vtt; charset=utf-8"}

router = APIRouter()


class Recording(NamedTuple):
    token: str
    format: str
    sample_rate: int
    duration: float
    cues: list[Cue]
    words: list[Word]
    size: int  # bytes

    def url(self, format: str) -> str:
        return f"/static/{self.token}.{format}"


class Recordings:
    """Each is TOKEN.json, which describes it, beside TOKEN.FORMAT for each format asked for so far."""

    def __init__(self, settings: Settings) -> None:
        self.folder = BoundedFolder(
            settings.data / "audio", settings.audio_disk_mb * MB, settings.audio_minutes * 60
        )
        self._converting = threading.Lock()  # needs no key, so it never gets more than one core

    def record(
        self, chunks: Iterable[Chunk], source_rate: int, format: str, rate: int | None
    ) -> Iterator[Chunk | Recording]:
        """Each chunk as it is written, and last the recording."""
        rate = output_rate(format, source_rate, rate)
        token, captioner = secrets.token_hex(16), Captioner()
        audio = self._path(token, format)
        with (
            atomic_write(audio, durable=False) as out,
            Encoder(Sink(out), format, source_rate, rate) as encoder,
        ):
            for chunk in captioner.through(chunks):
                encoder.write(chunk.samples)
                yield chunk
        cues = [Cue(round(start, 3), round(end, 3), text) for start, end, text in captioner.cues]
        recording = Recording(
            token, format, rate, round(encoder.seconds, 3), cues, captioner.words, audio.stat().st_size
        )
        try:
            with atomic_write(self._path(token, "json"), durable=False) as file:
                size = file.write(json.dumps({"format": FORMAT, "recording": recording._asdict()}).encode())
        except BaseException:
            audio.unlink(missing_ok=True)
            raise
        self.folder.added(size + recording.size)
        yield recording

    def save(self, chunks: Iterable[Chunk], source_rate: int, format: str, rate: int | None) -> Recording:
        made = self.record(chunks, source_rate, format, rate)
        return next(each for each in made if isinstance(each, Recording))

    def describe(self, token: str) -> Recording:
        path = self._fresh(token, "json")
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads(path.read_bytes())
            if stored["format"] == FORMAT:
                return parsed(Recording, stored["recording"])
        raise self.gone()

    def audio(self, token: str, format: str, wanted: str) -> Path:
        """The file of a recording, in the wanted format."""
        source, recording = self._fresh(token, format), self.describe(token)
        if format == recording.format and source.stat().st_size < recording.size:  # by a power cut
            raise self.gone()
        if wanted == format:
            return source
        output_rate(wanted, 16_000)  # an unknown format is refused before it names a file
        target = self._path(token, wanted)
        with self._converting:
            if not target.exists():
                made = source.stat()
                rate = recording.sample_rate
                blocks = read_back(
                    self._fresh(token, recording.format), recording.format, rate, recording.duration
                )
                chunks = (Chunk(block, rate, "", "", 0) for block in blocks)
                write_audio(target, chunks, rate, wanted, durable=False)
                self.folder.added(target.stat().st_size)
                os.utime(target, ns=(made.st_atime_ns, made.st_mtime_ns))  # it expires with its source
        return target

    def gone(self) -> NotFound:
        return NotFound("audio_gone", minutes=self.folder.lifetime / 60)

    def _fresh(self, token: str, suffix: str) -> Path:
        path = self._path(token, suffix)
        with suppress(OSError):
            if time.time() - path.stat().st_mtime <= self.folder.lifetime:
                return path
        raise self.gone()

    def _path(self, token: str, suffix: str) -> Path:
        return self.folder.path / f"{token}.{suffix}"


class AudioFile(FileResponse):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        except (RuntimeError, FileNotFoundError):  # which of the two depends on Starlette's version
            if Path(self.path).exists():
                raise
            raise scope["app"].state.recordings.gone() from None


@router.head("/static/{name}", include_in_schema=False)
@router.get("/static/{name}", response_class=Response)
async def recording(http: Request, name: str, format: str | None = None) -> Response:
    """An audio_url, srt_url or vtt_url. `format` gives the same audio in another format."""
    recordings: Recordings = http.app.state.recordings

    def respond() -> Response:
        match = NAME.fullmatch(name)
        token, suffix = match.groups() if match else ("", "")
        headers = {"Cache-Control": "private, no-cache"}
        if suffix in CAPTION_FORMATS:
            described = recordings.describe(token)
            captions = CAPTION_FORMATS[suffix](described.cues, described.words)
            return Response(captions, headers=headers, media_type=CAPTION_TYPES[suffix])
        if suffix not in FORMATS:
            raise recordings.gone()
        wanted = (format or suffix).lower()
        path = recordings.audio(token, suffix, wanted)
        return AudioFile(path, headers=headers, media_type=FORMATS[wanted].media_type)

    try:
        return await in_thread(respond)
    except (FileNotFoundError, Damaged):  # dropped just now to make room, or cut short
        raise recordings.gone() from None
