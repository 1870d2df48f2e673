"""English abbreviations: what they stand for, and whether the full stop after one also ends the sentence."""

import re

from .tables import word_list


def _pairs(text: str) -> dict[str, str]:
    return {short: full for short, _, full in (pair.strip().partition(" ") for pair in text.split(","))}


TITLES = _pairs(  # these come before a name
    """Mr Mister, Mrs Missus, Ms Miz, Messrs Messieurs, Dr Doctor, Drs Doctors, Prof Professor, Rev Reverend,
    Fr Father, Hon Honorable, Pres President, Gov Governor, Sen Senator, Rep Representative, Gen General,
    Col Colonel, Maj Major, Capt Captain, Lt Lieutenant, Sgt Sergeant, Cpl Corporal, Pvt Private, Adm Admiral,
    Cmdr Commander, Det Detective, Supt Superintendent, St Saint, Mt Mount, Ft Fort,
    Mme Madame, Mmes Mesdames, Mlle Mademoiselle, Msgr Monsignor, Revd Reverend,
    Lieut Lieutenant, Insp Inspector, Brig Brigadier, Wm William, Chas Charles, Thos Thomas"""
)
STREETS = _pairs(  # these come after one
    """St Street, Dr Drive, Ave Avenue, Blvd Boulevard, Rd Road, Ln Lane, Ct Court, Pl Place, Sq Square,
    Hwy Highway, Pkwy Parkway, Cir Circle, Ter Terrace"""
)
LABELS = _pairs(  # these come before a number
    """no number, nos numbers, p page, pp pages, pg page, vol volume, vols volumes, ch chapter, chap chapter,
    fig figure, figs figures, sec section, art article, para paragraph, eq equation, ep episode, op opus,
    apt apartment, ste suite, rm room, fl floor, ext extension, tel telephone, ref reference, ver version,
    rte route, hwy highway, est established, ca circa, max maximum, min minimum"""
)
MONTHS = _pairs(
    """Jan January, Feb February, Mar March, Apr April, May May, Jun June, Jul July, Aug August,
    Sep September, Sept September, Oct October, Nov November, Dec December"""
)
WEEKDAYS = _pairs(
    """Mon Monday, Tue Tuesday, Tues Tuesday, Wed Wednesday, Thu Thursday, Thur Thursday, Thurs Thursday,
    Fri Friday, Sat Saturday, Sun Sunday"""
)
LINKS = _pairs(  # something always follows these
    "e.g for example, i.e that is, vs versus, cf compare, viz namely, approx approximately, incl including, "
    "excl excluding, esp especially, a.k.a also known as, attn attention"
)
WORDS = _pairs(  # these may end a sentence
    """etc et cetera, jr junior, sr senior, inc incorporated, ltd limited, corp corporation, bros brothers,
    dept department, univ university, assn association, govt government, misc miscellaneous, bldg building,
    appt appointment, avg average, qty quantity, acct account, asst assistant, mgr manager,
    intl international, esq esquire, ibid ibidem"""
)
_MEASURES = "ft oz lb lbs tsp tbsp hr hrs min mins sec secs yr yrs mo gal qt pt yd mi sq cu fl al co"
_KNOWN = {
    short.lower() for short in (*TITLES, *STREETS, *LABELS, *MONTHS, *WEEKDAYS, *WORDS, *_MEASURES.split())
} - {"no", "art", "fig", "max", "may", "sat", "sun", "chap", "wed"}

# Capitalised, these open a sentence rather than name somebody.
OPENERS = word_list("en.openers")
REFUSAL = (
    r"\b(?:said|says?|answered|replied|voted|or|oh|answer (?:is|was)),? "  # before a "no" that is no number
)
_OPENER = f"(?:{'|'.join(OPENERS)})"
_NAME = re.compile(rf" ?(?:[A-Z]\.|(?!{_OPENER}\b|Don['’]t)[A-ZÀ-Þ])")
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
    return bool(_NAME.match(after))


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
        return word != "May" and not (word == "no" and re.search(rf"{REFUSAL}\Z", earlier))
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
