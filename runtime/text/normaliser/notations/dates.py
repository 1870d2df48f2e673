"""Dates and spans of years."""

import re

from ..classes import Date, Series
from ..locales import locale
from ..tagger import Context, notation

MONTHS = locale("common", "").abbreviations["months"]
MONTH_NAMES = list(dict.fromkeys(MONTHS.values()))
DAYS = r"({day}){th}?(?: ?{dash} ?({day}){th}?)?"
COMMON_PARTS = ("2", "3", "4", "5", "8", "10", "16")  # what fractions are commonly of


def is_date(month: str, day: str = "1") -> bool:
    return 1 <= int(month) <= 12 and 1 <= int(day) <= 31


def _month(name: str) -> str:
    return str(MONTH_NAMES.index(MONTHS[name[:3].title()]) + 1)


@notation(
    r"{alone}((?:1\d|2[01])\d\d)([-/.]) ?(\d\d?)\2 ?(\d\d?)(?!\d|\2\d(?!\d{3}))"
    r"(?:[日号일]|\.(?= ?[(~가-힣]))?"
)
def year_first(at: Context, year: str, divider: str, month: str, day: str) -> Date | None:
    is_version = divider == "." and at.cued("version", "product") and not at.cued("date")
    return Date(year, month, day) if is_date(month, day) and not is_version else None


@notation(r"{alone}(\d\d?)([-/.])(\d\d?)\2((?:1[5-9]|20)?\d\d)(?![/.]?\d|\2\d)")
def year_last(at: Context, first: str, divider: str, second: str, year: str) -> Date | None:
    """The month is first, unless it cannot be, dots divide the date, or the language puts the day first."""
    order = at.locale.data["date_order"]
    if at.cued("version") or (len(year) == 2 and (divider != "/" or order != "mdy") and not at.cued("date")):
        return None
    if len(year) == 2 and order == "ymd":
        return Date(first, second, year) if is_date(second, year) else None
    if (order == "dmy" or divider == "." or int(first) > 12) and is_date(second, first):
        return Date(year, second, first, day_first=True)
    return Date(year, first, second) if is_date(first, second) else None


@notation(r"{alone}({year}) ?({dash}|/) ?({year}|\d\d?)(?![-/.,]?\d|\w)")
def _years(at: Context, first: str, divider: str, last: str) -> Series | None:
    """2011-12 is two years. So is 2001-05, unless the language writes months that way."""
    ahead = (int(last) - int(first)) % 100 if last == "00" else int(last) - int(first[-len(last) :])
    is_month = ahead > 1 and is_date(last) and (len(last) == 1 or at.locale.data["date_order"] == "ymd")
    return Series((first, last), "years") if ahead > 0 and not is_month and not at.cued("not_years") else None


@notation(r"(?:{alone}|(?<=FY))(\d\d)(?:{dash}|/)(\d\d)(?![-/.]?\d)")
def _short_years(at: Context, first: str, last: str) -> Series | None:
    return Series((first, last), "years") if int(last) == int(first) + 1 and at.cued("season") else None


@notation(r"{alone}((?:19|20)\d\d)([-/.])(\d\d?)(?![/.]?\d|-\d(?!\d{3})|[年년])月?")
def _year_and_month(at: Context, year: str, divider: str, month: str) -> Date | None:
    is_one = (
        at.cued("dotted_date") or at.previous(" ?{until} ?") if divider == "." else not at.cued("equation")
    )
    return Date(year, month) if is_date(month) and is_one and not at.cued("not_date") else None


@notation(r"{alone}(?!1/2000)(\d\d?)/((?:19|20)\d\d)(?![/.]?\d)")
def _month_and_year(at: Context, month: str, year: str) -> Date | None:
    return Date(year, month) if is_date(month) and not at.cued("tally") else None


