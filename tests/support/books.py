"""Small EPUBs, written as publishers' tools write them."""

from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile

from cosyvoice_lite.app.readers.sources import read_source

CONTAINER = """<?xml version="1.0"?>
<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>
<rootfile full-path="OEBPS/content.opf" media-type="application/oebps-package+xml"/>
</rootfiles></container>"""
PAGE = """<?xml version="1.0" encoding="utf-8"?><!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">
<head><title>Unspoken</title><script src="a.js"/><style>p {{ margin: 0 }}</style></head>
<body>{}</body></html>"""


def read_items(path, notify, **options):
    return read_source(path, notify, **options).items


def write_epub(path, pages, contents=(), version=3, extra=None):
    """`pages` maps names to bodies, in reading order. `contents` lists (link, title, *children)."""
    items = [
        f'<item id="p{n}" href="{quote(name)}" media-type="application/xhtml+xml"/>'
        for n, name in enumerate(pages)
    ]
    spine = [f'<itemref idref="p{n}"/>' for n in range(len(pages))]
    files = {name: PAGE.format(body) for name, body in pages.items() if body is not None}
    if contents and version == 3:
        items.append('<item id="nav" href="nav.xhtml" properties="nav" media-type="application/xhtml+xml"/>')
        spine.insert(0, '<itemref idref="nav"/>')
        files["nav.xhtml"] = PAGE.format(f'<h1>Contents</h1><nav epub:type="toc">{_list(contents)}</nav>')
    elif contents:
        items.append('<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>')
        files["toc.ncx"] = (
            f'<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/"><navMap>{_points(contents)}</navMap></ncx>'
        )
    files["content.opf"] = (
        f'<package xmlns="http://www.idpf.org/2007/opf" version="{version}.0">'
        f"<manifest>{''.join(reversed(items))}</manifest><spine>{''.join(spine)}</spine></package>"
    )
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/epub+zip")
        archive.writestr("META-INF/container.xml", CONTAINER)
        for name, content in (
            {f"OEBPS/{name}": text for name, text in files.items()} | (extra or {})
        ).items():
            archive.writestr(name, content)
    return path


def _list(entries):
    rows = [
        f'<li><a href="{link}">{title}</a>{_list(rest) if rest else ""}</li>'
        for link, title, *rest in entries
    ]
    return f"<ol>{''.join(rows)}</ol>"


def _points(entries):
    return "".join(
        f"<navPoint><navLabel><text>{title}</text></navLabel>"
        f'<content src="{link}"/>{_points(rest)}</navPoint>'
        for link, title, *rest in entries
    )
