"""What the shared rules need to know of a language."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Cues:
    """Patterns for the words around a figure that tell how to read it."""

    counter: str  # after an amount
    code: str  # before an identifier
    code_after: str  # after one
    call: str  # before a telephone number
    version: str
    score: str  # near a score or a ratio
    clock: str  # before a time of day
    date: str  # around a month and day
    date_after: str
    maybe_date: tuple[str, str]  # before and after one that would be an odd fraction
    duration: str  # before a length of time
    key: tuple[str, str]  # before and after a telephone's keys
    rating: str  # near marks out of ten


@dataclass(frozen=True, eq=False)
class Wording:
    """A language's words and templates. Figures stay figures in them until its own rules run."""

    cues: Cues
    units: dict[str, str]
    money: dict[str, str]
    symbols: dict[str, str]
    number: Callable[[str], str]  # says a number on its own, with no counter
    digits: Callable[[str], str]  # says a code
    calendar: tuple[str, str, str]  # year, month, day
    clock: tuple[str, str, str]  # hour, minute, second
    hours: str  # as a length of time
    meridiem: tuple[str, str]
    point: str
    to: str
    versus: str
    plus: str  # as a sign
    minus: str
    subtract: str
    below_zero: str
    about: str
    pause: str  # between the groups of a telephone number
    hyphen: str  # in an address or a code
    times: str  # 3x
    fraction: str  # {top} and {bottom}
    mixed: str  # between a whole number and its fraction
    per: str  # {amount} and {unit}
    power: str
    numbered: str  # No. 5
    version: str
    keys: dict[str, str]  # a telephone's * and #
    against: str  # vs
    out_of: str  # marks: {top} and {bottom}
    space: str = ""


def in_myriads(value: int) -> list[tuple[int, int]]:
    """Each group of four digits that is not zero, with its power of ten thousand, the largest first."""
    groups = [(value // 10_000**power % 10_000, power) for power in range(len(str(value)) // 4, -1, -1)]
    return [(group, power) for group, power in groups if group]


def with_places(group: int, digits: str, places: str) -> str:
    """A number under ten thousand as Japanese and Korean say it: no zeros, and no "one" before a place."""
    figures = zip(f"{group:04}", (*places, ""), strict=True)
    return "".join(
        ("" if figure == "1" and place else digits[int(figure)]) + place
        for figure, place in figures
        if figure != "0"
    )
