"""What the text front end hands to the engines."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Run:
    """A stretch of one language, spelled out and free of marks."""

    text: str
    language: str
    written: str = ""  # Japanese before it became kana, which a phonemiser reads better; else empty


@dataclass(frozen=True)
class Segment:
    """A sentence, or as much of one as every engine can take; or, with no runs, a pause."""

    runs: tuple[Run, ...]
    language: str  # of the sentence as a whole
    source: str  # the user's own words, for captions
    tagged: str = (
        ""  # `text` with CosyVoice's [laughter], [breath] and <strong> left in; empty if it had none
    )
    pause: float = 0.0  # seconds of silence; only a segment with no runs has any

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)
