"""Figures that name rather than count: versions, addresses, telephone numbers and identifiers."""

import re

from ..abbreviations import STREETS
from ..rules import END, START, Match, Rules, any_of, follows, in_equation, near, precedes
from ..tables import word_list
from .dates import TIME_AFTER, VERSION_CUE
from .numbers import COUNTED, cardinal, digits, in_pairs, plural
from .quantities import UNIT

rules: Rules[[]] = Rules()

_IS = r"(?: (?:number|num|no\.?|id|code))?(?: is| was| reads)?:? ?#? ?"
_CODE = (
    r"\b(?:code|pin|otp|passcode|password|id|zip|postcode|isbn|sku|vin|imei|iban|ssn|cvv|extension|plate|"
    r"(?:ending|ends) (?:in|with)|digits(?: are)?|combination|p o box|"
    r"(?:code|pin|password|digits) (?:for|of|to) (?:\w+ ){1,3}(?:is|are)|"
    r"(?:order|ticket|account|case|invoice|reference|confirmation|booking|reservation|tracking|serial|policy|card"
    r"|member(?:ship)?|model|part|item|passport|licen[cs]e|badge|employee|student|customer|routing|security|claim"
    rf"|receipt|registration|transaction) ?(?:number|num|no\.?|#)){_IS}"
)
_MAYBE_CODE = (
    rf"\b(?:order|ticket|account|case|invoice|reference|confirmation|booking|serial|tracking|enter){_IS}"
)
_TELEPHONE = (
    r"\b(?:call(?:s|ed|ing)?|dial(?:s|l?ed|l?ing)?|(?:tele)?phone[ds]?|ring|text|fax|tel|mobile|cell|hotline|contact|reach"
    rf"|(?:my|your|her|his|our|their|emergency) number)(?: \w+){{0,3}}? ?(?:(?:at|on) )?{_IS}"
)
_PLACE = (
    r"\b(?:room|suite|apartment|flat|unit|flight|train|bus|gate|locker|error|status|http|port)"
    r"(?: number(?: is)?)?:? "
)
_DOTTED = r"\b(?:ios|ipados|macos|android|ubuntu|debian|linux|kernel|node|php|section|chapter|figure|table) "
_STREET = any_of([*STREETS.values(), "Way", "Broadway", "Plaza", "Crescent"])
_STATE = any_of(word_list("en.states"))


def one_by_one(code: str, zero: str = "zero") -> str:
    """Each digit by itself, with a pause between the groups. Letters stay as they are."""
    groups = (re.findall(r"\d+|[A-Za-z]+|\+", group) for group in re.split(r"[-. ()]+", code))
    said = ([digits(part, zero) or part.replace("+", "plus") for part in group] for group in groups if group)
    return ", ".join(map(" ".join, said))


def _place(code: str) -> str:
    return in_pairs(code) if re.fullmatch(r"[1-9]\d?00", code) else one_by_one(code, "oh")


def _dotted(figures: str) -> str:
    parts = figures.split(".")
    return " point ".join(
        digits(part) if part[0] == "0" or len(part) > 4 else cardinal(part) for part in parts
    )


@rules.on(r"(?<![\w.+])(\d{1,3}(?:\.\d{1,3}){3})(?!\.?\d)(?::(\d{1,5})\b|/(\d\d?)\b)?")
def _ip_address(match: Match) -> str | None:
    if follows(match, VERSION_CUE) or any(int(part) > 255 for part in match[1].split(".")):
        return None
    address = " dot ".join(map(digits, match[1].split(".")))
    return (
        address
        + (f" port {digits(match[2])}" if match[2] else "")
        + (f" slash {match[3]}" if match[3] else "")
    )


@rules.on(
    r"(?<![\w.+-])(?:(?:\+?1[-. ]?)?(?:\(\d{3}\) ?|\d{3}[-. ])\d{3}[-.]\d{4}"  # North America
    r"|\(\d{2,5}\) ?\d{3,4}[- ]?\d{3,4}"
    r"|\+\d{1,3}(?:[-. ]\(?\d{1,8}\)?){2,5}|\+\d{1,3}[- ]?\d{7,12}"  # international
    r"|0\d{1,4}[- ]\d{3,4}[- ]?\d{3,4}"  # with a trunk prefix
    r"|\d{4}(?: \d{4}){2,4}|1-8\d\d(?=-[A-Z]))(?![-.]?\d)"  # a card; 1-800-FLOWERS
)
def _telephone_or_card(match: Match) -> str:
    return one_by_one(match[0]).replace("one, eight zero zero", "one, eight hundred")


rules.replace(r"\b[vV](?=\d{1,4}\.\d)|\bv(?=\d{1,2}\b)", "version")
rules.replace(r"\b([vV]ersion) version\b", r"\1")


