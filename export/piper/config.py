"""What a voice's NAME.onnx.json must say."""

import re
from typing import Annotated, Any

from pydantic import Field

from ..checkpoints.configuration import ConfigSection, Number, Rules, at

LANGUAGE_OF_ESPEAK_VOICE = {"cmn": "zh", "nb": "no"}


class Published(ConfigSection):
    phoneme_type: object = "espeak"
    sample_rate: Annotated[int, Field(ge=4000, le=192_000)] = at("audio.sample_rate")
    espeak_voice: str = at("espeak.voice")
    language_code: str | None = at("language.code", None)
    phoneme_id_map: dict[str, list[int]]
    phoneme_map: dict[str, list[str] | str] | None = None
    vowel_clusters: list[list[str] | str] | None = None
    noise_scale: Number = at("inference.noise_scale", 0.667)
    length_scale: Annotated[Number, Field(gt=0)] = at("inference.length_scale", 1.0)
    noise_w: Number = at("inference.noise_w", 0.8)
    num_speakers: Annotated[int, Field(ge=1, le=100_000)] = 1
    speaker_id_map: dict[str, int] | None = None
    default_speaker_id: int = 0

    @property
    def language(self) -> str:
        family = re.split("[-_]", (self.language_code or self.espeak_voice).strip().lower())[0]
        return LANGUAGE_OF_ESPEAK_VOICE.get(family, family)

    def rules(self) -> Rules:
        ids = self.phoneme_id_map
        yield "phoneme_id_map", ids, ids.keys() >= {"^", "_", "$"}, "the phonemes ^, _ and $"
        yield "language.code", self.language, self.language.isalpha(), "a language"

    def for_engine(self) -> dict[str, Any]:
        names = {
            number: name.strip().replace("/", "_") for name, number in (self.speaker_id_map or {}).items()
        }
        numbers = sorted(range(self.num_speakers), key=lambda number: number != self.default_speaker_id)
        return {
            "espeak_voice": self.espeak_voice.strip(),
            "phoneme_ids": self.phoneme_id_map,
            "phoneme_map": {old: list(new) for old, new in (self.phoneme_map or {}).items()},
            "vowel_clusters": ["".join(cluster) for cluster in self.vowel_clusters or []],
            "scales": [self.noise_scale, self.length_scale, self.noise_w],
            "speakers": {names.get(number, str(number)): number for number in numbers} if numbers[1:] else {},
        }
