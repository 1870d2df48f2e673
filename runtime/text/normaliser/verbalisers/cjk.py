"""What Chinese, Japanese and Korean share, and what is the last two's own."""

import re
from decimal import Decimal

from ...spans import Aligned
from ..classes import (
    Amounts,
    Class,
    Date,
    Duration,
    Fraction,
    Label,
    Measure,
    Money,
    Number,
    Rates,
    Series,
    Time,
    unpadded,
)
from ..notations import FIGURES, variants
from ..tagger import Context
from .base import Verbaliser

POWERS = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}


class Cjk(Verbaliser):
    variants = variants.ALL
    notations = FIGURES

    def phrase(self, value: Class, at: Context) -> str:
        words = self.words
        match value:
            case Number(amounts, per):
                return self._per(self._amounts(amounts), per)
            case Money(amounts, currency, named, per):
                name = named if named and (named != "元" or currency in "¥$") else self.locale.money[currency]
                return self._per(
                    re.sub(r"(\.\d*[1-9])0+|\.0+(?!\d)", r"\1", self._amounts(amounts)) + name, per
                )
            case Measure(amounts, unit, per):
                before, _, after = self.locale.units.get(unit, unit).rpartition("{}")
                said_already = before and at.before(re.escape(before.strip()) + r"\D{0,2}")
                said = self._amounts(amounts)
                said = said if after else re.sub(r"[\d,.]+", lambda figures: self.number(figures[0]), said)
                return self._per(("" if said_already else before) + said + after, per)
            case Fraction(whole, top, bottom):
                mixed = self.number(whole) + words["mixed"] if whole else ""
                return mixed + words["fraction"].format(self.number(top), self.number(bottom))
            case Label(figures, is_plural):
                return self.year(figures) + (words["decade"] if is_plural else "")
            case Series(parts, "years"):
                return words["to"].join(map(self.year, parts))
            case Date(year, month, day, last_day):
                date = self._named("calendar", year and self.year(year), unpadded(month), unpadded(day))
                return date + (words["to"] + self._named("calendar", "", "", last_day) if last_day else "")
            case Time(hour, minute, second, meridiem):
                second = second if int(second or 0) else ""
                minute = minute if second or int(minute or 0) else ""
                return words.get(f"{meridiem}m", "") + self._named("clock", unpadded(hour), minute, second)
            case Duration(parts):
                counts = [f"{float(part):g}" if float(part or 0) else "" for part in parts]
                return self._named("duration", *counts[:3], counts[3] if any(counts) else "0")
        return super().phrase(value, at)

    def figure(self, at: Context) -> str:
        return self.number(unpadded(at.written) if at.cued("unpadded") else at.written)

    def number(self, figures: str) -> str:
        whole, _, decimals = figures.replace(",", "").partition(".")
        digits, myriads = self.words["digits"], self.locale.lists["myriads"]
        if len(whole) > 4 * (len(myriads) + 1) or (whole[0] == "0" and len(whole) > 1):
            said = "".join(self.digit(figure, "serial") for figure in whole)
        else:
            groups = ((int(whole) // 10_000**power % 10_000, power) for power in range(len(myriads), -1, -1))
            said = self.cardinal([(group, ["", *myriads][power]) for group, power in groups if group])
        decimals = decimals and self.words["decimal"] + "".join(digits[int(figure)] for figure in decimals)
        return (said or (digits[0] if decimals else self.words["zero"])) + decimals

    def cardinal(self, groups: list[tuple[int, str]]) -> str:
        """From each group of four digits that is not zero, with its name. No "one" stands before a place."""
        digits, places = self.words["digits"], (*self.words["places"], "")
        return self.words["around"].join(
            "".join(
                ("" if figure == "1" and place else digits[int(figure)]) + place
                for figure, place in zip(f"{group:04}", places, strict=True)
                if figure != "0"
            )
            + name
            for group, name in groups
        )

    def digit(self, figure: str, style: str) -> str:
        return self.locale.lists["one_by_one"][int(figure)]

    def year(self, figures: str) -> str:
        return figures

    def _named(self, names: str, *parts: str) -> str:
        named = zip(parts, self.locale.lists[names], strict=True)
        return self.words["around"].join(part + name for part, name in named if part)

    def _amounts(self, amounts: Amounts) -> str:
        """There is no word for a million, so it goes into the figures, at both ends of a range."""
        said = []
        for figures, scale in amounts:
            if power := POWERS.get(scale or amounts[-1].scale):
                figures, scale = f"{Decimal(figures.replace(',', '')).scaleb(power):f}", ""
            said.append(figures + scale)
        return self.words["to"].join(said)

    def _per(self, amount: str, rates: Rates) -> str:
        for many, unit in rates:
            template = self.words["per"].replace("一", "") if many else self.words["per"]
            amount = template.format(amount, many + self.locale.units.get(unit, unit).replace("{}", ""))
        return amount


class Japanese(Cjk):
    """Numbers become kanji, to be read with their counters, or kana where kanji would mislead."""

    def figure(self, at: Context) -> str:
        if at.shape("{irregular}"):
            stem = at.written.rstrip("後間目")
            misread = dict(pair.split(":") for pair in self.locale.lists["misread"])
            return misread[stem.replace(",", "")] + self.words.get(at.written[len(stem) :], "")
        if kind := at.cued("paper", "in_english"):
            return self.locale.lists["one_by_one" if kind == "paper" else "english"][int(at.written)]
        return super().figure(at)

    def cardinal(self, groups: list[tuple[int, str]]) -> str:
        return re.sub("^千(?=[万億兆京])", "一千", super().cardinal(groups))


class Korean(Cjk):
    """It counts some things in its own numbers, and the rest in Sino-Korean ones."""

    def normalised(self, text: Aligned, home: str = "") -> Aligned:
        text = super().normalised(text).sub(re.compile("(?<=[가-힣]) +는 "), _topic_particle)
        return text.sub(re.compile(" {2,}"), " ")

    def figure(self, at: Context) -> str:
        lists = self.locale.lists
        if at.shape("{irregular}"):
            return self.words[at.written.replace(" ", "").lstrip("0")]
        if at.cued("in_english"):
            return lists["english"][int(at.written)]
        if at.shape(r"0?[1-9]|[1-9]\d") and at.cued("native") and not at.cued("not_native"):
            tens, ones = divmod(int(at.written), 10)
            said = (
                "스무" if (tens, ones) == (2, 0) else ["", *lists["tens"]][tens] + ["", *lists["ones"]][ones]
            )
        else:
            said = super().figure(at)
        return said + " " * bool(at.cued("counted"))

    def cardinal(self, groups: list[tuple[int, str]]) -> str:
        return re.sub("^일만", "만", super().cardinal(groups))


def _topic_particle(found: re.Match[str]) -> str:
    """The equals sign is said as a particle, whose form depends on the sound before it."""
    ends_in_consonant = (ord(found.string[found.start() - 1]) - ord("가")) % 28
    return "은 " if ends_in_consonant else "는 "
