"""PDF: the lines of each page, and the outline, from PDFium."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from statistics import median_high

import pypdfium2 as pdfium
from pypdfium2 import raw

from ....runtime.errors import BadInput, TooLarge
from ....runtime.messages import Message
from ..book_details import Details
from ..conversion import Converted
from ..limits import MAX_PAGE
from .pdf_layout import Bookmark, Line, as_html

LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
LINE = re.compile(r"[^\s\0][^\r\n\x02\ufffe]*[\x02\ufffe]?")  # PDFium marks a hyphen that ends a line
NOTE_MARK = re.compile(r"(?<=[^\W\d]|[.,;:!?)”’。，])\d{1,3}(?:[,–]\d{1,3})*(?!\d)")
UNMAPPED = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
LIGATURES = re.compile("[\ufb00-\ufb06\u2e80-\u2fdf]")  # and the radicals that stand in for Han characters
TEX_ACCENT = re.compile("([¨´˜¸])([aeiouıcnAEIOU])")  # set before its letter
SMALL = 0.8  # of its line's size, a note's mark
FEW_LETTERS = 60  # on a scanned page: a number, or the scanner's name
MAX_LISTED = 10  # pages in a notice
NO_TITLE = re.compile(
    r"(?i)untitled|unknown|anonymous|microsoft .*|\S*\d[-_:]\S*|.*\.(?:docx?|dvi|tex|pdf|indd|qxd)"
)


def convert(path: Path, encoding: str) -> Converted:
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code in LOCKED:
            raise BadInput("pdf_locked", name=path.name) from None
        raise
    pages, scanned, length = [], [], 0
    for number, page in enumerate(document, 1):
        pages.append(lines := list(_lines(page.get_textpage(), number)))
        text = "".join(line.text for line in lines)
        if len(UNMAPPED.findall(text)) > len(text) / 3 or (len(text) < FEW_LETTERS and _is_picture(page)):
            scanned.append(str(number))
            lines.clear()
        if (length := length + len(text)) > MAX_PAGE:
            raise TooLarge("file_too_long", name=path.name, most=MAX_PAGE)
        page.close()
    if not any(pages):
        raise BadInput("pdf_scanned", name=path.name)
    listed = ", ".join(scanned[:MAX_LISTED]) + "…" * (len(scanned) > MAX_LISTED)
    named = (document.get_metadata_value(name).strip() for name in ("Title", "Author"))
    title, author = ("" if NO_TITLE.fullmatch(each) else each for each in named)
    notes = [Message("pages_scanned", count=len(scanned), pages=listed)] if scanned else []
    return Converted(as_html(pages, list(_bookmarks(document))), Details(title, author), notes)


def _lines(page: pdfium.PdfTextPage, number: int) -> Iterator[Line]:
    """In the order in which they were set, which for columns is the order of reading."""
    text = "".join(chr(raw.FPDFText_GetUnicode(page, index)) for index in range(page.count_chars()))
    # PDFium knows only the ASCII hyphen, and after the Unicode one joins two lines with a space.
    text = re.sub(
        "\u2010(?= \\S)",
        lambda at: "\x02" if _y(page, at.start() + 2) != _y(page, at.start()) else at[0],
        text,
    )
    for found in LINE.finditer(text):
        typed = found[0].rstrip()
        places = [found.start() + at for at, char in enumerate(typed) if not char.isspace()]
        middle = places[len(places) // 2]
        if math.sin(raw.FPDFText_GetCharAngle(page, middle)) ** 2 > 0.1 > _slant(page):  # a stamp, or an axis
            continue
        size = median_high(_size(page, at) for at in places[:: len(places) // 5 + 1])
        for mark in reversed(list(NOTE_MARK.finditer(typed))):
            if _size(page, found.start() + mark.start()) < SMALL * size:
                typed = f"{typed[: mark.start()]}\x0e{mark[0]}\x0f{typed[mark.end() :]}"
        is_bold = all(_is_bold(page, at) for at in (places[0], middle, places[-1]))
        yield Line(
            _plain(typed),
            number,
            page.get_charbox(places[0])[0],
            page.get_charbox(places[-1])[2],
            _y(page, middle),
            size,
            is_bold,
        )


def _plain(text: str) -> str:
    def composed(found: re.Match[str]) -> str:
        accent = unicodedata.normalize("NFKC", found[1])[-1]
        return unicodedata.normalize("NFC", found[2].replace("ı", "i") + accent)

    text = LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return TEX_ACCENT.sub(composed, re.sub("[\x02\ufffe]|\u2010$", "-", text))


def _slant(page: pdfium.PdfTextPage) -> float:
    """Of most of the page's text, which may all be turned."""
    count = page.count_chars()
    return median_high(
        math.sin(raw.FPDFText_GetCharAngle(page, at)) ** 2 for at in range(0, count, count // 9 + 1)
    )


def _y(page: pdfium.PdfTextPage, index: int) -> float:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(page, index, x, y)
    return y.value


def _size(page: pdfium.PdfTextPage, index: int) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(page, index, matrix)
    return float(round(abs(raw.FPDFText_GetFontSize(page, index)) * math.hypot(matrix.c, matrix.d), 1))


def _is_bold(page: pdfium.PdfTextPage, index: int) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(page, index, name, len(name), None)
    return bool(re.search(rb"(?i)bold|black|-medi|cmbx|\.b$", name.value))


def _is_picture(page: pdfium.PdfPage) -> bool:
    boxes = (each.get_bounds() for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > math.prod(page.get_size()) / 3)


def _bookmarks(document: pdfium.PdfDocument) -> Iterator[Bookmark]:
    for entry in document.get_toc(max_depth=3):
        if (place := entry.get_dest()) and (page := place.get_index()) is not None:
            mode, position = place.get_view()
            top = position[1] if mode == raw.PDFDEST_VIEW_XYZ and position[1:] else 0
            yield Bookmark(" ".join(entry.get_title().split()), entry.level + 1, page + 1, top or math.inf)
