"""Text to token ids, with Whisper's multilingual vocabulary (by OpenAI, MIT licence: see NOTICE)."""

import functools
import re
from pathlib import Path

from ...inference.bpe import WhisperBpe

LANGUAGE_TAGS = {"<|en|>": 50259, "<|zh|>": 50260, "<|ko|>": 50264, "<|ja|>": 50266, "<|yue|>": 50358}
TAG = re.compile(f"({'|'.join(map(re.escape, LANGUAGE_TAGS))})")


def encode(text: str) -> list[int]:
    parts = (
        [LANGUAGE_TAGS[part]] if part in LANGUAGE_TAGS else _bpe().encode(part) for part in TAG.split(text)
    )
    return [token for part in parts for token in part]


@functools.cache
def _bpe() -> WhisperBpe:
    return WhisperBpe(Path(__file__).with_name("whisper-vocabulary.txt.gz"))
