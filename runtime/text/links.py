"""Links and e-mail addresses, said the short way."""

from collections.abc import Callable

import regex

from .spans import Aligned

DOT_AND_AT = {
    "en": (" dot ", " at "),
    "zh": ("点", " at "),
    "yue": ("點", " at "),
    "ja": ("ドット", "アット"),
    "ko": (" 닷 ", " 골뱅이 "),
}
# With no scheme or www, only these endings tell a site from a file name or a missing space.
ENDINGS = "com|org|net|edu|gov|info|io|ai|dev|app|co|cn|hk|tw|jp|kr|uk|de|fr|eu|au|ca|tv"
NAME = r"[A-Za-z\d-]++"
HOST = rf"{NAME}(?:\.{NAME})*+"
PATH_CHARACTER = r"[\w~%/?#=&+@$*!:;.'-]|,(?![A-Za-z])|\([\w%-]*+\)"
PATH = rf"(?::\d++)?(?:(?:/|[?#](?=\w))(?:{PATH_CHARACTER})*(?<![?!:;,.']))?"
LINK = regex.compile(
    rf"(?<![A-Za-z\d])(?:(?i:https?|ftp|wss?)://(?:[\w.:%-]++@)?(?P<host>{HOST}){PATH}"
    rf"|(?<![\w+-]|\w\.)(?:(?:mailto:)?(?P<user>\w[\w.+-]*+)@(?P<host>{NAME}\.{HOST})"
    rf"|(?P<host>(?i:www)\.{HOST}|(?:{NAME}\.)+(?:{ENDINGS})(?![\w-]|\.[a-z])){PATH}))",
    regex.A,
)
WWW = regex.compile(r"^www\.(?=.*\.)", regex.I)


def say_links(text: Aligned, language: str, keep: Callable[[str], bool]) -> Aligned:
    """A link as its site's name, and an address in full. Other languages are left to say their own dots."""
    dot, at = DOT_AND_AT.get(language, (".", "@"))

    def say(link: regex.Match[str]) -> str:
        if keep(link[0]):
            return link[0]
        host = WWW.sub("", link["host"])
        if host.replace(".", "").isdigit():  # an IP address is spelled as a number
            return host
        user = link["user"].replace("_", " ").replace("+", " + ") + at if link["user"] else ""
        return (user + host).replace("-", " ").replace(".", dot)

    return text.sub(LINK, say)
