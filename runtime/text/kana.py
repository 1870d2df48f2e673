"""Japanese as it is pronounced, by Open JTalk (the `ja` extra)."""

import functools
import importlib.util
import re
import threading
from typing import Any

from ..errors import import_extra

_JAPANESE = "々〆〇ぁ-ゖゝゞァ-ヺー-ヾ㐀-䶿一-鿿\uf900-\ufaff\U00020000-\U0003134f"
_STRETCH = re.compile(f"[{_JAPANESE}][{_JAPANESE}、。]*")
# Open JTalk's buffers have a fixed size. Long text is cut at punctuation, or where a kanji follows kana.
_PIECE = re.compile(r".{1,300}\Z|.{1,300}[、。]|.{1,300}[ぁ-ゖ](?=[一-鿿])|.{1,300}", re.DOTALL)
# These go back to figures, or else 五月 may be read "satsuki", and 三時五分 "sanji gobu".
_FIGURES = {"二": "2", "五": "5", "八": "8", "九": "9", "十": "10", "十二": "12"}
_MISTAKEN = re.compile(
    "(?:(?<=時)|(?<=時間))(?:十二|[二五八九十])(?=分)|(?<![十百千])五(?=月(?![雨晴蠅蝿女]))"
)
# No sentence has such a run. Looking for each kanji's context in it would take the square of its length.
_ONLY_KANJI = re.compile("[㐀-䶿一-鿿]{25}")
_lock = threading.Lock()


@functools.cache
def available() -> bool:
    return importlib.util.find_spec("pyopenjtalk") is not None


def analyse(text: str) -> list[dict[str, Any]]:
    """Open JTalk's words for `text`, each with its `string`, `pron`, `pos`, `acc` and more.

    This is the one way in to Open JTalk: safe from any thread, for text of any length.
    """
    text = _MISTAKEN.sub(lambda number: _FIGURES[number[0]], text)
    pieces = _PIECE.findall(re.sub("[\0\ud800-\udfff]", " ", text))
    with _lock:
        open_jtalk = import_extra("pyopenjtalk", "ja", "Reading Japanese")
        return [
            word
            for piece in pieces
            for word in open_jtalk.run_frontend(piece, use_vanilla=bool(_ONLY_KANJI.search(piece)))
        ]


def to_kana(text: str, *, spaced: bool = False) -> str:
    """Kanji and kana as katakana, with particles as they sound. Without the `ja` extra, nothing changes."""
    return _STRETCH.sub(functools.partial(_pronounce, " " * spaced), text) if available() else text


def _pronounce(between_words: str, stretch: re.Match[str]) -> str:
    # A particle is known by the noun before it, so one stands in for a Latin word or a quotation.
    before = stretch.string[max(0, stretch.start() - 2) : stretch.start()]
    if stretch[0][0] in "はへ" and re.search(r"[\w」』)）”] ?\Z", before):
        words = analyse("机" + stretch[0])[1:]
    else:
        words = analyse(stretch[0])
    return re.sub(" ?([、。]) ?", r"\1", between_words.join(map(_sound, words))) or stretch[0]


def _sound(word: dict[str, Any]) -> str:
    """A word that has no reading stays as it was written, so that a voice can report it."""
    sound: str = word["pron"].replace("’", "")  # the mark of a whispered vowel
    return sound if re.search("[ァ-ヺー]", sound) else str(word["string"])
