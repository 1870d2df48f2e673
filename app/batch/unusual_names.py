"""The names that a voice is likeliest to misread: frequent in the text, and rare elsewhere."""

from collections import Counter
from itertools import islice

import regex

from ...runtime.inference.bpe import whisper_bpe
from ...runtime.phonemes import mandarin
from ...runtime.phonemes.mandarin.dictionary import dictionary
from ...runtime.phonemes.mandarin.words import tagged

WORD = regex.compile(r"(?<=([\p{Ll},;] )?)\b(\p{L}[\p{Ll}\p{M}]+(?:\p{Lu}\p{Ll}+)?)\b")
HAN = regex.compile(r"\p{Han}+")
MAX_LETTERS, MAX_HAN = 2_000_000, 200_000  # that are looked at
MAX_NAMES = 15


class Names:
    def __init__(self) -> None:
        self._words, self._chinese = Counter[str](), Counter[str]()
        self._within_sentences: set[str] = set()
        self._letters = self._han = 0

    def count(self, text: str) -> None:
        text = text[: max(MAX_LETTERS - self._letters, 0)]
        self._letters += len(text)
        for before, word in WORD.findall(text):
            self._words[word] += 1
            self._within_sentences.update([word] if before and word[0].isupper() else [])
        if self._han < MAX_HAN and (han := "，".join(HAN.findall(text))[:MAX_HAN]) and mandarin.available():
            self._han += len(han)
            self._chinese.update(
                word for word, kind in tagged(han, guess=True) if kind[:2] in ("nr", "ns") and word[1:]
            )

    def commonest(self) -> list[tuple[str, int]]:
        """With how often each comes. A word that Whisper's vocabulary has whole is a usual one."""

        def is_unusual(word: str) -> bool:
            if word in self._chinese:
                return not dictionary().phrase(word)
            is_name = word[0].isupper() and word.lower() not in self._words
            spellings = [word] if word in self._within_sentences else [word, word.lower()]
            is_sure = word in self._within_sentences or self._words[word] > 1
            return (
                is_name and is_sure and all(len(whisper_bpe().encode(f" {each}")) > 1 for each in spellings)
            )

        ranked = (self._words + self._chinese).most_common()
        return list(islice(((word, count) for word, count in ranked if is_unusual(word)), MAX_NAMES))
