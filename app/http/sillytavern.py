"""The two routes that SillyTavern calls."""

from fastapi import Request, Response

from .bodies import json_router
from .speaking import service_of
from .tts import AUDIO_TYPES, SpeechBody, whole_file

router = json_router()


@router.get("/speakers")
def speakers(http: Request) -> list[dict[str, str]]:
    """The voices, as SillyTavern asks for them."""
    voices = service_of(http).synthesizer.voices()
    return [{"name": voice.id, "voice_id": voice.id, "lang": voice.language} for voice in voices]


@router.post("/", response_class=Response, responses={200: {"content": AUDIO_TYPES}})
async def speak(http: Request, body: SpeechBody) -> Response:
    """As /api/tts/file, for SillyTavern. A text with no words is a moment of silence."""
    return await whole_file(http, body, body.request(body.text, streamed=False).but(may_be_wordless=True))
