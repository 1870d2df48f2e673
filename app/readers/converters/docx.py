"""Word documents. mammoth leaves out tracked deletions, comments, headers and footers."""

from pathlib import Path
from xml.etree import ElementTree

import mammoth

from ....runtime.messages import Message
from ..book_details import Details
from ..conversion import Converted
from ..limits import Archive

PROPERTIES = "docProps/core.xml"
UNSPOKEN_STYLES = ("p[style-name^='toc']", "p[style-name^='Contents']")


def convert(path: Path, encoding: str) -> Converted:
    with Archive(path) as archive:
        archive.check_trees([name for name in archive.namelist() if name.endswith((".xml", ".rels"))])
        properties = ElementTree.fromstring(archive.part(PROPERTIES) if archive.has(PROPERTIES) else "<a/>")
    with path.open("rb") as file:
        result = mammoth.convert_to_html(
            file,
            style_map="\n".join(f"{style} => !" for style in UNSPOKEN_STYLES),
            convert_image=lambda image: [],
            include_embedded_style_map=False,
        )
    title, author = (properties.findtext(f"{{*}}{name}", "").strip() for name in ("title", "creator"))
    html = result.value.replace(">↑</a>", "></a>")  # the way back from a note
    has_equations = any("oMath" in each.message for each in result.messages)
    return Converted(html, Details(title, author), [Message("equations_skipped")] * has_equations)
