"""The reading of each character of a sentence: the phrase dictionary's, or where that is silent a model's."""

import functools
from collections import defaultdict
from collections.abc import Iterator

import regex

from ..context import Evidence, model
from . import HAN
from .dictionary import dictionary
from .network import Array, network
from .words import is_unlisted, parts, places, tagged, taken_apart

# The network has only seen encyclopaedia prose, so it counts for less in anything like speech or fiction.
TALK = regex.compile("[我你您咱她吧吗呢啊呀么请别那却看想笑眼脸嘴？！]|^.{0,14}$")
CLAUSE_END = regex.compile(r"\W")
ASPECTS = tuple("了着过得")
# 量量 and 挑了挑眉 are one word said twice. The characters left out often meet themselves by chance.
DOUBLED = regex.compile(r"(?![了还得地着只长数为中都])(\p{Han})[了一不]?\1")
WINDOW = 6  # characters on each side that tell the topic
FLOOR = -8.0  # of the network's log-odds, so that it can be overruled where it is sure and wrong


class Polyphones:
    """One sentence, in simplified characters."""

    def __init__(self, text: str) -> None:
        self.text, self.is_talk = text, bool(TALK.search(text))
        self.words, known = tagged(text, guess=True), tagged(text, guess=False)
        self._known = {word for word, _ in known}
        self._guessed = places(self.words)
        self._places = places([each for word, tag in known for each in taken_apart(word, tag)])
        self._listed = [each for word, _ in self.words for part in parts(word) for each in _looked_up(part)]

    def syllables(self) -> list[str]:
        """One for each character. It is empty for what is no Han character, or has no known reading."""
        syllables = [self._syllable(at) if HAN.match(char) else "" for at, char in enumerate(self.text)]
        for found in DOUBLED.finditer(self.text):
            first, second = found.start(), found.end() - 1
            if not self.is_settled(first):
                syllables[first] = syllables[second] = syllables[second if self.is_settled(second) else first]
        return syllables

    def is_settled(self, at: int) -> bool:
        """Whether the dictionary has one reading for it, in its word or in a part of a known word."""
        (syllables, length), word = self._listed[at], self._guessed[at].word
        return len(syllables) == 1 and (length == len(word) or word in self._known)

    def evidence(self, at: int) -> dict[str, Evidence]:
        char = self.text[at]
        kinds = dictionary().characters[char]
        listed, length = self._listed[at]
        is_whole = length == len(self._guessed[at].word)
        readings = listed if is_whole and len(listed) > 1 else list(dict.fromkeys([*listed, *kinds]))
        grammar, topic = self._features(at)
        odds = self.log_odds(at, list(kinds))
        is_talk = self.is_talk and not is_unlisted(self._places[at].word)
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

    def _phrases_over(self, at: int) -> Iterator[tuple[str, str]]:
        """Its reading in each phrase of the dictionary that holds it, wherever the words were cut."""
        for length in (2, 3, 4):
            for start in range(max(0, at + 1 - length), min(at, len(self.text) - length) + 1):
                following = self._guessed[start + length : start + length + 1]
                edges = (self._guessed[start].at == 0) + (not following or following[0].at == 0)
                for reading in dictionary().phrase(self.text[start : start + length])[:1]:
                    yield "idiom" if length == 4 else f"phrase {length} {edges}", reading[at - start]

    def _features(self, at: int) -> tuple[dict[str, float], dict[str, float]]:
        """Those of grammar, which hold for any character, and those of the topic."""
        word, place, tag_before, tag, tag_after = self._places[at]
        position, guess = self._places[at].position, self._guessed[at]
        before, after = self.text[max(0, at - WINDOW) : at], self.text[at + 1 : at + 1 + WINDOW]
        if is_unlisted(word):
            before, after = word[:place], word[place + 1 :]  # a word's reading is its own, wherever it stands
        before, after = CLAUSE_END.split(before)[-1][::-1], CLAUSE_END.split(after)[0]
        left = tag_before[:2] if place == 0 else f"({tag[:2]}"
        right = tag_after[:2] if place == len(word) - 1 else f"{tag[:2]})"
        neighbours = [f"<{before[:length]}" for length in range(1, min(len(before), 2) + 1)]
        neighbours += [f">{after[:length]}" for length in range(1, min(len(after), 2) + 1)]
        tags = [f"{position} {each}" for each in (f"<{left}", f">{right}", f"<>{left[:1]} {right[:1]}")]
        grammar = [position, *neighbours, *tags] + [f"guessed {guess.position}"] * (guess.word != word)
        topic = [f"={word}", f"<>{before[:1]} {after[:1]}"]
        topic += [*(f"{char}~" for char in before), *(f"~{char}" for char in after)]
        topic += ["talk"] * self.is_talk + ["doubled"] * (len(before) > 1 and before[0] == before[1])
        if after[:1] in ASPECTS:  # what follows these tells 倒了茶 from 倒了
            topic.append(f">{after[0]} {self._places[at + 2].tag[0] if after[1:] else 'x'}")
        return dict.fromkeys(grammar, 1), dict.fromkeys(topic, 1)


def _looked_up(part: str) -> list[tuple[list[str], int]]:
    """Each character's readings in the phrase, and its length."""
    readings = dictionary().phrase(part) if part[1:] else []
    return [(list(dict.fromkeys(each)), len(part)) for each in zip(*readings, strict=True)] or [([], 0)]
