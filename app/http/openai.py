"""OpenAI's speech API, and the two lists that Open WebUI adds to it."""

import base64
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import Request as HttpRequest
from fastapi import Response
from pydantic import BaseModel, Field, field_validator

from ...runtime.audio.captions import Captioner
from ...runtime.audio.encode import FORMATS, encode_stream, output_rate
from ...runtime.errors import BadInput, SpeechError
from ...runtime.messages import Message
from ...runtime.options import LOUDEST, SpeechOptions
from ...runtime.request import Request
from ...runtime.scheduling.stream import Stream
from ...runtime.synthesizer import Synthesizer
from ...runtime.threads import in_thread
from ..keys import offered_keys
from .bodies import Body, json_router
from .errors import openai_shape, to_json
from .openai_voices import GENDERS, VoiceNames, aliases
from .speaking import Reply, StreamedSpeech, begun, speech_headers, streamed_audio, whole_audio
from .tts import AUDIO_TYPES

MODELS = ("tts-1", "tts-1-hd", "gpt-4o-mini-tts")
PCM_RATE = 24_000  # raw samples carry no rate, and OpenAI's clients assume this one
HURRIED_FORMATS = ("pcm", "wav")  # what OpenAI advises for the earliest audio
AUDIO_TOKENS_PER_SECOND = 50
LANG_CODES = dict(zip("abefhijpz", ["en", "en", "es", "fr", "hi", "it", "ja", "pt", "zh"], strict=True))
SAMPLE = 500  # characters that show which voice would speak
SSE = "text/event-stream"

router = json_router()


class VoiceId(BaseModel):
    id: str


class OpenAiBody(Body):
    input: str = Field(examples=["Hello there."])
    model: str = "tts-1"
    voice: str = Field("", examples=["alloy"])
    instructions: str = ""
    response_format: str = Field("mp3", json_schema_extra={"enum": list(FORMATS)})
    speed: Annotated[float, SpeechOptions.model_fields["speed"]] = 1.0
    volume: Annotated[float, SpeechOptions.model_fields["volume"]] = 1.0
    stream_format: Literal["audio", "sse"] = "audio"
    stream: bool = Field(True, description="If false, the whole file is sent, and states its length")
    sample_rate: int | None = Field(None, examples=[24_000])
    language: str = Field("", examples=["auto"])
    lang_code: str = Field("", description="The language as a letter, such as z", examples=[""])
    volume_multiplier: Annotated[float, SpeechOptions.model_fields["volume"]] = 1.0

    @field_validator("voice", mode="before", json_schema_input_type=str | VoiceId)
    @classmethod
    def _name_or_id(cls, voice: object) -> object:
        name = voice.get("id") if isinstance(voice, dict) else voice
        if not isinstance(name, str):
            wanted = ("a name", '{"id": NAME}')
            raise BadInput("must_be", name="voice", wanted=wanted, value=f"{voice!r:.80}", field="voice")
        return name.strip()


@router.post(
    "/v1/audio/speech", response_class=Response, responses={200: {"content": AUDIO_TYPES | {SSE: {}}}}
)
async def speech(http: HttpRequest, body: OpenAiBody) -> Response:
    """Audio as it is made: bytes, or server-sent events."""
    synthesizer: Synthesizer = http.app.state.synthesizer
    request, notes = await in_thread(lambda: _translate(body, synthesizer))
    format = body.response_format.lower()
    rate = PCM_RATE if format == "pcm" and body.sample_rate is None else body.sample_rate
    if body.stream_format == "sse":
        return _events(request.but(streamed=True), format, rate, notes, len(body.input))
    # A streamed FLAC file cannot state its length, and libsndfile cannot then read it.
    if format == "flac" or not body.stream:
        return whole_audio(request, format, synthesizer.settings.data, notes, rate)
    return streamed_audio(request.but(streamed=format in HURRIED_FORMATS), format, rate, notes)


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


def _events(
    request: Request, format: str, rate: int | None, notes: list[Message], characters: int
) -> Response:
    def lines(stream: Stream, sent_rate: int) -> Iterator[bytes]:
        clock = Captioner()
        for data in encode_stream(clock.through(stream), stream.sample_rate, format, sent_rate):
            yield _event("speech.audio.delta", audio=base64.b64encode(data).decode())
        tokens = math.ceil(sum(cue.end - cue.start for cue in clock.cues) * AUDIO_TOKENS_PER_SECOND)
        usage = {"input_tokens": characters, "output_tokens": tokens, "total_tokens": characters + tokens}
        yield _event("speech.audio.done", usage=usage)

    def render(stream: Stream) -> Reply:
        body = begun(lines(stream, sent_rate := output_rate(format, stream.sample_rate, rate)))
        return speech_headers(stream, SSE, sent_rate, notes), body

    return StreamedSpeech(request, render, lambda error: _event("error", **openai_shape(error)))


def _translate(body: OpenAiBody, synthesizer: Synthesizer) -> tuple[Request, list[Message]]:
    """Our request for OpenAI's, and warnings about what it could not keep."""
    names = VoiceNames(synthesizer, body.model)
    request = Request(
        body.input,
        body.voice,
        body.language or LANG_CODES.get(body.lang_code.lower(), body.lang_code),
        speed=body.speed,
        volume=min(body.volume * body.volume_multiplier, LOUDEST),
        may_be_wordless=bool(body.input),
    )
    request, notes = names.resolve(request)
    if body.instructions.strip():
        instructed = names.follows_instructions(request.voice) and request.but(instruct=body.instructions)
        if instructed and not _falls_behind(request, instructed, synthesizer):
            request = instructed
        else:
            notes.append(Message("instructions_ignored"))
    return request, notes + body.notes()


def _falls_behind(plain: Request, instructed: Request, synthesizer: Synthesizer) -> bool:
    """Whether following the instruction would take the text from a live voice to a slow one."""

    def is_live(request: Request) -> bool:
        with suppress(SpeechError):  # speaking will say why
            utterances, _ = synthesizer.read(request.but(text=request.text[:SAMPLE]))
            return synthesizer.runs_live(utterances[0].voice)
        return False

    return is_live(plain) and not is_live(instructed)


def _model_names(synthesizer: Synthesizer) -> list[str]:
    return [*MODELS, *(model.name for model in synthesizer.models.usable())]


def _model(name: str) -> dict[str, object]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "cosyvoice-lite"}


def _event(kind: str, **fields: object) -> bytes:
    return b"data: " + to_json({"type": kind, **fields}) + b"\n\n"
