"""Times of day, lengths of time, and the ratios that look like them."""

import re

from ..rules import DASH, END, START, Match, Rules, any_of, follows, near, precedes
from ..tables import word_list
from .dates import TIME_AFTER
from .numbers import cardinal, in_pairs
from .words import full_stop

rules: Rules[[]] = Rules()

_MERIDIEM = r"(?:[ap]\.m\b\.?|[AP]\.M\b\.?|[apAP][mM]\b)"
_CLOCK = r"(?:2[0-4]|[01]?\d)(?::[0-5]\d)"
_LASTING = r"\b(?:lasts?|lasted|pace of|(?:duration|runtime|length|remaining|elapsed)(?::| is| of)?) "
_HOUR = r"(?:1[0-2]|0?[1-9])"


def _length_of_time(*parts: tuple[str | None, str]) -> str:
    said = [
        f"{count.lstrip('0')} {unit}{'s' * (float(count) != 1)}"
        for count, unit in parts
        if count and float(count)
    ]
    *first, last = [re.sub(r"^\.", "0.", part) for part in said] or ["0 seconds"]
    return f"{', '.join(first)} and {last}" if first else last


def _clock(hour: str, minute: str | None) -> str:
    return cardinal(hour) + ("" if minute in (None, "00") else f" {in_pairs(minute or '')}")


@rules.on(rf"\b({any_of(word_list('en.scriptures'))} \d{{1,3}}):(\d{{1,3}})(?!\w|[:.]\d| ?{_MERIDIEM})")
def _chapter_and_verse(match: Match) -> str | None:
    return (
        None if match[2][0] == "0" else f"{re.sub(r'[0-9]+', lambda n: cardinal(n[0]), match[1])} {match[2]}"
    )


@rules.on(rf"(?<![\w.])({_HOUR}|1\d|2[0-3])\.([0-5]\d)(?![.,]?\d|%)")
def _dotted_time(match: Match) -> str | None:
    timed = precedes(
        match,
        r" (?:(?:that|this|in the|tomorrow|yesterday) (?:morning|afternoon|evening|night)"
        r"|o['’]clock|sharp|tonight|tomorrow|on \w+day)\b",
    )
    met = not precedes(match, r" (?:an?|per|each|dollars|euros|pounds)\b") and follows(
        match, r"\b(?:me+ts?|leaves?|left|starts?|begins?|arrive[sd]?|departs?|up|dinner|lunch|breakfast) at "
    )
    return (
        f"{match[1]}:{match[2]}"
        if met or (timed and follows(match, r"\b(?:at|by|until|till|about) "))
        else None
    )


@rules.on(r"(?<![\w.$€£¥])(\d\d?|1[0-2]0) ?m\b(?![²³/])")
def _minutes(match: Match) -> str | None:
    awaited = follows(
        match, r"\b(?:in|after|every|wait|took|takes|lasts|eta:?|(?:timer|delayed)(?: for| by)?) "
    )
    travelled = near(match, r"\b(?:turn|exit|walk|water|depth|deep|long|wide|high|tall)\b", 24) or precedes(
        match, " of"
    )
    timed = (awaited and precedes(match, r"\W*$|[,.;]| (?:and|or|to|at|from)\b")) or precedes(
        match, TIME_AFTER
    )
    return _length_of_time((match[1], "minute")) if timed and not travelled else None


@rules.on(
    rf"{START}((?:{_CLOCK}|{_HOUR})(?: ?{_MERIDIEM})?) ?{DASH} ?(?={_CLOCK}(?!\d)|{_HOUR} ?{_MERIDIEM})"
)
def _span(match: Match) -> str:
    return match[1].removesuffix(".") + (" and " if follows(match, r"\bbetween ") else " to ")


@rules.on(rf"{START}(?<!\d:)({_HOUR}|1[3-9]|2[0-3])(?:[:.]([0-5]\d)(?::([0-5]\d))?)? ?({_MERIDIEM})")
def _twelve_hour_time(match: Match) -> str:
    seconds = f" and {_length_of_time((match[3], 'second'))}" if match[3] not in (None, "00") else ""
    return f"{_clock(match[1], match[2])}{seconds} {match[4][0].upper()}M{full_stop(match)}"


@rules.on(rf"{START}(?<!\d:)(\d{{1,3}}):([0-5]\d):([0-5]\d(?:\.\d{{1,3}})?)(?![:.]?\d)(Z\b)?")
def _with_seconds(match: Match) -> str:
    hour, minute, second, utc = match.groups()
    if (
        int(hour) < 24
        and (utc or follows(match, r"\b(?:at|until|by|is|now) ") or precedes(match, " (?:UTC|GMT)"))
        and not (follows(match, _LASTING) or precedes(match, TIME_AFTER))
    ):
        seconds = f" and {_length_of_time((second, 'second'))}" if float(second) else ""
        return _time_of_day(hour, minute) + seconds + " UTC" * bool(utc)
    return _length_of_time((hour, "hour"), (minute, "minute"), (second, "second"))


@rules.on(rf"{START}(?<!\d:)(\d\d?):([0-5]\d\.\d{{1,3}}){END}")
def _lap_time(match: Match) -> str:
    return _length_of_time((match[1], "minute"), (match[2], "second"))


def _time_of_day(hour: str, minute: str) -> str:
    if int(hour) in (0, 24):
        return "midnight" if minute == "00" else f"{_clock('12', minute)} AM"
    if minute == "00":
        return cardinal(hour) + (" hundred" if int(hour) > 12 else " o'clock")
    return _clock(hour, minute)


@rules.on(rf"{START}(?<!\d:)(\d\d?):([0-5]\d)(?![:.]?\d)")
def _hours_and_minutes(match: Match) -> str | None:
    hour, minute = match.groups()
    timed = follows(match, r"\b(?:at|until|by|from) ") or minute[0] == "0"
    if not timed and near(match, r"\b(?:ratio|scale|odds|dilut\w+|score|won|lost|split)\b", 24):
        return None
    lasting = follows(match, _LASTING) or precedes(match, r" (?:left|remaining|to go|long|elapsed)\b")
    if (lasting or hour == "0") and not follows(match, r"\b(?:at|until|by|from) "):
        return _length_of_time((hour, "minute"), (minute, "second"))
    if int(hour) > 24:
        timed = follows(match, r"\b(?:in|of) ") or minute[0] == "0"
        return _length_of_time((hour, "minute"), (minute, "second")) if timed else None
    if minute == "00" and precedes(match, " (?:o['’]clock|noon|midnight)"):
        return cardinal(hour)
    return _time_of_day(hour, minute)


@rules.on(r"(?<![\w.])(?:(\d\d?)d ?)?(?:(\d{1,3})h ?)?(?:(\d{1,3})m(?:in)? ?)?(?:(\d\d?)s)?(?<=[a-z])\b")
def _compact_duration(match: Match) -> str | None:
    if sum(map(bool, match.groups())) < 2:
        return None
    return _length_of_time(*zip(match.groups(), ("day", "hour", "minute", "second"), strict=True))


rules.replace(r"(?<=\d):(?=\d)", " to ")
