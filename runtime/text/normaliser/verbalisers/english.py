"""English."""

import re

from ...spans import Aligned
from ..abbreviations import ends_in_abbreviation
from ..classes import (
    Amounts,
    Class,
    Code,
    Date,
    Duration,
    Fraction,
    Label,
    Measure,
    Money,
    Number,
    Ordinal,
    Rates,
    Series,
    Time,
    Word,
    unpadded,
)
from ..locales import table
from ..notations import FIGURES, english, variants
from ..notations.dates import MONTH_NAMES
from ..tagger import Context, Notation
from .base import Verbaliser
from .english_numbers import cardinal, fraction, in_pairs, number, ordinal, plural

CENTS = table("money", "en_cent")
YEN_OR_YUAN = re.compile("(?<![A-Z])¥")


class English(Verbaliser):
    variants = (*variants.ALL, Notation(r"(?<![\w.)\]])\.(?=\d)", lambda at: "0."))
    notations = (*FIGURES, *english.ALL)

    def normalised(self, text: Aligned, home: str = "") -> Aligned:
        return super().normalised(text.sub(YEN_OR_YUAN, "CN¥") if home in ("zh", "yue") else text)

    def said(self, value: Class, at: Context) -> str:
        """An abbreviation's full stop stays if it also ends the sentence."""
        before, after = at.sides
        words = super().said(value, at)
        ends = at.written.endswith(".") and at.cued("sentence_end")
        words += "." * bool(ends and not (after and ends_in_abbreviation(before + at.written, after)))
        words = words.capitalize() if at.cued("heading") else words
        return "-" + words if at.cued("after_letter_a") else words  # or voices say the article

    def phrase(self, value: Class, at: Context) -> str:
        match value:
            case Word("to"):
                return self._to(at).strip()
            case Number(amounts, per):
                return self._amounts(amounts, at) + self._per(per)
            case Money():
                return self._money(value, at) + self._per(value.per)
            case Measure(amounts, unit, per):
                previous = at.previous(" ?")
                is_part = not amounts and isinstance(previous, Fraction) and not previous.whole
                noun = self._unit(unit, amounts == (("1", ""),) or is_part or bool(at.cued("singular")))
                return f"{self._amounts(amounts, at)} {noun}".lstrip() + self._per(per)
            case Fraction(whole, top, bottom) if whole:
                return f"{whole} and " + re.sub("^one", "an" if bottom == "8" else "a", fraction(top, bottom))
            case Fraction(_, top, bottom):
                return fraction(top, bottom)
            case Ordinal(figures, regnal):
                return f"the {ordinal(figures).title()}" if regnal else ordinal(figures)
            case Label(figures, is_plural):
                return (
                    plural(in_pairs("2000" if figures == "00" else figures))
                    if is_plural
                    else in_pairs(figures)
                )
            case Series(parts, "years"):
                return self._to(at).join(map(in_pairs, parts))
            case Code(text, "place") if re.fullmatch(r"[1-9]\d?00", text):
                return in_pairs(text)
            case Code(_, "phone"):
                return super().phrase(value, at).replace("one, eight zero zero", "one, eight hundred")
            case Date():
                return _date(value, at)
            case Time():
                return _time(value, at)
            case Duration(parts):
                return _duration(parts)
        return super().phrase(value, at)

    def number(self, figures: str) -> str:
        return number(figures)

    def digit(self, figure: str, style: str) -> str:
        return "oh" if figure == "0" and style == "place" else cardinal(figure)

    def _to(self, at: Context) -> str:
        return " and " if at.cued("between") else " to "

    def _amounts(self, amounts: Amounts, at: Context) -> str:
        return self._to(at).join(" ".join(amount).strip() for amount in amounts)

    def _unit(self, unit: str, one: bool) -> str:
        return _noun(self.locale.units[unit], one) if unit in self.locale.units else unit.strip()

    def _per(self, rates: Rates) -> str:
        nouns = ((many, "day" if unit == "d" else self._unit(unit, not many)) for many, unit in rates)
        return "".join(f" per {f'{many} {noun}'.lstrip()}" for many, noun in nouns)

    def _money(self, money: Money, at: Context) -> str:
        currency = money.named if money.named in self.locale.money else money.currency
        names, describes = self.locale.money[currency], bool(at.cued("singular"))
        whole, _, cents = money.amounts[0].figures.partition(".")
        has_cents = bool(cents.strip("0"))
        if (
            len(money.amounts) > 1
            or money.amounts[0].scale
            or (has_cents and (cents[2:] or not CENTS[currency]))
        ):
            return f"{self._amounts(money.amounts, at)} {_noun(names, describes)}"
        large = f"{unpadded(whole)} {_noun(names, describes or whole == '1')}"
        if not has_cents:
            return large
        small = f"{int(cents.ljust(2, '0'))} {_noun(CENTS[currency], describes or cents == '01')}"
        return small if whole == "0" else f"{large} and {small}"


def _noun(forms: str, one: bool) -> str:
    singular, _, several = forms.partition("/")
    return singular if one else several or singular + "s"


def _date(date: Date, at: Context) -> str:
    month = MONTH_NAMES[int(date.month) - 1] if date.month else ""
    days = [ordinal(day) for day in (date.day, date.last_day) if day]
    if date.day_first:
        words = f"{'' if at.before('the ') else 'the '}{' to the '.join(days)} of {month}"
    else:
        words = f"{month} {' to '.join(days)}".strip()
    return f"{words}{',' * bool(days and date.comma)} {in_pairs(date.year)}".strip() if date.year else words


def _time(time: Time, at: Context) -> str:
    hour, minute = int(time.hour), f" {in_pairs(time.minute)}" if int(time.minute or 0) else ""
    seconds = f" and {_duration(('', '', '', time.second))}" if int(time.second or 0) else ""
    if time.meridiem:
        return f"{hour}{minute}{seconds} {time.meridiem.upper()}M"
    if hour in (0, 24):
        words = f"12{minute} AM" if minute else "midnight"
    else:
        words = f"{hour}{minute or ('' if at.cued('bare_hour') else ' hundred' if hour > 12 else ' o’clock')}"
    return words.replace("’", "'") + seconds + " UTC" * time.utc


def _duration(parts: tuple[str, ...]) -> str:
    named = zip(parts, ("day", "hour", "minute", "second"), strict=True)
    said = [
        f"{float(count):g} {_noun(unit, float(count) == 1)}" for count, unit in named if float(count or 0)
    ]
    *first, last = said or ["0 seconds"]
    return f"{', '.join(first)} and {last}" if first else last
