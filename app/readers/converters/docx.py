"""Word documents. mammoth leaves out tracked deletions, comments, headers and footers."""

import io
import re
from pathlib import Path
from zipfile import ZipFile

import mammoth
from lxml import etree

from ....runtime.messages import Message
from ..book_details import Details
from ..conversion import Converted
from ..limits import Archive

PROPERTIES, STYLES = "docProps/core.xml", "word/styles.xml"
TEXT_PART = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
UNSPOKEN_STYLES = ("p[style-name^='toc']", "p[style-name^='Contents']")
WRAPPERS = ("ruby", "rubyBase", "fldSimple", "dir", "bdo")  # mammoth would drop their words with them
LEVELS = tuple("012345")  # of the outline; 9 is body text


def convert(path: Path, encoding: str) -> Converted:
    with Archive(path) as archive:
        parts = archive.trees([name for name in archive.namelist() if name.endswith((".xml", ".rels"))])
    styles = _parsed(parts.get(STYLES, b"<a/>")).iterfind("{*}style")
    levels = {_attribute(style, "styleId"): _value(style, "*/{*}outlineLvl") for style in styles}
    with ZipFile(plain := io.BytesIO(), "w") as copy:
        for name, part in parts.items():
            copy.writestr(name, _simplified(part, levels) if TEXT_PART.fullmatch(name) else part)
    result = mammoth.convert_to_html(
        plain,
        style_map="\n".join(f"{style} => !" for style in UNSPOKEN_STYLES),
        convert_image=lambda image: [],
        include_embedded_style_map=False,
    )
    properties = _parsed(parts.get(PROPERTIES, b"<a/>"))
    title, author = (properties.findtext(f"{{*}}{name}", "").strip() for name in ("title", "creator"))
    html = result.value.replace(">↑</a>", "></a>")  # the way back from a note
    html = re.sub(r"(<t[dh]\b[^>]*>)<p>|</p>(</t[dh]>)", r"\1\2", html)  # so that a row is one sentence
    has_equations = any("oMath" in each.message for each in result.messages)
    return Converted(html, Details(title, author), [Message("equations_skipped")] * has_equations)


def _simplified(part: bytes, levels: dict[str, str]) -> bytes:
    """In the terms that mammoth knows, without hidden text or the readings above characters."""
    root = _parsed(part)
    word = f"{{{etree.QName(root).namespace}}}"
    for run in list(root.iterfind(f".//{word}r/{word}rPr/{word}vanish/../..")):
        if _value(run, "*/{*}vanish") not in ("0", "false", "off"):
            run.clear()
    etree.strip_elements(root, f"{word}rt", f"{word}rubyPr")
    etree.strip_tags(root, *(word + name for name in WRAPPERS))
    for line_break in root.iter(f"{word}cr"):
        line_break.tag = f"{word}br"
    for properties in root.iterfind(f".//{word}p/{word}pPr"):
        level = _value(properties, "{*}outlineLvl") or levels.get(_value(properties, "{*}pStyle"), "")
        if level in LEVELS:  # a heading, whatever its style is called
            properties.insert(0, etree.Element(f"{word}pStyle", {f"{word}val": f"Heading{int(level) + 1}"}))
    return etree.tostring(root)


def _parsed(part: bytes) -> etree._Element:
    return etree.fromstring(part, etree.XMLParser(resolve_entities=False, huge_tree=True))


def _value(element: etree._Element, path: str) -> str:
    found = element.find(path)
    return "" if found is None else _attribute(found, "val")


def _attribute(element: etree._Element, name: str) -> str:
    return element.get(f"{{{etree.QName(element).namespace}}}{name}", "")
