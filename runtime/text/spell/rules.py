"""Ordered rewriting rules, and the patterns that every language shares.

A rule may leave digits in what it writes ("3-5kg" -> "3 to 5kg"); later rules read them. To stay linear,
a pattern repeats without bound only where a look-behind stops it from starting again inside the same run.
"""

import functools
import re
from collections.abc import Callable, Iterable
from typing import Concatenate, Generic, ParamSpec

Match = re.Match[str]
Context = ParamSpec("Context")

START = r"(?<!\d)(?<!\d\.)"  # not in the middle of a number
END = r"(?!\.?\d)"
INTEGER = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,11}|\d+)(?!\d)"
NUMBER = rf"{INTEGER}(?:\.\d+(?!\d))?"
DASH = "[-–—~〜]"
OPERATOR = "[-+−×÷*/=<>≤≥≠≈^]"
REACH = 48  # how many characters of context a rule looks at


class Rules(Generic[Context]):
    """Rules that run in the order they were written. One that returns None leaves its match alone."""

    def __init__(self) -> None:
        self._rules: list[tuple[re.Pattern[str], Callable[..., str | None]]] = []

    def on(
        self, pattern: str
    ) -> Callable[[Callable[Concatenate[Match, Context], str | None]], Callable[..., str | None]]:
        def add(say: Callable[..., str | None]) -> Callable[..., str | None]:
            self._rules.append((re.compile(pattern), say))
            return say

        return add

    def replace(self, pattern: str, template: str) -> None:
        self._rules.append((re.compile(pattern), lambda match, *_: match.expand(template)))

    def __call__(self, text: str, *args: Context.args, **kwargs: Context.kwargs) -> str:
        for pattern, say in self._rules:
            text = pattern.sub(functools.partial(_rewrite, say, args), text)
        return text


def _rewrite(say: Callable[..., str | None], context: tuple[object, ...], match: Match) -> str:
    words = say(match, *context)
    if words is None:
        return match[0]
    # Latin words must not run into their neighbours: "MP3" is "MP three".
    if _latin_letter(words[:1]) and follows(match, r"[a-zÀ-ɏ\d%&+=<>×÷#@)]", reach=1):
        words = " " + words
    if _latin_letter(words[-1:]) and precedes(match, r"[a-zÀ-ɏ\d$€£¥]"):
        words += " "
    return words


def _latin_letter(character: str) -> bool:
    return character.isascii() and character.isalpha()


@functools.cache
def _cue(pattern: str, ending: str = "") -> re.Pattern[str]:
    return re.compile(f"(?:{pattern}){ending}", re.IGNORECASE)


def follows(match: Match, cue: str, reach: int = REACH) -> bool:
    """Whether `cue`, in either case, ends where the match starts."""
    return bool(_cue(cue, r"\Z").search(match.string, max(0, match.start() - reach), match.start()))


def precedes(match: Match, cue: str) -> bool:
    """Whether `cue`, in either case, starts where the match ends."""
    return bool(_cue(cue).match(match.string, match.end(), match.end() + REACH))


def near(match: Match, cue: str, reach: int = 12) -> bool:
    """Whether `cue` is within `reach` characters of the match."""
    return bool(_cue(cue).search(match.string, max(0, match.start() - reach), match.end() + reach))


def in_clause(match: Match, cue: str) -> bool:
    """Whether `cue` is a few characters from the match, with no Chinese comma or stop between them."""
    between = "[^，。；、]{0,8}"
    return follows(match, f"(?:{cue}){between}") or precedes(match, f"{between}(?:{cue})")


def in_equation(match: Match) -> bool:
    """Whether only figures and operators lie between the match and an equals sign to its right."""
    return precedes(match, rf"(?:[\d. ()]|{OPERATOR})*[=≈≠]")


def any_of(words: str | Iterable[str]) -> str:
    """A pattern for the longest of `words` that fits. A string is split at white space."""
    choices = set(words.split() if isinstance(words, str) else words)
    return f"(?:{'|'.join(map(re.escape, sorted(choices, key=lambda word: (-len(word), word))))})"


def is_date(month: str, day: str) -> bool:
    return 1 <= int(month) <= 12 and 1 <= int(day) <= 31


def unpadded(digits: str) -> str:
    return digits.lstrip("0") or "0"
