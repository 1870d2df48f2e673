"""Money, measures, fractions, and the figures that nothing else claims."""

import re

from ..classes import (
    Amount,
    Amounts,
    Class,
    Code,
    Fraction,
    Label,
    Measure,
    Money,
    Number,
    Ordinal,
    Rates,
    Word,
    number,
    roman_value,
    unpadded,
)
from ..tagger import Context, Notation, notation

SCALES = {"k": "thousand", "w": "万", "m": "million", "mm": "million", "mn": "million"}
SCALES |= {"b": "billion", "bn": "billion", "t": "trillion", "tn": "trillion"}
AMOUNT, IN_WORDS = "{number}{scale}?", "{number}{scale_word}?"
PER = "((?:{per}){0,2})"


def _amounts(at: Context, text: str) -> Amounts:
    """Empty for a range that falls, which is none."""
    found = at.locale.compile("({number})({scale}?)").findall(text)
    scales = [scale.strip(" -").lower() for _, scale in found]
    sizes = [float(re.sub(r"[^\d.]", "", figures)) for figures, _ in found[: 2 * (len(found) > 1)]]
    if sizes and sizes[0] >= sizes[1] and not scales[0]:
        return ()
    return tuple(Amount(each[0], SCALES.get(scale, scale)) for each, scale in zip(found, scales, strict=True))


def _rates(text: str) -> Rates:
    return tuple(re.findall(r"/ ?(\d*) ?([^/]*[^/ ])", text))


def _money(at: Context, currency: str, written: str, named: str, per: str) -> Money | None:
    amounts = _amounts(at, written)
    return Money(amounts, currency, named.strip(), _rates(per)) if amounts else None


_prices = Notation(
    rf"(?<![A-Za-z])({{currency}}) ?({AMOUNT}{{from_to}}(?:\1(?={{number}}{{scale}}))?{AMOUNT})"
    rf"(?![%/:]\d|%|[.,]?\d|{{recipients}})({{named}}?){PER}",
    _money,
)
price = Notation(rf"(?<![A-Za-z])({{currency}}) ?({AMOUNT})({{named}}?){PER}", _money)


@notation(rf"{{start}}((?:{AMOUNT}{{through}})?{AMOUNT}){{of}} ?({{currency}})(?![\w$]){PER}")
def price_sign_last(at: Context, written: str, currency: str, per: str) -> Money | None:
    return _money(at, currency, written, "", per)


@notation(rf"{{start}}(?<![A-Za-z])((?:{AMOUNT}{{through}})?{{number}}{{scale_letter}}){PER}")
def _scaled(at: Context, written: str, per: str) -> Number | None:
    amounts = _amounts(at, written)
    return Number(amounts, _rates(per)) if amounts and at.cued("scaled") else None


@notation(rf"{{start}}((?:{IN_WORDS}{{through}})?{IN_WORDS}){{gap}}({{unit}}){{unit_stop}}{PER}")
def measure(at: Context, written: str, unit: str, per: str) -> Measure | None:
    unit = "min" if at.cued("minutes") else re.sub("[. ]", "", unit)
    is_one = unit in at.locale.units and not at.cued("not_unit") and (amounts := _amounts(at, written))
    return Measure(amounts, unit, _rates(per)) if is_one else None


@notation(r"{start}({number}) ?([CF])\b")
def _temperature(at: Context, figures: str, scale: str) -> Measure | None:
    return Measure((Amount(figures),), f"°{scale}") if at.cued("temperature") else None


@notation(r"""{start}({number})(''|['′’"″”]|(?<=['′’]\d)|(?<=['′’]\d\d))""")
def _primes(at: Context, figures: str, mark: str) -> Measure | None:
    """Minutes and seconds, or feet and inches. The last mark of 5'11" may be left out."""
    is_first = mark in ("'", "′", "’")
    units = {"arc": "′" if is_first else "″", "feet": "ft", "inches": "in"}
    kind = at.cued("arc", "feet" if is_first else "inches")
    return Measure((Amount(figures),), units[kind]) if kind else None


@notation(r"(?<![^\W\d])({unit})(?![\w/:：]){unit_stop}")
def _unit_alone(at: Context, unit: str) -> Measure | None:
    after_fraction = isinstance(previous := at.previous(" ?"), Fraction) or (
        isinstance(previous, Word) and previous.parts
    )
    is_one = unit in at.locale.units and (
        at.cued("lone_unit") or (after_fraction and unit not in ("in", "A"))
    )
    return Measure((), unit) if is_one else None


@notation(
    r"{start}(?<![/⁄])(?:(\d{1,3})[ -])?(\d{1,5}(?:\.\d\d?)?)(⁄| ?/ ?)(\d{1,5})"
    r"(?:\.0|(?:rd|th)s?\b)?{end}(?![/⁄]\d)"
)
def _fraction(at: Context, whole: str, top: str, slash: str, bottom: str) -> Fraction | Word | None:
    is_proper = float(top) <= int(bottom)
    name = at.cued("pair", "page_of") or (at.cued("rating", "tally") if is_proper else "")
    if not name and slash == "/" and (not is_proper or "." in top or int(bottom) < 2):
        name = "quotient" if at.cued("equation") else "over"
    if (slash == "⁄" and "." not in top) or (slash == "/" and not name):
        return Fraction(whole, top, bottom)
    return Word(name, (top, bottom)) if name and not whole else None


@notation(r"{start}({integer})(?:st|nd|rd|th|ST|ND|RD|TH)\b")
def _ordinal(at: Context, figures: str) -> Ordinal:
    return Ordinal(figures)


@notation(r"\b({roman})\b(?![-&/]\w|['’](?!s\b))")
def _roman_numeral(at: Context, numeral: str) -> Ordinal | Number | None:
    if at.cued("not_roman") or not (kind := at.cued("regnal", "roman")):
        return None
    value = str(roman_value(numeral))
    return Ordinal(value, regnal=True) if kind == "regnal" else number(value)


@notation(r"(?<![\w.,])['’](\d\d)(s?)\b(?!['’])|{start}(\d{1,4})['’]?s\b")
def _short_year_or_plural(at: Context, year: str, ending: str, several: str) -> Label | None:
    return Label(year or several, bool(ending or several)) if at.cued("plural") else None


@notation(rf"{{start}}((?:{IN_WORDS}{{through}})?{IN_WORDS})({{noun}})((?:{{per}}){{1,2}})")
def _rate(at: Context, written: str, noun: str, per: str) -> Measure | None:
    return Measure(amounts, noun, _rates(per)) if (amounts := _amounts(at, written)) else None


@notation(r"{irregular}|(?<!\d){number}|\d+")
def _figures(at: Context) -> Class:
    figures = at.written
    if at.cued("unpadded"):
        return number(unpadded(figures))
    if figures.isdecimal():
        if at.previous() == Word("port"):
            return Code(figures)
        if kind := at.cued("serial", "label", "year"):
            return Code(figures, kind) if kind == "serial" else Label(figures)
    return number(figures)


ALL = (
    *(
        _prices,
        price,
        price_sign_last,
        _short_year_or_plural,
        _scaled,
        _fraction,
        measure,
        _temperature,
        _primes,
    ),
    *(_unit_alone, _ordinal, _roman_numeral, _rate, _figures),
)
