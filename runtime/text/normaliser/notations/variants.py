"""The many ways to write a figure or a unit, reduced to the few that the other notations know."""

import unicodedata

from ..tagger import Context, Notation, notation


@notation(r"(?<![\w.,+-])(?<!\d )[1-9]\d{0,2}(?:(?u:\s)\d{3}){1,4}(?! ?\d|-\d)")
def spaced_thousands(at: Context) -> str | None:
    is_amount = " " not in at.written or at.cued("spaced_thousands")  # a thin space has no other use
    return at.locale.words["thousands"].join(at.written.split()) if is_amount else None


@notation(r"(?<![\d,])[1-9]\d?(?:,\d\d){1,3},\d{3}(?!,?\d)")
def _lakhs_and_crores(at: Context) -> str | None:
    return f"{int(at.written.replace(',', '')):,}" if at.cued("rupees") else None


@notation(r"(?<![\w.,])(\d{1,9}|\d{1,3}(?:[.,]\d{3}){1,3}),(\d\d?)(?![.,]?\d)")
def _decimal_comma(at: Context, whole: str, decimals: str) -> str | None:
    return f"{whole.replace('.', ',')}.{decimals}" if at.cued("decimal_comma") else None


@notation("[℃℉µ\u2126\u3380-\u33df＂-＇＊＋－-９＜-＞＠-～￠-￦]|(?<=[0-9０-９])：(?=[0-9０-９])")
def _compatibility_form(at: Context) -> str:
    plain = unicodedata.normalize("NFKC", at.written)
    return plain if plain.isdigit() else plain.translate(str.maketrans("23∕", "²³/"))


@notation("[¼-¾⅐-⅞↉]")
def _vulgar_fraction(at: Context) -> str:
    """Written with the fraction slash, which no date uses."""
    return " " * at.sides[0][-1:].isnumeric() + unicodedata.normalize("NFKC", at.written)


@notation("⁻?[⁰¹²³⁴-⁹]+")
def _exponent(at: Context) -> str:
    return at.written if at.written in ("²", "³") else "^" + unicodedata.normalize("NFKC", at.written)


@notation("[Ⅰ-ⅿ①-⒛⓪-⓿❶-➓㉑-㉟㊱-㊿]")
def _enclosed_or_roman(at: Context) -> str:
    before, after = at.sides
    figures = " " * before[-1:].isnumeric() + str(int(unicodedata.numeric(at.written)))
    if at.cued("opens_item"):
        return figures + at.locale.words["pause"]
    return figures + " " * after[:1].isdecimal()


@notation(r"[^\x00-\xff\u3000-\u9fff\uac00-\ud7a3]")
def _other_digit(at: Context) -> str | None:
    return str(unicodedata.digit(at.written)) if at.written.isdigit() else None


ALL: tuple[Notation[str], ...] = (
    Notation(r"(?u:\s{2,}|[^\S ])", lambda at: " "),
    Notation("[‐‑‒﹣]", lambda at: "-"),
    Notation(r"(?<=\d)--(?=\d{1,9}(?![\d°]))", lambda at: "–"),
    Notation(r"(?<=\d)[°º˚](?: (?=[CF]\b))?|(?<=\d )º(?=[CF]\b)|˚", lambda at: "°"),
    Notation(r"({currency})[-−](?=\d)", lambda at, currency: f"−{currency}"),
    spaced_thousands,
    _lakhs_and_crores,
    _decimal_comma,
    _compatibility_form,
    _vulgar_fraction,
    _exponent,
    _enclosed_or_roman,
    _other_digit,
)
