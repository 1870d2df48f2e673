"""Dates, times, versions, telephone numbers and identifiers: figures that are not amounts."""

import re

from ..abbreviations import MONTHS
from ..rules import (
    DASH,
    END,
    START,
    Match,
    Rules,
    any_of,
    follows,
    in_clause,
    in_equation,
    is_date,
    near,
    precedes,
    unpadded,
)
from .wording import Wording

rules: Rules[[Wording]] = Rules()

_YEAR = r"(?:1[6-9]|2[01])\d\d"
_ALONE = r"(?<![A-Za-z\d])(?<![A-Za-z\d][./])"
_CLOCK = r"\d\d?:[0-5]\d"
_MONTHS = list(dict.fromkeys(MONTHS.values()))
_MONTH = any_of([*MONTHS, *_MONTHS])
_ARITHMETIC = "率|比例|占|等[于於]|答案|[结結]果|分[数數]|[进進]度|割合|확률|비율"
_MERIDIEM = r"(?i:([ap])(?:m|\.m\.?))(?![A-Za-z])"


def _counted(match: Match, words: Wording) -> bool:
    return precedes(match, f" ?(?:{words.cues.counter}|[%°]|(?:[kcm]?[mg]|ml|[kmgt]b)(?![a-z]))")


def _is_version(match: Match, words: Wording) -> bool:
    return follows(
        match, rf"(?:{words.cues.version}|version|(?<![a-z])ver\.?|python|ios)\D{{0,4}}"
    ) or precedes(match, f" ?(?:{words.cues.version})")


def _date(words: Wording, *parts: str | None) -> str:
    named = zip(parts, words.calendar, strict=True)
    return words.space.join(unpadded(part) + name for part, name in named if part)


def _one_by_one(code: str, words: Wording) -> str:
    groups = [group for group in re.split(r"[-. ()（）]+", code) if group]
    said = words.pause.join(re.sub(r"\d+", lambda run: words.digits(run[0]), group) for group in groups)
    return said.replace("+", words.symbols["+"] + words.space)


rules.replace(
    r"(?:(?<=[A-Za-z])|(?<=[A-Za-z]-))(\d[\d.]{0,5})-(?=[\d.]{1,5}[BbKk](?![A-Za-z]))", r"\1 "
)  # a model and its size


@rules.on(r"(?<![\dA-Za-z*#])(?=\d{0,12}[*#])([\d*#]{1,20})(?:[号號]|字(?=[键鍵]))?")
def _keys(match: Match, words: Wording) -> str | None:
    before, after = words.cues.key
    if not (follows(match, before) or precedes(match, after)) or re.fullmatch(r"\d+\*\d+", match[1]):
        return None
    return "".join(words.keys.get(key) or words.digits(key) for key in match[1])


@rules.on(
    rf"(?<![A-Za-z\d])(?:(\d\d?)(?:st|nd|rd|th)? )?({_MONTH})\.?(?: (\d\d?)(?:st|nd|rd|th)?(?!\d))?"
    rf"(?:,? ({_YEAR}))?(?![A-Za-z\d])"
)
def _date_in_english(match: Match, words: Wording) -> str | None:
    day, month = match[3] or match[1], str(_MONTHS.index(MONTHS.get(match[2], match[2])) + 1)
    is_one = (day or match[4]) and is_date(month, day or "1") and (match[4] or not _counted(match, words))
    return _date(words, match[4], month, day) if is_one else None


@rules.on(r"(?<![\d.·])(\d\d?)[·ㆍ・‧](\d\d?)(?![\d.·ㆍ・])")
def _day_of_an_event(match: Match, words: Wording) -> str | None:
    """5·12 is said five, one, two."""
    if not is_date(*match.groups()) or precedes(match, "[月日年号號월일년]|[学學]年|학년"):
        return None
    day = (
        words.number(match[2])
        if match[2] == "10" or match[0] == "12·12"
        else "".join(map(words.number, match[2]))
    )
    return words.number(match[1]) + day


