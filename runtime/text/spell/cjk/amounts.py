"""Scores, ranges, signs, money, units, fractions and symbols, rewritten as words around their figures."""

import re
from decimal import Decimal

from ..characters import ROMAN, roman_value
from ..rules import (
    DASH,
    END,
    NUMBER,
    START,
    Match,
    Rules,
    any_of,
    follows,
    in_clause,
    in_equation,
    near,
    precedes,
)
from ..tables import table
from .wording import Wording

rules: Rules[[Wording]] = Rules()

_UNIT = rf"{any_of(table('units', 'zh'))}(?:(?<![A-Za-z\d])|(?![A-Za-z]))"
_CURRENCY = any_of(table("money", "zh"))
_MYRIADS = "[十百千万萬亿億兆십백천만억조]{1,3}"
_POWERS = {"k": 3, "K": 3, "m": 6, "M": 6, "B": 9, "bn": 9, " million": 6, " billion": 9}
_NATIVE = r"[\u3040-\u9fff\uac00-\ud7a3]"
# A range is marked with ~ until its units are placed, since some go before the whole of it: 百分之10~20.
_AMOUNT = rf"−?{NUMBER}(?:{_MYRIADS})?(?:~−?{NUMBER}(?:{_MYRIADS})?)?"
_SPAN = "\ue000"  # a range whose ends each have their own unit
_MODEL = (
    "[歼殲轰轟运運直苏蘇图圖碳铀鈾碘钴鈷铯銫氦]|米格|伊[尔爾]|[东東][风風]|[红紅]旗|코로나"  # 歼-20, 碳-14
)
_RATES = "年月周週日天晚时時小分秒人位个個件次斤吨噸克公千平米升份张張台箱瓶包间間股度泊回枚本월년일인개회박"
_LABEL = "[图圖図表式例题題]|附[录錄]|그림|표"  # 图3-2

rules.replace(_SPAN, "")
rules.replace(r"(?<=[A-Za-z])(\d[\d.]{0,5})-(?=[\d.]{1,5}[BbKk](?![A-Za-z]))", r"\1 ")  # a model and its size


@rules.on(r" ?(?<![A-Za-z])(?:vs|VS|Vs)(?![A-Za-z]| ?[Cc]ode)\.? ?")
def _against(match: Match, words: Wording) -> str | None:
    return words.against if follows(match, r"\w") and precedes(match, r"\w") else None


@rules.on(rf"(?<={_NATIVE}) ?[>›»] ?(?={_NATIVE}|[A-Z][A-Za-z])")
def _path_through_menus(match: Match, words: Wording) -> str:
    return words.pause


@rules.on(rf"(?<![A-Za-z])({ROMAN})(?=[型期级級类類章世卷部기형급])")
def _roman_numeral(match: Match, words: Wording) -> str | None:
    return None if match[1] in ("X", "V", "L", "XL") else words.number(str(roman_value(match[1])))


@rules.on(r"(?:(?<![A-Za-z])(?:No|NO|no)\. ?|[#№] ?)(\d{1,9})(?!\.?\d)")
def _numbered(match: Match, words: Wording) -> str:
    return words.numbered.format(match[1])


def _in_address(match: Match) -> bool:
    return precedes(match, r"\d*(?:번지|番地|室|호)") or follows(
        match, rf"(?:[a-z]|丁目|[로길동] ?|(?:{_LABEL}) ?)\d*"
    )


@rules.on(rf"{START}(\d{{1,3}}) ?[-–] ?(\d{{1,3}}){END}")
def _score(match: Match, words: Wording) -> str | None:
    if (
        precedes(match, f" ?(?:{words.cues.counter}|{_UNIT})")
        or in_equation(match)
        or follows(match, f"(?:{_LABEL}) ?")
    ):
        return None
    falls = int(match[1]) >= int(match[2]) and not _in_address(match)  # no range does
    if falls or near(match, words.cues.score, 6) or follows(match, "(?<![可所])以"):
        return words.number(match[1]) + words.versus + words.number(match[2])
    return None


@rules.on(rf"{START}{NUMBER}(?: ?[:∶] ?{NUMBER}){{1,8}}")
def _ratio(match: Match, words: Wording) -> str:
    return words.versus.join(words.number(part.strip()) for part in re.split("[:∶]", match[0]))


