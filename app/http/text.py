"""What would be spoken, and the lexicon that changes it."""

from fastapi import Request
from pydantic import Field

from ...runtime.synthesizer import Synthesizer
from .bodies import Body, json_router
from .speaking import in_thread

router = json_router()


class TextBody(Body):
    text: str = Field(examples=["It costs $3.50."])
    language: str = Field("auto", examples=["auto", "en"])


class EntryBody(Body):
    word: str = Field(examples=["nginx"])
    reading: str = Field(examples=["engine x"])
    language: str = Field("auto", examples=["auto", "en"])


@router.post("/api/text")
async def text(http: Request, body: TextBody) -> dict[str, object]:
    """The sentences as a voice would get them. Loads no model."""
    synthesizer: Synthesizer = http.app.state.synthesizer
    segments = await in_thread(lambda: synthesizer.segments(body.text, body.language or "auto"))
    return {
        "segments": [
            {"text": segment.text, "language": segment.language, "source": segment.source}
            | ({} if segment.runs else {"pause": segment.pause})
            for segment in segments
        ]
    }


@router.get("/api/lexicon")
def lexicon(http: Request) -> dict[str, object]:
    """Every saved reading."""
    return {"entries": [entry._asdict() for entry in http.app.state.synthesizer.lexicon.entries()]}


@router.post("/api/lexicon")
def add_reading(http: Request, body: EntryBody) -> dict[str, object]:
    """Save how a word is read, in place of any earlier reading. Replies with every entry."""
    http.app.state.synthesizer.lexicon.add(body.word, body.reading, body.language or "auto")
    return {"status": "success", **lexicon(http)}


@router.delete("/api/lexicon")
def remove_reading(http: Request, word: str, language: str = "auto") -> dict[str, object]:
    """Forget a word's reading. Replies with the entries that remain."""
    http.app.state.synthesizer.lexicon.remove(word, language or "auto")
    return {"status": "success", **lexicon(http)}
