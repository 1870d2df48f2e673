"""Money, measures, fractions and ranges. The figures stay figures, for the last rules to read."""

import re

from ..rules import DASH, END, NUMBER, START, Match, Rules, any_of, follows, in_equation, near, precedes
from ..tables import table, word_list
from .numbers import COUNTED, cardinal, fraction, number
from .words import full_stop

rules: Rules[[]] = Rules()

_UNITS, _MONEY, _CENTS = table("units", "en"), table("money", "en"), table("money", "en_cent")
UNIT = rf"{any_of(_UNITS)}(?![\w²³&]|['’]\w)"
_CURRENCY = any_of(_MONEY)
_SCALES = {"k": "thousand", "m": "million", "mm": "million", "mn": "million", "b": "billion", "bn": "billion"}
_SCALES |= {"t": "trillion", "tn": "trillion"}
_SCALE_WORD = any_of(_SCALES.values())
_SCALE = rf"(?:[ -](?i:{_SCALE_WORD})|(?i:{any_of(_SCALES)})| (?:[bm]n|[MB]))\b"
_PER = any_of(
    "second minute hour day night week month year person head user seat unit piece item share gallon"
)
_BY_THE_MILLION = any_of(word_list("en.by_the_million"))
_MILLIONS_CUE = r"\b(?:sold|sells|shipped|made|produced|delivered|lost|attracted|recalled|served) "
_RECIPIENTS = rf"(?! (?:dollar|euro|pound|buck)s\b)(?:{_SCALE})?{COUNTED}"  # "$5 to 10 people" is no range
_AMOUNT = rf"(?:(?:\d{{1,9}} )?\d{{1,3}}[/⁄]\d{{1,3}}|{NUMBER})"


def _noun(forms: str, one: bool) -> str:
    singular, _, plural = forms.partition("/")
    return singular if one else plural or singular + "s"


def _describes(match: Match) -> bool:
    """Whether the match is an adjective, which takes no plural: a five dollar bill."""
    function_word = r" (?:and|or|of|to|in|on|at|for|per|an?|the|is|was)\b"
    return follows(match, r"(?-i:\b(?:[Aa]n|a)|^A) ") and precedes(match, rf"(?!{function_word}) [a-z]")


rules.replace(r"(?<![\w.)\]])\.(?=\d)", "0.")
rules.replace(r"(?<=\d)-(?=\d[/⁄]\d\d?(?!\d))(?<![/⁄]\d-)", " ")  # 1-1/2 inches
rules.replace(r"(?<![A-Za-z])sq\.? ?(ft|mi|km|in|m)\b", r"\1²")
rules.replace(r"(?<![A-Za-z])cu\.? ?(ft|m)\b", r"\1³")
rules.replace(r"(?<![A-Za-z])fl\.? ?oz\b(?:\.(?= [a-z]))?", "fluid ounces")
rules.replace(r"(?<![\d.,/⁄])1 fluid ounces", "1 fluid ounce")


@rules.on(r"(?<![\w.])(?:(1?\d)s\.,? (\d\d?)d\b|(?<=£\d )(1?\d)s\b|(?<=£\d\d )(1?\d)s\b)(\.(?= [a-z]|,))?")
def _shillings_and_pence(match: Match) -> str:
    shillings = match[1] or match[3] or match[4]
    pence = f" and {cardinal(match[2])} {_noun('penny/pence', match[2] == '1')}" if match[2] else ""
    return f"{cardinal(shillings)} {_noun('shilling', shillings == '1')}{pence}"


@rules.on(
    rf"{START}(?<![A-Za-z]-)({NUMBER}(?:st|nd|rd|th|{_SCALE}| ?{UNIT})?) ?({DASH}) ?(?=[-−]?{_CURRENCY}?\d)"
)
def _range(match: Match) -> str | None:
    """Ranges and scores are both said with "to"."""
    if match[2] == "-" and in_equation(match):
        return f"{match[1]} minus "
    if match[0].endswith(f" {match[2]}") and match[2] in "-~":
        return None  # "on day 3 -5 degrees"
    if match[0] == "50-" and precedes(match, r"50\b"):
        return "50 "
    return match[1] + (" and " if follows(match, rf"\bbetween {_CURRENCY}?") else " to ")


rules.replace(rf"(?<![\w)%°+-])[-−–](?={_CURRENCY}?\d)|(?<=\d)−(?=\d)", "minus")
rules.replace(rf"({_CURRENCY})[-−](?=\d)", r"minus \1")
rules.replace(rf"\b((?i:about|around|roughly|approximately) )~ ?(?={_CURRENCY}?\d)", r"\1")
rules.replace(rf"(?<![\w~])~ ?(?={_CURRENCY}?\d)", "about")


