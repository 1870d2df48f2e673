import re
from collections.abc import Iterable, Iterator

from .lexicon import Lexicon
from .segment import Run, Segment


def read(
    pieces: Iterable[str], language: str = "auto", lexicon: Lexicon | None = None, hint: str | None = None
) -> Iterator[Segment]:
    def sentences() -> Iterator[str]:
        rest = ""
        for piece in pieces:
            *whole, rest = re.split(r"(?<=[.!?])\s+|(?<=[。！？\n])", rest + piece)
            yield from whole
        yield rest

    for sentence in map(str.strip, sentences()):
        if any(map(str.isalnum, sentence)):
            scripts = {"ja": "[ぁ-ヺ]", "ko": "[가-힣]", "zh": "[一-鿿]"}
            found = next((code for code, script in scripts.items() if re.search(script, sentence)), "en")
            code = found if language == "auto" else language
            yield Segment((Run(sentence, code),), code, sentence)
