"""Korean, which counts some things in its own numbers and the rest in Sino-Korean ones."""

import re

from ..rules import NUMBER, START, Match, Rules, any_of, follows, precedes
from ..tables import table, word_list
from . import amounts, codes
from .wording import Cues, Wording, in_myriads, with_places

_DIGITS = "영일이삼사오육칠팔구"
_MYRIADS = ("", "만", "억", "조", "경")
_ONES = ("", "한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉")
_TENS = ("", "열", "스물", "서른", "마흔", "쉰", "예순", "일흔", "여든", "아흔")
_ENGLISH = ("제로", "원", "투", "쓰리", "포", "파이브", "식스", "세븐", "에이트", "나인")

# A counter ends its word, or takes a particle or a suffix. That keeps 달 apart from 달러, and 개 from 개월.
_WORD_END = f"(?![가-힣])|{any_of(word_list('ko.after_counters'))}"
_NATIVE_COUNTER = any_of(word_list("ko.native_counters"))
_SINO_COUNTER = any_of(word_list("ko.sino_counters"))
_NATIVE = f"{_NATIVE_COUNTER}(?={_WORD_END})"
_NUMBERED = any_of(word_list("ko.numbered"))
_PARTICLE = "(?:[은는이가]|로)?"
_CUES = Cues(
    counter=f"(?!번(?!째))(?:{_NATIVE}|{_SINO_COUNTER})",
    code=f"(?:번호|코드|학번|사번|계좌|뒷자리|내선|항공편){_PARTICLE}",
    code_after="(?:에|로|으로|번으로|번에)? ?(?:신고|전화)|구급|구조대|편명",
    call=f"(?:전화|연락처|휴대폰|핸드폰|팩스|문의|신고|고객센터){_PARTICLE}",
    version="버전|펌웨어|업데이트",
    score="스코어|점수|비율|이겼|이기|졌|승리|패배|패했|꺾|비겼|무승부|역전|완승|완패",
    clock="(?:오전|오후|아침|저녁|밤|새벽) ?",
    date="(?:날짜|마감|기한|일시|생일)[은는일: ]{0,3}",
    date_after=r"\([월화수목금토일]\)|까지|부터|[월화수목금토일]요일",
    maybe_date=("[은는] ", "에|입니다"),
    duration="(?:기록|남은 시간|재생 ?시간|소요 ?시간|길이)[은는이: ]{0,2}",
    key=("다이얼 ", " ?(?:[을를] ?)?(?:누르|눌러|입력|버튼|키)"),
    rating="평점|별점|점수",
)


def _digits(figures: str) -> str:
    return "".join(_DIGITS[int(figure)] for figure in figures)


def _sino(figures: str) -> str:
    whole, _, decimals = figures.replace(",", "").partition(".")
    if len(whole) > 4 * len(_MYRIADS) or (whole[0] == "0" and len(whole) > 1):
        said = _digits(whole)
    else:
        groups = (
            with_places(group, _DIGITS, "천백십") + _MYRIADS[power] for group, power in in_myriads(int(whole))
        )
        said = re.sub("^일만", "만", " ".join(groups)) or "영"
    return said + (f" 점 {_digits(decimals)}" if decimals else "")