@rules.on(
    rf"{_ALONE}({_YEAR})([-/.]) ?(\d\d?)\2 ?(\d\d?)(?!\d|\2\d(?!\d{{3}}))"
    r"(?:[日号號일]|T(?=\d)|\.(?= ?[(~가-힣]))?"
)
def _year_first(match: Match, words: Wording) -> str | None:
    if not is_date(match[3], match[4]) or (match[2] == "." and _is_version(match, words)):
        return None
    return _date(words, match[1], match[3], match[4])


@rules.on(rf"{_ALONE}(\d\d?)([-/])(\d\d?)\2({_YEAR}){END}")
def _year_last(match: Match, words: Wording) -> str | None:
    day, _, month, year = match.groups()
    if not is_date(month, day):
        day, month = month, day
    return _date(words, year, month, day) if is_date(month, day) else None


@rules.on(rf"{_ALONE}((?:19|20)\d\d)[-/](0[1-9]|1[0-2]|[1-9])(?![-/.]?\d|[年년])月?")
def _year_and_month(match: Match, words: Wording) -> str | None:
    next_year = int(match[2]) == int(match[1][2:]) + 1
    return None if next_year or in_equation(match) else _date(words, match[1], match[2], None)


@rules.on(rf"{_ALONE}(?<!\d-)(\d\d?)([-/])(\d\d?)(?![/.]?\d|-\d\d?(?![\d/]))")
def _month_and_day(match: Match, words: Wording) -> str | None:
    month, divider, day = match.groups()
    padded = month[0] == "0" or day[0] == "0"
    dated = follows(match, words.cues.date) or precedes(match, rf" ?(?:{words.cues.date_after}|{_CLOCK})")
    if (
        int(day) > 12
        and int(month) > 1
        and not in_clause(match, f"{_ARITHMETIC}|{words.cues.rating}|{words.cues.score}")
    ):
        dated = dated or follows(match, words.cues.maybe_date[0]) or precedes(match, words.cues.maybe_date[1])
    if is_date(month, day) and (padded or (dated and divider == "/")) and not _counted(match, words):
        return _date(words, None, month, day)
    return None


def _length_of_time(words: Wording, *parts: str | None) -> str:
    named = zip(parts, (words.hours, *words.clock[1:]), strict=True)
    said = [unpadded(part) + name for part, name in named if part and int(part)]
    return words.space.join(said) or "0" + words.clock[2]


@rules.on(
    r"(?<![A-Za-z\d.])(?=\d)(?:(\d{1,3})h ?)?(?:(\d{1,3})m(?:in)? ?)?(?:(\d\d?)s)?(?<=[a-z])(?![A-Za-z\d])"
)
def _compact_duration(match: Match, words: Wording) -> str | None:
    return _length_of_time(words, *match.groups()) if sum(map(bool, match.groups())) > 1 else None


rules.replace(rf"(?<=\d:\d\d) ?{DASH} ?(?={_CLOCK})", "~")


@rules.on(
    rf"{START}(?<!\d:)(\d\d?)(?::([0-5]\d)(?::([0-5]\d))?(?![:.]?\d)[分분]?"
    rf"(?:Z(?![A-Za-z])| ?{_MERIDIEM})?| ?{_MERIDIEM})"
)
def _time(match: Match, words: Wording) -> str | None:
    hour, minute, second = match.groups()[:3]
    half = (match[4] or match[5] or "").lower()
    if minute and not half and (follows(match, words.cues.duration) or (second and int(hour) > 24)):
        return _length_of_time(words, *((hour, minute, second) if second else (None, hour, minute)))
    sure = half or second or hour[0] == "0" or (minute or "0")[0] == "0" or follows(match, words.cues.clock)
    if not sure and (int(hour) > 24 or near(match, words.cues.score, 6)):
        return None
    names = words.clock
    said = [unpadded(hour) + names[0]]
    if second not in (None, "00"):
        said += [minute + names[1], second + names[2]]
    elif minute not in (None, "00"):
        said.append(minute + names[1])
    return words.space.join([words.meridiem[half == "p"]] * bool(half) + said)