@rules.on(rf" ?(——|{DASH}) ?(?=[-−]?{_CURRENCY}?\d)")
def _dash(match: Match, words: Wording) -> str | None:
    """A dash before a figure subtracts, spans a range, is a sign, or only joins the parts of a name."""
    dash, counter = match[1], words.cues.counter
    if dash == "-" and follows(match, r"[\d)]") and in_equation(match):
        return words.subtract
    if follows(match, r"[a-z]-?\d*(?<!\d)") and not follows(match, rf"\d ?(?-i:{_UNIT})"):
        return None  # COVID-19
    if follows(match, _MODEL):
        return ""
    if dash == "-" and match[0] == " -":
        return " −"
    if follows(match, r"\d"):
        return words.hyphen if _in_address(match) and dash == "-" else "~"
    below_zero = dash == "-" and precedes(match, r"[\d.]+ ?[°度도]") and not follows(match, "[°度도]C?")
    if (
        follows(match, rf"\d ?(?:{_MYRIADS} ?)?(?:{counter}|{_MYRIADS}|{_UNIT})半?(?:[(（].[)）])?")
        and not below_zero
    ):
        return _SPAN
    if dash in "~〜":
        return _SPAN if follows(match, _NATIVE) and not follows(match, "[为為是约約はが]") else words.about
    return match[0].replace(dash, "−") if dash == "-" or precedes(match, r"[\d.]+ ?°") else None


rules.replace("~-", "~−")
rules.replace(rf"({_CURRENCY})−", r"−\1")


@rules.on(rf"{START}(?<!/)(\d{{1,3}}(\.\d\d?)?) ?/ ?(5|10|100)(?:\.0)?{END}(?![/A-Za-z])")
def _marks(match: Match, words: Wording) -> str | None:
    rated = (match[2] or in_clause(match, words.cues.rating)) and float(match[1]) <= int(match[3])
    return words.out_of.format(top=match[1], bottom=match[3]) if rated and not in_equation(match) else None


@rules.on(rf"{START}(?<![/⁄])(?:(\d{{1,3}}) )?(\d{{1,5}})[/⁄](\d{{1,5}}){END}(?![/⁄]\d)( ?{_UNIT})?")
def _fraction(match: Match, words: Wording) -> str:
    whole, top, bottom, unit = match.groups()
    if precedes(match, "[年년]|学年|學年|年度") and len(top) == 4:
        return f"{top}~{bottom}"
    if int(top) > int(bottom) and not whole:  # 24/7, 120/80
        return top + ("÷" if in_equation(match) else words.pause) + bottom + (unit or "")
    said = words.fraction.format(top=words.number(top), bottom=words.number(bottom))
    said = words.number(whole) + words.mixed + said if whole else said
    return _with_unit(match, said, words.units[unit.strip()]) if unit else said


@rules.on(
    rf"(?<![A-Za-z])({_CURRENCY}) ?({_AMOUNT})(?:({any_of(_POWERS)})(?![A-Za-z]))?"
    r"( ?(?:美元|港元|港币|港幣|日元|欧元|歐元|元|块钱|塊錢|蚊|円|ドル|원|달러))?"
)
def _money(match: Match, words: Wording) -> str:
    sign, amount, scale, named = match.groups()
    amount = re.sub(NUMBER, lambda figures: _scaled(figures[0], _POWERS.get(scale, 0)), amount)
    return amount + (named if named and (named != "元" or sign in "¥$") else words.money[sign])


def _scaled(figures: str, power: int) -> str:
    """The figures times a power of ten, less the zeros that end a price."""
    whole, _, decimals = figures.partition(".")
    if power and len(figures) < 16:
        return f"{Decimal(figures.replace(',', '')).scaleb(power).normalize():,f}"
    return (whole + "0" * power + "." + decimals.rstrip("0")).rstrip(".")


@rules.on(rf"(?:(?<=\d)|(?<=\d[万萬亿億만억])) ?({_CURRENCY})(?![A-Za-z])")
def _money_sign_last(match: Match, words: Wording) -> str:
    return words.money[match[1]]


def _with_unit(match: Match, amount: str, template: str) -> str:
    before, _, after = template.rpartition("{}")
    said_already = before and follows(match, re.escape(before.strip()) + r"\D{0,2}")
    return ("" if said_already else before) + amount + after


rules.replace(r"(?:(?<=\d)|(?<=\dm)|(?<=\d[cm]m)|(?<=\))) ?[xX*] ?(?=[\d(])", "×")


