"""Our own speaking routes: a whole file behind a URL, or audio as it is made."""

import base64
from collections.abc import Iterator
from typing import Annotated, Literal

from fastapi import APIRouter, Response
from fastapi import Request as HttpRequest
from pydantic import BaseModel, Field

from ...runtime.audio.encode import FORMATS, pcm16
from ...runtime.errors import BadInput, SpeechError
from ...runtime.options import SpeechOptions
from ...runtime.request import Request, Text
from ...runtime.scheduling.stream import Stream
from ...runtime.speech import Chunk, words_of
from ..batch.options import Lower
from .any_body import AnyBodyRoute
from .bodies import Body, json_router, warned
from .errors import our_shape, to_json
from .recordings import AudioFile, Recording, Recordings
from .speaking import Reply, StreamedSpeech, begun, speech_headers, spoken, streamed_audio

NDJSON = "application/x-ndjson"
AUDIO_TYPES: dict[str, dict[str, object]] = {format.media_type: {} for format in FORMATS.values()}

Event = dict[str, object]

router = json_router()
any_body = APIRouter(route_class=AnyBodyRoute)


class ReplyOptions(SpeechOptions, Body, extra="allow", defer_build=False):
    speaker: str | None = Field(None, description="Another name for voice", examples=[""])
    format: Annotated[str, Lower] = Field("wav", json_schema_extra={"enum": list(FORMATS)})
    sample_rate: int | None = Field(None, examples=[16_000])

    def request(self, text: Text, *, streamed: bool) -> Request:
        if self.speaker and self.voice and self.speaker != self.voice:
            raise BadInput("two_voices", field="voice")
        return Request.of(self, text, voice=self.speaker or self.voice, streamed=streamed)


class SpeechBody(ReplyOptions):
    text: str = Field(examples=["Hello there."])


class FileBody(SpeechBody):
    as_streamed: bool = Field(False, description="The very audio that a stream gives, which differs slightly")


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

    def respond(stream: Stream) -> SpeechReply:
        made = recordings.save(stream, stream.sample_rate, body.format, body.sample_rate)
        return _reply(body, stream, made)

    return await spoken(http, body.request(body.text, streamed=False), respond)


@any_body.get("/api/tts/file", include_in_schema=False)
@any_body.post("/api/tts/file", response_class=Response, responses={200: {"content": AUDIO_TYPES}})
async def tts_file(http: HttpRequest, body: FileBody) -> Response:
    """Speak the text, and reply with the whole file. Unlike a stream's, its header states its length."""
    return await whole_file(http, body, _request(http, body, streamed=body.as_streamed))


async def whole_file(http: HttpRequest, body: SpeechBody, request: Request) -> Response:
    recordings: Recordings = http.app.state.recordings

    def respond(stream: Stream) -> Response:
        made = recordings.save(stream, stream.sample_rate, body.format, body.sample_rate)
        headers = speech_headers(stream, FORMATS[made.format].media_type, made.sample_rate, body.notes())
        return AudioFile(recordings.audio(made.token, made.format, made.format), headers=headers)

    return await spoken(http, request, respond)


@any_body.get("/api/tts/stream", include_in_schema=False)
@any_body.post(
    "/api/tts/stream", response_class=Response, responses={200: {"content": AUDIO_TYPES | {NDJSON: {}}}}
)
async def tts_stream(http: HttpRequest, body: SpeechBody) -> Response:
    """Audio as it is made; or, to a client that accepts application/x-ndjson, JSON lines that carry it."""
    request = _request(http, body, streamed=True)
    if NDJSON not in http.headers.get("accept", "").lower():
        return streamed_audio(request, body.format, body.sample_rate, body.notes())

    def render(stream: Stream) -> Reply:
        lines = begun(map(_line, events(body, stream, http.app.state.recordings)))
        return speech_headers(stream, NDJSON, stream.sample_rate, body.notes()), lines

    return StreamedSpeech(request, render, lambda error: _line(error_event(error)))


router.include_router(any_body)


def _request(http: HttpRequest, body: SpeechBody, *, streamed: bool) -> Request:
    """An app that can only fill in a template sends whatever it meets, and stops after a few errors."""
    return body.request(body.text, streamed=streamed).but(may_be_wordless=not http.state.is_plain_json)


def events(options: ReplyOptions, stream: Stream, recordings: Recordings) -> Iterator[Event]:
    """`start` once there is audio, `audio` for each chunk, and `done` when all is recorded."""
    made = begun(recordings.record(stream, stream.sample_rate, options.format, options.sample_rate))
    yield {"type": "start", "voice": stream.voice, "sample_rate": stream.sample_rate}
    elapsed = 0.0
    for each in made:
        if isinstance(each, Chunk):
            yield _audio_event(each, elapsed)
            elapsed += each.duration
        else:
            yield {"type": "done", **_reply(options, stream, each).model_dump()}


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


def _reply(options: ReplyOptions, stream: Stream, recording: Recording) -> SpeechReply:
    return SpeechReply(
        status="success",
        audio_url=recording.url(recording.format),
        voice=stream.voice,
        duration=recording.duration,
        cached=stream.cached,
        **warned([*options.notes(), *stream.notes]),
        sentences=[Span(**cue._asdict()) for cue in recording.cues],
        words=[Span(**word._asdict()) for word in recording.words],
        srt_url=recording.url("srt"),
        vtt_url=recording.url("vtt"),
    )
