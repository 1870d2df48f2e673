"""Unicode's many ways to write a figure or a unit, reduced to the few that the rules know."""

import re
import unicodedata

from .rules import Match, Rules, follows, precedes

simplify: Rules[[]] = Rules()

simplify.replace(r"(?<=\d)[\u2009\u202f](?=\d{3}(?!\d))", ",")  # thin spaces group thousands


@simplify.on(r"(?<![\d,])[1-9]\d?(?:,\d\d){1,3},\d{3}(?!,?\d)")
def _lakhs_and_crores(match: Match) -> str | None:
    return f"{int(match[0].replace(',', '')):,}" if follows(match, r"(?:₹|\bRs|\bINR) ?") else None


simplify.replace(r"\s{2,}|[^\S ]", " ")
simplify.replace("[‐‑‒﹣]", "-")
simplify.replace("µ", "μ")
simplify.replace(r"(?<=\d)º(?=[CF]\b)|˚", "°")


@simplify.on("[℃℉\u2126\u3380-\u33df！-～￠-￦]")
def _compatibility_form(match: Match) -> str | None:
    if match[0] in "，！？：；（）":
        return None
    plain = unicodedata.normalize("NFKC", match[0])
    if not plain.isdigit():
        plain = plain.replace("2", "²").replace("3", "³").replace("∕", "/")
    return plain


simplify.replace(r"(?<=\d)：(?=\d)(?!\d\d?:\d\d)", ":")


@simplify.on(r"(?<![\d:])(\d\d?):(?=(\d\d?):[0-5]\d(?![:\d]))")
def _label_before_a_time(match: Match) -> str | None:
    """As in "Day 2:9:00"."""
    return f"{match[1]}, " if len(match[2]) == 1 or follows(match, r"\b(?:day|step) ?") else None


@simplify.on(
    r"(?<=\d{4}-\d\d-)(\d\d(?:T\d\d:\d\d(?::\d\d)?| \d\d:\d\d:\d\d))"
    r"(?:\.\d{1,9})?(Z|[-+−]\d\d:?\d\d)?(?![\d:])"
)
def _timestamp(match: Match) -> str:
    """It is said in its own time zone, and to the second."""
    is_utc = match[2] in ("Z", "+00:00", "+0000") and match[1].count(":") == 2
    return match[1] + "Z" * is_utc


@simplify.on(r"(?<![\w.,+-])(?<!\d )[1-9]\d{0,2}(?: \d{3}){1,4}(?! ?\d|-\d)")
def _spaced_thousands(match: Match) -> str | None:
    is_amount = match[0].endswith("00") or re.match(r"\d\d? (?:0|\d{3} )", match[0])
    is_code = follows(
        match,
        r"\b(?:call|dial|phone|tel|number|code|pin|room|page|day)\w*(?: \w+){0,2}:? |[码碼话話号號]\D{0,2}",
    )
    return match[0].replace(" ", ",") if is_amount and not is_code else None


@simplify.on(r"(?<![\w.,])(\d{1,9}|\d{1,3}(?:[.,]\d{3}){1,3}),(\d\d?)(?![.,]?\d)")
def _decimal_comma(match: Match) -> str | None:
    measured = follows(match, r"(?:€|\bEUR|R\$) ?") or precedes(
        match, r" ?(?:[€%°]|(?:EUR|euros?|[kcm][gml])\b)"
    )
    return f"{match[1].replace('.', ',')}.{match[2]}" if measured else None


@simplify.on("[¼-¾⅐-⅞↉]")
def _vulgar_fraction(match: Match) -> str:
    """Written with the fraction slash, which no date uses."""
    after_digit = match.string[match.start() - 1 : match.start()].isdigit()
    return " " * after_digit + unicodedata.normalize("NFKC", match[0])


@simplify.on("⁻?[⁰¹²³⁴-⁹]+")
def _exponent(match: Match) -> str | None:
    return None if match[0] in ("²", "³") else "^" + unicodedata.normalize("NFKC", match[0])


@simplify.on("[Ⅰ-ⅿ①-⒛⓪-⓿❶-➓㉑-㉟㊱-㊿]")
def _enclosed_or_roman(match: Match) -> str:
    value = str(int(unicodedata.numeric(match[0])))
    before = match.string[match.start() - 1 : match.start()]
    return " " * before.isnumeric() + value + " " * match.string[match.end() : match.end() + 1].isdecimal()


@simplify.on(r"(?![0-9²³])[^\W_a-zA-Z\u3040-\u9fff\uac00-\ud7a3]")
def _other_digit(match: Match) -> str | None:
    return str(unicodedata.digit(match[0])) if match[0].isdigit() else None


simplify.replace(r"(?<=\d)°\s(?=[CF](?![A-Za-z]))", "°")
simplify.replace(r"(?<=\d)--(?=\d{1,9}(?![\d°]))", "–")

_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50}
ROMAN = r"(?=[IVXL])(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?<=[IVXL])"


def roman_value(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral]
    return sum(
        -value if value < later else value for value, later in zip(values, [*values[1:], 0], strict=True)
    )


def lone_numeral(sentence: str) -> str:
    """A sentence that is only a Roman numeral, as a heading may be, in figures. XL and LV may be names."""
    is_one = re.fullmatch(ROMAN, sentence) and sentence not in ("X", "XX", "XXX") and "L" not in sentence
    return str(roman_value(sentence)) if is_one else sentence