@rules.on(
    rf"(?<![A-Za-z])(?P<sign>{_CURRENCY}) ?(?P<amount>{NUMBER})(?P<scale>{_SCALE})?"
    rf"(?: to (?P<upper>{NUMBER})(?![%/]|[.,]\d|{_RECIPIENTS})(?P<upper_scale>{_SCALE})?"
    rf"| to (?P=sign)(?P<top>{NUMBER})(?P<top_scale>{_SCALE}))?"
    r"(?: (?P<named>dollars?|euros?|pounds?|USD|CAD|AUD)\b)?"
)
def _money(match: Match) -> str:
    sign = match["named"] if match["named"] in _MONEY else match["sign"]
    amounts = [(match["amount"], match["scale"])]
    if upper := match["upper"] or match["top"]:
        amounts.append((upper, match["upper_scale"] or match["top_scale"]))
    if len(amounts) == 1 and not match["scale"]:
        return _sum_of_money(match["amount"], sign, _describes(match))
    said = " to ".join(f"{number(amount)} {_scale(scale)}".strip() for amount, scale in amounts)
    return f"{said} {_noun(_MONEY[sign], _describes(match))}"


@rules.on(rf"{START}({NUMBER})({_SCALE})? ?({_CURRENCY})(?![\w$])")
def _money_sign_last(match: Match) -> str:
    if match[2]:
        return f"{number(match[1])} {_scale(match[2])} {_noun(_MONEY[match[3]], _describes(match))}"
    return _sum_of_money(match[1], match[3], _describes(match))


def _scale(written: str | None) -> str:
    word = (written or "").strip(" -").lower()
    return _SCALES.get(word, word)


def _sum_of_money(amount: str, sign: str, adjective: bool) -> str:
    whole, _, cents = amount.partition(".")
    if cents.strip("0") and (len(cents) > 2 or not _CENTS[sign]):
        return f"{number(amount)} {_noun(_MONEY[sign], adjective)}"
    large = f"{cardinal(whole)} {_noun(_MONEY[sign], adjective or whole == '1')}"
    if not cents.strip("0"):
        return large
    small = f"{cardinal(cents.ljust(2, '0'))} {_noun(_CENTS[sign], adjective or cents == '01')}"
    return small if whole == "0" else f"{large} and {small}"


@rules.on(r"""(?<![\w.])(\d{1,3})° ?(\d\d?(?:\.\d{1,6})?)['′](?: ?(\d\d?(?:\.\d{1,6})?)["″])?""")
def _angle(match: Match) -> str:
    return f"{match[1]}° {match[2]} min" + (f" {match[3]} sec" if match[3] else "")


@rules.on(r"(?:(?<=°)|(?<=\d min)|(?<=\d sec)) ?([NSEW])\b")
def _bearing(match: Match) -> str:
    return " " + {"N": "north", "S": "south", "E": "east", "W": "west"}[match[1]]


rules.replace(r"""(?<![\w.'‘])(\d{1,2})['′’] ?(\d\d?)(?:["″”]|''|(?![\w.]))""", r"\1 ft \2in")


@rules.on(r"""(?<=\d)(?:["”″]|′)""")
def _prime(match: Match) -> str | None:
    if match[0] in '"”' and follows(match, r"""(?<!\w)["“]\S[^"”]*""", reach=200):
        return None  # it closes a quotation
    return " ft" if match[0] == "′" else " inch" if precedes(match, " (?-i:[a-z]{4}|TV)") else " inches"


rules.replace(r"(?<!\b0)(?:(?<=\d)|(?<=\d[cm]m)|(?<=\d [cm]m)|(?<=\dm)|(?<=\d ft)) ?[x×] ?(?=\d)", " × ")


@rules.on(" × ")
def _by(match: Match) -> str | None:
    sum_ = in_equation(match) or precedes(match, r"[\d.,]+(?:\?|\^| is\b| equals\b)")
    return None if sum_ or not precedes(match, r"\d") else " by "


@rules.on(rf"{START}(?<![A-Za-z])({NUMBER})([kKmMB]|bn|mn)\b(?![²³/])")
def _scaled_count(match: Match) -> str | None:
    letter, things = match[2], precedes(match, COUNTED)
    if letter == "K" and match[1] in ("2", "4", "5", "8"):
        things = precedes(match, " (?:views|users|people|followers|likes)")
    if letter == "m":
        things = precedes(match, f" {_BY_THE_MILLION}") or (things and follows(match, _MILLIONS_CUE))
    if match[0] == "401k":
        return "four oh one k"
    plain = len(letter) == 2 or (letter in "kM" and match[0] not in ("3M", "5k", "4k", "8k"))
    return (
        f"{number(match[1])} {_scale(letter)}"
        if things or plain or (letter == "B" and "." in match[1])
        else None
    )


