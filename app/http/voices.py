"""Cloning, designing, mixing and removing saved voices."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Form, Request, UploadFile
from pydantic import Field, StrictFloat

from ...runtime.audio.decode import Clip, decode
from ...runtime.synthesizer import Synthesizer
from ...runtime.voices.cloning import clone
from ...runtime.voices.design import design
from ...runtime.voices.mixing import mix
from ...runtime.voices.voice import Made
from .arrivals import graphs_in_time
from .bodies import Body, json_router
from .forms import FormRoute
from .library import describe_voice
from .speaking import in_thread

Text = Annotated[str, Form()]

router = APIRouter(route_class=FormRoute)
from_json = json_router()


class MixBody(Body):
    name: str = Field(examples=["duet"])
    voices: dict[str, StrictFloat] = Field(
        description="Each voice's weight", examples=[{"中文女": 2, "英文女": 1}]
    )
    gender: str = ""


class DesignBody(Body):
    name: str = Field(examples=["narrator"])
    description: str = Field(examples=["A warm, slightly hoarse older man, speaking slowly"])
    language: str = Field("", description="The speaker's own; by default the description's")
    seed: int = Field(0, description="Each gives another voice")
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
) -> dict[str, object]:
    """Clone the voice in a clip of 1 to 30 seconds, and save it. Get the speaker's consent first.

    A saved voice of the same name is replaced.
    """
    synthesizer: Synthesizer = http.app.state.synthesizer
    graphs = graphs_in_time(synthesizer, http.app.state.installer)

    def work() -> dict[str, object]:
        synthesizer.saved_voices.check_name(name, synthesizer.models.usable())
        about = {"transcript": transcript, "language": language, "gender": gender, "model": model}
        return _save(synthesizer, clone(synthesizer, name, recording_in(clip), graphs, **about))

    return await in_thread(work)


@from_json.post("/api/voices/design")
async def design_voice(http: Request, body: DesignBody) -> dict[str, object]:
    """Make a voice from a description, and save it in place of any saved voice of that name."""
    synthesizer: Synthesizer = http.app.state.synthesizer
    graphs = graphs_in_time(synthesizer, http.app.state.installer)

    def work() -> dict[str, object]:
        synthesizer.saved_voices.check_name(body.name, synthesizer.models.usable())
        about = body.model_dump(include={"language", "seed", "gender", "model"})
        voice, warnings = design(synthesizer, body.name, body.description, graphs, **about)
        return _save(synthesizer, Made(voice, body.notes() + warnings))

    return await in_thread(work)


@from_json.post("/api/voices/mix")
def mix_voices(http: Request, body: MixBody) -> dict[str, object]:
    """Blend voices of one family by weight, and save the blend."""
    synthesizer: Synthesizer = http.app.state.synthesizer
    voice, warnings = mix(synthesizer, body.name, body.voices, body.gender)
    return _save(synthesizer, Made(voice, body.notes() + warnings))


router.include_router(from_json)


@router.delete("/api/voices/{name:path}")
def remove_voice(http: Request, name: str) -> dict[str, str]:
    """Delete a saved voice, by its name or id."""
    synthesizer: Synthesizer = http.app.state.synthesizer
    return {"status": "success", "name": synthesizer.saved_voices.remove(name, synthesizer.models.usable())}


def recording_in(upload: UploadFile) -> Callable[[float], Clip]:
    return lambda max_seconds: decode(upload.file.read(), max_seconds)


def _save(synthesizer: Synthesizer, made: Made) -> dict[str, object]:
    voice = synthesizer.saved_voices.save(made.voice, synthesizer.models.usable())
    return {"status": "success", **describe_voice(voice, synthesizer), "warnings": made.warnings}
