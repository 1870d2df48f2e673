"""Spanish, French, Italian, Portuguese and Hindi: the words around a figure. The voice reads the figure."""

import functools
import re

from .rules import START, Match, Rules, any_of, is_date, unpadded
from .tables import table

Wording = dict[str, str]  # a sign's words for one and for several, or a phrase's template

rules: Rules[[Wording]] = Rules()

_AMOUNT = r"\d+(?:[.,]\d+){0,6}"
_SCALE = (
    r" (?:mil )?(?:mill[oó]n(?:es)?|milli(?:on|ard)s?|mili(?:on|ard)[eio]|[mb]ilh(?:ão|ões)|लाख|करोड़|हज़ार)"
)
_CURRENCY, _UNIT = (any_of(table(f"others_{name}", "es")) for name in ("money", "units"))


@functools.cache
def wording(language: str) -> Wording:
    tables = (table(f"others_{name}", language) for name in ("money", "units", "phrases"))
    return {written: words for each in tables for written, words in each.items()}


def _counted(amount: str, forms: str) -> str:
    one, _, several = forms.partition("/")
    return one if amount == "1" else f"{amount} {several}"


@rules.on(rf"{START}(?<!\d )[1-9]\d{{0,2}}(?:\s\d{{3}}){{1,4}}(?! ?\d)")
def _spaced_thousands(match: Match, words: Wording) -> str | None:
    return None if re.fullmatch(r"[6-9]\d\d(?: (?!000)\d{3}){2}", match[0]) else "".join(match[0].split())


@rules.on(r"(?<![\w/.-])(?:(\d\d?)([/.-])(\d\d?)\2(\d{4})|(\d{4})-(\d\d)-(\d\d))(?![-/.]?\d)")
def _date(match: Match, words: Wording) -> str | None:
    day, month, year = match.group(1, 3, 4) if match[1] else match.group(7, 6, 5)
    if not is_date(month, day):
        return None
    day = words["first_day"] if int(day) == 1 else unpadded(day)
    return words["date"].format(day, words["months"].split()[int(month) - 1], year)


@rules.on(
    rf"{START}(?<!\d:)([01]?\d|2[0-4])(?::| ?h ?)([0-5]\d)(?![:.,]?\d)"
    r"(?: ?(?:h|min)\b| (?:heures?|horas?)\b)?"
)
def _time(match: Match, words: Wording) -> str:
    hour = words["one_o'clock"] if int(match[1]) == 1 else unpadded(match[1])
    return words["hour" if match[2] == "00" else "time"].format(hour, unpadded(match[2]))


@rules.on(r"(?<![\w)%°+-])[-−–](?=\d)")
def _minus(match: Match, words: Wording) -> str:
    return words["minus"] + " "


@rules.on(
    rf"(?<![A-Za-z])(?P<first>{_CURRENCY}) ?(?P<amount>{_AMOUNT})(?P<scale>{_SCALE})?"
    rf"|(?<![\d.,])(?P<figures>{_AMOUNT})(?P<size>{_SCALE})?(?: d[ei])? ?(?P<last>{_CURRENCY})(?![\w$])"
)
def _money(match: Match, words: Wording) -> str:
    amount, scale = match["amount"] or match["figures"], match["scale"] or match["size"]
    forms = words[match["first"] or match["last"]]
    if scale:
        return words["millions"].format(amount + scale, forms.partition("/")[2])
    if not (parts := re.fullmatch(r"(.+)[.,](\d\d)", amount)):
        return _counted(_ungrouped(amount), forms)
    whole = _counted(_ungrouped(parts[1]), forms)
    return whole if parts[2] == "00" else words["cents"].format(whole, unpadded(parts[2]))


def _ungrouped(amount: str) -> str:
    """A price never has three decimals, so either mark groups its thousands."""
    return re.sub(r"(?<!^0)[.,](?=\d{3}(?!\d)|\d\d,)", "", amount)


@rules.on(rf"(?<![\w.,])({_AMOUNT}) ?({_UNIT})(?![\w'’/])")
def _measure(match: Match, words: Wording) -> str:
    return _counted(match[1], words[match[2]])
