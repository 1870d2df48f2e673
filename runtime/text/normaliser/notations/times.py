"""Times of day, lengths of time, and the scores and ratios that look like them."""

from ..classes import Date, Duration, Series, Time, Word
from ..tagger import Context, notation


@notation(r"(?<=\d)(?:T(?=\d\d:)|,? (?=\d\d?:\d\d:\d\d))")
def _between_date_and_time(at: Context) -> Word | None:
    return Word("at") if isinstance(at.previous(), Date) else None


@notation(r"(?<=[T ])(\d\d?):(\d\d)(?::(\d\d))?(?:\.\d{1,9})?(Z|[-+−]\d\d:?\d\d)?(?![\d:]| ?{meridiem})")
def _timestamp(at: Context, hour: str, minute: str, second: str, zone: str) -> Time | None:
    """It is said in its own time zone, and to the second."""
    is_utc = zone in ("Z", "+00:00", "+0000") and bool(second)
    return Time(hour, minute, second, utc=is_utc) if at.previous() == Word("at") else None


@notation(
    r"{start}(\d{1,3}){colon}([0-5]\d)(?::([0-5]\d))?(\.\d{1,3})?(?![:.]?\d)(?: ?({meridiem})|(Z)\b|{clock})?"
)
def clock(
    at: Context, hour: str, minute: str, second: str, part: str, half: str, utc: str
) -> Time | Duration | None:
    if not (half or utc):
        if at.cued("not_time", "verse"):
            return None
        if part or at.cued("duration") or (second and int(hour) > 24):
            return Duration(("", hour, minute, second + part) if second else ("", "", hour, minute + part))
    return Time(hour, minute, second, half[:1].lower(), bool(utc)) if int(hour) <= 24 else None


@notation(
    r"{start}(?<![A-Za-z])(2[0-3]|[01]?\d)(?:\.([0-5]\d)(?![.,]?\d|%)|(?= ?{meridiem}))(?: ?({meridiem}))?"
)
def _without_a_colon(at: Context, hour: str, minute: str, half: str) -> Time | None:
    return Time(hour, minute, meridiem=half[:1].lower()) if half or at.cued("dotted_time") else None


@notation(
    r"(?<![\w.])(?=\d)(?:(\d\d?)d ?)?(?:(\d{1,3})h ?)?(?:(\d{1,3})m(?:in)? ?)?(?:(\d\d?)s)?(?<=[a-z])\b"
)
def _compact_duration(at: Context, *parts: str) -> Duration | None:
    return Duration(parts) if sum(map(bool, parts)) > 1 else None


@notation(r"""{start}(\d{1,3})['′’]([0-5]\d)(?:["″”]|'')""")
def _in_primes(at: Context, minutes: str, seconds: str) -> Duration | None:
    """As runners write it. The same marks are for an angle, and for feet and inches."""
    return Duration(("", "", minutes, seconds)) if at.cued("primes_time") and not at.before("° ?") else None


@notation(r"{start}{number}(?:{versus}{number}){1,8}")
def _ratio(at: Context) -> Series:
    parts = at.locale.compile("{number}").findall(at.written)
    return Series(tuple(parts), "space" if at.cued("verse") else "versus")


@notation(r"{start}(?<![A-Za-z])(\d{1,3}) ?[-–] ?(\d{1,3})(?![.:/]?\d|,\d{3})")
def _score(at: Context, first: str, second: str) -> Series | None:
    is_one = int(first) >= int(second) or at.cued("score")  # no range falls
    return Series((first, second), "versus") if is_one and not at.cued("not_score", "equation") else None


ALL = (
    _between_date_and_time,
    _timestamp,
    clock,
    _without_a_colon,
    _compact_duration,
    _in_primes,
    _ratio,
    _score,
)
