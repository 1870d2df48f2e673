"""Our own speaking routes: a whole file behind a URL, or audio as it is made."""

import base64
from collections.abc import Iterator
from typing import Literal

from fastapi import Request as HttpRequest
from fastapi import Response
from pydantic import BaseModel, Field

from ...runtime.audio.encode import FORMATS, output_rate, pcm16
from ...runtime.errors import BadInput
from ...runtime.request import FASTEST, SLOWEST, Request
from ...runtime.scheduling.stream import Stream
from ...runtime.settings import QUALITY_STEPS
from ...runtime.speech import Chunk
from .bodies import Body, json_router
from .errors import our_shape, to_json
from .recordings import Recording, Recordings
from .speaking import StreamedSpeech, Wire, after_first_audio, speak, speech_headers, streamed_audio

NDJSON = "application/x-ndjson"
AUDIO_TYPES: dict[str, dict[str, object]] = {format.media_type: {} for format in FORMATS.values()}

router = json_router()


class SpeechBody(Body):
    text: str = Field(examples=["Hello there."])
    speaker: str = Field("", description="MODEL/NAME, NAME, or a role such as female_zh", examples=["female"])
    voice: str = Field("", description="Another name for speaker", examples=[""])
    language: str = Field("auto", examples=["auto", "en"])
    speed: float = Field(1.0, json_schema_extra={"minimum": SLOWEST, "maximum": FASTEST})
    seed: int = Field(0, json_schema_extra={"minimum": 0})
    quality: str = Field("", json_schema_extra={"enum": ["", *QUALITY_STEPS]})
    instruct: str = Field("", description="How to speak, for voices that follow instructions", examples=[""])
    format: str = Field("wav", json_schema_extra={"enum": list(FORMATS)})
    sample_rate: int | None = Field(None, examples=[16_000])

    def request(self, *, streamed: bool) -> Request:
        if self.speaker and self.voice and self.speaker != self.voice:
            raise BadInput("speaker and voice mean the same, and differ here. Send one.", field="voice")
        return Request(
            self.text,
            self.speaker or self.voice or None,
            self.language or "auto",
            self.speed,
            self.seed,
            self.quality.lower() or None,
            self.instruct or None,
            streamed=streamed,
        )

    @property
    def format_name(self) -> str:
        return self.format.lower() or "wav"


class Sentence(BaseModel):
    start: float
    end: float
    text: str


class SpeechReply(BaseModel):
    status: Literal["success"]
    audio_url: str
    voice: str
    duration: float
    cached: bool
    warnings: list[str]
    sentences: list[Sentence]
    srt_url: str
    vtt_url: str


@router.post("/api/tts")
@router.post("/tts")
async def tts(http: HttpRequest, body: SpeechBody) -> SpeechReply:
    """Speak the text into a file, and reply with its URL."""
    recordings: Recordings = http.app.state.recordings

    def record(stream: Stream) -> SpeechReply:
        return _reply(
            body, stream, recordings.save(stream, stream.sample_rate, body.format_name, body.sample_rate)
        )

    return await speak(http, body.request(streamed=False), record)


@router.post(
    "/api/tts/stream", response_class=Response, responses={200: {"content": AUDIO_TYPES | {NDJSON: {}}}}
)
async def tts_stream(http: HttpRequest, body: SpeechBody) -> Response:
    """Audio as it is made; or, to a client that accepts application/x-ndjson, JSON lines that carry it."""
    request = body.request(streamed=True)
    if NDJSON not in http.headers.get("accept", "").lower():
        return streamed_audio(request, body.format_name, body.sample_rate, body.notes())
    recordings: Recordings = http.app.state.recordings

    def write(stream: Stream, wire: Wire) -> None:
        rate = output_rate(body.format_name, stream.sample_rate, body.sample_rate)
        chunks = after_first_audio(stream)
        wire.start(NDJSON, speech_headers(stream, stream.sample_rate, body.notes()))
        wire.send(_line("start", {"voice": stream.voice, "sample_rate": stream.sample_rate}))
        recording = recordings.save(_sending(chunks, wire), stream.sample_rate, body.format_name, rate)
        wire.send(_line("done", _reply(body, stream, recording).model_dump()))

    return StreamedSpeech(request, write, lambda error: _line("error", our_shape(error)))


def _sending(chunks: Iterator[Chunk], wire: Wire) -> Iterator[Chunk]:
    for chunk in chunks:
        pcm = base64.b64encode(pcm16(chunk.samples)).decode()
        wire.send(
            _line("audio", {"sentence": chunk.sentence, "text": chunk.text and chunk.source, "pcm": pcm})
        )
        yield chunk


def _line(kind: str, fields: dict[str, object]) -> bytes:
    return to_json({"type": kind, **fields}) + b"\n"


def _reply(body: SpeechBody, stream: Stream, recording: Recording) -> SpeechReply:
    return SpeechReply(
        status="success",
        audio_url=recording.url(recording.format),
        voice=stream.voice,
        duration=recording.duration,
        cached=stream.cached,
        warnings=[*body.notes(), *stream.warnings],
        sentences=[Sentence(**cue._asdict()) for cue in recording.cues],
        srt_url=recording.url("srt"),
        vtt_url=recording.url("vtt"),
    )
