"""Bytes to text, in whichever encoding they were saved. chardet guesses; a doubtful guess is shown."""

import codecs
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass

from ..errors import BadInput
from ..messages import Message

NOT_PLAIN = re.compile(rb"[^\t\n\r -~]")
CONTEXT = 32  # bytes around the first that is not plain ASCII: the least that a guess rests on
MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# What people mean by these names: the larger sets that Windows saves.
SUPERSETS = {"gbk": "gb18030", "gb2312": "gb18030", "big5": "cp950", "shift_jis": "cp932", "euc_kr": "cp949"}
SAVE_AS_UTF8 = "save it as UTF-8"
NAME_THE_ENCODING = "name its encoding with --encoding, or save it as UTF-8"

logger = logging.getLogger(__name__)


def decode_text(data: bytes, name: str, encoding: str | None = None) -> str:
    """`name` is what messages call it."""
    return TextDecoder(name, encoding).decode(data, final=True)


@dataclass
class TextDecoder:
    """For bytes that come in pieces. A byte-order mark outranks `encoding`, which is a guess once made."""

    name: str
    encoding: str | None = None
    notify: Callable[[str], None] = logger.warning
    remedy: str = SAVE_AS_UTF8

    def __post_init__(self) -> None:
        self.encoding = self.encoding and _codec(self.encoding)
        self._decoder: codecs.IncrementalDecoder | None = None
        self._held, self._line = b"", 1

    def decode(self, data: bytes, final: bool = False) -> str:
        data, self._held = self._held + data, b""
        first = self._decoder is None and NOT_PLAIN.search(data)
        if first:
            if not final and len(data) < first.start() + CONTEXT and not data.endswith(b"\n"):
                self._held = data
                return ""
            if not self.encoding or data.startswith(MARKS):
                self.encoding = self._guess(data[max(0, first.start() - CONTEXT) // 4 * 4 :])
            self._decoder = codecs.getincrementaldecoder(self.encoding)()
        try:
            text = self._decoder.decode(data, final) if self._decoder else data.decode("ascii")
        except UnicodeError as error:
            good = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            line = self._line + good.count(b"\n")
            problem = (
                f"Line {line} of {self.name} is not valid {self.encoding}. "
                f"It is damaged, or in another encoding: {self.remedy}."
            )
            raise BadInput(Message(problem, "file_encoding", name=self.name, line=line)) from None
        self._line += text.count("\n")
        return text.removeprefix("\ufeff") if first else text

    def _guess(self, sample: bytes) -> str:
        import chardet

        # Old Macintosh and DOS code pages would win many a short Western text.
        era = chardet.EncodingEra.MODERN_WEB
        codec = _codec(chardet.detect(sample, encoding_era=era, prefer_superset=True)["encoding"] or "utf-8")
        if not codec.startswith("utf"):
            words = " ".join(sample[:100].decode(codec, "ignore").split())
            self.notify(f"Reading {self.name} as {codec}: {words!r}. If that is wrong, {self.remedy}.")
        return codec


def _codec(name: str) -> str:
    try:
        "a".encode(name)  # unlike a look-up, this refuses codecs such as base64
    except (LookupError, ValueError):
        raise BadInput(
            f"Unknown encoding {name!r}. Try utf-8, utf-16, gbk, big5, shift_jis, euc_kr or windows-1252.",
            field="encoding",
        ) from None
    codec = codecs.lookup(name).name
    return SUPERSETS.get(codec, codec)
