"""Japanese as it is pronounced, by Open JTalk (the `ja` extra)."""

import functools
import importlib.util
import re
import threading
from typing import Any

from ...errors import import_extra

_JAPANESE = "々〆〇ぁ-ゖゝゞァ-ヺー-ヾ㐀-䶿一-鿿豈-\ufaff\U00020000-\U0003134f"
_LONGEST = 400  # characters at a time: Open JTalk has buffers of a fixed size
_STRETCH = re.compile(f"[{_JAPANESE}][{_JAPANESE}、。]{{0,{_LONGEST - 1}}}")
_lock = threading.Lock()


@functools.cache
def available() -> bool:
    return importlib.util.find_spec("pyopenjtalk") is not None


def analyse(text: str) -> list[dict[str, Any]]:
    """Open JTalk's words for `text`, each with its `string`, `pron`, `pos`, `acc`, `mora_size` and `chain_flag`.

    This is the one way in to Open JTalk. It leaves Sudachi out, whose second dictionary costs memory and breaks
    about as many readings as it mends (三対二, 表に出る).
    """
    text = re.sub("[\0\ud800-\udfff]", " ", text)
    pieces = (text[start : start + _LONGEST] for start in range(0, len(text), _LONGEST))
    with _lock:
        open_jtalk = import_extra("pyopenjtalk", "ja", "Reading Japanese")
        return [
            word for piece in pieces for word in open_jtalk.run_frontend(piece, use_sudachi_kanji_yomi=False)
        ]


def to_kana(text: str) -> str:
    """Kanji and kana as katakana, with particles as they sound. Without the `ja` extra, nothing changes."""
    return _STRETCH.sub(_pronounce, text) if available() else text


def _pronounce(stretch: re.Match[str]) -> str:
    # A particle is known by the word before it, so a stand-in takes the place of a Latin word or a quotation.
    follows_word = (
        stretch.start() > 0
        and re.match("[はへを]", stretch[0])
        and stretch.string[stretch.start() - 1] not in "「『（( 、。！？!?"
    )
    words = analyse("机" + stretch[0])[1:] if follows_word else analyse(stretch[0])
    return "".join(_sound(word) for word in words) or stretch[0]


def _sound(word: dict[str, Any]) -> str:
    """A word that has no reading stays as it was written, so that a voice can report it."""
    sound: str = word["pron"].replace("’", "")  # the mark of a whispered vowel
    return sound if re.search("[ァ-ヺ]", sound) else str(word["string"])
