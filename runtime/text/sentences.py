"""Where sentences end, decided with as little of the coming text as will do."""

from collections.abc import Callable, Iterator

import regex

from .characters import (
    BREAKS,
    CJK,
    FIRST_STYLE,
    PAUSE,
    PAUSE_DIGITS,
    QUOTE,
    SOUND_MARKS,
    TAG_MARKS,
    UNQUOTE,
    UNSPACED,
    has_words,
)
from .length import LETTER, load
from .lookahead import Lookahead
from .spell import ends_in_abbreviation

WIDE_STOPS = "。！？｡"
STOPS = WIDE_STOPS + ".．!?…।؟۔"
OPENERS, CLOSERS = "“‘「『（(《【\"'", "”’」』）)》】]»'"
MAX_MARKS = 24
# A sentence that will not end is cut after a clause, failing that between words, failing that anywhere.
CUT_AT_CLAUSE, CUT_AT_WORD, CUT_ANYWHERE = 600, 800, 3000

# In a hurry, a first sentence that reaches the one load is cut after its first clause of the other.
LONG_OPENING, SHORTEST_CLAUSE = 80 * LETTER, 12 * LETTER

BOUNDARIES = f"{BREAKS}{PAUSE}{QUOTE}{UNQUOTE}{chr(FIRST_STYLE)}-\U0010ffff"
BOUNDARY = regex.compile(f"[{BOUNDARIES}]")
WORDS = regex.compile(f"[^{STOPS}{BOUNDARIES}]+")
CLAUSE_END = regex.compile(
    r"(?:[，；：]|(?<=\p{Hiragana})、|(?<=\D)[,;:] |(?<=\d)[,;] (?=\D)|—)(?=[^”’」』）)—])"
)
CLAUSE_GAP = regex.compile(r"(?:.[，；、]|[^\d][,;:] )\D$")
WORD_GAP = regex.compile(rf"(?:[^\d.] [^\d ]|[{UNSPACED}]{{2}})$")
IS_CJK = regex.compile(f"[{CJK}]")
LIST_NUMBER = regex.compile(r"\s*(?:\d{1,3}|[A-Za-z]|[IVX]{2,4})\.")
SHORT_NUMBER = regex.compile(r"(?<![\d.,:])\d{1,2}\.$")
DOTTED_DATE = regex.compile(r"(?<!\d)\d{4}\.(?: \d\d?\.)?$")  # the start of Korean's 2031. 6. 10.
WHOLE_DOTTED_DATE = regex.compile(r"(?<!\d)\d{4}\.(?: \d\d?\.){2}$")
POSSIBLE_WORDS = (" and", " Lane", " 5")  # one of each kind that could follow an abbreviation
SOUNDS_TO_THE_END = f" {BREAKS}{TAG_MARKS}"
SOUND_NEXT = regex.compile(f"[ {BREAKS}]*[{SOUND_MARKS}]")


class Sentences:
    """Iterates over sentences, and between them the marks that end one and the seconds of each pause."""

    def __init__(
        self,
        text: Lookahead,
        is_held: Callable[[str], bool],
        sound_ahead: Callable[[], bool],
        ordinal_stops: Callable[[], bool],
        low_latency: bool,
    ) -> None:
        self._text = text
        self._is_held = is_held  # does this end in the middle of a word of the lexicon?
        self._sound_ahead = sound_ahead  # has a [laughter] or [breath] arrived that comes next?
        self._ordinal_stops = ordinal_stops  # as in German, "am 3. Mai"
        self._low_latency = low_latency
        self._opened = False  # has the block had an opening quote or bracket?
        self._quotes = 0  # straight ones, which look alike at both ends

    def __iter__(self) -> Iterator[str | float]:
        for part in self._parts():
            self._low_latency = self._low_latency and not (isinstance(part, str) and has_words(part))
            yield part

    def _parts(self) -> Iterator[str | float]:
        text, sentence = self._text, ""
        while char := text.peek():
            if char == PAUSE:
                yield from (sentence, int(text.take(1 + PAUSE_DIGITS)[1:]) / 1000)
                sentence = ""
            elif char in BREAKS:
                yield sentence + self._last_sounds()
                yield text.take() if text.arrived(BOUNDARY) else ""
                sentence, self._opened, self._quotes = "", False, 0
            elif BOUNDARY.match(char):
                changes = [text.take()]
                if sentence[-1:].isalnum():  # a stop just after a change of style belongs before it
                    while text.peek() >= chr(FIRST_STYLE) and len(changes) < MAX_MARKS:
                        changes.append(text.take())
                    sentence += text.take_while(STOPS + ",，", MAX_MARKS)
                yield from (sentence, *changes)
                sentence = ""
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
                most = 1 if self._low_latency else max(1, CUT_AT_CLAUSE - len(sentence))
                words = text.take(len(text.arrived(WORDS, most)))
                self._opened = self._opened or any(opener in words for opener in OPENERS)
                self._quotes += words.count('"')
                sentence += words
                if self._low_latency and (cut := _first_clause(sentence)):
                    yield sentence[:cut]
                    sentence = sentence[cut:]
        yield sentence

    def _take_ending(self) -> str:
        """A run of stops, and the quotes, brackets and tags that close with it."""
        if self._text.peek() == "。" and not self._opened:
            return self._text.take()
        ending = self._text.take_while(STOPS, MAX_MARKS)
        ending += self._text.take_while(CLOSERS + TAG_MARKS, MAX_MARKS)
        if self._text.peek() == '"' and (self._quotes % 2 or self._text.peek(1) == " "):
            self._quotes = 0
            ending += self._text.take() + self._text.take_while(CLOSERS + TAG_MARKS, MAX_MARKS)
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
        if LIST_NUMBER.fullmatch(sentence) or (SHORT_NUMBER.search(before) and self._ordinal_stops()):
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
        while len(word) < MAX_MARKS and (char := self._text.peek(len(word))) and not BOUNDARY.match(char):
            if word.strip() and (char == " " or _is_cjk(word[-1])):
                break
            word += char
        return " " + word.strip(" " + TAG_MARKS)

    def _last_sounds(self) -> str:
        """A sound goes with the sentence after it, but at the very end with the one before."""
        if not (self._sound_ahead() or self._text.arrived(SOUND_NEXT)):
            return ""
        count = 0
        while count < MAX_MARKS and (char := self._text.peek(count)) and char in SOUNDS_TO_THE_END:
            count += 1
        return "" if self._text.peek(count) else regex.sub(f"[{BREAKS}]", " ", self._text.take(count))


def _is_cjk(char: str) -> bool:
    return bool(IS_CJK.match(char))


def _first_clause(sentence: str) -> int:
    """Its length, once the sentence has proved long; else 0."""
    ends = [found.end() for found in CLAUSE_END.finditer(sentence)]
    if not ends or load(sentence) < LONG_OPENING:
        return 0
    return next((end for end in ends if load(sentence[:end]) >= SHORTEST_CLAUSE), 0)


def _overflows(sentence: str, coming: str) -> bool:
    if len(sentence) < CUT_AT_CLAUSE:
        return False
    joint = sentence[-3:] + coming
    return bool(
        CLAUSE_GAP.search(joint)
        or (len(sentence) >= CUT_AT_WORD and WORD_GAP.search(joint))
        or len(sentence) >= CUT_ANYWHERE
    )
