"""Proof-listening: a job's sentences, to hear and to correct."""

import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Annotated

import numpy as np
from fastapi import Path, Request, Response
from pydantic import Field

from ...runtime.audio.encode import encode_file
from ...runtime.errors import BadInput, NotFound
from ...runtime.messages import encodable, noted, notes
from ...runtime.speech import Chunk
from ...runtime.threads import in_thread
from ..batch.corrections import Correction, Corrections
from ..batch.sentences import Sentence, SentenceFolder, Transcript
from .bodies import Body, json_router
from .speaking import service_of, while_connected

PAGE = 200  # sentences, rounded up to whole chapters
MAX_FLAGGED = 200
LONGEST_TEXT = 2_000  # characters

Number = Annotated[int, Path(ge=1, le=10**9)]
router = json_router()


class CorrectionBody(Body):
    text: str | None = Field(None, max_length=LONGEST_TEXT, description="Words to say in its place")
    omit: bool = Field(False, description="Leave the sentence out")
    retake: bool = Field(False, description="Ask for the next take")
    restore: bool = Field(False, description="Go back to the file's words and the first take")


@router.get("/api/jobs/{id}/chapters")
def chapters(http: Request, id: str) -> dict[str, object]:
    """The sentences that have warnings, and the chapters or rows that are finished."""
    folder = _folder(http, id)
    corrections, listed, flagged = folder.corrections.read(), [], list[dict[str, object]]()
    for row in folder.transcripts():
        listed.append({"number": row.number, "title": encodable(row.title), "sentences": len(row.sentences)})
        if any(sentence.warnings for sentence in row.sentences):
            warned = (each for each in _described(row, corrections) if each["warnings"])
            flagged += islice(warned, MAX_FLAGGED - len(flagged))
    return {"flagged": flagged, "chapters": listed}


@router.get("/api/jobs/{id}/sentences")
def sentences(http: Request, id: str, chapter: int = 1) -> dict[str, object]:
    """The transcript from a chapter on. `next` is the chapter to ask for after it."""
    folder = _folder(http, id)
    corrections, found = folder.corrections.read(), list[dict[str, object]]()
    for row in folder.transcripts(chapter):
        if len(found) >= PAGE:
            return {"sentences": found, "next": row.number}
        found += _described(row, corrections)
    return {"sentences": found, "next": None}


@router.post("/api/jobs/{id}/sentences/{chapter}/{number}")
def correct(
    http: Request, id: str, chapter: Number, number: Number, body: CorrectionBody
) -> dict[str, object]:
    """Change a sentence's words or its take. The job's download has it after an update."""
    service = service_of(http)
    with service.jobs.store.changing(id) as job:
        folder = service.jobs.store.sentences(job)
        row, sentence, before = _find(folder, chapter, number)
        text = "" if body.omit else (body.text or "").strip() or before.text
        changed = {"text": None if text == before.source else text, "take": before.take + body.retake}
        after = before.model_copy(update={"text": None, "take": 0} if body.restore else changed)
        if after.text:  # refuse now what the update would
            http.app.state.synthesizer.read(sentence.request(after))
        folder.corrections.update(row.label, after)
        job.changes += after != before
    return list(_described(row, folder.corrections.read()))[number - 1]


@router.get(
    "/api/jobs/{id}/sentences/{chapter}/{number}/audio",
    response_class=Response,
    responses={200: {"content": {"audio/wav": {}}}},
)
async def audio(http: Request, id: str, chapter: Number, number: Number, anew: bool = False) -> Response:
    """A sentence and the pause after it. It is spoken now if it has been corrected since, or with `anew`."""

    def kept() -> tuple[Sentence, Correction, list[Chunk]]:
        _, sentence, correction = _find(folder := _folder(http, id), chapter, number)
        keys = sentence.keys if correction == sentence.correction and not anew else []
        return sentence, correction, list(filter(None, map(folder.chunk, keys)))

    sentence, correction, chunks = await in_thread(kept)
    if correction.words and not chunks:
        with suppress(*[BadInput] if sentence.warnings else []):  # its voice may have no sound for it
            async with while_connected(http), service_of(http).speak(sentence.request(correction)) as stream:
                chunks = [chunk async for chunk in stream]
    rate = chunks[0].sample_rate if chunks else 8_000
    pause = Chunk(np.zeros(round(sentence.pause * rate) + 1, np.float32), rate, "", "", 0)
    encode_file(file := io.BytesIO(), [*chunks, pause], rate, "wav")
    return Response(file.getvalue(), media_type="audio/wav", headers={"Cache-Control": "no-store"})


def _folder(http: Request, id: str) -> SentenceFolder:
    store = service_of(http).jobs.store
    return store.sentences(store.get(id))


def _find(folder: SentenceFolder, chapter: int, number: int) -> tuple[Transcript, Sentence, Correction]:
    if not (row := folder.transcript(chapter)) or number > len(row.sentences):
        raise NotFound("no_such_sentence")
    return row, row.sentences[number - 1], _wanted(row, row.sentences[number - 1], folder.corrections.read())


def _wanted(row: Transcript, sentence: Sentence, corrections: Corrections) -> Correction:
    source, nth = sentence.correction.place
    return corrections.get(row.label, {}).get((source, nth), Correction(source=source, nth=nth))


def _described(row: Transcript, corrections: Corrections) -> Iterator[dict[str, object]]:
    for number, sentence in enumerate(row.sentences, 1):
        wanted = _wanted(row, sentence, corrections)
        yield {
            "chapter": row.number,
            "number": number,
            "text": wanted.words,
            "source": wanted.source,
            "take": wanted.take,
            "pending": wanted != sentence.correction,
            "speaker": row.speaker,
            "voice": sentence.options.voice,
            "pause": sentence.pause,
            "warnings": notes(map(noted, sentence.warnings)),
        }
