"""What the manifest says of an exported Qwen3-TTS model, besides its graphs."""

from dataclasses import dataclass

LANGUAGES = {
    "zh": "chinese",
    "en": "english",
    "ja": "japanese",
    "ko": "korean",
    "de": "german",
    "fr": "french",
    "ru": "russian",
    "pt": "portuguese",
    "es": "spanish",
    "it": "italian",
}
POSITIONS = 8192  # the longest sequence that the talker can read


@dataclass(frozen=True)
class Config:
    variant: str  # "custom", "base" or "design"
    instructed: bool  # it reads an instruction
    sample_rate: int
    frame_samples: int

    width: int  # the talker's
    cache_shape: list[int]  # its layers, key heads and head size
    talker_codes: int  # the first codebook's, then tags, languages and speakers
    codebook_size: int
    codebooks: int

    text_ids: dict[str, int]  # im_start, im_end, tts_pad, tts_bos, tts_eos
    tag_ids: dict[str, int]  # pad, bos, eos_token, think, nothink, think_bos, think_eos
    language_ids: dict[str, int]  # dialects too

    temperature: float  # these four are for a frame's first code; the predictor's graph holds its own
    top_k: int
    top_p: float
    repetition_penalty: float
    most_frames: int

    @property
    def frame_rate(self) -> float:
        return self.sample_rate / self.frame_samples
