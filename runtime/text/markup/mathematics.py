"""LaTeX and MathML as the plain signs that every language's spelling knows, such as 3⁄4, √x and x²."""

import unicodedata
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import regex

from ...messages import Message
from ..characters import printable
from ..tokens import Tag, Token
from .tags import Parser

SUPERSCRIPTS = str.maketrans("-−0123456789", "⁻⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SIGNS = {"-": "−", "*": "×", "∗": "×", "·": "×", "⋅": "×", "⩽": "≤", "⩾": "≥", "&": "", "∘": "°"}
FUNCTIONS = {"sin": "sine", "cos": "cosine", "tan": "tangent"}
TIGHT = regex.compile(r"(?<=\(|(?:^|[(=<>≤≥≠≈×÷,] )−) | (?=[,.)%°!′])|(?<=\d ?[,.]) (?=\d{3}\b)")
ONE_TERM = regex.compile(r"[\p{L}\d.]+[²³]?|\([^()]*\)")
BEYOND_US = regex.compile(r"[\\[\p{Sm}--[=+−×÷±<>≤≥≠≈√∞⁄⁻|]]]", regex.V1)
DEEPEST = 50
TOO_HARD = Message("hard_formula")


def from_latex(latex: str) -> Iterator[Token]:
    from latex2mathml.converter import convert

    parser = Parser()
    try:
        parser.feed(convert(latex.replace("{,}", ",")))
    except Exception:  # its errors have no common base
        yield from (TOO_HARD, regex.sub(r"[\s\\{}]+", " ", latex))
    else:
        yield from from_mathml([*parser.tokens])


def from_mathml(tokens: list[Token]) -> Iterator[Token]:
    path = [Element("math")]
    for token in tokens:
        if isinstance(token, str):
            path[-1].text = (path[-1].text or "") + token
        elif isinstance(token, Tag) and token.closes:
            path = path[:-1] or path
        elif isinstance(token, Tag):
            path[-1].append(element := Element(token.name.rpartition(":")[2], token.attributes))
            path += [element] if token.opens and len(path) < DEEPEST else []
    text = _linear(path[0])
    if BEYOND_US.search(text):
        yield TOO_HARD
    yield text.replace("\\", "")


def raised(exponent: str) -> str:
    if regex.fullmatch(r"[-−]?[0-9]+", exponent):
        return exponent.translate(SUPERSCRIPTS)
    return "^" + _grouped(exponent) if any(map(str.isalnum, exponent)) else exponent


def _linear(element: Element) -> str:
    parts = [_linear(child) for child in element if not child.tag.startswith(("annotation", "mphantom"))]
    match element.tag, parts:
        case "mfrac", [above, below] if above.isdecimal() and below.isdecimal():
            text = f" {above}⁄{below}"
        case "mfrac", [above, below]:
            text = f"{_grouped(above)} ÷ {_grouped(below)}"
        case "msqrt", _:
            text = "√" + _grouped(_row(parts))
        case "mroot", [base, degree]:
            text = f"{_grouped(base)}^(1{'⁄' if degree.isdecimal() else ' ÷ '}{degree})"
        case "msup", [base, exponent]:
            text = base + raised(exponent)
        case "msubsup", [base, index, exponent]:
            text = f"{base} {index}{raised(exponent)}"
        case "mover", [base, _]:
            text = base
        case "mfenced", _:
            text = f"({', '.join(parts)})"
        case (("mtable" | "mtr"), _):
            text = ", ".join(parts)
        case "mspace", _:
            text = "," * ("linebreak" in element.attrib)
        case _, []:
            text = unicodedata.normalize("NFKC", printable(element.text or "")).strip()
            text = SIGNS.get(text) or FUNCTIONS.get(text) or text.strip("&")
        case _:
            text = _row(parts)
    return " ".join(text.split())


def _row(parts: list[str]) -> str:
    """Letters and signs stand apart, lest "m c" be taken for a word; "1,000" and "−3" stay whole."""
    return TIGHT.sub("", " ".join(filter(None, parts)))


def _grouped(text: str) -> str:
    return text if ONE_TERM.fullmatch(text) else f"({text})"
