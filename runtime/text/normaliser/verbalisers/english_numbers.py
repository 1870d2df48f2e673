"""The ways to say a string of digits in English."""

import re

from ..locales import locale

_SMALL, _TENS, _SCALES = (locale("en", "en").lists[name] for name in ("small", "tens", "scales"))
_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}


def digits(figures: str, zero: str = "zero") -> str:
    return " ".join(zero if figure == "0" else _SMALL[int(figure)] for figure in figures)


def cardinal(figures: str) -> str:
    """A whole number; digit by digit once it is too large to have a name."""
    figures = figures.replace(",", "")
    return digits(figures) if len(figures) > 3 * (len(_SCALES) + 1) else _named(int(figures))


def _named(value: int) -> str:
    if value < 20:
        return _SMALL[value]
    if value < 100:
        return _TENS[value // 10 - 2] + (f"-{_SMALL[value % 10]}" if value % 10 else "")
    power = (len(str(value)) - 1) // 3
    size, name = (1000**power, _SCALES[power - 1]) if power else (100, "hundred")
    count, rest = divmod(value, size)
    return f"{_named(count)} {name}" + (f" {_named(rest)}" if rest else "")


def number(figures: str) -> str:
    whole, _, decimals = figures.partition(".")
    is_padded = whole[0] == "0" and "," not in whole
    return (digits if is_padded else cardinal)(whole) + (f" point {digits(decimals)}" if decimals else "")


def ordinal(figures: str) -> str:
    *start, last = re.split("([ -])", cardinal(figures))
    return "".join(start) + (_ORDINALS.get(last) or re.sub("y$", "ie", last) + "th")


def in_pairs(figures: str) -> str:
    """As years and house numbers are said: nineteen oh seven, seven forty-two, two thousand five."""
    if figures[0] == "0" or len(figures) > 4:
        return digits(figures, "oh")
    if len(figures) < 3 or figures[1:-1] == "00":
        return cardinal(figures)
    return f"{cardinal(figures[:-2])} {'hundred' if figures[-2:] == '00' else in_pairs(figures[-2:])}"


def plural(words: str) -> str:
    return re.sub("y$", "ie", words) + ("es" if words.endswith("x") else "s")


def fraction(top: str, bottom: str) -> str:
    one = top == "1"
    if bottom == "2":
        return f"{cardinal(top)} {'half' if one else 'halves'}"
    part = "quarter" if bottom == "4" else ordinal(bottom).removeprefix("one ")
    return f"{cardinal(top)} {part}{'' if one else 's'}"
