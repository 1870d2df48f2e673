"""What a small file may expand to. Plain text has no such limits, being as large as it looks."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from zipfile import ZipFile

from ...runtime.errors import BadInput, TooLarge
from .item import Item

MAX_UNPACKED = 100_000_000  # bytes of text and markup in an archive
MAX_PAGE, MAX_TAGS = 10_000_000, 500_000  # bytes and tags of HTML that is parsed at once
MAX_XML_TAGS = 1_000_000  # of a Word file, or of a workbook besides its sheets
MAX_CHARACTERS = 20_000_000
MAX_SHEET_ROWS = 1_048_576  # Excel's own limit
MAX_PIXELS = 25_000_000  # of a cover
MAX_MEMORY, MAX_SECONDS = 500_000_000, 120  # of the process that converts a document


class Archive(ZipFile):
    """It counts what is unpacked. No part is ever read past the size that the archive states for it."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.name, self._unpacked = path.name, 0
        self._names = {name.casefold(): name for name in self.namelist()}

    def has(self, name: str) -> bool:
        return name.casefold() in self._names

    def check(self, names: Iterable[str]) -> None:
        """Refuse at once if these parts, each as often as it is named, would be too much."""
        sizes = (self.getinfo(self._stored(name)).file_size for name in names if self.has(name))
        if self._unpacked + sum(sizes) > MAX_UNPACKED:
            raise TooLarge("unpacks_too_large", name=self.name, limit_bytes=MAX_UNPACKED)

    def part(self, name: str, most: int = MAX_PAGE) -> bytes:
        if not self.has(name):
            raise BadInput("part_missing", name=name)
        self.check([name])
        info = self.getinfo(self._stored(name))
        if info.file_size > most:
            raise TooLarge("unpacks_too_large", name=f"{self.name}: {name}", limit_bytes=most)
        self._unpacked += info.file_size
        with self.open(info) as part:
            return part.read(info.file_size)

    def trees(self, names: Collection[str]) -> dict[str, bytes]:
        """XML parts of which a library makes an object for every tag."""
        self.check(names)
        parts = {name: self.part(name, MAX_UNPACKED) for name in names}
        if sum(part.count(b"<") for part in parts.values()) > MAX_XML_TAGS:
            raise TooLarge("too_many_tags", name=self.name, most=MAX_XML_TAGS)
        return parts

    def _stored(self, name: str) -> str:
        return name if name in self.NameToInfo else self._names[name.casefold()]


def check_markup(markup: str) -> str:
    if len(markup) > MAX_PAGE or markup.count("<") > MAX_TAGS:
        raise TooLarge("page_too_large", most=MAX_PAGE, tags=MAX_TAGS)
    return markup


def within_limit(items: Iterable[Item], name: str) -> Iterator[Item]:
    length = 0
    for item in items:
        if (length := length + len(item.text)) > MAX_CHARACTERS:
            raise TooLarge("file_too_long", name=name, most=MAX_CHARACTERS)
        yield item
