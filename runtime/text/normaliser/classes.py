"""The classes of text that are not said as they are written. Figures are strings, as the writer gave them."""

from dataclasses import dataclass
from typing import NamedTuple

ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}


class Amount(NamedTuple):
    figures: str
    scale: str = ""  # "million", or as written in a language that has its own: 万


Amounts = tuple[Amount, ...]  # one, or the two ends of a range
Rates = tuple[tuple[str, str], ...]  # how many of which unit: ("100", "km") in L/100 km


@dataclass
class Number:
    amounts: Amounts
    per: Rates = ()


@dataclass
class Money:
    amounts: Amounts
    currency: str
    named: str = ""  # a word for the currency that the writer added
    per: Rates = ()


@dataclass
class Measure:
    amounts: Amounts  # none if the unit stands alone
    unit: str  # one of the table's, or any noun
    per: Rates = ()


@dataclass
class Fraction:
    whole: str
    top: str
    bottom: str


@dataclass
class Ordinal:
    figures: str
    regnal: bool = False  # Henry VIII


@dataclass
class Date:
    year: str = ""
    month: str = ""
    day: str = ""
    last_day: str = ""  # June 3-5
    day_first: bool = False
    comma: bool = True  # before the year


@dataclass
class Label:
    """A number that names: a year, a house or a model. English says it in pairs."""

    figures: str
    plural: bool = False  # the 1980s


@dataclass
class Time:
    hour: str
    minute: str = ""
    second: str = ""
    meridiem: str = ""  # "a" or "p"
    utc: bool = False


@dataclass
class Duration:
    parts: tuple[str, ...]  # days, hours, minutes and seconds


@dataclass
class Code:
    """Said a character at a time, with a pause between its groups."""

    text: str
    style: str = "code"  # or "phone", "place" for a room or a flight, "serial", or "characters"


@dataclass
class Series:
    """Numbers with one word between each two: a score, a version or an address."""

    parts: tuple[str, ...]
    joint: str  # the name of the word


@dataclass
class Word:
    """One of a language's `words`, with the figures for any gaps in it."""

    name: str
    parts: tuple[str, ...] = ()


# A string is the very words, though any figures in it are still to be read.
Class = (
    Number
    | Money
    | Measure
    | Fraction
    | Ordinal
    | Date
    | Label
    | Time
    | Duration
    | Code
    | Series
    | Word
    | str
)


def number(figures: str) -> Number:
    return Number((Amount(figures),))


def unpadded(figures: str) -> str:
    return figures.lstrip("0") or figures[:1]


def roman_value(numeral: str) -> int:
    values = [ROMAN[letter] for letter in numeral]
    return sum(
        -value if value < later else value for value, later in zip(values, [*values[1:], 0], strict=True)
    )