@rules.on(rf"{START}\d+(?:\.\d+)*(?:\.\d+|(\.x(?!\w)))")
def _version(match: Match) -> str | None:
    figures = match[0].removesuffix(match[1] or "")
    if match[1] or figures.count(".") > 1 or follows(match, f"{VERSION_CUE}|{_DOTTED}"):
        return _dotted(figures) + " point x" * bool(match[1])
    return None


@rules.on(
    r"(?<![\w.,$€£¥-])(?=[A-Z-]{0,12}\d)"
    r"[A-Z\d]{1,32}(?:-[A-Z\d]{1,32}|(?<=\d) \d{3,6}){0,8}(?![\w%°]|[.,:]\d)"
)
def _identifier(match: Match) -> str | None:
    code = match[0]
    length = sum(map(str.isdecimal, code))
    if length < 3 or in_equation(match):
        return None
    if follows(match, _CODE) and not precedes(
        match, " (?:digits|characters|lines|years|days|minutes|seconds|times)"
    ):
        return one_by_one(code)
    if precedes(match, r" is (?:your|the) (?:[\w-]+ ){0,3}(?:code|pin|otp|passcode|password)\b"):
        return one_by_one(code)
    if follows(match, r"\b(?:flight|room) (?-i:[A-Z]{2} )|(?-i:\b(?:Flight|Room) )"):
        return _place(code)  # what follows is a verb, however plural it looks
    if precedes(match, rf"{COUNTED}| (?-i:(?!in ){UNIT})"):
        return None
    if follows(match, _TELEPHONE) and (
        length >= 7 or follows(match, r"\b(?:call|dial|phone|ring|text|number)\w*(?: is|:)? ")
    ):
        return one_by_one(code)
    if code in ("999", "112", "000", "111", "988") and near(match, r"\b(?:call|dial|emergency)", 32):
        return one_by_one(code)
    if length >= 5 and follows(match, rf"{_MAYBE_CODE}|number |(?-i:\b{_STATE}),? "):
        return one_by_one(code)
    if length == 4 and follows(match, r"\b(?:enter|order|ticket|invoice) "):
        return one_by_one(code)
    if follows(match, _PLACE):
        return _place(code)
    if re.fullmatch(r"911|[2-9]\d\d-(?:0\d{3}|(?!\d\d00|\d\d50)\d{4})", code) and not follows(
        match, "Porsche "
    ):
        return one_by_one(code)
    return None


@rules.on(r"(?<![\w.,-])\d{1,32}(?:-\d{1,32}){2,}(?![\w-]|\.\d)")
def _hyphenated_groups(match: Match) -> str | None:
    if in_equation(match):
        return None
    groups = match[0].split("-")
    return "-".join(map(cardinal, groups)) if max(map(len, groups)) < 3 else one_by_one(match[0])


@rules.on(
    rf"(?<![\w.,$€£¥-])\d{{3,5}}(?=[A-Z]? (?:(?:[A-Z][a-z]{{1,20}}|\d{{1,3}}[a-z]{{2}}) ){{0,3}}{_STREET}\b)"
)
def _house_number(match: Match) -> str:
    return in_pairs(match[0])


@rules.on(rf"(?:(?<=\bRoute )|(?<=\bHighway )|(?<=\bInterstate )|(?<=\bBoeing )|(?<=\bI-))\d{{3}}{END}")
@rules.on(rf"(?<=\b[Ff]orm )\d{{3,4}}{END}|(?<=\b[Aa] )(?:1099|1040|529)(?![.,]?\d|-[a-z])")
def _named_by_number(match: Match) -> str:
    return in_pairs(match[0])


@rules.on(r"(?<![\w.,])(\d{3})\(([a-z])\)(?:\((\d)\))?(s\b)?")
def _section_of_a_law(match: Match) -> str:
    return f"{in_pairs(match[1])} {match[2]}{match[4] or ''} {cardinal(match[3]) if match[3] else ''}".strip()


@rules.on(r"(?:(?<=[A-Z]-)|(?<=[A-Z][a-z]-)|(?<=[A-Z]))(\d{1,4})s\b|(?<![\w.,])(\d{3,4})s\b")
def _several_of_a_model(match: Match) -> str | None:
    if match[1]:
        return None if follows(match, r"\d[A-Z]") else plural(in_pairs(match[1]))
    named = follows(match, r"\b(?:(?-i:[A-Z]{3})|two|three|four|its|their|old|new|(?:pair|fleet) of) ")
    is_model = re.fullmatch("7[0-8]7", match[2]) or (named and not follows(match, r"\b(?:TTL|ETA|RTT) "))
    return plural(in_pairs(match[2])) if is_model and not precedes(match, TIME_AFTER) else None