def _native(value: int) -> str:
    """The form that goes before a counter, from 1 to 99."""
    return "스무" if value == 20 else _TENS[value // 10] + _ONES[value % 10]


KOREAN = Wording(
    cues=_CUES,
    units=table("units", "ko"),
    money=table("money", "ko"),
    symbols=table("symbols", "ko") | {"=": "는"},
    number=_sino,
    digits=lambda figures: _digits(figures).replace("영", "공"),
    calendar=("년", "월", "일"),
    clock=("시", "분", "초"),
    hours="시간",
    meridiem=("오전", "오후"),
    point=" 점 ",
    to="에서 ",
    versus=" 대 ",
    plus="플러스 ",
    minus="마이너스 ",
    subtract=" 빼기 ",
    below_zero="영하 ",
    about="약 ",
    pause=", ",
    hyphen=" 다시 ",
    times="배",
    fraction="{bottom}분의 {top}",
    mixed="과 ",
    per="{unit}당 {amount}",
    power="의 {} 제곱",
    numbered="넘버 {}",
    version="버전 ",
    keys={"*": "별표", "#": "샵"},
    against=" 대 ",
    out_of="{bottom}점 만점에 {top}",
    space=" ",
)

_before: Rules[[]] = Rules()
_rules: Rules[[]] = Rules()

# Both ends of a range take the counter, since each is said to suit it: 세 개에서 다섯 개.
_before.replace(rf"{START}(\d\d?) ?[-–~〜] ?(?=\d{{1,3}} ?({_NATIVE}|월))", r"\1\2~")
_before.replace(r"(?<=[\d)]) ?\+ ?(?=[\d(])", " 더하기 ")
_before.replace(rf"{START}(\d{{1,3}}) ?대 ?(?=\d{{1,3}}(?![\d,.]| ?{_CUES.counter}))", r"\1∶")

_rules.replace(rf"{START}0(?=\d ?[월일시분초])", "")
_rules.replace(rf"{START}6 ?월", "유월")
_rules.replace(rf"{START}10 ?월", "시월")
_rules.replace(rf"{START}(?<!\d,)1 ?번 ?째", "첫 번째")
_rules.replace(rf"{START}(?<![\d,만억조])(?<![억조] )1(?=[만천백])", "")


@_rules.on(rf"{START}([1-9])째")
def _in_order(match: Match) -> str:
    value = int(match[1])
    return (("첫", "둘", "셋", "넷")[value - 1] if value < 5 else _ONES[value]) + "째"


@_rules.on(r"(?<=[A-Z])\d(?![\d.,])|(?<![\d.])\d(?=D(?![A-Za-z])|[GK](?![A-Za-z]))")
def _in_a_latin_name(match: Match) -> str:
    return _ENGLISH[int(match[0])]  # MP3, 3D, 5G


def _takes_native(match: Match, value: int) -> bool:
    if follows(match, r"(?:(?<![가-힣])제|[a-z]|넘버 |[백천만]) ?") and not follows(match, r"[a-z] "):
        return False
    if precedes(match, " ?분(?:이|이서|께서|을)? ?(?:오셨|오십|오세|계[세시십셨]|모[시셨십]|이세요|이십니)"):
        return True  # people, politely, rather than minutes
    if not precedes(match, f" ?{_NATIVE}"):
        return False
    if precedes(match, " ?[권장편](?:에서|부터|에는|의 (?:내용|제목|주인공))"):
        return False  # which volume, chapter or part
    if precedes(match, " ?시간"):
        return value not in (24, 48, 72)
    if precedes(match, " ?시"):
        return value <= 12
    if precedes(match, " ?번(?!째)"):  # so many times, or number so-and-so
        labelled = f" ?번(?:입니다|이에요|으로| ?{_NUMBERED})"
        return value <= 20 and not precedes(match, labelled + "|번[을를]? ?(?:누르|눌러|선택|타)")
    if precedes(match, " ?대"):  # machines, or people of an age, or the top so many
        return (
            value % 10 != 0
            and not precedes(match, " ?대 (?:대통령|국회|총선|기업|도시|강국|요소|원칙|영양소)")
        ) or follows(match, r"(?:차|차량|버스|트럭|컴퓨터|노트북|자전거|기계|택시|비행기)[가이을를]? ")
    return True


@_rules.on(rf"(?<!\d){NUMBER}")
def _in_context(match: Match) -> str:
    figures = match[0]
    if amounts.is_name(match, KOREAN):
        said = KOREAN.digits(figures)
    elif re.fullmatch(r"[1-9]\d?", figures) and _takes_native(match, int(figures)):
        said = _native(int(figures))
    else:
        said = _sino(figures)
    counted = precedes(
        match,
        rf"(?![만억조천백십](?![가-힣]*[각]))(?:{_CUES.counter}|번|[가-힣]{{2}}(?<!에서)(?<!입니)(?<!으로))",
    )
    return said + " " * (
        counted and not precedes(match, "[이가은는을를와과의에도로](?![가-힣])|이[다에라고]|월|부터|까지")
    )


@_rules.on(r"([가-힣]) +는 ")
def _topic_particle(match: Match) -> str:
    """The equals sign is said as a particle, whose form depends on the sound before it."""
    ends_in_consonant = (ord(match[1]) - ord("가")) % 28
    return match[1] + ("은 " if ends_in_consonant else "는 ")


_rules.replace(" {2,}", " ")


def spell(text: str) -> str:
    return _rules(amounts.rules(codes.rules(_before(text), KOREAN), KOREAN))
