"""English abbreviations: what they stand for, and whether the full stop after one also ends the sentence."""

import re

from .locales import any_of, locale

ENGLISH = locale("en", "en")
TITLES, STREETS, LABELS, LINKS, WORDS, MONTHS, WEEKDAYS, STATES, TOWNS = (
    ENGLISH.abbreviations[name]
    for name in ("titles", "streets", "labels", "links", "endings", "months", "weekdays", "states", "towns")
)
_MEASURES = "ft oz lb lbs tsp tbsp hr hrs min mins sec secs yr yrs mo gal qt pt yd mi sq cu fl al co"
_KNOWN = {
    short.lower() for short in (*TITLES, *STREETS, *LABELS, *MONTHS, *WEEKDAYS, *WORDS, *_MEASURES.split())
} - {"no", "c", "b", "d", "r", "art", "fig", "max", "may", "sat", "sun", "chap", "wed"}

_OPENER = any_of(ENGLISH.lists["openers"])  # capitalised, these open a sentence rather than name somebody
_NAMED = re.compile(rf"\b(?:(?!{_OPENER}\b)[A-Z][\w'’]*|\d+(?:st|nd|rd|th)) \Z")
_SURELY_A_STREET = re.compile(
    r"(?:\b\d+[A-Z]? (?:[A-Z][\w.]* ){1,3}|\d(?:st|nd|rd|th) |\b(?:on|onto|down|along|off) (?:[A-Z]\w+ ){1,2}"
    r"|\b(?:Main|High|Wall|Market|Broad|Oak|Elm|Maple|Pine|Baker|Downing|Oxford) )\Z"
)
_LETTERED = re.compile(
    r"(?i)\b(?:plan|room|vitamin|option|grade|gate|type|section|class|group|block|building|appendix|exhibit|row"
    r"|hall|point|letter|size|answer|is|was|an?|or|model|series|terminal|war)\s\Z|\d ?°?\Z"
)
_AFTER_CLOCK = re.compile(
    r" ?(?:[A-Z]{1,2}[SDM]?T\b|UTC|Eastern|Central|Pacific|[A-Z][a-z]{2,5}(?<!To)(?<!Yester)day)"
)


def starts_with_name(after: str) -> bool:
    return bool(ENGLISH.compile(" ?{name}").match(after))


def is_street(before: str, after: str) -> bool:
    """Whether the St or Dr between `before` and `after` ends a street's name, not starts a person's."""
    if starts_with_name(after):
        return bool(_SURELY_A_STREET.search(before))
    return bool(_NAMED.search(before))


def ends_in_abbreviation(before: str, after: str) -> bool:
    """Whether the full stop that ends `before` is only an abbreviation's, so that the sentence goes on."""
    tail = before[-64:]
    found = re.search(r"(?<![A-Za-z'’])((?:[A-Za-z]{1,2}\.){0,5}[A-Za-z]+)\.\Z", tail)
    if not found:
        return False
    word, earlier, following = found[1], tail[: found.start()], after.lstrip()[:24]
    short = word.lower()
    if short in LINKS or (short == "v" and starts_with_name(following)):
        return True
    if word in TITLES and not (word in STREETS and is_street(earlier, following)):
        return word in ("Mr", "Mrs", "Ms", "Dr") or not re.match(rf"{_OPENER}\b(?!\.)", following)
    if re.match(r"[#$€£]?\d", following) and (short in LABELS or word in MONTHS or word in WEEKDAYS):
        if short in ("c", "b", "d", "r"):  # before a year
            is_label = word == "c" or (word == short and earlier.rstrip()[-1:] in tuple("(,;"))
            return is_label and bool(re.match(r"\d{3}", following))
        return word != "May" and not (word == "no" and ENGLISH.compile(r"\b{refusal}\Z").search(earlier))
    if short == "no" and re.match(r"(?:is|was)\b", following):
        return True  # order no. is 5521
    if word == "s" and earlier[-1:].isdigit() and re.match(r"\d\d?(?:d\b|$)", following):
        return True  # shillings and pence
    if word == "in" and re.search(r"\d ?\Z", earlier):
        return following[:1].islower()
    dotted, initial = "." in word, len(word) == 1 and word.isupper()
    if not following[:1].isupper():
        return bool(following) and (dotted or initial or short in _KNOWN or word in WEEKDAYS)
    if short in ("a.m", "p.m"):
        return bool(_AFTER_CLOCK.match(following))
    if initial:
        return word != "I" and starts_with_name(following) and not _LETTERED.search(earlier)
    if word in WEEKDAYS:
        return following[:3] in MONTHS
    if word in STREETS:
        return bool(re.match(r"(?:[NS][EW]|Apt|Suite|Ste|Unit)\b", following))
    return dotted and word[0].isupper() and starts_with_name(following)
