"""The official CosyVoice server's form routes. Its client sends them as GET with a body."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response, UploadFile

from ...runtime.threads import in_thread
from ..official_requests import reply_rate, with_clip, with_speaker
from .forms import FormRoute
from .speaking import service_of, streamed_audio, while_connected
from .voices import recording_in

Field = Annotated[str, Form()]
Endpoint = Callable[..., Any]

AUDIO = {
    "description": "Mono 16-bit samples with no header, at `X-Sample-Rate`",
    "content": {"audio/pcm": {}},
}

router = APIRouter(route_class=FormRoute, default_response_class=Response, responses={200: AUDIO})


def _get_or_post(endpoint: Endpoint) -> Endpoint:
    path = f"/{endpoint.__name__}"
    router.get(path, include_in_schema=False)(endpoint)  # OpenAPI has no GET with a body
    return router.post(path)(endpoint)


@_get_or_post
async def inference_sft(http: Request, tts_text: Field, spk_id: Field) -> Response:
    """Speak in an installed voice."""
    return await _with_speaker(http, tts_text, spk_id, "")


@_get_or_post
async def inference_instruct(http: Request, tts_text: Field, spk_id: Field, instruct_text: Field) -> Response:
    """Speak in an installed voice, in the manner that the instruction describes."""
    return await _with_speaker(http, tts_text, spk_id, instruct_text)


@_get_or_post
async def inference_zero_shot(
    http: Request, tts_text: Field, prompt_text: Field, prompt_wav: UploadFile
) -> Response:
    """Speak in the voice of a clip whose words are `prompt_text`. Get the speaker's consent first."""
    return await _with_clip(http, tts_text, prompt_wav, prompt_text)


@_get_or_post
async def inference_cross_lingual(http: Request, tts_text: Field, prompt_wav: UploadFile) -> Response:
    """Speak in the voice of a clip in any language. Get the speaker's consent first."""
    return await _with_clip(http, tts_text, prompt_wav, "")


@_get_or_post
async def inference_instruct2(
    http: Request, tts_text: Field, instruct_text: Field, prompt_wav: UploadFile
) -> Response:
    """Speak in the voice of a clip, as the instruction describes. Get the speaker's consent first."""
    return await _with_clip(http, tts_text, prompt_wav, "", instruct_text)


async def _with_speaker(http: Request, text: str, speaker: str, instruction: str) -> Response:
    request = await in_thread(partial(with_speaker, http.app.state.synthesizer, text, speaker, instruction))
    return streamed_audio(request, "pcm", reply_rate(request))


async def _with_clip(
    http: Request, text: str, clip: UploadFile, transcript: str, instruction: str = ""
) -> Response:
    make = partial(with_clip, http.app.state.synthesizer, text, recording_in(clip), transcript, instruction)
    async with while_connected(http):
        request, warnings = await service_of(http).make_voice("clone", make)
    return streamed_audio(request, "pcm", reply_rate(request), warnings)
