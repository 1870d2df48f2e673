"""Mandarin and Cantonese."""

import dataclasses
import re

from ..rules import END, NUMBER, START, Match, Rules, follows, precedes
from ..tables import table, word_list
from . import amounts, codes
from .script import either_script, in_traditional, is_traditional
from .wording import Cues, Wording, in_myriads

_DIGITS = "零一二三四五六七八九"
_MYRIADS = ("", "万", "亿", "万亿")

# After these, 2 is 两.
_MEASURE = either_script(word_list("zh.measures"))
_NOT_A_MEASURE = either_script(word_list("zh.not_measures"))
_NOT_A_COUNTER = either_script("下单 安排 回复 行吗 对不对 对吗 大家")
_LABEL = either_script("月 日 号 时 楼 级 班 届 期 章 两 折 余 几 路 线 档 股 字")
_LINK = r"(?:号码|號碼|号|號|码|碼)?(?:就?是|[为為係]|改成)?"
_CUES = Cues(
    counter=f"(?!{_NOT_A_MEASURE}|{_NOT_A_COUNTER})(?:{_MEASURE}|{_LABEL})",
    code=either_script(word_list("zh.before_codes")) + _LINK,
    code_after=either_script(word_list("zh.after_codes")),
    call=either_script(word_list("zh.before_calls")) + rf"[了咗]?{_LINK}(?:\d{{3,5}}(?:或者?|[和、/]))?",
    version=either_script("版本 版 固件 升级 更新"),
    score=either_script(word_list("zh.scores")),
    clock=either_script("上午 下午 中午 晚上 早上 凌晨 今晚 傍晚 时间 于 在 日 天") + " ?",
    date=either_script("日期 截止 截至 生日 定于 将于") + "[是为為到：: ]{0,2}",
    date_after=r"[(（]?(?:[周週]|星期)[一二三四五六日天]|当天|當天|上午|下午|晚上|截止|是.{1,3}[节節]",
)


def _cardinal(value: int, two: str) -> str:
    said, previous = "", 0
    for group, power in in_myriads(value):
        if said and (group < 1000 or previous - power > 1):
            said += "零"
        if previous == 3 and power == 2:
            said = said.replace("万亿", "万")  # 一万两千亿
        said += (two if group == 2 and power and not said else _group(group, two, not said)) + _MYRIADS[power]
        previous = power
    return re.sub("^一十", "十", said) or "零"


def _group(group: int, two: str, leads: bool) -> str:
    figures = zip(f"{group:04}", ("千", "百", "十", ""), strict=True)
    said = "".join("零" if figure == "0" else _DIGITS[int(figure)] + place for figure, place in figures)
    said = re.sub("零+", "零", said).strip("零").replace("二千", two + "千")
    return re.sub("^二百", two + "百", said) if leads else said


def _digits(figures: str) -> str:
    return "".join(_DIGITS[int(figure)] for figure in figures)


def _number(figures: str, two: str = "两") -> str:
    whole, _, decimals = figures.replace(",", "").partition(".")
    named = len(whole) <= 4 * len(_MYRIADS) and (whole[0] != "0" or len(whole) == 1)
    return (_cardinal(int(whole), two) if named else _digits(whole)) + (
        f"点{_digits(decimals)}" if decimals else ""
    )


MANDARIN = Wording(
    cues=_CUES,
    units=table("units", "zh"),
    money=table("money", "zh"),
    symbols=table("symbols", "zh"),
    number=_number,
    digits=lambda figures: _digits(figures).replace("一", "幺"),
    calendar=("年", "月", "日"),
    clock=("点", "分", "秒"),
    hours="小时",
    meridiem=("上午", "下午"),
    point="点",
    to="到",
    versus="比",
    plus="正",
    minus="负",
    subtract="减",
    below_zero="零下",
    about="约",
    pause="，",
    hyphen="杠",
    times="倍",
    fraction="{bottom}分之{top}",
    mixed="又",
    per="{amount}每{unit}",
    power="的{}次方",
    numbered="第{}",
    version="V",
)
CANTONESE = dataclasses.replace(MANDARIN, digits=_digits, money=MANDARIN.money | {"$": "蚊"}, hyphen="之")

_rules: Rules[[Wording]] = Rules()
_OF_A_YEAR = either_script("年 学年 财年 赛季 届 级 款 版")
_LONG_TIME = either_script("了 有 约 近 达 距今 超过 过去 经过 历经 持续 整整 存在")

_rules.replace(rf"{START}0(?=[1-9] ?[月日号號点點时時])", "")
_rules.replace(r"(?<=[点點时時分])0(?=0[分秒])", "")
_rules.replace(r"(?<=\d)\.00?(?=[元块塊蚊])", "")
_rules.replace(r"(?<=\d[点點])(?=[1-9]分(?![钟鐘之]))", "0")


@_rules.on(rf"{START}(?<!\d,)[12]\d{{3}}(?=(?:[到至和、/]\d{{2,4}})? ?{_OF_A_YEAR})")
def _year(match: Match, words: Wording) -> str | None:
    lasting = follows(match, _LONG_TIME) or precedes(match, r"年(?:的?[历歷]史|之久|[来來])")
    if match[0] > "2200" or (match[0].endswith("00") and (lasting or match[0] == "1000")):
        return None
    return _digits(match[0])


@_rules.on(rf"(?<=[到至/]){START}(?:19|20)\d\d{END}|{START}(?:19|20)\d\d(?=到(?:19|20)\d\d{END})")
def _span_of_years(match: Match, words: Wording) -> str | None:
    other_end = follows(match, r"(?:[一二][零九].{2}|(?:19|20)\d\d)年?[到至/]") or precedes(match, "到")
    return _digits(match[0]) if other_end and not precedes(match, rf"(?:到\d+)?{_MEASURE}") else None


@_rules.on(
    rf"{START}(?:\d\d(?=年(?:\d\d?月|出生|生))|[05-9][05](?=[后後](?![的面]?[一再]))|[1-9][1-9](?=折))"
)
def _short_year_or_discount(match: Match, words: Wording) -> str | None:
    return None if follows(match, "民[国國]|第") else _digits(match[0])


@_rules.on(rf"(?<!\d){NUMBER}")
def _in_context(match: Match, words: Wording) -> str:
    if amounts.is_name(match, words):
        return _digits(match[0])
    ranked = follows(match, r"(?:第|星期|[周週]|公元前?|民[国國]|分之) ?(?:[\d.]+[到至、])?")
    if match[0] == "2":
        return "两" if _is_a_pair(match) and not (ranked and not follows(match, "[每一\\d][周週]")) else "二"
    return _number(match[0], "二" if ranked else "两")


def _is_a_pair(match: Match) -> bool:
    if follows(match, r"[a-z]|\d[杠之排]") or (
        follows(match, "[在到至于於下]") and precedes(match, "[层層]")
    ):
        return False
    return precedes(match, rf"(?:[到至或、][\d.]+)? ?(?!{_NOT_A_MEASURE}){_MEASURE}")


def _spell(text: str, words: Wording, traditional: bool) -> str:
    spoken = _rules(amounts.rules(codes.rules(text, words), words), words)
    return in_traditional(spoken, text) if is_traditional(text, traditional) else spoken


def spell_mandarin(text: str) -> str:
    return _spell(text, MANDARIN, traditional=False)


def spell_cantonese(text: str) -> str:
    return _spell(text, CANTONESE, traditional=True)
