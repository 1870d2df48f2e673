"""Small files that expand. Each is tried by the real command, under a cap on memory and processor time."""

import struct
import subprocess
import sys
import zlib
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest

from support.books import write_epub
from support.documents import paragraph, write_docx
from support.server import APP

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.slow


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def rewritten(path, name, change):
    with ZipFile(path) as archive:
        parts = {each: archive.read(each) for each in archive.namelist()}
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for each, content in (parts | {name: change(parts.get(name, b""))}).items():
            archive.writestr(each, content)
    return path


def with_cover(path, image):
    write_epub(path, {"a": "<p>Hi.</p>"}, extra={"OEBPS/c": image})
    item = b'<item id="c" href="c" properties="cover-image"/></manifest>'
    return rewritten(path, "OEBPS/content.opf", lambda text: text.replace(b"</manifest>", item))


def workbook(path, name, change):
    book = openpyxl.Workbook()
    book.active.append(["text"])
    book.active.append(["Hi."])
    book.save(path)
    return rewritten(path, name, change)


def sheet(path, rows):
    return workbook(
        path, "xl/worksheets/sheet1.xml", lambda text: text.replace(b"</sheetData>", rows + b"</sheetData>")
    )


def pdf_bomb(path):
    squeeze = zlib.compressobj(1)
    stream = b"".join([*(squeeze.compress(bytes(10**7)) for _ in range(70)), squeeze.flush()])
    path.write_bytes(
        b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]/Contents 4 0 R>>endobj\n"
        + b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n" % len(stream)
        + stream
        + b"\nendstream endobj\ntrailer<</Root 1 0 R>>"
    )


SIDES = struct.pack(">II", 16_000, 16_000)
BOMBS = {
    "png cover": (lambda path: with_cover(path, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + SIDES), "pixels"),
    "jpeg cover": (
        lambda path: with_cover(path, b"\xff\xd8\xff\xe0\0\4\xff\xc0\xff\xc0\0\x0b\x08>\x80>\x80"),
        "pixels",
    ),
    "long page": (lambda path: write_epub(path, {"a": "<p>Hi.</p>" * 4_800_000}), "more than 10 MB"),
    "many tags": (lambda path: write_epub(path, {"a": "<p>a</p>" * 1_000_000}), "500,000 tags"),
    "listed often": (
        lambda path: rewritten(
            write_epub(path, {"a": "<p>Hi.</p>" * 50_000}),
            "OEBPS/content.opf",
            lambda text: text.replace(b"</spine>", b'<itemref idref="p0"/>' * 600 + b"</spine>"),
        ),
        "more than 100 MB",
    ),
    "strings": (
        lambda path: workbook(path, "xl/sharedStrings.xml", lambda _: b" " * 120_000_000),
        "more than 100 MB",
    ),
    "far row": (lambda path: sheet(path, b'<row r="2000000000"><c><v>1</v></c></row>'), "1,048,576 rows"),
    "far columns": (
        lambda path: sheet(path, b'<row><c r="XFD1"><v>1</v></c></row>' * 99_999),
        "20,000,000 characters",
    ),
    "word": (lambda path: write_docx(path, paragraph("a") * 1_000_000), "1,000,000 XML tags"),
    "pdf": (pdf_bomb, "500 MB of memory"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_it_is_refused_by_a_stated_limit(name, tmp_path):
    write, words = BOMBS[name]
    write(path := tmp_path / "file")
    command = [sys.executable, APP, "batch", path, "--dry-run", "--format", "m4b"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
