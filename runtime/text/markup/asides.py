"""What stands in a text and is not meant to be heard: a model's reasoning, note marks, faces and glosses."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import regex

from ...messages import Message
from .. import kana
from ..characters import CJK, KANA
from ..lookahead import OBJECT, Lookahead
from ..spans import Aligned
from ..tokens import Token

LONGEST_TAIL = 200  # characters of a line that a rule may look back on

WORKINGS = (
    "(?:\\w+:)?(?:think|thinking|thoughts?|reasoning|reflection|scratchpad|"
    "(?:tool|function)_(?:calls?|use|code|response|results?|outputs?))"
)
# How a model opens what it writes for itself or for a tool, and how it then closes it.
BLOCKS = [
    (regex.compile(opening, regex.I), closing)
    for opening, closing in [
        (rf"<({WORKINGS})(?:\s[^<>]{{0,500}}+)?(?<!/)>", r"</\1>"),
        (r"<function=[\w.-]{1,100}+>", "</function>"),
        (
            r"""<details\s[^<>]{0,500}?type=["']?(?:reasoning|tool_calls|code_interpreter)[^<>]*+>""",
            "</details>",
        ),
        (r"\[(think|tool_request)\]", r"[/\1]"),
        (r"<\|begin_of_thought\|>", "<|end_of_thought|>"),
        (r"<([|｜]tool[_ ]calls?[_ ](?:section_)?)begin([|｜])>", r"<\1end\2>"),
        (r"<\|channel\|>analysis", "<|end|>"),
        (r"<\|channel\|>commentary to=", "<|call|>"),
    ]
]
WORKINGS_FENCE = regex.compile(WORKINGS, regex.I)
MENTION = regex.compile(r"""[\w"“‘「(（] ?$""")  # what precedes "the <think> tag"
INSIDE = regex.compile(rf"[^>\]{OBJECT}]+")
# Some models' templates hold the opening tag, so that their reply has only the closing one.
REASONING = regex.compile(r"(?i)<(/?)(?:think|thinking|reasoning)>")
QUOTED_TAG = regex.compile(r"""(?<=[`"“‘「]<[^<]*)|(?<=\w <[^<]*) \p{Ll}| ?(?:标签|標籤|タグ)""")
NEVER_CLOSED = Message("never_closed")

SQUARED = (
    "met(?:er|re)|feet|foot|mile|inch|yard|unit|second|radius|side|speed|velocity|length|height|distance"
)
BEFORE_A_NOTE = regex.compile(
    rf"""(?:[.,;:!?"”’»。，、；：！？」』]|[{CJK}](?<![米里寸尺秒径徑长長])|\p{{Ll}}{{4}}(?<!(?:{SQUARED})(?:e?s)?))$"""
)
# A number in brackets is a citation after a statement, but not where the sentence needs it.
NEEDS_A_NUMBER = (
    r"[=:：按是为见見和与及或]|文献|选项|编号|\b(?i:is|are|be|of|to|in|by|from|with|and|or|see|returns?|list"
    r"|array|vector|range|interval|press"
    r"|(?:option|step|item|ref|reference|entry|equation|number|note|line|point|question|choice)s?\.?)"
)
BEFORE_A_CITATION = (
    r"\S ?$(?<!(?<![A-Za-z\d])(?:[A-Za-z]|arr|buf|col|row|str|vec|arg[sv]|[a-z]+[A-Z][a-z]+)|_[A-Za-z\d]+|"
    rf"[a-z]\]|\d\][,、]? ?|(?:{NEEDS_A_NUMBER}) ?)"
)
NUMBERS = r"[1-9]\d{0,2}+(?:(?:[,，、–-] ?)[1-9]\d{0,2}+){0,20}+"
NOTE_LABELS = (
    r"\^[\w-]{1,30}+|(?:note|nb|doc|cite|citation|ref|source|web|pg\.?|page|注|註):? ?\d[\d, ]{0,30}+"
)
ATTRIBUTE = r"""[#.][A-Za-z][\w:.-]*+|[a-z-]++=(?:"[^"\n{]*+"|[\w%.-]++)"""
FACE_LETTERS = "ωεσρдДзoOTvwuqQmxcつっノﾉツーｰ一ロﾛ口皿益人へヘﾟ゜ˇˊˋᴗᵕᴥʖಠಥㅂㅅㅠㅜㅁㅡت"
EYES = "≧≦´`｀・･^＾;；_＿￣°ﾟ゜*＊><＞＜•¬⊙╥ಠಥ˘ˊ＠@∀∇⌒ツω"
FACE = "(^^)"

