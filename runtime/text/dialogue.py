"""Where quoted speech begins and ends."""

from collections.abc import Iterator

import regex

from .lookahead import OBJECT, Lookahead
from .tokens import Break, Token

CLOSERS = {"“": '”"', '"': '"”', "‘": "’", "'": "'", "「": "」", "『": "』", "«": "»", "»": "«", "„": "“”"}
PLAIN = regex.compile(rf"""[^“”"‘’'「」『』«»„{OBJECT}.?!。]+""")
LONGEST_NAME = 40  # characters; a longer quotation is speech, whatever it holds
SPOKEN = ",.!?;…—，。！？、；～"
LEADS_IN = (":", "：", ",", "，")
SENTENCE_ENDS = ("", "。", "」")


def with_dialogue(text: Lookahead) -> Iterator[Token]:
    """The text, with True before each speech and False after it. A paragraph's end closes one."""
    closers, before, last = "", "", ""  # `last` is the last character that is no space
    while char := text.peek():
        part = text.take(len(text.arrived(PLAIN))) or text.take_token()
        if closers and (part in (Break.PARAGRAPH, Break.SCENE) or _closes(char, closers, before, text)):
            closers = ""
            yield from (part, False)
        elif not closers and char in CLOSERS and _opens(char, before, last, text):
            closers = CLOSERS[char]
            yield from (True, part)
        else:
            yield part
        words = part if isinstance(part, str) else OBJECT
        before, last = words[-1], "" if isinstance(part, Break) else words.rstrip()[-1:] or last


def _closes(char: str, closers: str, before: str, text: Lookahead, ahead: int = 0) -> bool:
    """An apostrophe does not: it stands within a word, or after a plural."""
    if char not in closers or char not in "’'":
        return char in closers
    after = text.peek(ahead)
    return not (after.isascii() and after.isalnum()) and not (before in "sn" and after == " ")


def _opens(opener: str, before: str, last: str, text: Lookahead) -> bool:
    """A name or a term in quotation marks is no speech: it has no punctuation, and nothing leads in to it."""
    if opener in "\"'‘" and ((before.isascii() and before.isalnum()) or text.peek() == " "):
        return False  # inches, or an apostrophe
    is_single = opener in "'‘"
    previous, is_speech = opener, last in LEADS_IN
    for at in range(10 * LONGEST_NAME):
        char = text.peek(at)
        if not char or isinstance(text.token(at), Break):
            return not is_single
        if _closes(char, CLOSERS[opener], previous, text, at + 1):
            is_japanese = opener == "「" and (last in SENTENCE_ENDS or text.peek(at + 1) in ("と", "っ"))
            return is_speech or is_japanese
        is_speech = is_speech or char in SPOKEN or at >= LONGEST_NAME
        if is_speech and (not is_single or text.peek().isupper()):  # 'tis and '90s have to be closed
            return True
        previous = char
    return False
