"""Mandarin and Cantonese."""

import dataclasses
import re

from ..rules import END, NUMBER, START, Match, Rules, follows, in_clause, in_equation, near, precedes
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
    code_after=either_script(word_list("zh.after_codes")) + r"|[是为為][您你本]\w{0,8}[码碼]",
    call=either_script(word_list("zh.before_calls")) + rf"[了咗]?{_LINK}(?:\d{{3,5}}(?:或者?|[和、/]))?",
    version=either_script("版本 版 固件 升级 更新"),
    score=either_script(word_list("zh.scores")),
    clock=either_script("上午 下午 中午 晚上 早上 凌晨 今晚 傍晚 时间 于 在 日 天") + " ?",
    date=either_script("日期 截止 截至 生日 定于 将于") + "[是为為到：: ]{0,2}",
    date_after=r"[(（]?(?:[周週]|星期)[一二三四五六日天]|当天|當天|上午|下午|晚上|截止|是.{1,3}[节節]",
    maybe_date=("[是在到至于於从從] ?", "[起前后後]"),
    duration=either_script("时长 长度 片长 全长 剩 剩余 剩下 用时 耗时 历时 成绩 计时 配速 持续")
    + "[是为為约約：: ]{0,2}",
    key=(either_script("按 按下 拨 拨打 输入 加") + '[ “「"]?', either_script("键 号键 字键 结束 号结束")),
    rating=either_script("评分 打分 得分 评价 满分"),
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
    keys={"*": "星号", "#": "井号"},
    against="对",
    out_of="{top}分，满分{bottom}",
)
CANTONESE = dataclasses.replace(MANDARIN, digits=_digits, money=MANDARIN.money | {"$": "蚊"}, hyphen="之")

_before: Rules[[Wording]] = Rules()
_rules: Rules[[Wording]] = Rules()
_YEAR = r"(?:1\d|20)\d\d"
_EVENT = r"\w{0,4}(?:世界杯|[欧歐亚亞]洲杯|[奥奧亚亞][运運]|冬[奥奧]|世博|春晚)"
_OF_A_YEAR = either_script("年 学年 财年 赛季 届 级 款 版")
_LONG_TIME = either_script("了 有 约 近 达 距今 超过 过去 经过 历经 持续 整整 存在")
_BY_TEN_THOUSANDS = either_script(word_list("zh.by_ten_thousands"))
_SERVICES = r"123(?:06|15|45|33)|100(?:86|10)|955\d\d"

_before.replace(
    r"第 ?(\d{1,5}) ?/ ?(\d{1,5}) ?([页頁步题題集章张張关關条條个個项項轮輪次])", r"第\1\3，共\2\3"
)
_before.replace(rf"{START}(?<![/第])(\d{{1,4}})/(\d{{1,4}}) ?([页頁])", r"第\1\3，共\2\3")


@_before.on(rf"(?<![A-Za-z\d.])({NUMBER}) ?([wW])(?![A-Za-z\d])")
def _ten_thousands(match: Match, words: Wording) -> str | None:
    """Chat writes 万 as w, which is also the watt."""
    if in_clause(match, "功|[电電灯燈]|快充|瓦|[输輸]出"):
        return None
    return (
        match[1] + "万"
        if in_clause(match, _BY_TEN_THOUSANDS) or precedes(match, r"\+") or match[2] == "w"
        else None
    )


@_before.on(rf"(?<![\d.,¥$-])(?:{_SERVICES})(?![.,-]?\d)")
def _service_number(match: Match, words: Wording) -> str | None:
    is_amount = (
        precedes(match, f" ?(?:{_CUES.counter})")
        or follows(match, "[是为為共约約于於=] ?")
        or in_equation(match)
    )
    return None if is_amount or not near(match, "[一-鿿]", 1) else words.digits(match[0])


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


@_rules.on(rf"(?<=[到至/]){START}{_YEAR}{END}|{START}{_YEAR}(?=到{_YEAR}{END})")
def _span_of_years(match: Match, words: Wording) -> str | None:
    other_end = follows(match, rf"(?:[一二][{_DIGITS}]{{3}}|{_YEAR})年?[到至/]") or precedes(match, "到")
    is_round = match[0].endswith("00") and (precedes(match, r"到\d\d00") or follows(match, r"\d\d00到"))
    counted = precedes(match, rf"(?:到\d+)?{_MEASURE}")
    return _digits(match[0]) if other_end and not (counted or is_round) else None


@_rules.on(rf"{START}(?<!\d,)(?:19[4-9]\d|20(?!00)[0-4]\d)(?=[一-鿿]{{2}})")
def _year_of_an_event(match: Match, words: Wording) -> str | None:
    is_amount = precedes(match, f"{_CUES.counter}|[加减減乘除等左以的和到]") or follows(
        match, "[第是为為共约約达達有了加减減乘以于於到价價费費]"
    )
    return _digits(match[0]) if not is_amount or precedes(match, _EVENT) else None


@_rules.on(rf"{START}[5-9]\d(?=年)")
def _short_year(match: Match, words: Wording) -> str | None:
    dated = follows(match, "生[于於在]|[我你他她]是|(?<![大小少多高低等由])[于於]|[从從自]") or precedes(
        match, "年(?:[底初春夏秋冬]|[毕畢]业|入[学學职職]|的?[时時]候)"
    )
    return (
        _digits(match[0])
        if dated and not follows(match, "民[国國]") and not precedes(match, "年[前来來后後]")
        else None
    )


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
    spoken = _rules(amounts.rules(codes.rules(_before(text, words), words), words), words)
    return in_traditional(spoken, text) if is_traditional(text, traditional) else spoken


def spell_mandarin(text: str) -> str:
    return _spell(text, MANDARIN, traditional=False)


def spell_cantonese(text: str) -> str:
    return _spell(text, CANTONESE, traditional=True)
