"""Text to token ids, with Whisper's multilingual vocabulary (by OpenAI, MIT licence: see NOTICE)."""

import re

from ...inference.bpe import whisper_bpe

LANGUAGE_TAGS = {"<|en|>": 50259, "<|zh|>": 50260, "<|ko|>": 50264, "<|ja|>": 50266, "<|yue|>": 50358}
TAG = re.compile(f"({'|'.join(map(re.escape, LANGUAGE_TAGS))})")


def encode(text: str) -> list[int]:
    parts = (
        [LANGUAGE_TAGS[part]] if part in LANGUAGE_TAGS else whisper_bpe().encode(part)
        for part in TAG.split(text)
    )
    return [token for part in parts for token in part]
