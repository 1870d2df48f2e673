"""What would be spoken, and the lexicon that changes it."""

from typing import Annotated

from fastapi import Form, Request, Response, UploadFile
from pydantic import Field

from ...runtime.families import family_of
from ...runtime.options import SpeechOptions
from ...runtime.request import Request as SpeechRequest
from ...runtime.synthesizer import Synthesizer
from ...runtime.text import Segment
from ...runtime.text.readings import LexiconEntry
from ...runtime.threads import check_cancelled, in_thread
from ...runtime.voices.voice import Voice
from .. import lexicon_file
from .bodies import Body, json_router, warned
from .speaking import while_connected

router = json_router()


class TextBody(SpeechOptions, Body, extra="allow", defer_build=False):
    text: str = Field(examples=["It costs $3.50."])


class EntryBody(Body):
    word: str = Field(examples=["nginx"])
    reading: str = Field(examples=["engine x"])
    language: str = Field("auto", examples=["auto", "en"])
    any_case: bool = Field(False, description="Match the word in any case, though it has a capital")


class NewEntryBody(EntryBody):
    replaces: list[EntryBody] | None = Field(
        None, description="Entries to remove. If given, no other reading is replaced", examples=[[]]
    )


@router.post("/api/text")
async def text(http: Request, body: TextBody) -> dict[str, object]:
    """The sentences as a voice would get them. Loads no model."""
    synthesizer: Synthesizer = http.app.state.synthesizer
    async with while_connected(http):
        return await in_thread(lambda: _previewed(synthesizer, SpeechRequest.of(body, body.text)))


def _previewed(synthesizer: Synthesizer, request: SpeechRequest) -> dict[str, object]:
    parts, warnings = synthesizer.preview(request)
    return {"segments": [_described(*part) for part in parts], **warned(warnings)}


def _sounds(segment: Segment, voice: Voice | None) -> dict[str, object]:
    if not (voice and segment.runs and (phonemise := family_of(voice.model).phonemise)):
        return {}
    check_cancelled()
    words = (word._replace(syllables=())._asdict() for word in phonemise(segment, voice).words)
    return {
        "sounds": [
            {name: value for name, value in word.items() if value or name == "phonemes"} for word in words
        ]
    }


def _described(segment: Segment, voice: Voice | None) -> dict[str, object]:
    exact = [
        {"text": run.text} | ({"ipa": run.ipa} if run.ipa else {"pinyin": run.pinyin})
        for run in segment.runs
        if run.is_exact
    ]
    unusual = {"pause": segment.pause, "voice": segment.voice, "phonemes": exact}
    return {
        "text": segment.text,
        "language": segment.language,
        "source": segment.source,
        **{name: value for name, value in unusual.items() if value},
        **{name: value for name in ("rate", "volume") if (value := getattr(segment, name)) != 1},
        **_sounds(segment, voice),
    }


@router.get("/api/lexicon")
def lexicon(http: Request) -> dict[str, object]:
    """Every saved reading."""
    return {"entries": [entry.fields() for entry in http.app.state.synthesizer.lexicon.entries()]}


@router.post("/api/lexicon")
def add_reading(http: Request, body: NewEntryBody) -> dict[str, object]:
    """Save how a word is read, in place of any earlier reading. Replies with every entry."""
    listed = [LexiconEntry(old.word, old.reading, old.language) for old in body.replaces or ()]
    replaces = None if body.replaces is None else listed
    http.app.state.synthesizer.lexicon.add(
        body.word, body.reading, body.language, any_case=body.any_case, replaces=replaces
    )
    return {"status": "success", **lexicon(http)}


@router.delete("/api/lexicon")
def remove_reading(http: Request, word: str, language: str = "auto") -> dict[str, object]:
    """Forget a word's reading. Replies with the entries that remain."""
    http.app.state.synthesizer.lexicon.remove(word, language or "auto")
    return {"status": "success", **lexicon(http)}


@router.get("/api/lexicon/export", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def export_readings(http: Request) -> Response:
    """Every saved reading, as a CSV file."""
    table = lexicon_file.to_csv(http.app.state.synthesizer.lexicon.entries())
    return Response(
        table, media_type="text/csv", headers={"Content-Disposition": 'attachment; filename="lexicon.csv"'}
    )


@router.post("/api/lexicon/import")
def import_readings(
    http: Request, file: UploadFile, encoding: Annotated[str, Form()] = ""
) -> dict[str, object]:
    """Save the readings of a CSV file, each in place of any earlier one. Replies with every entry."""
    entries = lexicon_file.from_csv(
        file.file.read(lexicon_file.LARGEST + 1), file.filename or "file", encoding or None
    )
    http.app.state.synthesizer.lexicon.update(entries)
    return {"status": "success", "imported": len(entries), **lexicon(http)}
