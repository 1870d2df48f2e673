"""English that espeak misreads, respelled: words in capitals, the letter A, hums, drawls and stammers."""

import re

from ..text.spell.rules import Match, Rules, any_of, follows, precedes
from ..text.spell.tables import word_list
from .exact import CLOSE, exact

respell: Rules[[]] = Rules()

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
_WORD_START, _WORD_END = r"(?<![\w'’])", r"(?![\w'’])"
_INITIALS = "(?:UK|EU|UN|HR|PR|AI|QA)"
_DIGIT = any_of(word_list("en.small")[:10])
_NO_STAMMER = "d-day|t-test|t-top|b-ball|c-cl|s-series|v-valve|f-func|p-p[ah]|l-l[ey][su]|k-k"


@respell.on(rf"(?i){_WORD_START}(?!{_NO_STAMMER})([b-df-hj-np-tv-z]{{1,3}})-(?:\1-){{0,5}}(\1[a-z]+)")
def _stammer(match: Match) -> str:
    return match[2]


respell.replace(rf"{_WORD_START}I-(?=I\b)", "I, ")


@respell.on(rf"(?i){_WORD_START}(?:{'|'.join(f'({pattern})' for pattern in NOISES)}){_WORD_END}")
def _noise(match: Match) -> str | None:
    if match[0].lower() == "ssh" or (match[0].lower() == "sh" and not precedes(match, "!")):
        return None
    return exact(list(NOISES.values())[(match.lastindex or 1) - 1])


@respell.on(r"\b(?![ivx]+\b)[A-Za-z]{4,24}\b")
def _drawl(match: Match) -> str:
    """Sooo, goood, pleeease, yesss."""
    word = re.sub(r"([lf]|[oe](?=[oe]{2,}[b-df-hj-np-tv-z](?!e)))\1{2,}", r"\1\1", match[0])
    return re.sub(r"(?<=.)([a-z])\1{2,}", r"\1", word)


@respell.on(rf"{_WORD_START}(?:IT|US)(?!\w)")
def _pronoun_or_initials(match: Match) -> str | None:
    """Among other capitals these are the pronouns, unless they stand where a name does."""
    shouted = follows(match, r"(?-i:\b[A-Z]{2,}),? ") or precedes(
        match, r"(?:['’][A-Z]+)?,? (?-i:[A-Z]{2,}\b)"
    )
    named = follows(match, r"\b(?:the|an?|our|your|my) ") or (match[0] == "US" and not follows(match, r"\w "))
    listed = precedes(match, rf"(?:,| and| or) {_INITIALS}\b") or follows(
        match, rf"\b{_INITIALS}(?:,| and| or) "
    )
    return match[0].lower() if shouted and not (named or listed) else None


@respell.on(rf"{_WORD_START}{any_of(word.upper() for word in word_list('en.short_words'))}s?\b")
def _short_word(match: Match) -> str:
    """espeak spells out any capitals of three letters or fewer."""
    return match[0].lower()


@respell.on(rf"{_WORD_START}(?<!\w\.)A(?= )")
def _letter_a(match: Match) -> str | None:
    """A capital A is the article only where any word would have a capital."""
    inside = follows(match, r"(?-i:[a-z]|\b[A-Z]),? |[&+=] ?")
    titled = precedes(match, r" (?-i:[A-Z][A-Za-z])") and not follows(match, rf"\b{_DIGIT} ")
    no_noun = precedes(
        match,
        rf" (?:(?:is|was|has|and|or|to|equals|versus|(?:plus|minus) [a-z])\b(?!-)"
        rf"|(?:{_DIGIT} ){{1,4}}(?-i:[A-Z])\b)",
    )
    return exact("ˈeɪ") if no_noun or (inside and not titled) else None


@respell.on(rf"(?<=(.)){CLOSE}['’]s\b")
def _possessive(match: Match) -> str:
    """After exact sounds, espeak would take it for the letter."""
    last = match[1]
    return CLOSE + exact("ᵻz" if last in "szʃʒ" else "s" if last in "ptkfθ" else "z")
