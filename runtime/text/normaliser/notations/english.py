"""English abbreviations."""

from .. import abbreviations as short
from ..locales import any_of
from ..tagger import Context, notation

COMPASS = {"N": "north", "S": "south", "E": "east", "W": "west"}


def _cased_like(written: str, words: str) -> str:
    return words[0].upper() + words[1:] if written[0].isupper() else words


@notation(r"(?<![A-Za-z])([NS][EW]|[NSEW])\b(?:(?<=\d .)\.)?")
def _compass_point(at: Context, letters: str) -> str | None:
    words = "".join(COMPASS[letter] for letter in letters)
    return {"address": words.capitalize(), "bearing": words}.get(at.cued("address", "bearing"))


@notation(rf"\b({any_of([*short.TITLES, *short.STREETS])})\b(?!['’-])(\.?)")
def _title_or_street(at: Context, word: str, stop: str) -> str | None:
    before, after = at.sides
    if word in short.STREETS and (short.is_street(before, after) or at.cued("street")):
        return short.STREETS[word]
    needs_no_stop = word in ("Ms", "St", "Mt", "Sgt", "Mme", "Mlle")
    is_title = word in short.TITLES and short.starts_with_name(after) and (stop or needs_no_stop)
    return short.TITLES[word] if is_title or word in ("Mr", "Mrs", "Dr", "Prof") else None


@notation(rf"(?<![\w.'’/])((?ai:{any_of(short.LABELS)}))\.? ?(?=#?\d)")
def _label(at: Context, word: str) -> str | None:
    return None if at.cued("not_label") else _cased_like(word, short.LABELS[word.lower()])


@notation(rf"(?<![\w.\\])(?<!(?<!\w)/)((?ai:{any_of([*short.LINKS, *short.WORDS])}))(?![\w'’]|[./]\w)\.?")
def _word(at: Context, word: str) -> str | None:
    words = short.LINKS.get(word.lower()) or short.WORDS[word.lower()]
    return None if at.cued("not_abbreviation") else _cased_like(word, words)


@notation(rf"\b((?ai:{any_of([*short.WEEKDAYS, *short.MONTHS])}))\b(?!['’])\.?")
def _weekday_or_month(at: Context, word: str) -> str | None:
    is_one = (word.istitle() and at.cued("calendar")) or at.cued("calendar_in_any_case")
    return (short.WEEKDAYS | short.MONTHS)[word.title()] if is_one else None


@notation(rf"(?<=[a-z][, ])(?: ?)({any_of(short.STATES)})\b(?![-'’&/])")
def _state(at: Context, code: str) -> str | None:
    is_one = at.cued("state") or at.before(any_of(short.TOWNS.get(code, "").split()) + ",")
    return at.written.replace(code, short.STATES[code]) if is_one else None


ALL = (_compass_point, _title_or_street, _label, _word, _weekday_or_month, _state)
