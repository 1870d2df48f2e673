"""Japanese. Numbers become kanji, to be read with their counters, or kana where kanji would mislead."""

import re

from ..rules import NUMBER, START, Match, Rules, any_of, follows, precedes
from ..tables import table, word_list
from . import amounts, codes
from .wording import Cues, Wording, in_myriads, with_places

_DIGITS = "零一二三四五六七八九"
_MYRIADS = ("", "万", "億", "兆", "京")
_SPOKEN_DIGITS = word_list("ja.digits")
_ENGLISH = word_list("ja.english_digits")
# In kanji these would be taken for other words: 十分 is "enough", and 十勝 is a place.
_MISREAD = dict(pair.split(":") for pair in word_list("ja.misread"))
_SUFFIXES = {"後": "ゴ", "間": "カン", "目": "メ"}
_CUES = Cues(
    counter=any_of(word_list("ja.counters")),
    code="(?:〒|番号|コード|パスワード|型番|品番|内線|口座|下[4四]桁)[はが]?",
    code_after="号室|便",
    call="(?:電話|携帯|連絡先|ファックス|ダイヤル)[はが]?",
    version="バージョン|ファームウェア|アップデート",
    score="スコア|比率|割合|比は|勝[ちっつ利]|負け|敗[れ北]|破[っり]|引き分け|リード|逆転|[快完圧]勝",
    clock="(?:午前|午後|朝|夜|夕方) ?",
    date="(?:日付|締め?切り?|期限|期日|誕生日|納期)[は：: ]{0,2}",
    date_after="[(（][月火水木金土日][)）]|[月火水木金土日]曜|まで|から",
    maybe_date=("は", "[にはの]|です"),
    duration="(?:タイム|記録|残り|再生時間|所要時間|長さ)[はが：: ]{0,2}",
    key=("ダイヤル", "[をと]?(?:押|入力|ダイヤル|キー|ボタン)"),
    rating="評価|採点|点数",
)


def _kanji(figures: str) -> str:
    whole, _, decimals = figures.replace(",", "").partition(".")
    if len(whole) > 4 * len(_MYRIADS) or (whole[0] == "0" and len(whole) > 1):
        said = _digits(whole)
    else:
        groups = (
            with_places(group, _DIGITS, "千百十") + _MYRIADS[power] for group, power in in_myriads(int(whole))
        )
        said = re.sub("^千(?=[万億兆京])", "一千", "".join(groups)) or ("零" if decimals else "ゼロ")
    return said + ("点" + "".join(_DIGITS[int(figure)] for figure in decimals) if decimals else "")


def _digits(figures: str) -> str:
    return "".join(_SPOKEN_DIGITS[int(figure)] for figure in figures)


JAPANESE = Wording(
    cues=_CUES,
    units=table("units", "ja"),
    money=table("money", "ja"),
    symbols=table("symbols", "ja"),
    number=_kanji,
    digits=_digits,
    calendar=("年", "月", "日"),
    clock=("時", "分", "秒"),
    hours="時間",
    meridiem=("午前", "午後"),
    point="テン",
    to="から",
    versus="タイ",
    plus="プラス",
    minus="マイナス",
    subtract="ひく",
    below_zero="マイナス",
    about="約",
    pause="、",
    hyphen="の",
    times="倍",
    fraction="{bottom}分の{top}",
    mixed="と",
    per="一{unit}あたり{amount}",
    power="の{}乗",
    numbered="ナンバー{}",
    version="バージョン",
    keys={"*": "コメジルシ", "#": "シャープ"},
    against="タイ",
    out_of="{bottom}点中{top}",
)

_before: Rules[[]] = Rules()
_rules: Rules[[]] = Rules()

# A counter changes how its number is said, so both ends of a range take it: 三日から五日.
_before.replace(rf"{START}(\d\d?) ?[-–~〜] ?(?=\d\d?(時間|[日人月時つ]))", r"\1\2~")
_before.replace(r"(?<=\d)[~〜](?![\d ¥$−-])", "から")
_before.replace(r"(?<=\d[時日円分歳])[~〜](?=[。、,.)）]|$)", "から")
_before.replace(r"(?<=[\d日])[(（]([月火水木金土日])[)）]", r"(\1曜日)")
_before.replace(rf"{START}110番(?![目地線])", "ヒャクトーバン")
_before.replace(rf"{START}119番(?![目地線])", "ヒャクジューキューバン")

_rules.replace("〒", "郵便番号")
_rules.replace("郵便番号[ :：は]?郵便番号", "郵便番号")
_rules.replace(rf"{START}0(?=\d ?[月日時分秒])", "")
_rules.replace(rf"(?<=\d) (?={_CUES.counter})", "")
_rules.replace(rf"{START}0(?=[時点度])", "零")
_rules.replace(rf"{START}(?<!\d,)1,?000(?=[万億兆])", "一千")


_rules.replace(rf"{START}(?<![\d,億])(?:4万|40,?000)(?![\d,.一-鿿ァ-ヺ])", "ヨンマン")
_rules.replace(r"(?<=\d)四半期", "シハンキ")
_rules.replace(r"(?<=\d)対(?=\d)", "タイ")


@_rules.on(
    rf"{START}(?<!\d[,万千百])({any_of(_MISREAD)})(?!の[\d一二三]|[袖丈咲割類野音周])({any_of(_SUFFIXES)}?)"
)
def _easily_misread(match: Match) -> str | None:
    if match[0] == "8分目" or (match[1].endswith("分") and follows(match, "時間?")):
        return None
    return _MISREAD[match[1]] + _SUFFIXES.get(match[2], "")


@_rules.on(r"(?<=[A-Z])\d(?![\d.,])|(?<![\d.])\d(?=[DG](?![A-Za-z]))")
def _in_a_latin_name(match: Match) -> str | None:
    if match[0] in "345" and follows(match, "(?<![a-z])[AB]"):
        return _digits(match[0])  # a size of paper
    return None if precedes(match, _CUES.counter) else _ENGLISH[int(match[0])]  # MP3, 3D, 5G


@_rules.on(rf"(?<!\d){NUMBER}")
def _in_context(match: Match) -> str:
    return _digits(match[0]) if amounts.is_name(match, JAPANESE) else _kanji(match[0])


def spell(text: str) -> str:
    return _rules(amounts.rules(codes.rules(_before(text), JAPANESE), JAPANESE))
