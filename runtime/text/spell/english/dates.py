"""Dates and decades."""

from ..abbreviations import MONTHS
from ..rules import DASH, END, START, Match, Rules, follows, is_date, near, precedes
from .numbers import COUNTED, cardinal, in_pairs, ordinal, plural
from .words import MONTH, full_stop

rules: Rules[[]] = Rules()

YEAR = r"(?:1\d|20)\d\d"
VERSION_CUE = r"\b(?:version|release|firmware|build|update|(?:up|down)graded? to|python|v) ?"
TIME_AFTER = r" (?:left|remaining|remains?|to go|ago|later|late|early|elapsed|timer|timeout|delay)\b"
_NAMES = list(dict.fromkeys(MONTHS.values()))
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?!\d)"
_TH = "(?:st|nd|rd|th)"
_MARKS = r"\b(?:scor|mark|grade|answer|result|probab|chance|odds|fraction|ratio|progress)"
_PARTS = ("2", "3", "4", "5", "8", "10", "16")  # what fractions are commonly of
_ALONE = r"(?<![\w/.-])"
_SECONDS_CUE = (
    r"\b(?:for|after|every|wait|in|within|took|takes?|lasts?|about|under|over|than) |\d[hm] ?"
    r"|(?:timeout|delay|timer|interval|duration|remaining|left):?(?: of| is| to| has)? "
)
_DATE_CUE = (
    r"\b(?:on|due|dated?|until|till|since|before|after|expires?|born|deadline|\w+day,?"
    r"|closed|opens|starting|effective|scheduled for|released|published|posted)(?: is| by|:)? "
)


def _date(year: str, month: str, day: str) -> str | None:
    if not is_date(month, day):
        return None
    return f"{_NAMES[int(month) - 1]} {ordinal(day)}" + (f", {in_pairs(year)}" if year else "")


def _the(match: Match) -> str:
    return "" if follows(match, r"\bthe ") else "the "


rules.replace(rf"({YEAR}(?:[-/]\d\d?){{2}}|[ /.-]{YEAR}),? (?=\d\d?:\d\d:\d\d)", r"\1 at ")


@rules.on(rf"{_ALONE}({YEAR})([-/.])(\d\d?)\2(\d\d?)(?![-/.]?\d)(T(?=\d\d:))?")
def _year_first(match: Match) -> str | None:
    of_a_product = match[2] == "." and follows(match, r"(?-i:[A-Z])\w+ ") and not follows(match, _DATE_CUE)
    date = None if of_a_product or follows(match, VERSION_CUE) else _date(match[1], match[3], match[4])
    return f"{date} at" if date and match[5] else date


@rules.on(rf"{_ALONE}(\d\d?)([-/.])(\d\d?)\2({YEAR}|\d\d)(?![-/.]?\d)")
def _year_last(match: Match) -> str | None:
    """The month is first, as in the United States, unless it cannot be or dots divide the date."""
    first, divider, second, year = match.groups()
    if follows(match, VERSION_CUE) or (len(year) == 2 and divider != "/" and not follows(match, _DATE_CUE)):
        return None
    if (divider == "." or int(first) > 12) and is_date(second, first):
        return f"{_the(match)}{ordinal(first)} of {_NAMES[int(second) - 1]}, {in_pairs(year)}"
    return _date(year, first, second)


@rules.on(rf"{_ALONE}(\d\d?)/(\d\d?)( ?{DASH} ?| (?:to|through|thru|and) )(\d\d?)/(\d\d?)(?![/.]?\d)")
def _span_of_days(match: Match) -> str | None:
    first, last = _date("", match[1], match[2]), _date("", match[4], match[5])
    fractions = all(
        int(top) < int(bottom) and bottom in _PARTS for top, bottom in (match.group(1, 2), match.group(4, 5))
    )
    if not first or not last or fractions:
        return None
    return first + (match[3] if match[3].strip().isalpha() else " to ") + last


@rules.on(rf"{_ALONE}(\d\d?)/(\d\d?|{YEAR})(?![/.]?\d)")
def _two_parts(match: Match) -> str | None:
    month, rest = match.groups()
    if len(rest) == 4:
        dated = is_date(month, "1") and rest[:2] in ("19", "20") and match[0] != "1/2000"
        return f"{_NAMES[int(month) - 1]} {in_pairs(rest)}" if dated else None
    if match[0] == "9/11" or precedes(match, rf" (?:of|an?|cup|inch|mile|tsp|tbsp|hour)\b|{COUNTED}"):
        return None
    odd_fraction = int(rest) > 12 and (rest not in ("15", "16", "20", "25", "30") or match[0] == "12/25")
    said_to_be = odd_fraction and follows(match, r"\b(?:is|was|for|by|from) ") and not near(match, _MARKS, 24)
    return _date("", month, rest) if month[0] == "0" or said_to_be or follows(match, _DATE_CUE) else None


