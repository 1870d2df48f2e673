"""Our own speaking routes: a whole file behind a URL, or audio as it is made."""

import base64
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from fastapi import Request as HttpRequest
from fastapi import Response
from pydantic import BaseModel, Field

from ...runtime.audio.encode import FORMATS, output_rate, pcm16
from ...runtime.errors import BadInput, SpeechError
from ...runtime.messages import notes
from ...runtime.request import FASTEST, LOUDEST, SLOWEST, Request
from ...runtime.scheduling.stream import Stream
from ...runtime.settings import QUALITY_STEPS
from ...runtime.speech import Chunk, words_of
from .bodies import Body, json_router
from .errors import our_shape, to_json
from .recordings import AudioFile, Recordings
from .speaking import StreamedSpeech, Wire, after_first_audio, speak, speech_headers, streamed_audio

NDJSON = "application/x-ndjson"
AUDIO_TYPES: dict[str, dict[str, object]] = {format.media_type: {} for format in FORMATS.values()}

Event = dict[str, object]

router = json_router()


class Options(Body):
    speaker: str = Field("", description="MODEL/NAME, NAME, or a role such as female_zh", examples=["female"])
    voice: str = Field("", description="Another name for speaker", examples=[""])
    dialogue_voice: str = Field("", description="Who reads speech in quotation marks", examples=[""])
    language: str = Field("auto", examples=["auto", "en"])
    speed: float = Field(1.0, json_schema_extra={"minimum": SLOWEST, "maximum": FASTEST})
    volume: float = Field(1.0, json_schema_extra={"minimum": 0, "maximum": LOUDEST})
    seed: int = Field(0, json_schema_extra={"minimum": 0})
    quality: str = Field("", json_schema_extra={"enum": ["", *QUALITY_STEPS]})
    instruct: str = Field("", description="How to speak, for voices that follow instructions", examples=[""])
    format: str = Field("wav", json_schema_extra={"enum": list(FORMATS)})
    sample_rate: int | None = Field(None, examples=[16_000])

    def request(self, text: str | Iterable[str], *, streamed: bool) -> Request:
        if self.speaker and self.voice and self.speaker != self.voice:
            raise BadInput("speaker and voice mean the same, and differ here. Send one.", field="voice")
        return Request(
            text,
            self.speaker or self.voice or None,
            self.language or "auto",
            self.speed,
            self.seed,
            self.quality.lower() or None,
            self.instruct or None,
            streamed=streamed,
            volume=self.volume,
            dialogue_voice=self.dialogue_voice or None,
        )

    @property
    def format_name(self) -> str:
        return self.format.lower() or "wav"


class SpeechBody(Options):
    text: str = Field(examples=["Hello there."])


class Span(BaseModel):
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
    notes: list[dict[str, object]] = Field(description="The warnings, each with a reason and values")
    sentences: list[Span]
    words: list[Span]
    srt_url: str
    vtt_url: str


@router.post("/api/tts")
@router.post("/tts")
async def tts(http: HttpRequest, body: SpeechBody) -> SpeechReply:
    """Speak the text into a file, and reply with its URL."""
    recordings: Recordings = http.app.state.recordings

    return await speak(
        http,
        body.request(body.text, streamed=False),
        lambda stream: _record(body, stream, stream, recordings),
    )


@router.post("/api/tts/file", response_class=Response, responses={200: {"content": AUDIO_TYPES}})
async def tts_file(http: HttpRequest, body: SpeechBody) -> Response:
    """Speak the text, and reply with the whole file. Unlike a stream's, its header states its length."""
    recordings: Recordings = http.app.state.recordings

    def respond(stream: Stream) -> Response:
        made = recordings.save(stream, stream.sample_rate, body.format_name, body.sample_rate)
        return AudioFile(
            recordings.audio(made.token, made.format, made.format),
            headers=speech_headers(stream, made.sample_rate, body.notes()),
            media_type=FORMATS[made.format].media_type,
        )

    return await speak(http, body.request(body.text, streamed=False), respond)


@router.post(
    "/api/tts/stream", response_class=Response, responses={200: {"content": AUDIO_TYPES | {NDJSON: {}}}}
)
async def tts_stream(http: HttpRequest, body: SpeechBody) -> Response:
    """Audio as it is made; or, to a client that accepts application/x-ndjson, JSON lines that carry it."""
    request = body.request(body.text, streamed=True)
    if NDJSON not in http.headers.get("accept", "").lower():
        return streamed_audio(request, body.format_name, body.sample_rate, body.notes())
    recordings: Recordings = http.app.state.recordings

    def write(stream: Stream, wire: Wire) -> None:
        def send(event: Event) -> None:
            if not wire.started:
                wire.start(NDJSON, speech_headers(stream, stream.sample_rate, body.notes()))
            wire.send(_line(event))

        send_events(body, stream, recordings, send)

    return StreamedSpeech(request, write, lambda error: _line(error_event(error)))


def send_events(
    options: Options, stream: Stream, recordings: Recordings, send: Callable[[Event], None]
) -> None:
    """`start` once there is audio, `audio` for each chunk, and `done` when all is recorded."""

    def sending(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
        elapsed = 0.0
        for chunk in chunks:
            send(_audio_event(chunk, elapsed))
            elapsed += chunk.duration
            yield chunk

    output_rate(options.format_name, stream.sample_rate, options.sample_rate)  # refuses before any work
    chunks = after_first_audio(stream)
    send({"type": "start", "voice": stream.voice, "sample_rate": stream.sample_rate})
    send({"type": "done", **_record(options, stream, sending(chunks), recordings).model_dump()})


def _audio_event(chunk: Chunk, start: float) -> Event:
    return {
        "type": "audio",
        "sentence": chunk.sentence,
        "text": chunk.text and chunk.source,
        "words": [word._asdict() for word in words_of([chunk], start)],
        "pcm": base64.b64encode(pcm16(chunk.samples)).decode(),
    }


def error_event(error: SpeechError) -> Event:
    return {"type": "error", **our_shape(error)}


def _line(event: Event) -> bytes:
    return to_json(event) + b"\n"


def _record(options: Options, stream: Stream, chunks: Iterator[Chunk], recordings: Recordings) -> SpeechReply:
    recording = recordings.save(chunks, stream.sample_rate, options.format_name, options.sample_rate)
    warnings = [*options.notes(), *stream.warnings]
    return SpeechReply(
        status="success",
        audio_url=recording.url(recording.format),
        voice=stream.voice,
        duration=recording.duration,
        cached=stream.cached,
        warnings=warnings,
        notes=[dict(note) for note in notes(warnings)],
        sentences=[Span(**cue._asdict()) for cue in recording.cues],
        words=[Span(**word._asdict()) for word in recording.words],
        srt_url=recording.url("srt"),
        vtt_url=recording.url("vtt"),
    )
