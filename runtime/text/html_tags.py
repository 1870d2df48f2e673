"""What one HTML, SSML or CosyVoice tag means for speech."""

from html.parser import HTMLParser

import regex

from .characters import BLOCK, CELL, LONGEST_PAUSE, PAUSE, PAUSE_DIGITS, TAGS, printable

BLOCK_NAME = regex.compile(
    "address|article|aside|blockquote|body|br|caption|center|dd|details|dialog|div|dl|dt|fieldset|figcaption|"
    "figure|footer|form|h[1-6]|head|header|hr|html|legend|li|main|nav|ol|option|p|pre|section|select|speak|"
    "summary|table|tbody|textarea|tfoot|thead|title|tr|ul"
)
INLINE_NAME = regex.compile(
    "a|abbr|audio|b|bdi|bdo|big|button|canvas|cite|code|col|colgroup|del|dfn|em|emphasis|font|i|iframe|input|"
    "ins|kbd|label|lang|link|mark|meta|noscript|phoneme|picture|prosody|q|rb|ruby|s|samp|say-as|small|source|"
    "span|strike|sub|svg|time|tt|u|var|video|voice|wbr"
)
STRENGTHS = {"none": 0.0, "x-weak": 0.1, "weak": 0.25, "medium": 0.5, "strong": 0.75, "x-strong": 1.25}
DURATION = regex.compile(r"\s*(\d+\.?\d*|\.\d+)\s*(ms|s|)\s*", regex.I | regex.A)

# A browser would take "a<b and c>d" for a tag. Here an attribute needs a value, or a known name.
SWITCHES = (
    "allowfullscreen|async|autoplay|checked|controls|crossorigin|defer|download|"
    "disabled|hidden|loop|muted|open|required|selected"
)
ATTRIBUTE = (
    rf"""[a-z_:@][\w:.-]*+\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|“[^”<]*+”|[^\s"'“<>]++)|{SWITCHES}|data-[\w-]++"""
)
TAG = regex.compile(rf"</?[a-z][\w:-]*+(?:\s++(?:{ATTRIBUTE}))*\s*+/?>", regex.I | regex.A)
# Each gives up at the next opening of its kind, so that a run of unclosed ones is scanned once.
UNSPOKEN = regex.compile(
    r"<(script|style|template|rt|rp)(?:\s[^<>]*+)?>(?:[^<]++|<(?!/?\1[\s>]))*+</\1\s*+>"
    r"|<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->|<(?:!doctype|\?xml)[^<>]*+>",
    regex.I,
)


class Tag(HTMLParser):
    def __init__(self, markup: str) -> None:
        super().__init__()
        self.name = ""
        self.closes = False
        self.attributes: dict[str, str] = {}
        self.feed(markup.replace("“", '"').replace("”", '"'))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.name, self.attributes = tag, {name: value or "" for name, value in attrs}

    def handle_endtag(self, tag: str) -> None:
        self.closes = not self.name
        self.name = tag


def meaning(markup: str) -> str:
    """The marks or words that stand for a tag."""
    tag = Tag(markup)
    if mark := TAGS.get(f"</{tag.name}>" if tag.closes else f"<{tag.name}>"):
        return mark
    if tag.name == "break":
        return "" if tag.closes else f"{PAUSE}{round(_seconds(tag.attributes) * 1000):0{PAUSE_DIGITS}}"
    if BLOCK_NAME.fullmatch(tag.name):
        return BLOCK
    if tag.name in ("td", "th"):
        return CELL
    if tag.name == "img":
        return f" {printable(tag.attributes.get('alt', ''))} "
    if INLINE_NAME.fullmatch(tag.name):
        return ""
    is_placeholder = not (tag.closes or tag.attributes or markup.endswith("/>") or tag.name == "sup")
    return markup if is_placeholder else " "


def _seconds(attributes: dict[str, str]) -> float:
    if found := DURATION.fullmatch(attributes.get("time", "").rstrip("/")):
        return min(float(found[1]) / (1 if found[2].lower() == "s" else 1000), LONGEST_PAUSE)
    return STRENGTHS.get(attributes.get("strength", ""), STRENGTHS["medium"])
