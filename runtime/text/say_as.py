"""SSML's say-as: the words rewritten in a form that spelling can read in only one way."""

import regex

from .spell import spell

KINDS = {
    **dict.fromkeys(("characters", "spell-out", "verbatim", "letters", "letter"), "characters"),
    **dict.fromkeys(("digits", "number_digit", "telephone", "phone"), "digits"),
    **dict.fromkeys(("cardinal", "number"), "cardinal"),
    **{kind: kind for kind in ("ordinal", "date", "fraction")},
    **dict.fromkeys(("time", "currency", "unit", "measure", "address", "name"), "as written"),
}
ORDINALS = {"zh": "第{}", "yue": "第{}", "ja": "第{}", "ko": "제{}", "fr": "{}e"}
ORDINALS |= dict.fromkeys(("es", "it", "pt"), "{}º")
MONTHS = "January February March April May June July August September October November December"
DATE_UNITS = dict.fromkeys(("zh", "yue", "ja"), "年月日") | {"ko": "년월일"}
NUMBER = regex.compile(r"[0-9]{1,3}(?:,[0-9]{3}){1,5}|[0-9]{1,18}")


def kind_of(interpret_as: str, form: str, text: str) -> str | None:
    """What `say_as` takes. None if the tag is unknown or does not fit its text."""
    kind = KINDS.get(form if interpret_as == "number" and form in KINDS else interpret_as)
    if kind == "date":
        order = "".join(dict.fromkeys(regex.findall("[ymd]", form))) or _likely_order(text)
        return (
            f"date {order}" if _date(text, order) else "as written" if regex.search(r"\p{L}", text) else None
        )
    return None if kind in ("cardinal", "ordinal", "fraction") and not NUMBER.search(text) else kind


def say_as(kind: str, text: str, language: str) -> str:
    match kind.split():
        case ["characters"]:
            return " ".join(
                spell(char, language).upper() if char.isalpha() else spell(char, language) for char in text
            )
        case ["digits"]:
            groups = regex.findall(r"[\p{L}\d+*#]+", text)
            return ", ".join(" ".join(spell(char, language) for char in group) for group in groups)
        case ["cardinal"]:
            whole = regex.compile(r"(?<![\d.,])[0-9]{4,18}(?![\d,])")
            grouped = (
                whole.sub(lambda found: f"{int(found[0]):,}", text)
                if language in ("en", *DATE_UNITS)
                else text
            )
            return spell(grouped, language)
        case ["ordinal"] if found := NUMBER.search(text):
            return spell(_ordinal(int(found[0].replace(",", "")), language), language)
        case ["fraction"]:
            return spell(text.replace("/", "⁄").replace("+", " "), language)
        case ["date", order]:
            return spell(_written_date(_date(text, order), language), language)
    return text


def _ordinal(number: int, language: str) -> str:
    if language != "en":
        return ORDINALS.get(language, "{}.").format(number)
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _likely_order(text: str) -> str:
    return "ymd"[: len(regex.findall(r"\d+", text)) + 2 * (len(text) == 8)] if text[:4].isdigit() else "mdy"


def _date(text: str, order: str) -> dict[str, int]:
    """Empty unless the text is figures in that order."""
    figures = regex.findall(r"[0-9]{1,8}", text)
    if len(figures) == 1 < len(order):  # 20310304
        packed = regex.fullmatch("".join(r"(\d{4})" if part == "y" else r"(\d\d)" for part in order), text)
        figures = list(packed.groups()) if packed else []
    if len(figures) != len(order) or regex.search(r"\p{L}", text):
        return {}
    date = dict(zip(order, map(int, figures), strict=True))
    return date if 1 <= date.get("m", 1) <= 12 and 1 <= date.get("d", 1) <= 31 else {}


def _written_date(date: dict[str, int], language: str) -> str:
    if units := DATE_UNITS.get(language):
        return "".join(f"{date[part]}{unit}" for part, unit in zip("ymd", units, strict=True) if part in date)
    if language != "en":
        return ".".join(str(date[part]) for part in "dmy" if part in date)
    month = MONTHS.split()[date["m"] - 1] if "m" in date else ""
    day = _ordinal(date["d"], "en") + "," * ("y" in date) if "d" in date else ""
    return " ".join(filter(None, [month, day, str(date.get("y", ""))]))
