"""Bytes to text, in whichever encoding they were saved. chardet guesses, and a guess is shown."""

import codecs
import logging
import re
from collections.abc import Callable

from ..errors import BadInput
from ..messages import Message

MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# What people mean by these names: the larger sets that Windows saves.
SUPERSETS = {"gbk": "gb18030", "gb2312": "gb18030", "big5": "cp950", "shift_jis": "cp932", "euc_kr": "cp949"}
# These read the same in every encoding, and chardet weighs only the first 16 KB that it is given.
OPENING_ASCII_LINES = re.compile(rb"[\t-\r -~]*\n(?!\0)")
MIN_CONFIDENCE, SHORT_BYTES = 0.01, 100  # a few words never earn much confidence
SAVE_AS_UTF8, NAME_THE_ENCODING = Message("save_as_utf8"), Message("name_the_encoding")

logger = logging.getLogger(__name__)


def decode_text(
    data: bytes,
    name: str,
    encoding: str | None = None,
    remedy: Message = SAVE_AS_UTF8,
    notify: Callable[[Message], None] = logger.warning,
) -> str:
    """`name` is what messages call it."""
    return decode_with_codec(data, name, encoding, remedy, notify)[0]


def decode_with_codec(
    data: bytes, name: str, encoding: str | None, remedy: Message, notify: Callable[[Message], None]
) -> tuple[str, str]:
    """The text, and the codec that read it. A byte-order mark outranks `encoding`."""
    codec = encoding and codec_named(encoding)
    if not codec or data.startswith(MARKS):
        codec = _guess(data, name, remedy, notify)
    try:
        return data.decode(codec).removeprefix("\ufeff"), codec
    except UnicodeDecodeError as error:
        raise undecodable(name, codec, 1 + data[: error.start].count(b"\n"), remedy) from None


def undecodable(name: str, codec: str, line: int, remedy: Message) -> BadInput:
    return BadInput("file_encoding", name=name, line=line, codec=codec, remedy=remedy)


def codec_named(name: str) -> str:
    try:
        "a".encode(name)  # unlike a look-up, this refuses codecs such as base64
    except (LookupError, ValueError):
        raise BadInput("unknown_encoding", name=name, field="encoding") from None
    codec = codecs.lookup(name).name
    return SUPERSETS.get(codec, codec)


def _guess(data: bytes, name: str, remedy: Message, notify: Callable[[Message], None]) -> str:
    import chardet

    if opening := OPENING_ASCII_LINES.match(data):
        data = data[opening.end() :]
    # Old Macintosh and DOS code pages would win many a short Western text.
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(data, encoding_era=era, prefer_superset=True, max_bytes=len(data) + 1)
    codec = codec_named(found["encoding"] or "utf-8")
    if codec.startswith("utf"):
        return codec
    if not codec.startswith("iso2022") and _is_nearly_utf8(data):
        return "utf-8"
    if found["confidence"] < MIN_CONFIDENCE and len(data) > SHORT_BYTES:
        raise BadInput("file_encoding_unknown", name=name, remedy=remedy)
    words = " ".join(data[:100].decode(codec, "ignore").split())
    notify(Message("encoding_guessed", name=name, codec=codec, words=words, remedy=remedy))
    return codec


def _is_nearly_utf8(data: bytes) -> bool:
    """One stray byte in an English book makes it Windows-1252 to chardet, with fair confidence."""
    text = data.decode("utf-8", "replace")
    invalid = text.count("\ufffd")
    return 2 * invalid <= len(text) - len(text.encode("ascii", "ignore"))
