"""English that espeak misreads, respelled: words in capitals, the letter A, hums, drawls and stammers."""

import re

from ..text.normaliser.locales import locale
from ..text.normaliser.tagger import Context, Notation, notation, tag
from ..text.spans import Aligned, Span
from .exact import CLOSE, exact
from .heteronyms import with_s

NOISES = {
    "m+-?h+m+": "əmhˈʌm",
    "s+h+": "ʃːː",
    "m{3,}|(?-i:Mm)": "ˈʌmː",
    "(?!(?-i:HM)\\b)h+m+": "hˈʌmː",
    "br{2,}": "bˈɜːɹ",
    "gr{2,}": "ɡˈɜːɹ",
    "z{3,}": "zːː",
    "pf{2,}t?": "pfːt",
    "p+s{2,}t": "psːt",
}
START, END = r"(?<![\w'’])", r"(?![\w'’])"
INITIALS = "(?:UK|EU|UN|HR|PR|AI|QA)"
NO_STAMMER = "d-day|t-test|t-top|b-ball|c-cl|s-series|v-valve|f-func|p-p[ah]|l-l[ey][su]|k-k"
CAPITALS = "(?-i:[A-Z]{2,})"


@notation(rf"(?i){START}(?!{NO_STAMMER})([b-df-hj-np-tv-z]{{1,3}})-(?:\1-){{0,5}}(?=\1[a-z])")
def _stammer(at: Context, sound: str) -> str:
    return ""


@notation(rf"(?i){START}(?:{'|'.join(f'({pattern})' for pattern in NOISES)}){END}")
def _noise(at: Context, *groups: str) -> str | None:
    if at.written.lower() == "ssh" or (at.written.lower() == "sh" and not at.after("!")):
        return None
    return exact(next(sounds for sounds, group in zip(NOISES.values(), groups, strict=True) if group))


@notation(r"\b(?![ivx]+\b)(?=[A-Za-z]{0,20}?([a-z])\1\1)[A-Za-z]{4,24}\b")
def _drawl(at: Context, letter: str) -> str:
    """Sooo, goood, pleeease, yesss."""
    word = re.sub(r"([lf]|[oe](?=[oe]{2,}[b-df-hj-np-tv-z](?!e)))\1{2,}", r"\1\1", at.written)
    return re.sub(r"(?<=.)([a-z])\1{2,}", r"\1", word)


@notation(rf"{START}(?:IT|US)(?!\w)")
def _pronoun_or_initials(at: Context) -> str | None:
    """Among other capitals these are the pronouns, unless they stand where a name does."""
    shouted = at.before(f"{CAPITALS},? ") or at.after(f"(?:['’][A-Z]+)?,? {CAPITALS}")
    named = at.before("(?:the|an?|our|your|my) ") or (at.written == "US" and not at.before(r"\w+ "))
    listed = at.after(f"(?:,| and| or) {INITIALS}") or at.before(f"{INITIALS}(?:,| and| or) ")
    return at.written.lower() if shouted and not (named or listed) else None


@notation(rf"{START}(?=[A-Z]{{2}})(?i:{{short_words}})(?<![a-z])s?\b")
def _short_word(at: Context) -> str:
    """espeak spells out most capitals of three letters or fewer."""
    return at.written.lower()


@notation(rf"{START}(?=[A-Z]{{3}}\b|[A-Z]{{3}}s\b)([A-Z]{{3}})(s?)")
def _initials(at: Context, letters: str, ending: str) -> str | None:
    """And it takes a few for words."""
    names = dict(pair.split(":") for pair in at.locale.lists["initials"])
    is_shouted = letters == "WHO" and (
        at.after(f" {CAPITALS}") or not at.before(r"\w+ ") or at.before(f"{CAPITALS} ")
    )
    if letters not in names or is_shouted:
        return None
    return exact(with_s(names[letters]) if ending else names[letters])


@notation(rf"{START}(?<!\w\.)A(?= )")
def _letter_a(at: Context) -> str | None:
    """A capital A is the article only where any word would have a capital."""
    inside = at.before(r"(?-i:\w*[a-z]|[A-Z]),? |[&+=] ?")
    titled = at.after(" (?-i:[A-Z][A-Za-z]+)") and not at.before("{small} ")
    no_noun = at.after(
        " (?:(?:is|was|has|and|or|to|equals|versus|(?:plus|minus) [a-z])(?!-)|(?:{small} ){1,4}(?-i:[A-Z]))"
    )
    return exact("ˈeɪ") if no_noun or (inside and not titled) else None


@notation(rf"(?<=(.){CLOSE})['’]s\b")
def _possessive(at: Context, last: str) -> str:
    """After exact sounds, espeak would take it for the letter."""
    return exact(with_s(last)[1:].replace("ɪ", "ᵻ"))


NOTATIONS = (
    *(_stammer, Notation(rf"{START}I-(?=I\b)", lambda at: "I, "), _noise, _drawl),
    *(_pronoun_or_initials, _short_word, _initials, _letter_a, _possessive),
)


def respelled(text: Aligned) -> Aligned:
    return text.replaced(
        Span(at.start, at.end, new) for at, new in tag(text.text, NOTATIONS, locale("en", "en"))
    )