@rules.on(
    rf"{START}(?<![\w:$#])({_DAY}){_TH}?(?: ?{DASH} ?({_DAY}){_TH}?)?"
    rf"(?: of |[ -])({MONTH})\b(?:\.(?= \d| [a-z]|,))?"
    rf"(?:(?:,? |-)({YEAR}){END})?"
)
def _day_then_month(match: Match) -> str | None:
    first, last, month, year = match.groups()
    if not year and precedes(match, rf"\.? {_DAY}(?![:\w]| ?[ap]\.?m)"):
        return None  # "Room 5 March 3"
    days = " to the ".join(ordinal(day) for day in (first, last) if day)
    return f"{_the(match)}{days} of {MONTHS.get(month, month)}" + (f" {in_pairs(year)}" if year else "")


@rules.on(
    rf"\b({MONTH})\.? (the )?({_DAY}){_TH}?(?: ?{DASH} ?({_DAY}){_TH}?)?(?![\w%]|[:.]\d|,\d{{3}}\b)"
    rf"(?:(, ?| )({YEAR}){END})?"
)
def _month_then_day(match: Match) -> str | None:
    month, the, first, last, comma, year = match.groups()
    bare = match[0] == f"{month} {first}"
    if bare and follows(match, r"\b(?:in|during|last|next|this|every|each) ") and precedes(match, COUNTED):
        return None  # "in May 5 people left"
    days = " to ".join(ordinal(day) for day in (first, last) if day)
    return f"{MONTHS.get(month, month)} {the or ''}{days}" + (
        f"{comma.strip()} {in_pairs(year)}" if year else ""
    )


@rules.on(rf"\b({MONTH})\.?(,? (?:of )?)({YEAR}){END}")
def _month_and_year(match: Match) -> str:
    return MONTHS.get(match[1], match[1]) + match[2] + in_pairs(match[3])


@rules.on(r"\b(Jan(?=\. [a-z])|Feb|Apr|Aug|Sept?|Oct|Nov|Dec)\b\.?")
def _month(match: Match) -> str:
    return MONTHS[match[1]] + full_stop(match)


rules.replace(
    rf"(?:(?<=st)|(?<=nd)|(?<=rd)|(?<=th))(?: ?– ?| - |-)"
    rf"(?={MONTH} (?:first|second|third|[a-z-]{{2,14}}(?:th|st|nd|rd))\b)",
    " to ",
)


rules.replace(r"\b100s(?= of)", "hundreds")
rules.replace(r"\b1,?000s(?= of)|\b1,000s", "thousands")


@rules.on(r"(?<![\w.,])(['’]?)((?:1\d|20)?\d0)(['’]?)s\b")
def _decade(match: Match) -> str | None:
    figures = match[2]
    if len(figures) == 2 and not match[1] and not match[3]:
        styled = precedes(match, " (?:(?-i:[A-Z])|music|style|fashion|songs|movies|films|rock|pop|hits|kids)")
        timed = follows(match, _SECONDS_CUE) or precedes(match, TIME_AFTER)
        if (timed and not styled and not follows(match, r"\b(?:the|my|your|his|her|our|their) ")) or (
            figures == "10" and not follows(match, r"\bthe ")
        ):
            return None
    return "two thousands" if figures == "00" else plural(in_pairs(figures))


@rules.on(r"(?<!\w)['’](\d\d)\b(?!['’])")
def _short_year(match: Match) -> str:
    return in_pairs(match[1])


@rules.on(rf"{_ALONE}(?<![$€£¥])({YEAR}) ?(?:{DASH}|/) ?({YEAR}|\d\d)(?![-/.,]?\d|\w)")
def _span_of_years(match: Match) -> str | None:
    first, last = match.groups()
    if precedes(match, rf"{COUNTED}| ?(?:k?m|k?g|rpm|ft|kcal)\b") and (first[2:] == "00" or first < "1900"):
        return None
    if len(last) == 2 and last <= first[2:] and last != "00":
        return f"{_NAMES[int(last) - 1]} {in_pairs(first)}" if is_date(last, "1") else None
    if len(last) == 4 and last <= first:
        return None
    link = "and" if follows(match, r"\bbetween ") else "to"
    return f"{in_pairs(first)} {link} {in_pairs(last)}"


@rules.on(r"(?<![\w.,])(\d{3,4})(?= ?(?:BCE?|AD|CE|B\.C|A\.D)\b)|(?<=\bAD )(\d{3,4})\b")
def _year_of_an_era(match: Match) -> str:
    figures = match[1] or match[2]
    return in_pairs(figures) if len(figures) == 4 else cardinal(figures)
