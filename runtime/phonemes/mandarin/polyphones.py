"""The reading of each character of a sentence: the phrase dictionary's, or where that is silent a model's."""

import functools
from collections import defaultdict
from collections.abc import Iterator

import regex

from ..context import Evidence, model
from .dictionary import LONGEST, dictionary, library
from .network import Array, network

HAN = regex.compile(r"\p{Han}")
# The network has only seen encyclopaedia prose, so it counts for less in anything like speech.
TALK = regex.compile("[我你您咱吧吗呢啊呀请别？！]|^.{0,14}$")
CLAUSE_END = regex.compile(r"\W")
ASPECTS = tuple("了着过得")
WINDOW = 6  # characters on each side that tell the topic
FLOOR = -8.0  # of the network's log-odds, so that it can be overruled where it is sure and wrong


class Polyphones:
    """One sentence, in simplified characters."""

    def __init__(self, text: str) -> None:
        self.text, self.is_talk = text, bool(TALK.search(text))
        self.words: list[tuple[str, str]] = library("rjieba").tag(text)  # each with its part of speech
        self._known = set(library("rjieba").cut(text, False))  # the other words are its guesses
        self._places = [
            (number, at) for number, (word, _) in enumerate(self.words) for at in range(len(word))
        ]
        self._listed = [each for word, _ in self.words for each in _looked_up(word)]

    def syllables(self) -> list[str]:
        """One for each character. It is empty for what is no Han character, or has no known reading."""
        return [self._syllable(at) if HAN.match(char) else "" for at, char in enumerate(self.text)]

    def is_settled(self, at: int) -> bool:
        """Whether the dictionary has one reading for it, in its word or in a part of a known word."""
        (syllables, length), word = self._listed[at], self.words[self._places[at][0]][0]
        return len(syllables) == 1 and (length == len(word) or word in self._known)

    def evidence(self, at: int) -> dict[str, Evidence]:
        char = self.text[at]
        kinds = dictionary().characters[char]
        listed, length = self._listed[at]
        is_whole = length == len(self.words[self._places[at][0]][0])
        readings = listed if is_whole and len(listed) > 1 else list(dict.fromkeys([*listed, *kinds]))
        grammar, topic = self._features(at)
        odds = self.log_odds(at, list(kinds))
        is_talk = self.is_talk and not self._is_unlisted_word(self.words[self._places[at][0]][0])
        in_phrases: dict[str, dict[str, float]] = defaultdict(dict)
        for feature, reading in self._phrases_over(at):
            in_phrases[reading][feature] = 1
        for rank, reading in enumerate(listed):
            in_phrases[reading][f"{'word' if is_whole else 'part'} {rank}"] = 1
        return {
            reading: {
                f"{char} {reading}": grammar | topic,
                char: {"network in talk" if is_talk else "network": odds.get(reading, 0)},
                "dictionary": in_phrases[reading],
                **dict.fromkeys(kinds.get(reading, ()), grammar),
            }
            for reading in readings
        }

    def log_odds(self, at: int, readings: list[str]) -> dict[str, float]:
        """The network's, of each reading against the likeliest."""
        scores = [float(self._logits[at, network().classes.get(each, 0)]) for each in readings]
        return {each: max(score - max(scores), FLOOR) for each, score in zip(readings, scores, strict=True)}

    def _syllable(self, at: int) -> str:
        char, (listed, _) = self.text[at], self._listed[at]
        if char in dictionary().characters and not self.is_settled(at):
            return model("polyphones-fitted").choose(self.evidence(at))
        return listed[0] if listed else dictionary().character(char)

    @functools.cached_property
    def _logits(self) -> Array:
        return network().logits(self.text + "。" * self.text[-1].isalnum())  # as all that it learned from

    def _is_unlisted_word(self, word: str) -> bool:
        return len(word) > 1 and word in self._known and not dictionary().phrase(word)

    def _phrases_over(self, at: int) -> Iterator[tuple[str, str]]:
        """Its reading in each phrase of the dictionary that holds it, wherever the words were cut."""
        for length in (2, 3, 4):
            for start in range(max(0, at + 1 - length), min(at, len(self.text) - length) + 1):
                following = self._places[start + length : start + length + 1]
                edges = (self._places[start][1] == 0) + (not following or following[0][1] == 0)
                for reading in dictionary().phrase(self.text[start : start + length])[:1]:
                    yield f"phrase {min(length, 3)} {edges}", reading[at - start]

    def _features(self, at: int) -> tuple[dict[str, float], dict[str, float]]:
        """Those of grammar, which hold for any character, and those of the topic."""
        number, place = self._places[at]
        around = [("", "x"), *self.words, ("", "x")][number : number + 3]
        (_, tag_before), (word, tag), (_, tag_after) = around
        position = position_in(word, place) if word in self._known else "guessed"
        before, after = self.text[max(0, at - WINDOW) : at], self.text[at + 1 : at + 1 + WINDOW]
        if self._is_unlisted_word(word):
            before, after = word[:place], word[place + 1 :]  # a word's reading is its own, wherever it stands
        before, after = CLAUSE_END.split(before)[-1][::-1], CLAUSE_END.split(after)[0]
        left = tag_before[:2] if place == 0 else f"({tag[:2]}"
        right = tag_after[:2] if place == len(word) - 1 else f"{tag[:2]})"
        neighbours = [f"<{before[:length]}" for length in range(1, min(len(before), 2) + 1)]
        neighbours += [f">{after[:length]}" for length in range(1, min(len(after), 2) + 1)]
        tags = [f"{position} {each}" for each in (f"<{left}", f">{right}", f"<>{left[:1]} {right[:1]}")]
        grammar = [position, *neighbours, *tags]
        topic = [f"={word}", f"<>{before[:1]} {after[:1]}", *(f"~{char}" for char in before + after)]
        topic += ["doubled"] * (len(before) > 1 and before[0] == before[1])
        if after[:1] in ASPECTS:  # what follows these tells 倒了茶 from 倒了
            topic.append(f">{after[0]} {self.words[self._places[at + 2][0]][1][0] if after[1:] else 'x'}")
        return dict.fromkeys(grammar, 1), dict.fromkeys(topic, 1)


def position_in(word: str, at: int) -> str:
    return "alone" if len(word) == 1 else "first" if at == 0 else "last" if at == len(word) - 1 else "within"


def _looked_up(word: str) -> Iterator[tuple[list[str], int]]:
    """Each character's readings in the longest phrases that the word can be cut into, and their length."""
    at = 0
    while at < len(word):
        phrases = (
            dictionary().phrase(word[at:end]) for end in range(min(len(word), at + LONGEST), at + 1, -1)
        )
        readings = next(filter(None, phrases), [])
        yield from [
            (list(dict.fromkeys(each)), len(readings[0])) for each in zip(*readings, strict=True)
        ] or [([], 0)]
        at += len(readings[0]) if readings else 1
