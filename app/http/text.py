"""What would be spoken, and the lexicon that changes it."""

from fastapi import Request
from pydantic import Field

from ...runtime.options import SpeechOptions
from ...runtime.request import Request as SpeechRequest
from ...runtime.synthesizer import Synthesizer
from ...runtime.text import Segment
from ...runtime.text.readings import LexiconEntry
from ...runtime.threads import in_thread
from .bodies import Body, json_router, warned
from .speaking import while_connected

router = json_router()


class TextBody(SpeechOptions, Body, extra="allow", defer_build=False):
    text: str = Field(examples=["It costs $3.50."])


class EntryBody(Body):
    word: str = Field(examples=["nginx"])
    reading: str = Field(examples=["engine x"])
    language: str = Field("auto", examples=["auto", "en"])


class NewEntryBody(EntryBody):
    replaces: list[EntryBody] | None = Field(
        None, description="Entries to remove. If given, no other reading is replaced", examples=[[]]
    )


@router.post("/api/text")
async def text(http: Request, body: TextBody) -> dict[str, object]:
    """The sentences as a voice would get them. Loads no model."""
    synthesizer: Synthesizer = http.app.state.synthesizer
    async with while_connected(http):
        segments, warnings = await in_thread(lambda: synthesizer.preview(SpeechRequest.of(body, body.text)))
    return {"segments": [_described(segment) for segment in segments], **warned(warnings)}


def _described(segment: Segment) -> dict[str, object]:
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
    }


@router.get("/api/lexicon")
def lexicon(http: Request) -> dict[str, object]:
    """Every saved reading."""
    return {"entries": [entry._asdict() for entry in http.app.state.synthesizer.lexicon.entries()]}


@router.post("/api/lexicon")
def add_reading(http: Request, body: NewEntryBody) -> dict[str, object]:
    """Save how a word is read, in place of any earlier reading. Replies with every entry."""
    listed = [LexiconEntry(old.word, old.reading, old.language) for old in body.replaces or ()]
    replaces = None if body.replaces is None else listed
    http.app.state.synthesizer.lexicon.add(body.word, body.reading, body.language, replaces=replaces)
    return {"status": "success", **lexicon(http)}


@router.delete("/api/lexicon")
def remove_reading(http: Request, word: str, language: str = "auto") -> dict[str, object]:
    """Forget a word's reading. Replies with the entries that remain."""
    http.app.state.synthesizer.lexicon.remove(word, language or "auto")
    return {"status": "success", **lexicon(http)}
