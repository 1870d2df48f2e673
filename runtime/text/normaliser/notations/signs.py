"""Dashes, operators and other symbols. What most of them mean is all in their cues."""

from ..classes import Word
from ..tagger import Context, Notation, notation


def _one_of(pattern: str, *names: str) -> Notation[Word]:
    return Notation(pattern, lambda at: Word(name) if (name := at.cued(*names)) else None)


@notation(r"(?! -\S)(?: ?(?:——|{dash}) ?)")
def _joint(at: Context) -> Word | None:
    """A dash from anything that has a class to a figure spans a range."""
    if at.cued("subtract", "not_range"):
        return None
    from_a_class = not isinstance(at.previous(), Word | str | None) and at.after(r"[-−'’]?{currency}?\d")
    return Word(name) if (name := at.cued("space", "hyphen", "to") or "to" * bool(from_a_class)) else None


@notation(r"(?<=[\w)])\^([-−]?)({number}|[a-z]\b)")
def _power(at: Context, sign: str, exponent: str) -> Word:
    return Word("power", (at.locale.words["minus"] * bool(sign) + exponent,))


@notation(r"(?:\b(?:No|NO|no)\. ?|[#№] ?)(\d{1,9}){end}")
def _numbered(at: Context, figures: str) -> Word | None:
    return Word("numbered", (figures,)) if at.cued("numbered") else None


@notation(r"(?![<>=+]){symbols}|(?<![<>=+])(?:{symbols}|\+\+)(?![<>=+])")
def _symbol(at: Context) -> str | None:
    """A row of these is a decoration, and < or > may be a bracket."""
    if at.cued("not_symbol"):
        return None
    space, signs = at.locale.words["around"], at.written if at.written == "++" else [at.written]
    return " ".join(space + at.locale.symbols[sign] + space for sign in signs)


sign = _one_of("[-−–~〜]", "subtract", "about", "below_zero", "minus", "nothing")
ALL = (
    *(_joint, sign, _power, _numbered),
    _one_of(" ?[xX×*] ?", "by", "times"),
    _one_of("[xX×]", "fold"),
    _one_of("/", "divided_by", "slash", "each"),
    _one_of(" ?[>›»] ?", "pause"),
    _one_of(r" ?\+ ?", "add"),
    _one_of(r"\+", "plus"),
    _one_of(r" ?\b(?:vs|VS|Vs)\b\.? ?", "against"),
    _symbol,
)
