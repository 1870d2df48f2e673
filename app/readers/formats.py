"""What a file is, by its content, since a suffix may lie."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path

from ...runtime.errors import BadInput
from ...runtime.messages import Message

HEAD = 1024  # bytes
SIGNATURES = {
    "pdf": rb"\s*%PDF-\d",
    "fb2": rb"[^<]{0,4}<.*<FictionBook|<FictionBook",
    "zip": rb"PK\x03\x04",
    "rtf": rb"\{\\rtf",
    "office": rb"\xd0\xcf\x11\xe0",
    "archive": rb"\x1f\x8b|Rar!\x1a|7z\xbc\xaf",
    "kindle": rb".{60}(?:BOOKMOBI|TEXtREAd)|\xeaDRMION|CONT\x02\0|TPZ0",
    "picture": rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*"
    rb"|BM....\0\0\0\0|....ftyp(?:hei[cx]|avif|mif1)|AT&TFORM",
    "media": rb"RIFF|ID3[\x02-\x04]|OggS\0|fLaC|....ftyp|\x1aE\xdf\xa3|\xff[\xf2\xf3\xfa\xfb]",
    "mhtml": rb"From: <Saved by|MIME-Version:.*multipart/related",
}
ZIPPED = {"epub": "META-INF/container.xml", "xlsx": "xl/.*", "docx": "word/.*", "fb2": r"(?i).*\.fb2"}
READ = ("pdf", *ZIPPED)


def binary_format(path: Path) -> str | None:
    """One of READ, or None for a text file. Any other is refused by its name."""
    with path.open("rb") as file:
        head = file.read(HEAD)
    found = next((name for name, mark in SIGNATURES.items() if re.match(mark, head, re.DOTALL)), None)
    if found == "zip":
        with suppress(zipfile.BadZipFile, NotImplementedError, ValueError), zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            found = next(
                (kind for kind, part in ZIPPED.items() if any(re.fullmatch(part, name) for name in names)),
                found,
            )
    if not found and path.suffix.lower()[1:] in READ:
        # A PDF may have something before its header.
        found = "fb2" if path.suffix.lower() == ".fb2" else "pdf" if b"%PDF-" in head else "misnamed"
    if found and found not in READ:
        raise BadInput("file_kind", name=path.name, what=Message(f"format.{found}"))
    return found
