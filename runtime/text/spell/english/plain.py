"""What no other rule claimed: ordinals, years, model names, symbols and plain numbers."""

import re

from ..rules import END, INTEGER, NUMBER, START, Match, Rules, any_of, follows, in_equation, precedes
from ..tables import table
from .dates import YEAR
from .numbers import COUNTED, digits, in_pairs, number, ordinal, plural

rules: Rules[[]] = Rules()

_SYMBOLS = table("symbols", "en")
_YEAR_CUE = (
    r"\b(?:in|since|until|till|by|during|year|circa|before|after|early|late|mid|the|established)[ -]"
    r"|copyright |© ?|\("
)
_AMOUNT_CUE = (
    r"\b(?:about|over|only|nearly|almost|than|least|most|another|all|total(?: of| is)?"
    r"|plus|minus|times|page|number|approximately) "
)
_MEASURE = (
    r" (?:years|days|hours|minutes|seconds|miles|feet|meters|people|words|pages|steps|times|dollars|cases)\b"
)

rules.replace(r"(?<=\b[A-G])[#♯]", "sharp")
rules.replace(r"(?<![\w#])#(?=[A-Za-z])", "hashtag")
rules.replace(r"(?<=\d)[xX](?![\w])(?! ?[-+=])|(?<=[\d)]) ?\* ?(?=[\d(])", "times")
rules.replace(r"(?<![\w.])(\d(?:\.\d{1,20})?)[eE]\+?([-−]?\d{1,3})\b(?![a-z])", r"\1 times 10^\2")
rules.replace(r"(?<=\w)\^2(?!\.?\d)", "²")
rules.replace(r"(?<=\w)\^3(?!\.?\d)", "³")
rules.replace(r"(?<=[\w)])\^[-−](?=\d)", "to the power of minus")
rules.replace(r"(?<=[\w)])\^(?=[\w(])", "to the power of")
rules.replace(r" ?(?:→|⇒|(?<![-=])[-=]>) ?(?=\w)", " to ")
rules.replace("<=", "≤")
rules.replace(">=", "≥")
rules.replace(r"(?<=[\w ])!=", "≠")
rules.replace(r"(?<![=])={2,3}(?= ?\w)", "=")
rules.replace(r"\+/-", "±")
rules.replace("&&", "&")
rules.replace(r"\bA(?=\d+\b)", "A-")  # or voices say the article


@rules.on(r"(?<=[A-Za-z]{2}) [>›»] (?=[A-Za-z][\w-])")
def _path_through_menus(match: Match) -> str | None:
    chained = follows(match, r"[a-z] [>›»] [a-z ]+") or precedes(match, r"[a-z ]+ [>›»] [a-z]")
    return ", " if chained or precedes(match, "(?-i:[A-Z])") else None


@rules.on(r"(?<=[\w)] )[-/](?= [\w(])|(?<=\d)/(?=\d)")
def _operator(match: Match) -> str | None:
    if in_equation(match) or precedes(match, " [a-z] ="):
        return "minus" if match[0] == "-" else "divided by"
    return "slash" if precedes(match, r"\d") else None


@rules.on(rf"{START}({INTEGER})(?:st|nd|rd|th|ST|ND|RD|TH)(s?)\b")
def _ordinal(match: Match) -> str:
    return ordinal(match[1]) + match[2]


@rules.on(r"(?<![\w.])[A-Za-z\d]{5,}")
def _serial_number(match: Match) -> str | None:
    """Letters and digits that alternate are a code, in which no run of digits is a number."""
    if len(re.findall(r"\d+", match[0])) < 2:
        return None
    return " ".join(digits(part) or part for part in re.findall(r"\d+|\D+", match[0]))


@rules.on(rf"(?:(?<=[A-Za-z])|(?<=[A-Z]-))\d{{3,}}{END}(?!,\d{{3}})|(?<![\w.,])\d{{3,4}}(?=[piA-Z]\b)")
def _model_number(match: Match) -> str:
    airline = follows(match, r"\b(?-i:AA|AC|AF|BA|CA|CX|DL|EK|JL|KE|LH|NH|QF|SQ|UA)")
    return digits(match[0], "oh") if airline else in_pairs(match[0])


@rules.on(rf"{START}(?<!\d,){YEAR}{END}(?!,\d{{3}})")
def _year(match: Match) -> str | None:
    recent = match[0] >= "1900"
    if precedes(match, _MEASURE) or follows(match, _AMOUNT_CUE) or in_equation(match):
        return None
    if precedes(match, COUNTED):
        return in_pairs(match[0]) if recent and follows(match, _YEAR_CUE) else None
    return (
        in_pairs(match[0])
        if match[0] >= "1500" or follows(match, rf"{_YEAR_CUE}|\b(?:of|from|to) ")
        else None
    )


@rules.on(rf"(?<!\d)({NUMBER})(['’]?s\b)?")
def _number(match: Match) -> str:
    figures = match[1]
    padded = figures[0] == "0" and figures[1:2].isdecimal()
    too_long = len(figures) > 9 and not figures.endswith("000") and not precedes(match, COUNTED)
    if figures.isdecimal() and (padded or too_long):
        said = digits(figures)
    elif figures.isdecimal() and len(figures) == 4 and follows(match, r"(?-i:\b[A-Z]{2,4}) "):
        said = number(figures) if precedes(match, COUNTED) else in_pairs(figures)  # RTX 4090
    else:
        said = number(figures)
    return plural(said) if match[2] == "s" else said + (match[2] or "")


@rules.on(r"(?<![=<>+])(?:[<>](?= ?\w)|=|\+{1,2})(?![=<>+])")
def _sign(match: Match) -> str | None:
    """A row of these is a decoration, and < or > may be a bracket."""
    if (match[0] == "<" and precedes(match, r"[^ <>]*>")) or (
        match[0] == ">" and follows(match, r"<[^ <>]*|^")
    ):
        return None
    return " ".join(_SYMBOLS[sign] for sign in match[0])


@rules.on(any_of(set(_SYMBOLS) - set("<>=+")))
def _symbol(match: Match) -> str:
    return _SYMBOLS[match[0]]


rules.replace(r"[$](?![A-Za-z{(])(?<!\w[$])(?<![$]{2})(?![$])", "dollars")
rules.replace("€", "euros")
rules.replace("£", "pounds")
rules.replace(r"(?<=\w)~(?=\w)", " ")
rules.replace("[~™®]", "")
