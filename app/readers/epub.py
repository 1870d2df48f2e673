"""EPUB 2 and 3. Chapters follow the table of contents, whether several share a file or one spans several."""

import functools
import posixpath
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from html import unescape
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import BadZipFile

from ...runtime.errors import BadInput, TooLarge
from ...runtime.messages import Message
from ...runtime.system.encoding import decode_text
from .book_details import Details
from .chapters import Section
from .documents import SCENE_BREAK, Block, hidden_classes, html_blocks
from .gutenberg import END, without_boilerplate
from .headings import is_chapter
from .html_book import chapter_starts, without_contents
from .limits import Archive, check_markup

LARGEST_COVER = 30_000_000  # bytes
UNSPOKEN_GUIDES = ("cover", "toc", "title-page")
DECLARED = re.compile(rb"""<\?xml[^>]*encoding=["']([\w-]+)""")
HTML_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)[A-Za-z]\w*;")
STYLE = re.compile(r"<style[^<>]*+>([^<]*+)|<link\s[^<>]*?href=[\"']([^\"'<>]+\.css)")
UNREADABLE = (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, ElementTree.ParseError)

Starts = dict[str, dict[str, str]]
Place = tuple[str, str, str]  # page, anchor and title


class _Locked(BadInput):
    pass


class ContentsEntry(NamedTuple):
    """A line of the table of contents."""

    depth: int
    link: str
    title: str


def read_epub(path: Path) -> tuple[Details, Iterator[Section]]:
    def sections() -> Iterator[Section]:
        with _opened(path) as book:
            yield from book.sections()

    with _opened(path) as book:
        return book.details(), sections()


@contextmanager
def _opened(path: Path) -> Iterator["_Book"]:
    try:
        with Archive(path) as archive:
            yield _Book(archive)
    except (_Locked, TooLarge):
        raise
    except (*UNREADABLE, BadInput) as error:
        raise BadInput("file_unreadable", name=path.name, kind="EPUB", cause=error) from error