def _is_unit(match: Match, gap: str, unit: str) -> bool:
    """Whether letters that could be a word or a label are a unit here."""
    if unit == "in":
        return (
            not gap
            or precedes(match, r"\.? (?:by|long|wide|tall|deep|thick|high|of)\b|/|\. [a-z]")
            or (match[0].endswith(".") and precedes(match, " (?-i:[a-z])"))
            or follows(match, r"\d ft\.? ")
        )
    if unit == "A":
        return near(
            match, r"\b(?:current|charg\w+|fuse|draws?|breaker|output|supply|volts?|\d+ ?V)\b", 24
        ) and (not gap or not precedes(match, " [a-z]{4}"))
    if len(unit) == 1 and unit.isalpha():
        labelled = follows(match, r"\b(?:seat|row|room|gate|apartment|flat|unit|suite|figure|iphone|size) ")
        return not labelled and gap != "-" and not (gap and precedes(match, r"-\w"))
    return True


@rules.on(r"(?<=\d) ?([CF])\b")
def _temperature(match: Match) -> str | None:
    return (
        f"°{match[1]}" if near(match, r"\b(?:temp|oven|bake|heat|highs?\b|lows?\b|fever|minus)", 32) else None
    )


@rules.on(rf"{START}(?<![A-Za-z])({_AMOUNT})( {_SCALE_WORD})?([ -]?)({UNIT})((?<=[a-z])\.(?= [a-z\d]|,))?")
def _measure(match: Match) -> str | None:
    amount, scale, gap, unit, _ = match.groups()
    if not _is_unit(match, gap, unit):
        return None
    part = (found := re.fullmatch(r"(\d+)[/⁄](\d+)", amount)) and int(found[1]) < int(found[2])
    one = (amount == "1" and not scale) or gap == "-" or bool(part) or _describes(match)
    figures = amount if re.search("[/⁄]", amount) else number(amount)
    return f"{figures}{scale or ''} {_noun(_UNITS[unit], one)}{full_stop(match)}"


_NOUNS = any_of(
    _noun(forms, one).split()[-1]
    for forms in filter(None, (*_UNITS.values(), *_MONEY.values(), *_CENTS.values()))
    for one in (False, True)
)


@rules.on(rf" ?/ ?({UNIT}|{_PER}\b|d\b|(?=one hundred ))")
def _per(match: Match) -> str | None:
    if not follows(match, rf"\b{_NOUNS}|\d [a-z]+|\bper \w+|/[a-z]+"):
        return None
    return " per " + _noun(_UNITS.get(match[1], "day" if match[1] == "d" else match[1]), one=True)


@rules.on(r"(?<![\w/])(km/h|m/s|mph|kWh|km|kg|mg|ml|[kc]?m²|ft²|m³|lbs|tbsp|tsp)(?![\w/])")
def _unit_alone(match: Match) -> str:
    return _noun(_UNITS[match[1]], follows(match, r"\b(?:per|an?|one|each|every) "))


@rules.on(
    rf"{START}(?<![/⁄])(?:(\d{{1,3}}) )?(\d{{1,4}}(?:\.\d)?)([/⁄])(\d{{1,4}})"
    rf"(?:(?:rd|th)s?\b)?{END}(?![/⁄]\d)"
)
def _fraction(match: Match) -> str:
    whole, top, slash, bottom = match.groups()
    link = None if slash == "⁄" and "." not in top else _not_a_fraction(match, top, bottom)
    if link is not None:
        return f"{whole or ''} {number(top)}{link}{cardinal(bottom)}".lstrip()
    said = fraction(top, bottom)
    return (
        f"{cardinal(whole)} and {re.sub('^one ', 'an ' if bottom == '8' else 'a ', said)}" if whole else said
    )


def _not_a_fraction(match: Match, top: str, bottom: str) -> str | None:
    if f"{top}/{bottom}" in ("24/7", "9/11", "50/50", "20/20", "60/40", "70/30", "80/20"):
        return " "
    if follows(match, r"\b(?:page|step|part|slide|question|episode|day) "):
        return " of "
    tally = precedes(
        match, rf"(?! {_NOUNS}\b| (?:cups|pints|sticks)\b)(?:{COUNTED}| (?:done|complete|passed))"
    )
    if tally and match[0] != "1/2" and top.isdecimal() and int(top) <= int(bottom):
        return " out of "
    rated = near(match, r"\b(?:rat(?:e|ed|ing)|scor\w+|stars?|gave|give|marks?|got|solid)\b", 24)
    if float(top) <= int(bottom) and (rated or "." in top or top == bottom) and not precedes(match, " of"):
        return " out of "
    if float(top) >= int(bottom) or "." in top or int(bottom) < 2:
        return " divided by " if in_equation(match) else " over "
    return None if int(bottom) <= 20 or bottom in ("32", "64", "100", "1000") or top == "1" else " out of "
