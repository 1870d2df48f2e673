"""Where sentences end, decided with as little of the coming text as will do."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import regex

from .characters import CJK, UNSPACED, has_words
from .length import LETTER, load
from .lookahead import OBJECT, Lookahead
from .normaliser.abbreviations import ends_in_abbreviation
from .spans import Span
from .tokens import SOUNDS, Break, Effect, Phrase, Style, Token

WIDE_STOPS = "。！？｡"
STOPS = WIDE_STOPS + ".．!?…।؟۔"
OPENERS, CLOSERS = "“‘「『（(《【\"'", "”’」』）)》】]»'"
MAX_MARKS = 24
# A sentence that will not end is cut after a clause, failing that between words, failing that anywhere.
CUT_AT_CLAUSE, CUT_AT_WORD, CUT_ANYWHERE = 600, 800, 3000

# In a hurry, a first sentence that reaches the one load is cut after its first clause of the other.
LONG_OPENING, SHORTEST_CLAUSE = 80 * LETTER, 12 * LETTER

WORDS = regex.compile(f"[^{STOPS}{OBJECT}]+")
TOKEN_NEXT = regex.compile(f" *{OBJECT}")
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
POSSIBLE_WORDS = (" and", " Lane", " 5", " 500")  # one of each kind that could follow an abbreviation
TWO_WORDS = regex.compile(rf"[^\s{CJK}\p{{P}}][^\W{CJK}]")


@dataclass
class Sentence:
    """The writer's words, with the phrases and effects among them."""

    text: str = ""
    spans: list[Span[Phrase | Effect]] = field(default_factory=list)

    def add(self, token: Token) -> None:
        words = token if isinstance(token, str) else token.written if isinstance(token, Phrase) else ""
        if self.ends_in_sound and TWO_WORDS.match(self.text[-1:] + words):
            self.text += " "
        if isinstance(token, Phrase | Effect):
            self.spans.append(Span(len(self.text), len(self.text) + len(words), token))
        self.text += words

    @property
    def ends_in_sound(self) -> bool:
        return any(_is_sound(value) and end == len(self.text) for _, end, value in self.spans[-3:])

    def split(self, cut: int) -> "tuple[Sentence, Sentence]":
        rest = [Span(start - cut, end - cut, value) for start, end, value in self.spans if start >= cut]
        return Sentence(self.text[:cut], self.spans[: len(self.spans) - len(rest)]), Sentence(
            self.text[cut:], rest
        )


