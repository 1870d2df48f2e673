"""EPUB 2 and 3. Chapters follow the table of contents, whether several share a file or one spans several."""

import posixpath
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import BadZipFile, ZipFile

from ...runtime.errors import BadInput
from .chapters import Section
from .charsets import decode_text
from .html_text import Block, blocks_of

LARGEST_PART = 50_000_000  # bytes, unpacked
UNSPOKEN_GUIDES = ("cover", "toc", "title-page")
DECLARED = re.compile(rb"""<\?xml[^>]*encoding=["']([\w-]+)""")
HTML_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)[A-Za-z]\w*;")
UNREADABLE = (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, ElementTree.ParseError)


class Entry(NamedTuple):
    """A line of the table of contents."""

    depth: int
    link: str
    title: str


def epub_sections(path: Path) -> Iterator[Section]:
    try:
        with ZipFile(path) as archive:
            yield from _Book(archive).sections()
    except (*UNREADABLE, BadInput) as error:
        raise BadInput(f"{path.name} is not a readable EPUB: {error}") from error


class _Book:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._names = {name.casefold(): name for name in archive.namelist()}
        roots = self._xml("META-INF/container.xml").findall(".//{*}rootfile")
        if not roots:
            raise BadInput("its container.xml names no package.")
        self._package_name = roots[0].get("full-path", "")
        self._package = self._xml(self._package_name)
        self._items = {item.get("id"): item for item in self._package.iterfind(".//{*}item")}

    def sections(self) -> Iterator[Section]:
        pages = self._pages()
        self._refuse_drm(pages)
        starts = self._chapter_starts(pages)
        section = Section()
        for page in pages:
            titles = starts.get(page, {})
            try:
                blocks = blocks_of(self._text(page))
            except (*UNREADABLE, BadInput) as error:
                yield section
                section = Section(next(iter(titles.values()), ""), problem=f"Cannot read {page}: {error}")
                continue
            for index, block in enumerate(blocks):
                title = next((titles[anchor] for anchor in block.anchors if anchor in titles), None)
                if index == 0 and title is None:
                    title = _opening_title(blocks, titles, has_contents=bool(starts))
                if title is not None:
                    yield section
                    section = Section(title)
                if (
                    block.is_heading
                    and section.title is not None
                    and not (section.heading or section.paragraphs)
                ):
                    section.heading = block.text
                else:
                    section.paragraphs.append(block.text)
            if titles and not blocks:  # a picture opens the chapter
                yield section
                section = Section(next(iter(titles.values())))
        yield section

    def _pages(self) -> list[str]:
        """In reading order, without the cover and the contents."""
        unspoken = {
            self._in_package(guide)
            for guide in self._package.iterfind(".//{*}reference")
            if guide.get("type") in UNSPOKEN_GUIDES and "#" not in guide.get("href", "")
        }
        spine = (each for each in self._package.iterfind(".//{*}itemref") if each.get("linear") != "no")
        items = [self._items[each.get("idref")] for each in spine if each.get("idref") in self._items]
        pages = [self._in_package(item) for item in items if "html" in item.get("media-type", "html")]
        navigation = [self._in_package(item) for item in items if _is_navigation(item)]
        return [page for page in pages if page not in (*unspoken, *navigation)] or pages

    def _refuse_drm(self, pages: list[str]) -> None:
        if "meta-inf/encryption.xml" in self._names:  # which may list no more than fonts
            locked = self._xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
            if any(unquote(each.get("URI", "")) in pages for each in locked):
                raise BadInput("its text is encrypted (DRM). Use a copy without DRM.")

    def _chapter_starts(self, pages: list[str]) -> dict[str, dict[str, str]]:
        """Titles by page and anchor: the top level with several entries, and any entry that opens a page."""
        name, entries = self._contents()
        counts = Counter(entry.depth for entry in entries)
        top = min((depth for depth in counts if counts[depth] > 1), default=0)
        starts: dict[str, dict[str, str]] = defaultdict(dict)
        for depth, link, title in entries:
            page, anchor = _resolve(name, link), unquote(link.partition("#")[2])
            if page in pages and (depth <= top or page not in starts):
                starts[page][anchor] = " ".join(title.split())
        return starts

    def _contents(self) -> tuple[str, list[Entry]]:
        """The table of contents and its file. Without one that can be read, each page is a chapter."""
        for item in sorted(self._items.values(), key=_is_navigation, reverse=True):
            if _is_navigation(item) or "dtbncx" in item.get("media-type", ""):
                name = self._in_package(item)
                try:
                    root = self._xml(name)
                except (*UNREADABLE, BadInput):
                    continue
                lists = [nav for nav in root.iterfind(".//{*}nav") if "toc" in nav.attrib.values()]
                if entries := list(_entries(lists[0] if lists else root, 0)):
                    return name, entries
        return "", []

    def _in_package(self, element: Element) -> str:
        return _resolve(self._package_name, element.get("href", ""))

    def _xml(self, name: str) -> Element:
        return ElementTree.fromstring(
            HTML_ENTITY.sub(lambda found: unescape(found[0]), self._text(name).lstrip())
        )

    def _text(self, name: str) -> str:
        stored = name if name in self._archive.NameToInfo else self._names.get(name.casefold())
        if stored is None:
            raise BadInput(f"{name} is missing.")
        if self._archive.getinfo(stored).file_size > LARGEST_PART:
            raise BadInput(f"{name} unpacks to more than {LARGEST_PART // 1_000_000} MB.")
        data = self._archive.read(stored)
        declared = DECLARED.match(data)
        return decode_text(data, name, declared[1].decode() if declared else None)


def _opening_title(blocks: list[Block], titles: dict[str, str], *, has_contents: bool) -> str | None:
    """The title of the chapter that a page opens with; None if it carries on from the page before."""
    anchors = {anchor for block in blocks for anchor in block.anchors}
    if unplaced := [title for anchor, title in titles.items() if anchor not in anchors]:
        return unplaced[-1]
    if blocks[0].is_heading and not titles and len(blocks) > 1:
        return blocks[0].text
    return None if has_contents else ""


def _entries(parent: Element, depth: int) -> Iterator[Entry]:
    for child in parent:
        tag = child.tag.rpartition("}")[2]
        if tag == "a":
            yield Entry(depth, child.get("href", ""), "".join(child.itertext()))
        elif tag == "navPoint" and (content := child.find("{*}content")) is not None:
            yield Entry(depth + 1, content.get("src", ""), child.findtext("{*}navLabel/{*}text", ""))
        yield from _entries(child, depth + (tag in ("li", "navPoint")))


def _is_navigation(item: Element) -> bool:
    return "nav" in item.get("properties", "").split()


def _resolve(base: str, link: str) -> str:
    path = unquote(link.partition("#")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), path)) if path else base
