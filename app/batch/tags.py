"""A book's title, author and cover, and the tags that players show."""

from pathlib import Path

from ...runtime.audio.remux import is_cover
from ...runtime.errors import BadInput, NotFound
from ...runtime.messages import Message, Notify
from ..readers.book_details import Details, details_of
from .options import M4B, BatchOptions


def read_about(file: Path, options: BatchOptions, cover_file: Path | None, notify: Notify) -> Details:
    """What the options say, else the book."""
    own = details_of(file, options.encoding)
    cover = own.cover if options.format == M4B else b""
    if cover_file:
        if not cover_file.is_file():
            raise NotFound("no_file", path=cover_file, field="cover")
        if not is_cover(cover := cover_file.read_bytes()):
            raise BadInput("cover_not_picture", cover=cover_file, field="cover")
    elif cover and not is_cover(cover):
        notify(Message("cover_unused"))
        cover = b""
    return Details(options.title or own.title, options.author or own.author, cover)


def tags_of(about: Details, title: str, track: str = "") -> dict[str, str]:
    tags = {
        "title": title,
        "album": about.title,
        "artist": about.author,
        "track": track,
        "genre": "Audiobook",
    }
    return {name: value for name, value in tags.items() if value}
