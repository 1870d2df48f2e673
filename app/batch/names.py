"""File names that stay inside the output folder, and are the same on Linux, macOS and Windows."""

import re
import unicodedata

from ...runtime.audio.encode import FORMATS
from ..readers.item import Item

STATE = ".batch"  # the folder for what a later run needs
LONGEST_ID, LONGEST_TITLE = 200, 80  # bytes of UTF-8
FORBIDDEN = '<>:"/\\|?*;'  # a semicolon could start a new cell in the manifest
RESERVED = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)
SUFFIXES = tuple(format.suffix for format in FORMATS.values())


def bare_id(id: str) -> str:
    """An id without the audio suffix that people often give it."""
    id = unicodedata.normalize("NFC", id)
    return id.rpartition(".")[0] if id.lower().endswith(SUFFIXES) else id


def safe_stem(name: str) -> str:
    stem = _safe(name, "_", LONGEST_ID) or "_"
    return f"_{stem}" if RESERVED.match(stem) else stem


def stem_of(item: Item, number: int, total: int, subfolders: bool = False) -> str:
    """The id made safe; else the item's number, padded so that the files sort, and a chapter's title."""
    if item.id and subfolders:
        steps = [step for step in re.split(r"[/\\]", bare_id(item.id)) if step not in ("", ".")]
        return "/".join(map(safe_stem, steps)) or "_"
    if item.id:
        return safe_stem(bare_id(item.id))
    digits = max(len(str(total)), 4 if item.title is None else 2)
    title = "-".join(_safe(item.title or "", " ", LONGEST_TITLE).split())
    return f"{number:0{digits}}-{title}".removesuffix("-")


def folded(stem: str) -> str:
    """Equal for two names that some file system takes for one."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", stem).upper().casefold())


def _safe(text: str, stand_in: str, most_bytes: int) -> str:
    def allowed(character: str) -> bool:
        return character not in FORBIDDEN and unicodedata.category(character) not in (
            "Cc",
            "Cf",
            "Cs",
            "Zl",
            "Zp",
        )

    text = "".join(each if allowed(each) else stand_in for each in unicodedata.normalize("NFC", text))
    return text.encode()[:most_bytes].decode(errors="ignore").strip(". ")