# What precedes, the thing itself, and what takes its place. The group `next` is only looked at.
ASIDES = [
    (regex.compile(before), regex.compile(ahead), instead)
    for before, ahead, instead in [
        ("", rf"\[\[?{NUMBERS}\]?\]\((?:https?:|#)[^\s()]{{0,2000}}+\)", ""),
        (
            BEFORE_A_CITATION,
            rf"(?:\[{NUMBERS}\]|【{NUMBERS}】|［{NUMBERS}］|〔{NUMBERS}〕)(?P<next>[^(])",
            "",
        ),
        (
            "",
            rf"(?i)\[(?:{NOTE_LABELS}|pg [ivxl]++|(?:citation|clarification) needed|edit)\](?P<next>[^(])",
            "",
        ),
        (r"(?<!\w ?)$", "<(?:answer|final_answer|response|output)>", ""),
        ("", r"【[^【】†\n]{0,40}+†[^【】\n]{0,200}+】", ""),
        (BEFORE_A_NOTE.pattern, r"[⁰¹²³⁴-⁹]{1,3}+(?P<next>[^⁄/⁰¹²³⁴-⁹])", ""),
        (r"\S$", "[†‡]", ""),
        ("", r"[［\[]＃[^［］\[\]\n]{1,200}+[］\]]", ""),  # a typesetter's note, in Aozora Bunko's form
        (
            "",
            rf"\{{:? ?(?:[#.][A-Za-z][\w:.-]*+|-|(?:width|height)=[^\s{{}}]++)(?: ++(?:{ATTRIBUTE}))*+ ?\}}",
            "",
        ),
        (r"(?<!\d)$", r"%%(?:[^%]|%[^%]){1,2000}+%%", ""),
        ("", r"!\[\[[^\[\]\n]{1,300}+\]\]", ""),
        ("^$", r"\[![A-Za-z]{1,20}+\](?:[+-]|(?P<next>[^(]))", ""),
        ("^$", r"\\(?:newpage|clearpage|pagebreak|tableofcontents|noindent|maketitle)(?P<next>[^a-z])", ""),
        ("", r"<(?:a?:\w{1,40}+:|@[!&]?|#)\d{15,20}+>", " "),  # a chat's own emoji, or a mention
        (
            "",
            r"(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>|<\|start\|>assistant(?P<next>[^<])",
            "",
        ),
        (
            "",
            rf"[(（](?= *+[^)） ] *+[^)） ])(?=[^)）\n]{{0,20}}?[{regex.escape(EYES)}])"
            rf"(?:[^\p{{L}}\p{{N}}()（）\n]|[{FACE_LETTERS}]){{2,20}}+[)）]",
            FACE,
        ),
    ]
]
OPENERS = "[【［〔⁰¹²³⁴⁵⁶⁷⁸⁹†‡{%!\\<(（"