@notation(r"{alone}(\d\d?)([-/.])(\d\d?)(?![/.]?\d|\2\d)")
def _month_and_day(at: Context, month: str, divider: str, day: str) -> Date | None:
    if not is_date(month, day) or at.cued("not_date"):
        return None
    if isinstance(at.previous(" ?{until} ?"), Date) and divider != "-":
        return Date("", month, day)
    is_padded = month[0] == "0" or (day[0] == "0" and divider != ".")
    is_cued = divider != "-" and at.cued("date" if divider == "/" else "dotted_date")
    if any(isinstance(span.value, Date) for span in at.earlier):
        is_cued = is_cued or at.cued("further_date")
    return Date("", month, day) if is_padded or is_cued or _opens_a_range(at, month, divider, day) else None


def _opens_a_range(at: Context, month: str, divider: str, day: str) -> bool:
    """3/15-3/20 does. 1/2-3/4 is of fractions, and dots are decimal points unless a word says otherwise."""
    last = at.after(rf" ?{{until}} ?(\d\d?){re.escape(divider)}(\d\d?)(?![/.]?\d)(?! ?{{counter}})")
    if not last or not is_date(last[1], last[2]) or divider == "-":
        return False
    pairs = (int(month), int(day)), (int(last[1]), int(last[2]))
    are_fractions = all(top < bottom and str(bottom) in COMMON_PARTS for top, bottom in pairs)
    is_later = pairs[0] < pairs[1] or int(month) > 10
    return is_later and bool(at.cued("dotted_range") if divider == "." else not are_fractions)


@notation(r"{alone}({year})([-/.]?)({month})\2({day})(?![\w%]|[:.]\d)")
def _year_then_name(at: Context, year: str, divider: str, name: str, day: str) -> Date:
    """This and the next two are as programs and tickets write them, with no spaces."""
    return Date(year, _month(name), day)


@notation(r"{alone}({day})([-/.]?)({month})\2({year}|\d\d){end}(?![\w%])")
def _name_between(at: Context, day: str, divider: str, name: str, year: str) -> Date:
    return Date(year, _month(name), day, day_first=True, comma=False)


@notation(r"\b({month})([-/.])({day})\2({year}|\d\d){end}(?![\w%])")
def _name_first(at: Context, name: str, divider: str, day: str, year: str) -> Date:
    return Date(year, _month(name), day)


@notation(
    rf"{{start}}(?<![\w:$#]){DAYS}(?: of |[ -])({{month}})\b"
    rf"(?:\.(?= \d| [a-z]|,))?(?:(?:,? |-)({{year}}){{end}})?"
)
def _day_then_name(at: Context, day: str, last_day: str, name: str, year: str) -> Date | None:
    has_its_own_day = at.after(r"\.? {day}(?![:\w]| ?{meridiem})")  # Room 5 March 3
    is_one = year or not (has_its_own_day or at.cued("not_month"))
    return Date(year, _month(name), day, last_day, day_first=True, comma=False) if is_one else None


@notation(rf"\b({{month}})\.?[ -]{DAYS}(?![\w%]|[:.]\d|,\d{{3}}\b)(?:(, ?|[ -])({{year}}){{end}})?")
def _name_then_day(at: Context, name: str, day: str, last_day: str, gap: str, year: str) -> Date | None:
    is_one = year or not at.cued("not_month")
    return Date(year, _month(name), day, last_day, comma=gap != " ") if is_one else None


@notation(r"\b({month})\.?[ -]({year}){end}")
def _name_then_year(at: Context, name: str, year: str) -> Date | None:
    return None if name in ("may", "march", "mar") and at.cued("quantity") else Date(year, _month(name))


@notation(r"(?<![\w.·])(\d\d?)([.·ㆍ・‧])(\d\d?)(?![\d.·ㆍ・])")
def _anniversary(at: Context, month: str, divider: str, day: str) -> Series | None:
    """5·12 is said five, one, two."""
    parts = (month, day) if day == "10" or (month == day and len(day) == 2) else (month, *day)
    is_one = is_date(month, day) and at.cued("festival" if divider == "." else "anniversary")
    return Series(parts, "nothing") if is_one else None


ALL = (
    *(year_first, year_last, _years, _short_years, _year_and_month, _month_and_year, _month_and_day),
    *(_year_then_name, _name_between, _name_first),
    *(_day_then_name, _name_then_day, _name_then_year, _anniversary),
)
