"""Saved web pages. trafilatura finds the article."""

import re
from html import escape
from pathlib import Path

import lxml.html
import trafilatura

from ....runtime.text.markup.elements import HIDING_STYLE
from ..book_details import Details
from ..conversion import Converted

UNSPOKEN = "//script|//style|//nav|//footer|//aside|//rt|//rp|//del|//button|//*[@hidden]"
# trafilatura lets these through on many Chinese sites.
FURNITURE = re.compile(
    r"(?i)(?<![a-z])(?:comments?|foot(?:er)?|copyright|related|recommend|rank|(?:bread)?crumbs?|cookies?|share|login"
    r"|newsletter|editsection|pagenum)(?![a-z])"
)
# Characters. A longer page is a book, and of a shorter one trafilatura would make one paragraph.
ARTICLE_LENGTHS = range(300, 200_000)
MAX_ASIDE = 100  # characters of prose that may go from however short a page
LINK_SHARE = 0.6  # of a menu's text


def convert(path: Path, encoding: str) -> Converted:
    text = path.read_text(encoding).encode()
    page = lxml.html.document_fromstring(text, lxml.html.HTMLParser(encoding="utf-8", huge_tree=True))
    about = trafilatura.extract_metadata(page, extensive=False)
    _prune(page)
    article = None
    if _length(page) in ARTICLE_LENGTHS:
        article = trafilatura.extract(
            page, output_format="html", include_comments=False, include_formatting=True
        )
    article = article or lxml.html.tostring(page, encoding="unicode")
    title = " ".join((about.title or "").split())
    headline = (
        "" if "<h1" in article or escape(title[:20], quote=False) in article else f"<h1>{escape(title)}</h1>"
    )
    return Converted(headline + article, Details(title, about.author or ""))


def _prune(page: lxml.html.HtmlElement) -> None:
    """Whatever its name, an element that holds much of the page's prose stays."""
    for element in page.xpath(UNSPOKEN):
        element.drop_tree()
    prose = sum(map(_length, page.iter("p")))
    for element in list(page.iter("div", "section", "ul", "ol", "dl", "table", "p", "span")):
        links = element.findall(".//a[@href]")
        is_menu = (
            len(links) > 2 and element.tag != "p" and sum(map(_length, links)) > LINK_SHARE * _length(element)
        )
        is_furniture = FURNITURE.search(f"{element.get('class')} {element.get('id')}")
        is_hidden = HIDING_STYLE.search(element.get("style", ""))
        most = max(prose / (4 if is_menu else 2), MAX_ASIDE)
        if (is_menu or is_furniture or is_hidden) and sum(map(_length, element.iter("p"))) <= most:
            element.drop_tree()


def _length(element: lxml.html.HtmlElement) -> int:
    return len("".join(element.text_content().split()))
