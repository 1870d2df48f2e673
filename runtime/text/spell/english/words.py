"""Abbreviations and Roman numerals, read while the figures beside them can still be seen."""

import re

from .. import abbreviations as short
from ..characters import ROMAN, roman_value
from ..rules import DASH, REACH, Match, Rules, any_of, follows, near, precedes
from ..tables import word_list
from .numbers import cardinal, ordinal

rules: Rules[[]] = Rules()

MONTH = any_of([*short.MONTHS, *short.MONTHS.values()])
_WEEKDAY = any_of([*short.WEEKDAYS, *short.WEEKDAYS.values()])
_STREET = any_of([*short.STREETS, *short.STREETS.values()])
_COMPASS = {"N": "North", "S": "South", "E": "East", "W": "West"}
_KEYS = {"*": "star", "#": "pound"}
_NUMBERED = word_list("en.numbered")
_THIRD_PERSON = (
    r" (?:never |also |later |then )?(?:[a-z]+(?<!e)ed|was|had|became|took|built|made|came|led|won|lost"
    r"|fled|fought|sent|gave|held|began|left)\b"
)
_MONARCHS = word_list("en.monarchs")


def _sides(match: Match) -> tuple[str, str]:
    text = match.string
    return text[max(0, match.start() - REACH) : match.start()], text[match.end() : match.end() + REACH]


def full_stop(match: Match) -> str:
    """The full stop that ends the match, if the sentence ends with it too."""
    before, after = _sides(match)
    ends = match[0].endswith(".") and precedes(match, r"""["'”’)]* ?(?:$|(?-i:[A-Z]))""")
    return "." if ends and not short.ends_in_abbreviation(before + match[0], after) else ""


def _cased_like(written: str, words: str) -> str:
    return words[0].upper() + words[1:] if written[0].isupper() else words


@rules.on(rf"(?<=\d )([NSEW]|[NS][EW])\.?(?= (?:\w{{1,20}} ){{1,2}}{_STREET}\b)")
def _compass_point(match: Match) -> str:
    return "".join(_COMPASS[letter] for letter in match[1]).capitalize()


@rules.on(rf"\b({any_of([*short.TITLES, *short.STREETS])})\b(?!['’-])\.?")
def _title_or_street(match: Match) -> str | None:
    before, after = _sides(match)
    word, dotted = match[1], match[0].endswith(".")
    if word in short.STREETS:
        named = word not in short.TITLES and follows(match, r"(?-i:[A-Z\d])\w* ")
        if named or short.is_street(before, after):
            return short.STREETS[word] + full_stop(match)
    if word in ("Mr", "Mrs", "Dr", "Prof") or (
        word in short.TITLES
        and short.starts_with_name(after)
        and (dotted or word in ("Ms", "St", "Mt", "Sgt", "Mme", "Mlle"))
    ):
        return short.TITLES[word] + "." * (dotted and not after)
    return None


rules.on(r"(?:(?<=Avenue )|(?<=Street )|(?<=Road ))([NS][EW])\b")(_compass_point)


@rules.on(rf"(?<![\w.'’/])((?i:{any_of(short.LABELS)}))(\.? ?)(?=#?\d)")
def _label(match: Match) -> str | None:
    word = match[1].lower()
    needs_stop = word not in ("apt", "ste", "rm", "ext", "pp", "vol", "hwy", "rte", "tel")
    if (needs_stop and "." not in match[2]) or (len(word) <= 3 and word != "ext" and follows(match, r"\d ?")):
        return None  # "no 5 star hotels"; "10 min. 30 sec."
    if match[1] == "no" and follows(match, short.REFUSAL):
        return None
    return _cased_like(match[1], short.LABELS[word])


rules.replace(r"(?<!\w)&c\b(?=\.)", "etc")


@rules.on(rf"(?<![\w.\\])(?<!(?<!\w)/)((?i:{any_of([*short.LINKS, *short.WORDS])}))(?![\w'’]|[./]\w)\.?")
def _word(match: Match) -> str | None:
    word = match[1].lower()
    if match[1].isupper() and not match[0].endswith(".") and word != "vs":
        return None  # ESP, AVG and CF are names
    if word in ("bros", "corp", "inc", "cf", "viz", "esp") and match[0] == word:
        return None
    if word == "vs" and precedes(match, " Code"):
        return None
    return _cased_like(match[1], short.LINKS.get(word) or short.WORDS[word]) + full_stop(match)


