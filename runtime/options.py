"""How to speak, declared once. Bodies, forms, table columns and flags all come from these fields."""

from typing import Literal

from pydantic import Field

from .validation import CallerFields

SLOWEST, FASTEST = 0.25, 4
LOUDEST = 4
MAX_INSTRUCT = 500  # characters

Quality = Literal["best", "fast"]


class SpeechOptions(CallerFields):
    voice: str | None = Field(
        None, description="MODEL/NAME, a unique NAME, or a role such as female_zh", examples=["female"]
    )
    dialogue_voice: str | None = Field(
        None, description="A second voice or role, for speech in quotation marks", examples=[""]
    )
    language: str = Field("auto", description="auto, zh, en, ja, yue, ko or another", examples=["auto", "en"])
    speed: float = Field(1.0, ge=SLOWEST, le=FASTEST, description="1 is the voice's own pace")
    volume: float = Field(1.0, ge=0, le=LOUDEST, description="Multiplies the amplitude; peaks are softened")
    seed: int = Field(0, ge=0, le=2**63 - 1, description="Another seed gives another take")
    quality: Quality | None = Field(None, description="For models that have a choice")
    instruct: str | None = Field(
        None,
        max_length=MAX_INSTRUCT,
        description="How to speak, for a voice that follows instructions",
        examples=[""],
    )
