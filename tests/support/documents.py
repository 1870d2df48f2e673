"""Small PDF, Word and FictionBook files."""

from zipfile import ZIP_DEFLATED, ZipFile

from reportlab.pdfgen.canvas import Canvas

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
STYLES = {"1": "heading 1", "2": "heading 2", "10": "toc 1"}  # as a Chinese Word names them


def write_pdf(path, pages, **options):
    """A page is a list of (x, y, text, size?, bookmark?), or a function that draws it."""
    canvas = Canvas(str(path), **options)
    for number, page in enumerate(pages):
        for x, y, text, *more in () if callable(page) else page:
            canvas.setFont("Times-Roman", more[0] if more else 10)
            canvas.drawString(x, y, text)
            if more[1:]:
                canvas.bookmarkPage(f"{number} {y}", fit="XYZ", top=y + 12)
                canvas.addOutlineEntry(more[1], f"{number} {y}")
        if callable(page):
            page(canvas)
        canvas.showPage()
    canvas.save()
    return path


def column(x, y, *lines):
    return [(x, y - 12 * at, line) for at, line in enumerate(lines)]


def paragraph(*runs, style=None):
    properties = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    parts = (
        run if run.startswith("<") else f'<w:r><w:t xml:space="preserve">{run}</w:t></w:r>' for run in runs
    )
    return f"<w:p>{properties}{''.join(parts)}</w:p>"


def write_docx(path, body):
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="{id}"><w:name w:val="{name}"/></w:style>'
        for id, name in STYLES.items()
    )
    styles += (
        '<w:style w:type="paragraph" w:styleId="mine"><w:pPr><w:outlineLvl w:val="0"/></w:pPr></w:style>'
    )
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<w:document {WORD}><w:body>{body}</w:body></w:document>")
        archive.writestr("word/styles.xml", f"<w:styles {WORD}>{styles}</w:styles>")
        archive.writestr("docProps/core.xml", "<p><title>The Ferry</title><creator>Anon</creator></p>")
    return path
