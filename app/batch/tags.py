"""A book's title, author and cover, and the tags that players show."""

from ...runtime.audio.remux import is_cover
from ...runtime.errors import BadInput, NotFound
from ...runtime.messages import Message
from .book_details import Details, details_of
from .item import Notify
from .options import M4B, BatchOptions


def read_about(options: BatchOptions, notify: Notify) -> Details:
    """What the options say, else the book."""
    own = details_of(options.file, options.encoding)
    cover = own.cover if options.format == M4B else b""
    if options.cover:
        if not options.cover.is_file():
            raise NotFound(f"There is no file {options.cover}.", field="cover")
        if not is_cover(cover := options.cover.read_bytes()):
            raise BadInput(f"The cover {options.cover} is not a JPEG or PNG picture.", field="cover")
    elif cover and not is_cover(cover):
        note = "The book's cover is not a JPEG or PNG picture, so it is left out. Give one with --cover."
        notify(Message(note, "cover_unused"))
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
