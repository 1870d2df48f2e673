"""Saved web pages.

trafilatura finds the article, which is then taken from the page itself: its own output leaves out repeated
paragraphs, formulas and some lists, and makes a paragraph of each piece of inline code.
"""

import re
import unicodedata
from collections import Counter
from copy import deepcopy
from html import escape
from itertools import pairwise
from pathlib import Path

import lxml.html
import trafilatura
from lxml.html import HtmlElement

from ....runtime.text.markup.elements import HEADINGS, HIDING_STYLE
from .. import gutenberg
from ..book_details import Details
from ..conversion import Converted

UNSPOKEN = "//script|//style|//nav|//footer|//aside|//rt|//rp|//del|//button|//select|//*[@hidden]"
CONTAINERS = ("body", "main", "article", "section", "div", "form", "td")
BLOCKS = (*CONTAINERS[2:-1], *HEADINGS, "p", "li", "ul", "ol", "dl", "table", "figure", "header")
# Names of classes that trafilatura lets through on many Chinese sites.
FURNITURE = re.compile(
    r"(?i)(?<![a-z])(?:comments?|foot(?:er)?|copyright|related|recommend|rank|(?:bread)?crumbs?|cookies?|share|login"
    r"|newsletter|editsection|pagenum)(?![a-z])"
)
# These two are matched with no spaces in them.
CONTROL = re.compile(
    r"(?i)\W*(?:advertisement|sharethis\w{,8}|广告|字号|图集|分享到|加载更多|收起|收藏文章|扫码阅读全文)\W*"
)
SIGN_OFF = re.compile(
    r"(?i)\W*(?:(?:责任编辑|责编)[:：].{,40}|(?:相关|热门)(?:推荐|阅读|新闻)|推荐阅读|延伸.?(?:推荐|阅读)|related(?:articles|stories|posts)?)\W*"
)
BLANKS = re.compile(r"[\s\xad\u200b-\u200f\u2060\ufeff]+")  # with the invisible marks that trafilatura drops
SITE_NAME = re.compile(r"(?:\s[-–—|·]\s|[_|｜]|(?<![\x00-\x7f])-+).*")  # after a page's title
ARTICLE_LENGTHS = range(300, 200_000)  # characters. A longer page is a book, and a shorter one all article
MAX_ASIDE = 100  # characters of prose that may go from however short a page
LINK_SHARE = 0.6  # of a menu's text
ARTICLE_SHARE = 0.85  # of what trafilatura found, within the element that is taken for the article
BEFORE_SIGN_OFF = 0.6  # of the article, at the least
TELLING = 12  # characters, from which a piece of text is not found by chance


def convert(path: Path, encoding: str) -> Converted:
    text = unicodedata.normalize("NFC", path.read_text(encoding)).encode()  # as trafilatura gives it
    page = lxml.html.document_fromstring(text, lxml.html.HTMLParser(encoding="utf-8", huge_tree=True))
    about = trafilatura.extract_metadata(page, extensive=False)
    title = _headline(page, about.title or "")
    _prune(page)
    is_article = _length(page) in ARTICLE_LENGTHS and not gutenberg.START.search(page.text_content())
    article = _article(page) if is_article else page
    for line_break in list(article.iter("br")):
        is_double = not (line_break.tail or "").strip() and getattr(line_break.getnext(), "tag", "") == "br"
        if is_double and next(line_break.iterancestors(*HEADINGS), None) is None:
            line_break.tag = "p"
    has_headline = any(each.tag == "h1" or _words(each) == _squeezed(title) for each in article.iter(*BLOCKS))
    html = lxml.html.tostring(article, encoding="unicode", with_tail=False)
    return Converted(
        f"<h1>{escape(title)}</h1>" * (not has_headline) + html, Details(title, about.author or "")
    )


def _headline(page: HtmlElement, declared: str) -> str:
    """The heading that most of the page's title repeats. The site's name is often a heading too."""
    title = " ".join((page.findtext(".//title") or declared).split())
    own = SITE_NAME.sub("", title)
    headings = (" ".join(each.text_content().split()) for each in page.iter("h1", "h2"))
    repeated = (
        each
        for each in headings
        if (each == declared or each in title)
        and len(each) > len(own) / (1 if each in title[len(own) :] else 2)
    )
    return max(repeated, key=len, default=own)


def _prune(page: HtmlElement) -> None:
    """Whatever its name, an element that holds much of the page's prose stays."""
    for element in page.xpath(UNSPOKEN):
        element.drop_tree()
    prose = sum(map(_length, page.iter("p")))
    for element in list(page.iter("div", "section", "ul", "ol", "dl", "table", "p", "span")):
        is_menu = len(element.findall(".//a[@href]")) > 2 and element.tag != "p" and _is_links(element)
        is_furniture = FURNITURE.search(f"{element.get('class')} {element.get('id')}")
        is_hidden = HIDING_STYLE.search(element.get("style", ""))
        most = max(prose / (4 if is_menu else 2), MAX_ASIDE)
        if (is_menu or is_furniture or is_hidden) and sum(map(_length, element.iter("p"))) <= most:
            element.drop_tree()


def _article(page: HtmlElement) -> HtmlElement:
    found = _squeezed(trafilatura.extract(deepcopy(page), include_comments=False) or "")
    held: Counter[HtmlElement] = Counter()  # how much of that each element has
    for text in page.xpath("//body//text()"):
        if len(words := _squeezed(text)) >= TELLING and words[: 3 * TELLING] in found:
            parent = text.getparent().getparent() if text.is_tail else text.getparent()
            held.update(dict.fromkeys((parent, *parent.iterancestors()), len(words)))
    if not held:
        return page
    *_, article = (each for each in page.iter(*CONTAINERS) if held[each] >= ARTICLE_SHARE * held[page])
    for part, parent in pairwise((article, *article.iterancestors())):  # it may be in several like parts
        if _kind(part) and sum(_kind(each) == _kind(part) for each in parent if held[each]) > 1:
            article = parent
    blocks = list(article.iterdescendants(*BLOCKS))
    inner = [at for at, block in enumerate(blocks) if held[block]] or [0]
    for at, block in enumerate(blocks):
        words = _words(block)
        is_doubtful = _is_links(block) or block.tag == "form" or not inner[0] <= at <= inner[-1]
        if CONTROL.fullmatch(words) or (is_doubtful and not held[block] and words not in found):
            block.drop_tree()
    _end_at_sign_off(article)
    return article


def _end_at_sign_off(article: HtmlElement) -> None:
    """What follows the editor's name, or "Related articles", is the site's."""
    whole = _words(article)
    for block in article.iterdescendants(*BLOCKS):
        if SIGN_OFF.fullmatch(words := _words(block)) and whole.find(words) > BEFORE_SIGN_OFF * len(whole):
            for element, parent in pairwise((block, *block.iterancestors())):  # around the article too
                element.tail = ""
                del parent[parent.index(element) + 1 :]
            block.drop_tree()
            return


def _kind(element: HtmlElement) -> list[str]:
    """Its first class, unless it is a section."""
    return ["section"] if element.tag == "section" else element.get("class", "").split()[:1]


def _is_links(element: HtmlElement) -> bool:
    return sum(map(_length, element.findall(".//a[@href]"))) > LINK_SHARE * _length(element)


def _squeezed(text: str) -> str:
    return BLANKS.sub("", text)


def _words(element: HtmlElement) -> str:
    return _squeezed(element.text_content())


def _length(element: HtmlElement) -> int:
    return len(_words(element))
