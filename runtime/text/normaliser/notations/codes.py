"""Figures that name rather than count: addresses, telephone numbers, versions and identifiers."""

from ..classes import Code, Series, Word
from ..tagger import Context, notation


@notation(r"(?<![\w*#)])(?=\d{0,12}[*#])([\d*#]{1,20})(?![\w*#]){key}")
def keys(at: Context, keys: str) -> Code | None:
    """A telephone's."""
    return Code(keys, "phone") if at.cued("keys") and not at.shape(r"\d+\*\d+") else None


@notation(r"(?<![\w.+])(\d{1,3}(?:\.\d{1,3}){3})(?!\.?\d)")
def _ip_address(at: Context, address: str) -> Code | None:
    is_one = max(map(int, address.split("."))) < 256 and not at.cued("version")
    return Code(address, "address") if is_one else None


@notation(r":(?=\d{1,5}\b)")
def _port(at: Context) -> Word | None:
    return Word("port") if isinstance(at.previous(), Code) else None


@notation(r"(?<![\w.+])(?<!\d-){phone}(?![-.]?\d|,\d{3}\b)")
def _telephone_or_card(at: Context) -> Code | None:
    return None if at.cued("not_phone") else Code(at.written, "phone")


@notation(r"\b(?:[vV](?=\d{1,4}\.\d)|v(?=\d\d?\b)|[vV]er\. ?(?=\d))")
def _version_mark(at: Context) -> Word:
    return Word("nothing" if at.cued("says_version") else "version")


@notation(r"{start}\d+(?:\.\d+)*(?:\.\d+|\.x\b)")
def _version(at: Context) -> Series | None:
    parts = at.written.split(".")
    is_one = len(parts) > 2 or parts[1] == "x" or at.cued("version", "section")
    return Series(tuple(parts), "point") if is_one else None


@notation(
    r"(?<![\w$€£¥₩])(?<!\d[-.,])(?=[A-Za-z-]{0,12}\d)[A-Za-z\d]{1,32}(?:-[A-Z\d]{1,32}|(?<=\d) \d{3,6}){0,8}"
    r"(?![\w%°]|[.:/]\d|,\d{3}(?!\d))"
)
def _identifier(at: Context) -> Code | None:
    if sum(map(str.isdecimal, at.written)) < 3 or at.cued("not_code", "equation"):
        return None
    return Code(at.written, style) if (style := at.cued("code", "phone", "place")) else None


@notation(r"(?<![\d.,])(?<!\d-)\d{1,32}(?:-\d{1,32}){2,}(?!\.?\d)")
def _hyphenated(at: Context) -> Series | None:
    return None if at.cued("equation") else Series(tuple(at.written.split("-")), "hyphen")


ALL = (_ip_address, _port, _telephone_or_card, _version_mark, _version, _identifier, _hyphenated)