class _Book:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._hidden_in = functools.cache(self._hidden_in_sheet)
        roots = self._xml("META-INF/container.xml").findall(".//{*}rootfile")
        if not roots:
            raise BadInput("epub_no_package")
        self._package_name = roots[0].get("full-path", "")
        self._package = self._xml(self._package_name)
        self._items = {item.get("id"): item for item in self._package.iterfind(".//{*}item")}

    def sections(self) -> Iterator[Section]:
        self._archive.check(listed := self._pages())
        pages = list(dict.fromkeys(listed))
        self._refuse_drm(pages)
        starts, firsts = self._chapter_starts(pages)
        entries = [title for titles in starts.values() for title in titles.values()]
        section, has_ended = Section(), False
        for page in pages:
            if has_ended:
                break
            titles = starts.get(page, {})
            try:
                blocks = self._blocks(page)
            except TooLarge:
                raise
            except (*UNREADABLE, BadInput) as error:
                yield section
                problem = Message("row_unreadable", page=page, cause=error)
                section = Section(next(iter(titles.values()), ""), problem=problem)
                continue
            has_ended, had_text = any(END.match(block.text) for block in blocks), bool(blocks)
            blocks = without_contents(list(without_boilerplate(blocks, lambda block: block.text)), entries)
            unlisted = chapter_starts(blocks) if len(entries) < 2 else set()
            for index, block in enumerate(blocks):
                for anchor in block.anchors:  # an author or a part, with no text before its first piece
                    if (page, anchor) in firsts and not section.has_body:
                        for its_page, its_anchor, its_title in firsts[page, anchor]:
                            starts.setdefault(its_page, {})[its_anchor] = its_title
                titles = starts.get(page, {})
                title = next((titles[anchor] for anchor in block.anchors if anchor in titles), None)
                if index in unlisted and len(unlisted) > 1:
                    title = block.text
                elif index == 0 and title is None:
                    title = _opening_title(blocks, titles, has_contents=bool(starts))
                if title is not None:
                    yield section
                    section = Section(title)
                if block.level and section.title is not None and not (section.heading or section.paragraphs):
                    section.heading = block.text
                else:
                    section.paragraphs.append(block.text)
            if titles and not had_text:  # a picture opens the chapter
                yield section
                section = Section(next(iter(titles.values())))
        yield section

    def details(self) -> Details:
        package = self._package
        authors = [
            " ".join((creator.text or "").split())
            for creator in package.iterfind(".//{*}creator")
            if creator.get("{http://www.idpf.org/2007/opf}role", "aut") == "aut"
        ]
        named = {meta.get("content") for meta in package.iterfind(".//{*}meta[@name='cover']")}
        covers = [
            self._in_package(item)
            for id, item in self._items.items()
            if "cover-image" in item.get("properties", "").split() or {id, item.get("href")} & named
        ]
        cover = b""
        with suppress(*UNREADABLE):
            cover = next(
                (self._archive.part(name, LARGEST_COVER) for name in covers if self._archive.has(name)), b""
            )
        title = " ".join(package.findtext(".//{*}title", "").split())
        return Details(title, ", ".join(filter(None, authors)), cover)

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
        if self._archive.has("META-INF/encryption.xml"):  # which may list no more than fonts
            locked = self._xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
            if any(unquote(each.get("URI", "")) in pages for each in locked):
                raise _Locked("file_drm", name=self._archive.name)

    def _blocks(self, page: str) -> list[Block]:
        html = self._text(page)
        sheets = (
            hidden_classes(own) or self._hidden_in(_resolve(page, link)) for own, link in STYLE.findall(html)
        )
        blocks = html_blocks(html, set().union(*sheets))
        return list(dropwhile(lambda block: block.text == SCENE_BREAK, blocks))

    def _hidden_in_sheet(self, name: str) -> set[str]:
        try:
            return hidden_classes(self._text(name)) if name.endswith(".css") else set()
        except (*UNREADABLE, BadInput):
            return set()

    def _chapter_starts(self, pages: list[str]) -> tuple[Starts, dict[tuple[str, str], list[Place]]]:
        """Titles by page and anchor: the top level with several entries, and any entry that opens a page.

        Also the entries under each of that level which is no numbered chapter, by the place of the first.
        """
        name, entries = self._contents()
        counts = Counter(entry.depth for entry in entries)
        top = min((depth for depth in counts if counts[depth] > 1), default=0)
        starts: Starts = defaultdict(dict)
        groups: list[list[Place]] = [[]]
        may_group = False
        for depth, link, title in entries:
            page, anchor, title = (
                _resolve(name, link),
                unquote(link.partition("#")[2]),
                " ".join(title.split()),
            )
            if depth <= top:
                groups.append([])
                may_group = not re.match(r"\d|[IVXLC]+\b", title) and not is_chapter(title)
            elif depth == top + 1 and may_group and page in pages:
                groups[-1].append((page, anchor, title))
            if page in pages and (depth <= top or page not in starts):
                starts[page][anchor] = title
        return starts, {group[0][:2]: group for group in groups if group}

    def _contents(self) -> tuple[str, list[ContentsEntry]]:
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
            HTML_ENTITY.sub(lambda found: unescape(found[0]), check_markup(self._text(name)).lstrip())
        )

    def _text(self, name: str) -> str:
        data = self._archive.part(name)
        declared = DECLARED.match(data)
        return decode_text(data, name, declared[1].decode() if declared else None)


def _opening_title(blocks: list[Block], titles: dict[str, str], *, has_contents: bool) -> str | None:
    """The title of the chapter that a page opens with; None if it carries on from the page before."""
    anchors = {anchor for block in blocks for anchor in block.anchors}
    if unplaced := [title for anchor, title in titles.items() if anchor not in anchors]:
        return unplaced[-1]
    if blocks[0].level and not titles and len(blocks) > 1:
        return blocks[0].text
    return None if has_contents else ""


def _entries(parent: Element, depth: int) -> Iterator[ContentsEntry]:
    for child in parent:
        tag = child.tag.rpartition("}")[2]
        if tag == "a":
            yield ContentsEntry(depth, child.get("href", ""), "".join(child.itertext()))
        elif tag == "navPoint" and (content := child.find("{*}content")) is not None:
            yield ContentsEntry(depth + 1, content.get("src", ""), child.findtext("{*}navLabel/{*}text", ""))
        yield from _entries(child, depth + (tag in ("li", "navPoint") and not _is_label(child)))


def _is_label(entry: Element) -> bool:
    """It only gathers the entries under it, having no place of its own."""
    links = [
        each.get("href") or each.get("src") for each in entry.iter() if each.get("href") or each.get("src")
    ]
    has_link = entry.find("{*}ol") is None or any(each.get("href") for each in entry if each.tag[-2:] != "ol")
    return not has_link or (len(links) > 1 and links[0] == links[1] and "#" in str(links[0]))


def _is_navigation(item: Element) -> bool:
    return "nav" in item.get("properties", "").split()


def _resolve(base: str, link: str) -> str:
    path = unquote(link.partition("#")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), path)) if path else base
