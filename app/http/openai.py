"""OpenAI's speech API, and the two lists that Open WebUI adds to it."""

import base64
import io
import math
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Literal

from fastapi import Request as HttpRequest
from fastapi import Response
from pydantic import BaseModel, Field, field_validator

from ...runtime.audio.captions import Captioner
from ...runtime.audio.encode import FORMATS, encode_file, encode_stream, output_rate
from ...runtime.request import FASTEST, LOUDEST, SLOWEST, Request
from ...runtime.scheduling.stream import Stream
from ...runtime.synthesizer import Synthesizer
from .bodies import Body, json_router
from .errors import openai_shape, to_json
from .guard import offered_keys
from .openai_voices import GENDERS, VoiceNames, aliases
from .speaking import StreamedSpeech, Wire, after_first_audio, in_thread, speech_headers, streamed_audio
from .tts import AUDIO_TYPES

MODELS = ("tts-1", "tts-1-hd", "gpt-4o-mini-tts")
PCM_RATE = 24_000  # raw samples carry no rate, and OpenAI's clients assume this one
HURRIED_FORMATS = ("pcm", "wav")  # what OpenAI advises for the earliest audio
AUDIO_TOKENS_PER_SECOND = 50
BLOCK_BYTES = 64 * 1024
SSE = "text/event-stream"
IGNORED = "instructions were ignored: this voice does not follow them."

router = json_router()


class VoiceId(BaseModel):
    id: str


class SpeechBody(Body):
    input: str = Field(examples=["Hello there."])
    model: str = "tts-1"
    voice: str = Field("", examples=["alloy"])
    instructions: str = ""
    response_format: str = Field("mp3", json_schema_extra={"enum": list(FORMATS)})
    speed: float = Field(1.0, json_schema_extra={"minimum": SLOWEST, "maximum": FASTEST})
    volume: float = Field(1.0, json_schema_extra={"minimum": 0, "maximum": LOUDEST})
    stream_format: Literal["audio", "sse"] = "audio"

    @field_validator("voice", mode="before", json_schema_input_type=str | VoiceId)
    @classmethod
    def _name_or_id(cls, voice: object) -> object:
        name = voice.get("id") if isinstance(voice, dict) else voice
        if not isinstance(name, str):
            raise ValueError('should be a name, or {"id": NAME}')
        return name.strip()


@router.post(
    "/v1/audio/speech", response_class=Response, responses={200: {"content": AUDIO_TYPES | {SSE: {}}}}
)
async def speech(http: HttpRequest, body: SpeechBody) -> Response:
    """Audio as it is made: bytes, or server-sent events."""
    synthesizer: Synthesizer = http.app.state.synthesizer
    request, notes = await in_thread(lambda: _translate(body, synthesizer))
    format = body.response_format.lower()
    rate = PCM_RATE if format == "pcm" else None
    if body.stream_format == "sse":
        return _events(replace(request, streamed=True), format, rate, notes, len(body.input))
    if format == "flac":
        return _whole_flac(request, notes, synthesizer.settings.data)
    return streamed_audio(replace(request, streamed=format in HURRIED_FORMATS), format, rate, notes)


@router.get("/v1/models")
def models(http: HttpRequest) -> dict[str, object]:
    """OpenAI's model names, and the installed models."""
    return {"object": "list", "data": [_model(name) for name in _model_names(http.app.state.synthesizer)]}


@router.get("/v1/models/{name:path}")
def model(name: str) -> dict[str, object]:
    """Every name is a model here, as it is for speech."""
    return _model(name)


@router.get("/v1/audio/models")
def audio_models(http: HttpRequest) -> dict[str, object]:
    """The models, as Open WebUI asks for them."""
    return {"models": [{"id": name, "name": name} for name in _model_names(http.app.state.synthesizer)]}


@router.get("/v1/audio/voices")
def audio_voices(http: HttpRequest) -> dict[str, object]:
    """The installed voices and OpenAI's names, as Open WebUI asks for them. Saved voices need the key."""
    synthesizer: Synthesizer = http.app.state.synthesizer
    trusted = not synthesizer.settings.api_key or offered_keys(http.headers)  # a wrong key never gets here
    installed = [
        {
            "id": voice.id,
            "name": voice.name if voice.name == voice.model.name else f"{voice.name} ({voice.model.name})",
        }
        for voice in synthesizer.voices()
        if trusted or voice.kind == "preset"
    ]
    names = sorted({*GENDERS, *aliases(synthesizer.settings)})
    return {"voices": installed + [{"id": name, "name": name} for name in names]}


def _events(request: Request, format: str, rate: int | None, notes: list[str], characters: int) -> Response:
    def write(stream: Stream, wire: Wire) -> None:
        sent_rate = output_rate(format, stream.sample_rate, rate)
        clock = Captioner()
        chunks = clock.through(after_first_audio(stream))
        wire.start(SSE, speech_headers(stream, sent_rate, notes))
        for data in encode_stream(chunks, stream.sample_rate, format, sent_rate):
            wire.send(_event("speech.audio.delta", audio=base64.b64encode(data).decode()))
        tokens = math.ceil(sum(cue.end - cue.start for cue in clock.cues) * AUDIO_TOKENS_PER_SECOND)
        usage = {"input_tokens": characters, "output_tokens": tokens, "total_tokens": characters + tokens}
        wire.send(_event("speech.audio.done", usage=usage))

    return StreamedSpeech(request, write, lambda error: _event("error", **openai_shape(error)))


def _whole_flac(request: Request, notes: list[str], scratch: Path) -> Response:
    """A streamed FLAC file cannot state its length, and libsndfile cannot read one that does not."""

    def write(stream: Stream, wire: Wire) -> None:
        scratch.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=scratch) as file:  # /tmp may be memory
            encode_file(file, stream, stream.sample_rate, "flac")
            length = {"Content-Length": str(file.seek(0, io.SEEK_END))}
            wire.start(FORMATS["flac"].media_type, speech_headers(stream, stream.sample_rate, notes) | length)
            file.seek(0)
            while data := file.read(BLOCK_BYTES):
                wire.send(data)

    return StreamedSpeech(request, write)


def _translate(body: SpeechBody, synthesizer: Synthesizer) -> tuple[Request, list[str]]:
    """Our request for OpenAI's, and warnings about what it could not keep."""
    names = VoiceNames(synthesizer, body.model)
    request, notes = names.resolve(Request(body.input, body.voice, speed=body.speed, volume=body.volume))
    if body.instructions.strip() and names.follows_instructions(request.voice):
        request = replace(request, instruct=body.instructions)
    elif body.instructions.strip():
        notes.append(IGNORED)
    return request, notes + body.notes()


def _model_names(synthesizer: Synthesizer) -> list[str]:
    return [*MODELS, *(model.name for model in synthesizer.models.usable())]


def _model(name: str) -> dict[str, object]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "cosyvoice-lite"}


def _event(kind: str, **fields: object) -> bytes:
    return b"data: " + to_json({"type": kind, **fields}) + b"\n\n"