ARM = r"[ヽヾ٩۶و╮╭╰╯ヘ＼\\/／¯~～ノﾉ゛ﾞΣφσ✧๑ง︵]|(?<![A-Za-z])[oOmdbv](?![A-Za-z])"
PHRASE_END = regex.compile(
    r"を|(?:[えけせてねべめれ]ば|[ただ]ら|なら|ない|ま[すで]|ません|です|の[でみ]|など|だけ|[てでか]も|あり|なし|[すあいな]る"
    r"|[しっ]た|ください|から|けど|よう|ため|とき|こと|もの|ほど|くらい|ぐらい|ころ|ごろ|すべて|おそらく|たぶん|[はがのに])$"
)
# These hold nothing that could end a sentence, so they are taken out of whole ones.
IN_A_SENTENCE = regex.compile(
    rf"(?:{ARM}){{0,3}}{regex.escape(FACE)}(?:{ARM}){{0,3}}|¯[\\_]*\(ツ\)[_/]*¯"
    r"|(?<![^\s!.?,])(?:>?[:;=]['-]?[)(DPp]+|[:;]-?[/|3O]|xD+|\\o/|:(?:[a-z][a-z\d_]{2,30}|\+1):)(?![^\s!.?,])"
    rf"|(?<![A-Za-z\d])(?:\^[_.o-]*\^|>[_.]+<|([-=;@TQ])_+\1|[oO]_[oO]|QAQ|orz|XDD+|(?<=[{CJK}])XD)(?![A-Za-z\d])"
    r"|(?<!(?:\d|\b[A-HJ-Za-z]|\b(?:is|are|be|of)) ?)</?3+(?= *(?:$|[!<\p{Lu}]|\.(?!\d)))"
    rf"|｜(?=[^｜《]{{1,20}}《)|(?<=[\p{{Han}}々〆ヶ]|｜[^｜《]{{1,20}})《[{KANA}・]{{1,30}}》"
    r"|(?<=(?P<kanji>[\p{Han}々]{1,8}))[(（](?P<kana>[\p{Hiragana}ー・ ]{1,20})[)）]"
    r"|(?<=\p{Hangul})[(（]\p{Han}[\p{Han} ]{0,20}[)）]"
)


def after_reasoning(whole: str) -> str:
    """Only a text that is all at hand can be rid of reasoning that nothing opens."""
    first = REASONING.search(whole)
    return whole[first.end() :] if first and first[1] and not QUOTED_TAG.match(whole, first.end()) else whole


def take_aside(text: Lookahead, tail: str) -> str | None:
    """What stands for the aside that comes next, if one does. `tail` is the line so far."""
    if text.peek() in OPENERS:
        for before, ahead, instead in ASIDES:
            if (found := text.match(ahead)) and before.search(tail):
                text.take(len(found[0]) - len(found.groupdict().get("next") or ""))
                return instead
    return None


def take_block(text: Lookahead, tail: str) -> Iterator[Token] | None:
    """The skipping of a block, if one opens here. Unlike a pattern's match, it may be of any length."""
    for opening, template in BLOCKS:
        if found := text.match(opening):
            closing = found.expand(template).lower()
            if MENTION.search(tail) and not text.match(_closed(found[0], closing)):
                return None
            return _skip(text, closing)
    return None


def without_asides(sentence: Aligned, keep: Callable[[str], bool]) -> Aligned:
    return sentence.sub(IN_A_SENTENCE, lambda found: found[0] if keep(found[0]) or _is_remark(found) else "")


def _is_remark(found: regex.Match[str]) -> bool:
    """Kana in brackets are the reading of the kanji before them, unless they end as a phrase does."""
    if not found["kana"] or not (
        PHRASE_END.search(found["kana"]) or len(found["kana"]) > 5 * len(found["kanji"])
    ):
        return False
    katakana = "".join(chr(ord(char) + 0x60) for char in found["kana"] if "ぁ" <= char <= "ゖ")
    return not (
        kana.available() and "".join(word["read"] for word in kana.analyse(found["kanji"])).endswith(katakana)
    )


@lru_cache(maxsize=32)
def _closed(opening: str, closing: str) -> regex.Pattern[str]:
    opening, closing = regex.escape(opening), regex.escape(closing)
    return regex.compile(rf"(?is){opening}(?:(?!{opening}|{closing}).)*+{closing}")


def _skip(text: Lookahead, closing: str) -> Iterator[Token]:
    seen = ""
    while not seen.lower().endswith(closing):
        if not (part := text.take(len(text.arrived(INSIDE))) or text.take_token()):
            yield NEVER_CLOSED
            return
        if not isinstance(part, str):  # a flush, which may fall within the closing tag, and brought a newline
            seen = seen.removesuffix("\n")
            yield part
        else:
            seen = (seen + part)[-LONGEST_TAIL:]
    yield " "
