"""Spanish, French, Italian, Portuguese and Hindi: the words around a figure. The voice reads the figure."""

import re

from ..classes import Class, Date, Measure, Money, Time, Word, unpadded
from ..notations import dates, quantities, signs, times, variants
from ..tagger import Context
from .base import Verbaliser


class KeepingFigures(Verbaliser):
    variants = (variants.spaced_thousands,)
    notations = (
        *(dates.year_first, dates.year_last, times.clock, signs.sign),
        *(quantities.price, quantities.price_sign_last, quantities.measure),
    )

    def phrase(self, value: Class, at: Context) -> str:
        words = self.words
        match value:
            case Word("minus"):
                return words["minus"] + " "
            case Date(year, month, day) if year and month and day:
                day = words["first_day"] if int(day) == 1 else unpadded(day)
                return words["date"].format(day, words["months"].split()[int(month) - 1], year)
            case Time(hour, minute, ""):
                hour = words["one_o'clock"] if int(hour) == 1 else unpadded(hour)
                return words["time" if int(minute or 0) else "hour"].format(hour, unpadded(minute))
            case Money([(figures, scale)], currency) if scale:
                several = self.locale.money[currency].partition("/")[2]
                return words["millions"].format(f"{figures} {scale}", several)
            case Money([(figures, _)], currency):
                whole, cents = (
                    re.split(r"[.,](?=\d\d$)", figures) if re.search(r"[.,]\d\d$", figures) else (figures, "")
                )
                # A price never has three decimals, so either mark groups its thousands.
                said = _counted(
                    re.sub(r"(?<!^0)[.,](?=\d{3}(?!\d)|\d\d,)", "", whole), self.locale.money[currency]
                )
                return words["cents"].format(said, unpadded(cents)) if int(cents or 0) else said
            case Measure([(figures, scale)], unit):
                return _counted(f"{figures} {scale}".strip(), self.locale.units[unit])
        return super().phrase(value, at)


def _counted(amount: str, forms: str) -> str:
    one, _, several = forms.partition("/")
    return one if amount == "1" else f"{amount} {several}"
