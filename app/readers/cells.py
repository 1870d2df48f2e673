"""A spreadsheet's cell as it is shown, by its number format."""

import calendar
import datetime
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

PART = re.compile(
    r'"(?P<text>[^"]*)"|\\(?P<text2>.)|\[\$(?P<text3>[^\]-]*)[^\]]*\]|[_*].|\[[^\]]*\]'
    r"|(?P<code>general|(?:[#0]+ +)?[?#]+/[?#\d]+|[#0?][#0?,]*(?:\.[#0?]*,*)?(?:e[+-]0+)?|\.[#0?]+"
    r"|am/pm|y+|m+|d+|h+|s+)|(?P<text4>.)",
    re.IGNORECASE,
)
SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])+|(?<=;)(?=;|$)')
EXACT = Context(prec=400, rounding=ROUND_HALF_UP)

Parts = list[tuple[str, str]]  # each is a code or a text, with "" for the other


def shown(value: object, number_format: str) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, SECTION.findall(number_format) or ["General"])
        case datetime.datetime() | datetime.time():
            return _moment(value, _parts(number_format.partition(";")[0]))
        case datetime.timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in number_format)
    return str(value)


def _parts(section: str) -> Parts:
    return [
        ((part["code"] or "").lower(), part["text"] or part["text2"] or part["text3"] or part["text4"] or "")
        for part in PART.finditer(section.replace("@", "General"))
    ]


def _number(value: float, sections: list[str]) -> str:
    """A negative number keeps its sign even where only a colour or brackets show it, which nobody hears."""
    index = 1 if value < 0 else 2 if value == 0 else 0
    has_conditions = re.search(r"\[[<>=]", sections[0])
    parts = _parts(sections[-1] if has_conditions else sections[index if index < len(sections) else 0])
    number = abs(Decimal(f"{value:.15g}")) * 100 ** sum(text == "%" for _, text in parts)
    codes = [code for code, _ in parts if code]
    if len(codes) > 1 and not set("".join(codes)) - set("0#"):  # a pattern, such as 000-0000
        digits = f"{number:.0f}".zfill("".join(codes).count("0"))
        figures = []
        for code in reversed(codes[1:]):
            digits, last = digits[: -len(code)], digits[-len(code) :]
            figures.append(last)
        figures.append(digits)
    else:
        figures = [""] * (len(codes) - 1) + [_figures(number, codes[0])] if codes else []
    text = "".join(figures.pop() if code else text for code, text in parts).strip()
    if not any(map(str.isalnum, text)) or (value == 0 and "-" in text):  # an accountant's dash
        return f"{value:.15g}"
    return "-" + text.strip("()- ") if value < 0 and "-" not in text and codes else text


def _figures(number: Decimal, code: str) -> str:
    if "/" in code:
        below = code.partition("/")[2]
        most = int(below) if below.isdecimal() and int(below) else 10 ** len(below) - 1
        exact = Fraction(round(number * most), most) if below.isdecimal() else Fraction(number)
        whole, part = divmod(exact.limit_denominator(most), 1)
        return f"{whole or ''} {part or ''}".strip().replace("/", "⁄") or "0"
    if code[0] not in "#0?.":
        return f"{float(number):.15g}"
    mantissa, scientific, _ = code.partition("e")
    bare = mantissa.rstrip(",")  # each comma at the end divides by a thousand
    integer, _, decimals = bare.partition(".")
    if scientific:
        return f"{float(number):.{len(decimals)}E}"
    rounded = EXACT.quantize(
        number.scaleb(3 * (len(bare) - len(mantissa))), Decimal(1).scaleb(-len(decimals))
    )
    before, _, after = format(rounded, ",f" if "," in integer else "f").partition(".")
    after = after.rstrip("0").ljust(decimals.count("0"), "0")
    return before.zfill(integer.count("0")) + "." * bool(after) + after


def _moment(value: datetime.datetime | datetime.time, parts: Parts) -> str:
    """A whole date in figures is given as 2031-03-04, since the order shown depends on the country."""
    codes = [code for code, _ in parts if code]
    in_figures = not any(code.startswith(("mmm", "ddd")) or text.isalpha() for code, text in parts)
    when = (
        value if isinstance(value, datetime.datetime) else datetime.datetime.combine(datetime.date.min, value)
    )
    if not codes or codes == ["general"] or (in_figures and {"y", "d"} <= {code[0] for code in codes}):
        has_time = not codes or codes == ["general"] or any(code[0] == "h" for code in codes)
        return str(value).removesuffix(" 00:00:00").removesuffix(":00") if has_time else str(when.date())
    hour = (when.hour % 12 or 12) if "am/pm" in codes else when.hour
    fields = {"m": when.month, "d": when.day, "h": hour, "s": when.second}
    month, day = calendar.month_name[when.month], calendar.day_name[when.weekday()]
    words = {"am/pm": "PM" if when.hour > 11 else "AM", "mmm": month, "ddd": day}
    figures = []
    for before, code, after in zip([" ", *codes], codes, [*codes[1:], " "], strict=False):
        is_minute = code in ("m", "mm") and (before[0] == "h" or after[0] == "s")
        number = when.minute if is_minute else fields.get(code[0], when.year)
        figures.append(words.get(code) or words.get(code[:3]) or f"{number:0{min(len(code), 2)}}")
    return "".join(figures.pop(0) if code else text for code, text in parts).strip()