@rules.on(r"(?<![\dA-Za-z.+])(\d{1,3}(?:\.\d{1,3}){3})(?!\.?\d)(?::(\d{1,5})(?!\d))?")
def _ip_address(match: Match, words: Wording) -> str | None:
    if _is_version(match, words):
        return None
    address = words.point.join(map(words.digits, match[1].split(".")))
    return address + (words.pause + words.digits(match[2]) if match[2] else "")


@rules.on(rf"(?:(?<![A-Za-z])([vV]|[vV]er\. ?))?{START}(\d+(?:\.\d+)+)")
def _version(match: Match, words: Wording) -> str | None:
    parts = match[2].split(".")
    if len(parts) == 2 and not match[1] and (_counted(match, words) or not _is_version(match, words)):
        return None
    said = words.point.join(words.number(part) for part in parts)
    return (words.version if match[1] and not _is_version(match, words) else "V" * bool(match[1])) + said


@rules.on(
    r"(?<![\dA-Za-z.+])(?<!\d-)(?:\+\d{1,3}[- ]?(?:\d{7,12}|\d{1,4}(?:[- ]\d{3,8}){1,3})"  # international
    r"|[(（]0\d{1,4}[)）] ?\d{3,4}[- ]?\d{4}|0\d{1,4}[- ]\d{1,4}[- ]?\d{3,4}"  # with a trunk prefix
    r"|1[3-9]\d[- ]?\d{4}[- ]?\d{4}|[48]00[- ]?\d{3}[- ]?\d{4}"  # Chinese mobile and service numbers
    r"|\d{4}(?: \d{4}){2,4}(?: \d{1,3})?)(?![-.,]?\d)"  # a card
)
def _telephone_or_card(match: Match, words: Wording) -> str | None:
    amount = match[0].isdecimal() and (
        follows(match, "[$¥€£₩] ?")
        or precedes(match, " ?(?:[美港日欧歐]?元|[円원])")
        or (match[0].endswith("0000") and _counted(match, words))
    )
    return None if amount and match[0][0] != "0" else _one_by_one(match[0], words)


@rules.on(
    r"(?<![\dA-Za-z$¥€£₩])(?<!\d[-.,])(?=[A-Za-z-]{0,12}\d)"
    r"[A-Za-z\d]{1,32}(?:-[A-Z\d]{1,32}|(?<=\d) \d{3,6}){0,8}"
    r"(?![\dA-Za-z]|[.:/]\d|,\d{3}(?!\d))"
)
def _identifier(match: Match, words: Wording) -> str | None:
    code, cues = match[0], words.cues
    length = sum(map(str.isdecimal, code))
    if length < 3 or in_equation(match) or re.fullmatch(r"[\d-]+[a-z]{1,4}", code):
        return None
    if precedes(match, f" ?(?:{cues.code_after})") and not re.fullmatch(r"\d+00", code):
        return _one_by_one(code, words)
    labelled = follows(
        match, rf"(?:{cues.code}|{cues.call}|(?<![a-z])(?:id|pin|qq|tel|fax|isbn))[ :：#.]{{0,3}}"
    )
    if labelled and not _counted(match, words):
        return _one_by_one(code, words)
    groups = code.split("-")
    if len(groups) > 2 and max(map(len, groups)) > 3:
        return _one_by_one(code, words)
    if re.fullmatch(r"\d{3,4}-\d{4}", code) and not _counted(match, words):
        years = re.fullmatch(f"{_YEAR}-{_YEAR}", code)
        return None if years or code.endswith("00") else _one_by_one(code, words)
    return None


@rules.on(r"(?<![\d.])(?<!\d-)\d{1,32}(?:-\d{1,32}){2,}(?!\.?\d)")
def _address(match: Match, words: Wording) -> str | None:
    return None if in_equation(match) else match[0].replace("-", words.hyphen)
