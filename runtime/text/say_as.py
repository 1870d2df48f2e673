"""SSML's say-as, which names the class that the tagger would otherwise have to find."""

import regex

from .normaliser.classes import Class, Code, Date, Duration, Fraction, Ordinal, Time, number

CODES = {
    **dict.fromkeys(("characters", "spell-out", "verbatim", "letters", "letter"), "characters"),
    **dict.fromkeys(("digits", "number_digit"), "serial"),
    **dict.fromkeys(("telephone", "phone"), "phone"),
}
AS_WRITTEN = ("time", "duration", "currency", "unit", "measure", "address", "name")
WHOLE = regex.compile(r"[0-9]{1,3}(?:,[0-9]{3}){1,5}|[0-9]{1,18}")
FRACTION = regex.compile(r"(?:([0-9]{1,9})[+ ])?([0-9]{1,9})[/⁄]([0-9]{1,9})")
CLOCK = regex.compile(r"""(?:([0-9]{1,2}):)?([0-9]{1,2})[:'′’]([0-5][0-9])(?:["″”]|'')?""")


def class_of(interpret_as: str, form: str, text: str) -> Class | None:
    """The text itself if it is read as it would be anyway. None if the tag is unknown or does not fit."""
    kind = form if interpret_as == "number" and (form in CODES or form == "ordinal") else interpret_as
    figures = WHOLE.search(text)
    if kind in CODES:
        return Code(text, CODES[kind])
    if kind == "ordinal" and figures:
        return Ordinal(figures[0].replace(",", ""))
    if kind == "fraction" and (found := FRACTION.fullmatch(text)):
        return Fraction(*found.groups(""))
    if kind in ("cardinal", "number", "fraction") and figures:
        return number(text) if WHOLE.fullmatch(text) else text
    if kind == "date":
        return text if regex.search(r"\p{L}", text) else _date(text, form)
    if kind in ("time", "duration") and (found := CLOCK.fullmatch(text)):
        is_length = kind == "duration" or ":" not in text or form == "ms"
        parts = [part for part in found.groups() if part]
        return (
            Duration(("", *found.groups(""))) if is_length else Time(parts[0], parts[1], "".join(parts[2:]))
        )
    return text if kind in AS_WRITTEN else None


def _date(text: str, form: str) -> Date | None:
    """In the packed form, 20310304, question marks stand for what is not given."""
    figures = regex.findall(r"[0-9?]{1,8}", text)
    likely = "ymd"[: 3 if len(text) == 8 else len(figures)] if regex.match(r"[\d?]{4}", text) else "mdy"
    order = (
        "".join(dict.fromkeys(regex.findall("[ymd]", form)))
        or likely[: max(2, len(figures), len(text) // 8 * 3)]
    )
    if len(figures) == 1 < len(order):
        packed = regex.fullmatch("".join("(.{4})" if part == "y" else "(..)" for part in order), text)
        figures = list(packed.groups()) if packed else []
    date = {part: each for part, each in zip(order, figures, strict=False) if each.isdecimal()}
    fits = (
        date
        and len(figures) == len(order)
        and 1 <= int(date.get("m", 1)) <= 12
        and 1 <= int(date.get("d", 1)) <= 31
    )
    return Date(*(date.get(part, "") for part in "ymd")) if fits else None