@rules.on(rf"(?<![\d−])(?<!\d\.)(?<![A-Za-z])({_AMOUNT}) ?({_UNIT})(?:/([1-9]0{{1,3}})?({_UNIT}))?")
def _measure(match: Match, words: Wording) -> str | None:
    amount, unit, many, per = match.groups()
    if unit == "A" and not near(match, r"电流|電流|전류|充电|充電|输出|輸出|出力|\dV"):
        return None  # a 5A scenic area, seat 12A
    if unit in ("V", "W", "L", "s", "t") and precedes(match, r"\d") and not precedes(match, r"[\d.]+A"):
        return None  # 3V3
    if unit in ("%", "‰") and words.units[unit].endswith("{}"):
        amount = re.sub(NUMBER, lambda figures: words.number(figures[0]), amount)
        sign, amount = ("−", amount[1:]) if amount[0] == "−" else ("", amount)
        said = (words.minus if sign else "") + _with_unit(
            match, amount.replace("~", _SPAN), words.units[unit]
        )
    else:
        said = _with_unit(match, amount, words.units[unit])
    return _per(said, many, per, words) if per else said


def _per(amount: str, many: str | None, unit: str, words: Wording) -> str:
    template = words.per.replace("一", "") if many else words.per
    return template.format(amount=amount, unit=(many or "") + words.units.get(unit, unit).replace("{}", ""))


@rules.on(rf"{START}({_AMOUNT} ?{_NATIVE}{{1,6}})/([1-9]0{{1,3}})?({_UNIT}|{_NATIVE})")
def _rate(match: Match, words: Wording) -> str | None:
    return (
        _per(match[1], match[2], match[3], words) if match[3] in words.units or match[3] in _RATES else None
    )


@rules.on("−")
def _sign(match: Match, words: Wording) -> str:
    if follows(match, r"[\d)²³] ?") or (follows(match, "[a-z] ") and precedes(match, " ")):
        return words.subtract
    cold = precedes(match, r"[\d.]+(?:[~到至]−?[\d.]+)? ?(?:摄氏|攝氏|华氏)?[度도]")
    return "" if follows(match, "零下|영하 ?") else words.below_zero if cold else words.minus


@rules.on(r"(?<=[\dA-Za-z)])\^([-−]?)(\d{1,9}|[a-z])")
def _power(match: Match, words: Wording) -> str:
    exponent = words.number(match[2]) if match[2].isdecimal() else match[2]
    return words.power.format(words.minus * bool(match[1]) + exponent)


@rules.on(r"(?<=\d)[xX×](?![A-Za-z\d(]| ?[-+=\d])")
def _times(match: Match, words: Wording) -> str:
    return "" if precedes(match, words.times) else words.times


@rules.on(
    rf"{_SPAN}|(?<=\d)~|(?<=[万萬亿億千百만억])~(?=\d)"
    r"|(?<=[\d月日号號点點時分时일시분]) ?[~〜] ?(?=[\u4e00-\u9fff]|오[전후])"
)
@rules.on(r"(?:(?<=[周週期][一二三四五六])|(?<=曜)|(?<=曜日)|(?<=요일)) ?[-–~〜] ?(?=[周週星]|.曜|.요일)")
def _span(match: Match, words: Wording) -> str:
    return words.to if precedes(match, r" ?\w") else ""


rules.replace("<=", "≤")
rules.replace(">=", "≥")


@rules.on(
    r"(?<![=+<>])(?:[<>](?= ?[\d−])|=|\+{1,2})(?![=+<>])|" + any_of(set(table("symbols", "zh")) - set("<>=+"))
)
def _symbol(match: Match, words: Wording) -> str | None:
    if follows(match, "[a-z]") and match[0] in ("&", "++") and not precedes(match, r"\d"):
        return " and " if match[0] == "&" else " plus plus"  # R&D and C++ are said in English
    if (
        match[0] == "+"
        and not follows(match, r"[\da-z)%²³零一二三四五六七八九十] ?")
        and precedes(match, r"[\d百]")
    ):
        return words.plus
    signs = match[0] if match[0] == "++" else [match[0]]
    return "".join(words.space + words.symbols[sign] + words.space for sign in signs)


rules.replace("[~〜™®]", "")
rules.replace(r"(?<=[A-Za-z])-(?=\d)", "")


def is_name(match: Match, words: Wording) -> bool:
    """Whether a run of digits is said one by one: 007, A380, 1080P, or too long to be an amount."""
    figures = match[0]
    if not figures.isdecimal() or len(figures) < 2:
        return False
    if figures[0] == "0":
        return True
    if len(figures) > 2 and not figures.endswith("00") and follows(match, "[a-z]"):
        return True
    if precedes(match, f" ?(?:{words.cues.counter}|{_MYRIADS})") or figures.endswith("00"):
        return False
    lettered = follows(match, "(?-i:[A-Z]{2}) ") or precedes(match, "[pi](?![a-z])")
    return len(figures) > 9 or (len(figures) > 2 and lettered)