@rules.on(rf"\b({any_of(short.WEEKDAYS)})\b(?!['’])\.?")
def _weekday(match: Match) -> str | None:
    dated = precedes(match, rf",? (?:{MONTH}\b|\d)| ?(?:{DASH}|to|through|and|,|/) ?{_WEEKDAY}\b")
    listed = follows(match, rf"\b{_WEEKDAY}\.? ?(?:{DASH}|to|through|and|,|/) ?")
    plain_word = match[1] in ("Sun", "Sat", "Wed", "Mon", "Thu")
    if (
        listed
        or (dated and not follows(match, r"\bthe "))
        or not plain_word
        or follows(match, r"\b(?:on|next) ")
    ):
        return None if precedes(match, " Tzu") else short.WEEKDAYS[match[1]] + full_stop(match)
    return None


rules.replace(rf"\b({_WEEKDAY}|{MONTH}) ?{DASH} ?(?=(?:{_WEEKDAY}|{MONTH})\b)", r"\1 to ")
rules.replace(r"(?<=[a-z] )v\.(?= [A-Z])", "versus")
rules.replace(r"(?<=& )Co\b\.(?= [a-z]|,)|(?<=[a-z] )Co\.(?= [a-z]|,)", "Company")
rules.replace(r"(?<=[a-z&] )Co(?=\.)", "Company")
rules.replace(r"\bPh\.D\b(?:\.(?= [a-z]|,))?", "PhD")
rules.replace(r"\bet al\b(?:\.(?= [a-z(\d]|,))?", "and others")
rules.replace(r"(?<![\w/])w/o\b", "without")
rules.replace(r"(?<=\d) ?y/o\b", " years old")
rules.replace(r"(?<![\w/])w/(?= )", "with")
rules.replace(r"\band/or\b", "and or")
rules.replace(r"(?<![\w/])(?:N/A|n/a)(?![\w/])", "not applicable")
rules.replace(r"\bP\.? ?O\.? Box\b", "P O Box")


@rules.on(r"(?<![\w*#)])(?=\d{0,12}[*#])[\d*#]{1,20}(?![\w*#])")
def _keys(match: Match) -> str | None:
    """A telephone's."""
    keyed = follows(
        match, r"\b(?:press|dial|hit|enter|key in|followed by)\w*(?: the| \S+,? (?:or|then|and))? "
    )
    coded = re.fullmatch(r"\*[\d*#]*\d#?|#[\d*#]+#", match[0]) and near(
        match, r"\b(?:call|dial|phone|voicemail)", 40
    )
    if re.fullmatch(r"#\d+", match[0]) and not follows(match, r"\b(?:press|dial)\w* "):
        return None  # it hit #1
    if not (keyed or coded or precedes(match, r" (?:key|button)\b")):
        return None
    return " ".join(_KEYS.get(key) or cardinal(key) for key in match[0])


rules.replace(r"\b[Nn]o\.(?= (?:is|was) [A-Z#-]{0,4}\d|: ?\d)", "number")
rules.replace(r"№|(?<!#)(?<!\b[A-G])#(?= ?\d|[A-Z]{1,4}-?\d)", "number")
rules.replace(r"\b([Nn]umber):? number\b", r"\1")
rules.replace(r"\bWW(II?|[12])\b", r"World War \1")


@rules.on(rf"\b([A-Za-z]{{2,20}}) ({ROMAN})\b(?![-&/]\w|['’](?!s\b))")
def _roman_numeral(match: Match) -> str | None:
    word, numeral = match[1], match[2]
    value = str(roman_value(numeral))
    if numeral in ("L", "XL") and word != "Bowl":
        return None
    lone = len(numeral) == 1
    if lone and precedes(match, r"\. (?-i:[A-Z])") and short.starts_with_name(_sides(match)[1][1:]):
        return None  # a middle initial
    pronoun = numeral == "I" and not precedes(match, r"$|[,.:;)]|['’]s| (?:of|is|and|in|ruled|reigned)\b")
    if word in _MONARCHS:
        crowned = follows(match, r"\b(?:king|queen|pope|emperor|tsar) ")
        subject = follows(match, r"^|\b(?:of|under|by|when|while) ") and precedes(match, _THIRD_PERSON)
        return None if pronoun and not (crowned or subject) else f"{word} the {ordinal(value).title()}"
    if word.lower() in _NUMBERED:
        return None if pronoun and word.islower() else f"{word} {cardinal(value)}"
    if lone or numeral in ("XX", "XXX") or not word.istitle() or word in short.OPENERS:
        return None
    return f"{word} {cardinal(value)}"


@rules.on(rf"^({ROMAN})(?=[.:)](?: |$)| [-–—] )")
def _numbered_heading(match: Match) -> str | None:
    after = _sides(match)[1]
    initial = len(match[1]) == 1 and (
        not after.startswith((".", ":", ")")) or (match[1] != "I" and short.starts_with_name(after[1:]))
    )
    initial = initial or (match[1] == "I" and precedes(match, r"\. ?[A-Z]\."))
    is_size = match[1].startswith(("L", "XL")) and len(after) < 2
    return None if initial or is_size else cardinal(str(roman_value(match[1]))).capitalize()
