"""Where sentences end, decided with as little of the coming text as will do."""

from collections.abc import Callable, Iterator

import regex

from .characters import BLOCK, CJK, PAUSE, PAUSE_DIGITS, SOUND_MARKS, TAG_MARKS, UNSPACED
from .lookahead import Lookahead
from .spell import ends_in_abbreviation

WIDE_STOPS = "。！？｡"
STOPS = WIDE_STOPS + ".．!?…।؟۔"
OPENERS, CLOSERS = "“‘「『（(《【\"'", "”’」』）)》】]»'"
MOST_MARKS = 24
# A sentence that will not end is cut after a clause, failing that between words, failing that anywhere.
CUT_AT_CLAUSE, CUT_AT_WORD, CUT_ANYWHERE = 600, 800, 3000

WORDS = regex.compile(f"[^{STOPS}{BLOCK}{PAUSE}]+")
CLAUSE_GAP = regex.compile(r"(?:.[，；、]|[^\d][,;:] )\D$")
WORD_GAP = regex.compile(rf"(?:[^\d.] [^\d ]|[{UNSPACED}]{{2}})$")
IS_CJK = regex.compile(f"[{CJK}]")
LIST_NUMBER = regex.compile(r"\s*(?:\d{1,3}|[A-Za-z]|[IVX]{2,4})\.")
SHORT_NUMBER = regex.compile(r"(?<![\d.,:])\d{1,2}\.$")
DOTTED_DATE = regex.compile(r"(?<!\d)\d{4}\.(?: \d\d?\.)?$")  # the start of Korean's 2031. 6. 10.
WHOLE_DOTTED_DATE = regex.compile(r"(?<!\d)\d{4}\.(?: \d\d?\.){2}$")
POSSIBLE_WORDS = (" and", " Lane", " 5")  # one of each kind that could follow an abbreviation
SOUNDS_TO_THE_END = f" {BLOCK}{TAG_MARKS}"
SOUND_NEXT = regex.compile(f"[ {BLOCK}]*[{SOUND_MARKS}]")


class Sentences:
    """Iterates over sentences, and the seconds of each pause between them."""

    def __init__(
        self,
        text: Lookahead,
        is_held: Callable[[str], bool],
        sound_ahead: Callable[[], bool],
        ordinal_stops: bool,
    ) -> None:
        self._text = text
        self._is_held = is_held  # does this end in the middle of a word of the lexicon?
        self._sound_ahead = sound_ahead  # has a [laughter] or [breath] arrived that comes next?
        self._ordinal_stops = ordinal_stops  # as in German, "am 3. Mai"
        self._opened = False  # has the block had an opening quote or bracket?
        self._quotes = 0  # straight ones, which look alike at both ends

    def __iter__(self) -> Iterator[str | float]:
        text, sentence = self._text, ""
        while char := text.peek():
            if char in (BLOCK, PAUSE):
                yield sentence + (self._last_sounds() if char == BLOCK else "")
                sentence = ""
                if text.take() == PAUSE:
                    yield int(text.take(PAUSE_DIGITS)) / 1000
                else:
                    self._opened, self._quotes = False, 0
            elif _overflows(sentence, char):
                yield sentence
                sentence = ""
            elif char in STOPS:
                ending = self._take_ending()
                sentence += ending
                if self._ends(sentence, ending) and not self._is_held(sentence):
                    yield sentence + self._last_sounds()
                    sentence = ""
            else:
                words = text.take(len(text.arrived(WORDS, max(1, CUT_AT_CLAUSE - len(sentence)))))
                self._opened = self._opened or any(opener in words for opener in OPENERS)
                self._quotes += words.count('"')
                sentence += words
        yield sentence

    def _take_ending(self) -> str:
        """A run of stops, and the quotes, brackets and tags that close with it."""
        if self._text.peek() == "。" and not self._opened:
            return self._text.take()
        ending = self._text.take_while(STOPS, MOST_MARKS)
        ending += self._text.take_while(CLOSERS + TAG_MARKS, MOST_MARKS)
        if self._text.peek() == '"' and (self._quotes % 2 or self._text.peek(1) == " "):
            self._quotes = 0
            ending += self._text.take() + self._text.take_while(CLOSERS + TAG_MARKS, MOST_MARKS)
        return ending

    def _ends(self, sentence: str, ending: str) -> bool:
        stops = ending.rstrip(CLOSERS + TAG_MARKS + '"')
        quoted = bool(ending[len(stops) :].strip(TAG_MARKS))
        before = sentence[: -len(ending)][-80:]
        if quoted and self._text.peek() in tuple("とっ，、,"):  # 「行く。」と言った
            return False
        if stops[-1] in WIDE_STOPS:
            return True
        if self._text.peek() != " " and ending[-1] not in SOUND_MARKS:
            is_dot = stops[0] in ".．"
            return "…" not in stops and _is_cjk(self._text.peek()) and (not is_dot or _is_cjk(before[-1:]))
        if stops == "." and not self._is_full_stop(sentence, before + stops):
            return False
        if quoted or stops.endswith(("..", "…")):  # "Stop!" he said.
            return not self._next_word().strip()[:1].islower()
        return True

    def _is_full_stop(self, sentence: str, before: str) -> bool:
        if LIST_NUMBER.fullmatch(sentence) or (self._ordinal_stops and SHORT_NUMBER.search(before)):
            return False
        if DOTTED_DATE.search(before) and self._next_word()[1:2].isdigit():
            return False
        if WHOLE_DOTTED_DATE.search(before) and _is_cjk(self._next_word()[1:2]):
            return False
        if any(ends_in_abbreviation(before, word) for word in POSSIBLE_WORDS):
            return not ends_in_abbreviation(before, self._next_word())
        return True

    def _next_word(self) -> str:
        word = ""
        while len(word) < MOST_MARKS and (char := self._text.peek(len(word))) not in ("", BLOCK, PAUSE):
            if word.strip() and (char == " " or _is_cjk(word[-1])):
                break
            word += char
        return " " + word.strip(" " + TAG_MARKS)

    def _last_sounds(self) -> str:
        """A sound goes with the sentence after it, but at the very end with the one before."""
        if not (self._sound_ahead() or self._text.arrived(SOUND_NEXT)):
            return ""
        count = 0
        while count < MOST_MARKS and (char := self._text.peek(count)) and char in SOUNDS_TO_THE_END:
            count += 1
        return "" if self._text.peek(count) else self._text.take(count).replace(BLOCK, " ")


def _is_cjk(char: str) -> bool:
    return bool(IS_CJK.match(char))


def _overflows(sentence: str, coming: str) -> bool:
    if len(sentence) < CUT_AT_CLAUSE:
        return False
    joint = sentence[-3:] + coming
    return bool(
        CLAUSE_GAP.search(joint)
        or (len(sentence) >= CUT_AT_WORD and WORD_GAP.search(joint))
        or len(sentence) >= CUT_ANYWHERE
    )