class Sentences:
    """Iterates over sentences, and the tokens that stand between them."""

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

    def __iter__(self) -> Iterator[Sentence | Token]:
        for part in self._parts():
            self._low_latency = self._low_latency and not (
                isinstance(part, Sentence) and has_words(part.text)
            )
            yield part

    def _parts(self) -> Iterator[Sentence | Token]:
        text, sentence = self._text, Sentence()
        while char := text.peek():
            token = text.token()
            if not isinstance(token, str | Phrase | Effect):
                yield from self._end_at(token, sentence)
                sentence = Sentence()
            elif _overflows(sentence, char):
                yield sentence
                sentence = Sentence()
            elif char in STOPS:
                if self._ends(sentence, self._take_ending(sentence)) and not self._is_held(sentence.text):
                    yield self._with_last_sounds(sentence)
                    sentence = Sentence()
            else:
                most = 1 if self._low_latency else max(1, CUT_AT_CLAUSE - len(sentence.text))
                words = text.take(len(text.arrived(WORDS, most)))
                self._opened = self._opened or any(opener in words for opener in OPENERS)
                self._quotes += words.count('"')
                sentence.add(words or text.take_token())
                if self._low_latency and (cut := _first_clause(sentence)):
                    clause, sentence = sentence.split(cut)
                    yield clause
        yield sentence

    def _end_at(self, token: Token, sentence: Sentence) -> Iterator[Sentence | Token]:
        text = self._text
        marks = [text.take_token()]
        if isinstance(token, Break):
            self._opened, self._quotes = False, 0
            sentence = sentence if token is Break.FLUSH else self._with_last_sounds(sentence)
        elif not isinstance(token, float) and sentence.text[-1:].isalnum():
            while isinstance(text.token(), Style) and len(marks) < MAX_MARKS:
                marks.append(text.take_token())
            sentence.add(
                text.take_while(STOPS + ",，", MAX_MARKS)
            )  # just after a change of style, it belongs before
        yield from (sentence, *marks)

    def _take_ending(self, sentence: Sentence) -> str:
        """A run of stops, and the quotes, brackets and effects that close with it."""
        text, start = self._text, len(sentence.text)
        is_bare = text.peek() == "。" and not self._opened
        sentence.add(text.take() if is_bare else text.take_while(STOPS, MAX_MARKS))
        for _ in range(0 if is_bare else MAX_MARKS):
            if (token := text.token()) == '"' and (self._quotes % 2 or text.peek(1) == " "):
                self._quotes = 0
            elif not (isinstance(token, Effect) or token in tuple(CLOSERS)):
                break
            sentence.add(text.take_token())
        return sentence.text[start:]

    def _ends(self, sentence: Sentence, ending: str) -> bool:
        stops = ending.rstrip(CLOSERS + '"')
        quoted, before = stops != ending, sentence.text[: -len(ending)][-80:]
        if quoted and self._text.peek() in tuple("とっ，、,"):  # 「行く。」と言った
            return False
        if stops[-1] in WIDE_STOPS:
            return True
        if self._text.peek() != " " and not sentence.ends_in_sound:
            is_dot = stops[0] in ".．"
            return "…" not in stops and _is_cjk(self._text.peek()) and (not is_dot or _is_cjk(before[-1:]))
        if stops == "." and not self._is_full_stop(sentence.text, before + stops):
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
        for at in range(MAX_MARKS):
            token = self._text.token(at)
            if not token or not isinstance(token, str | Phrase | Effect):
                break
            if word.strip() and (token == " " or _is_cjk(word[-1])):
                break
            word += token if isinstance(token, str) else token.written if isinstance(token, Phrase) else ""
        return " " + word.strip()

    def _with_last_sounds(self, sentence: Sentence) -> Sentence:
        """A sound goes with the sentence after it, but at the very end with the one before."""
        text, count = self._text, 0
        near = text.arrived(TOKEN_NEXT)
        if not (self._sound_ahead() or (near and _is_sound(text.token(len(near) - 1)))):
            return sentence
        while count < MAX_MARKS and (
            text.token(count) == " " or isinstance(text.token(count), Break | Effect)
        ):
            count += 1
        if not text.peek(count):
            for _ in range(count):
                sentence.add(text.take_token())
        return sentence


def _is_sound(token: Token) -> bool:
    return isinstance(token, Effect) and token.name in SOUNDS


def _is_cjk(char: str) -> bool:
    return bool(IS_CJK.match(char))


def _first_clause(sentence: Sentence) -> int:
    """Its length, once the sentence has proved long; else 0."""
    text = sentence.text
    ends = [found.end() for found in CLAUSE_END.finditer(text)]
    if not ends or load(text) < LONG_OPENING:
        return 0
    free = (end for end in ends if not any(span.start < end < span.end for span in sentence.spans))
    return next((end for end in free if load(text[:end]) >= SHORTEST_CLAUSE), 0)


def _overflows(sentence: Sentence, coming: str) -> bool:
    length, joint = len(sentence.text), sentence.text[-3:] + coming
    return bool(
        (length >= CUT_AT_CLAUSE and CLAUSE_GAP.search(joint))
        or (length >= CUT_AT_WORD and WORD_GAP.search(joint))
        or length + len(sentence.spans) >= CUT_ANYWHERE
    )
