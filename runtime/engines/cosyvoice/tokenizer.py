"""Text to token ids, with Whisper's multilingual vocabulary (by OpenAI, MIT licence: see NOTICE)."""

import base64
import functools
import gzip
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import tiktoken

VOCABULARY = Path(__file__).with_name(
    "whisper-vocabulary.txt.gz"
)  # a token a line, in base64, in order of id
WORDS = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
LANGUAGE_TAGS = {"<|en|>": 50259, "<|zh|>": 50260, "<|ko|>": 50264, "<|ja|>": 50266, "<|yue|>": 50358}


def encode(text: str) -> list[int]:
    return _encoding().encode(text, allowed_special="all")


@functools.cache
def _encoding() -> "tiktoken.Encoding":
    import tiktoken

    lines = gzip.decompress(VOCABULARY.read_bytes()).splitlines()
    ranks = {base64.b64decode(line): rank for rank, line in enumerate(lines)}
    return tiktoken.Encoding("whisper", pat_str=WORDS, mergeable_ranks=ranks, special_tokens=LANGUAGE_TAGS)
