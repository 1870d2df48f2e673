"""A book's title, author and cover, and the tags that players show."""

from pathlib import Path

from ...runtime.audio.remux import is_cover, pixels_of
from ...runtime.errors import BadInput, NotFound, TooLarge
from ...runtime.messages import Message, Notify
from ..readers.book_details import Details
from ..readers.limits import MAX_PIXELS
from .options import M4B, BatchOptions


def read_about(own: Details, options: BatchOptions, cover_file: Path | None, notify: Notify) -> Details:
    """What the options say, else the book."""
    if cover_file and not cover_file.is_file():
        raise NotFound("no_file", path=cover_file, field="cover")
    cover = cover_file.read_bytes() if cover_file else own.cover if options.format == M4B else b""
    if pixels_of(cover) > MAX_PIXELS:
        raise TooLarge("cover_too_large", most=MAX_PIXELS, field="cover")
    if (cover or cover_file) and not is_cover(cover):
        if cover_file:
            raise BadInput("cover_not_picture", cover=cover_file, field="cover")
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
