"""Cloning, designing, mixing, moving and removing saved voices."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Form, Request, Response, UploadFile
from pydantic import AllowInfNan, Field, StrictFloat

from ...runtime.audio.decode import Clip, decode
from ...runtime.engines.family import Graphs
from ...runtime.errors import BadInput, Busy, Cancelled, SpeechError
from ...runtime.messages import Message
from ...runtime.request import Request as SpeechRequest
from ...runtime.synthesizer import Synthesizer
from ...runtime.threads import check_cancelled, in_thread
from ...runtime.voices.cloning import clone
from ...runtime.voices.design import design, sample_request
from ...runtime.voices.mixing import mix
from ...runtime.voices.saved import SUFFIX, Taken, from_file
from ...runtime.voices.voice import Made
from .bodies import Body, json_router, warned
from .forms import FormRoute
from .library import describe_voice
from .speaking import service_of, while_connected, whole_audio

Text = Annotated[str, Form()]
REPLACE = "Replace a saved voice of this name"
BYTES = "application/octet-stream"
WAV: dict[int | str, dict[str, Any]] = {200: {"content": {"audio/wav": {}}}}

router = APIRouter(route_class=FormRoute)
from_json = json_router()


class Blend(Body):
    voices: dict[str, Annotated[StrictFloat, AllowInfNan(True)]] = Field(
        description="Each voice's weight", examples=[{"中文女": 2, "英文女": 1}]
    )


class MixBody(Blend):
    name: str = Field(examples=["duet"])
    replace: bool = Field(False, description=REPLACE)
    gender: str = ""


class MixAudition(Blend):
    text: str = Field(examples=["Hello, this is how I sound."])


class Described(Body):
    description: str = Field(examples=["A warm, slightly hoarse older man, speaking slowly"])
    language: str = Field("", description="The speaker's own; by default the description's")
    seed: int = Field(0, description="Each gives another voice")


class DesignBody(Described):
    name: str = Field(examples=["narrator"])
    replace: bool = Field(False, description=REPLACE)
    gender: str = ""
    model: str = Field("", description="The model that speaks the voice; by default the smallest that can")


@router.post("/api/voices")
async def clone_voice(
    http: Request,
    name: Text,
    clip: UploadFile,
    transcript: Text = "",
    language: Text = "",
    gender: Text = "",
    model: Text = "",
    replace: Annotated[bool, Form(description=REPLACE)] = False,
) -> dict[str, object]:
    """Clone the voice in a clip of 1 to 30 seconds, and save it. Get the speaker's consent first."""
    about: dict[str, Any] = {"transcript": transcript, "language": language, "gender": gender, "model": model}
    make = partial(clone, http.app.state.synthesizer, name, recording_in(clip), **about)
    return await _save(http, "clone", name, replace, make)


@router.post("/api/voices/upload")
async def upload_voice(
    http: Request,
    file: UploadFile,
    name: Text = "",
    replace: Annotated[bool, Form(description=REPLACE)] = False,
) -> dict[str, object]:
    """Save a voice that was downloaded from this server or another, by default under its file's name."""
    synthesizer: Synthesizer = http.app.state.synthesizer
    name = name or (file.filename or "").removesuffix(SUFFIX)

    def make(_: object) -> Made:
        voice = from_file(file.file, name, synthesizer.models.usable())
        try:  # only its model can tell whether the arrays fit
            synthesizer.open(SpeechRequest("1", voice, quality="fast", fresh=True)).collect()
        except (Cancelled, Busy):
            raise
        except SpeechError as error:
            raise BadInput("not_a_voice_file", cause=error, field="file") from error
        return Made(voice, [])

    return await _save(http, "clone", name, replace, make)


@router.get("/api/voices/{name}/file", response_class=Response, responses={200: {"content": {BYTES: {}}}})
def download_voice(http: Request, name: str) -> Response:
    """A saved voice, as a file to keep or to upload."""
    content = service_of(http).synthesizer.saved_voices.file(name)
    disposition = f"attachment; filename*=utf-8''{quote(name + SUFFIX, safe='')}"
    return Response(content, media_type=BYTES, headers={"Content-Disposition": disposition})


@from_json.post("/api/voices/design")
async def design_voice(http: Request, body: DesignBody) -> dict[str, object]:
    """Make a voice from a description, and save it as a clone is saved."""
    about = body.model_dump(include={"language", "seed", "gender", "model"})
    make = partial(design, http.app.state.synthesizer, body.name, body.description, **about)
    return await _save(http, "design", body.name, body.replace, make, body.notes())


@from_json.post("/api/voices/design/audition", response_class=Response, responses=WAV)
async def audition_design(http: Request, body: Described) -> Response:
    """The sample that a design with the same fields would clone. Nothing is saved."""
    synthesizer: Synthesizer = http.app.state.synthesizer
    request = await in_thread(lambda: sample_request(synthesizer, body.description, body.language, body.seed))
    return whole_audio(request, "wav", synthesizer.settings.data)


@from_json.post("/api/voices/mix")
async def mix_voices(http: Request, body: MixBody) -> dict[str, object]:
    """Blend voices of one family by weight, and save the blend as a clone is saved."""
    make = partial(mix, http.app.state.synthesizer, body.name, body.voices, body.gender)
    return await _save(http, "mix", body.name, body.replace, lambda _: make(), body.notes())


@from_json.post("/api/voices/mix/audition", response_class=Response, responses=WAV)
async def audition_mix(http: Request, body: MixAudition) -> Response:
    """The text in a blend of voices. Nothing is saved."""
    made = await in_thread(lambda: mix(http.app.state.synthesizer, "mix", body.voices))
    return whole_audio(SpeechRequest(body.text, made.voice), "wav", service_of(http).settings.data)


router.include_router(from_json)


@router.delete("/api/voices/{name:path}")
def remove_voice(http: Request, name: str) -> dict[str, str]:
    """Delete a saved voice, by its name or id."""
    synthesizer: Synthesizer = http.app.state.synthesizer
    return {"status": "success", "name": synthesizer.saved_voices.remove(name, synthesizer.models.usable())}


def recording_in(upload: UploadFile) -> Callable[[float], Clip]:
    return lambda max_seconds: decode(upload.file.read(), max_seconds)


async def _save(
    http: Request,
    kind: str,
    name: str,
    replace: bool,
    make: Callable[[Callable[[Graphs], Path]], Made],
    remarks: Sequence[Message] = (),
) -> dict[str, object]:
    """Make a voice, and keep it unless its caller has left meanwhile."""
    synthesizer: Synthesizer = http.app.state.synthesizer
    saved, only_if_new = synthesizer.saved_voices, http.headers.get("if-none-match") == "*"
    replace = replace and not only_if_new

    def work(graphs: Callable[[Graphs], Path]) -> dict[str, object]:
        made = make(graphs)
        check_cancelled()
        voice = describe_voice(synthesizer.save_voice(made.voice, replace=replace), synthesizer)
        return {"status": "success", **voice, **warned([*remarks, *made.warnings])}

    try:
        async with while_connected(http):
            # A refusal costs no work, and waits for none.
            await in_thread(lambda: saved.check_name(name, synthesizer.models.usable(), replace=replace))
            return await service_of(http).make_voice(kind, work)
    except Taken as error:
        error.status = 412 if only_if_new else error.status  # as HTTP answers a precondition
        raise
