"""Simplified and traditional Chinese, as far as the speller's own words and cues go."""

import re
from collections.abc import Iterable

from ..rules import any_of
from ..tables import word_list

_TRADITIONAL = {pair[0]: pair[1] for pair in word_list("zh.traditional")}


def either_script(words: str | Iterable[str]) -> str:
    """A pattern for any of these simplified words, however each character is written."""
    return re.sub(
        "[一-鿿]",
        lambda han: f"[{han[0]}{_TRADITIONAL[han[0]]}]" if han[0] in _TRADITIONAL else han[0],
        any_of(words),
    )


def is_traditional(text: str, default: bool) -> bool:
    """Each script's old encoding lacks the other's characters."""
    han = "".join(re.findall("[一-鿿]", text))
    simplified, traditional = (len(han.encode(encoding, "ignore")) for encoding in ("gb2312", "big5"))
    return default if simplified == traditional else traditional > simplified


def in_traditional(spoken: str, written: str) -> str:
    """Convert what the speller added to `written`. No character that the user wrote changes."""
    added = {**_TRADITIONAL, "幺": "一"}  # 幺 for 1 is a mainland habit
    return spoken.translate({ord(simple): full for simple, full in added.items() if simple not in written})
