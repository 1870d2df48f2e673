"""English words that are said in more than one way, such as "record" and "close"."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from .context import Evidence, model, rows

TOKEN = re.compile(r"[^\W\d_]+(?:['’][a-z]+)?|\d+|[^\w\s]")
WINDOW = 8  # words on each side that tell the topic
ENDING = re.compile(r"(?<=...)(?:ly|ed|ing|ion|ions|ment|al|ive|ous|ic|er|est|'s|n't|ss|s)$")
VERBS = ("be", "was", "have", "modal", "seem", "past", "-ed")  # the classes that are surely or mostly verbs
HABITS = ("every", "each", "daily", "usually", "often", "always", "sometimes")
VOWELS = "aeiouæɑɒɔəɚɛɜɪʊʌᵻɐ"
# From the table's notation, which has every sound that either accent needs, to espeak's for each.
AMERICAN = (
    ("ɒ(?=r)", "ɔː"), ("ɒ", "ɑː"), ("A", "æ"), ("I", "əl"), ("O", "ərd"), ("(?<=[tdnsz])j(?=[ˈˌ]?u)", ""),
    ("əʊ", "oʊ"), ("ɜːr", "ɜː"), ("eər", "ɛɹ"), ("ɪər", "ɪɹ"), (f"ər(?![ˈˌ]?[{VOWELS}])", "ɚ"), ("r", "ɹ"),
    (f"(?<=[{VOWELS}ːɹ])t(?=[{VOWELS}])", "ɾ"),
)  # fmt: skip
BRITISH = (
    (f"r(?![ˈˌ]?[{VOWELS}])", ""),
    ("r", "ɹ"),
    ("A", "ɑː"),
    ("I", "aɪl"),
    ("O", "ɔːd"),
    ("æ", "a"),
    ("ɪə", "iə"),
)


class Reading(NamedTuple):
    name: str  # the word and its sense
    kinds: list[str]  # its parts of speech. Words learn from each other by these
    sounds: str

    def ipa(self, *, british: bool) -> str:
        ipa = self.sounds
        for old, new in BRITISH if british else AMERICAN:
            ipa = re.sub(old, new, ipa)
        return ipa


@functools.cache
def readings() -> dict[str, list[Reading]]:
    """A noun that is also a verb is so with an -s too."""
    table = {
        word: [
            Reading(f"{word} {sense}", sense.split("/")[0].split("+"), sounds)
            for sense, sounds in map(str.split, cells)
        ]
        for word, *cells in rows("heteronyms")
    }
    inflected = {
        word + ("es" if word.endswith(("ss", "sh")) else "s"): [
            each._replace(sounds=with_s(each.sounds))
            for each in listed
            if each.kinds not in (["adj"], ["name"])
        ]
        for word, listed in table.items()
        if any("verb" in each.kinds for each in listed) and word != "house"  # which is voiced as a noun too
    }
    return {word: listed for word, listed in inflected.items() if len(listed) > 1} | table


def with_s(sounds: str) -> str:
    return sounds + ("ɪz" if sounds[-1] in "szʃʒ" else "s" if sounds[-1] in "ptkfθ" else "z")


def chosen(text: str) -> Iterator[tuple[int, Reading]]:
    """Where each heteronym starts, and its reading there."""
    for start, evidence in evidence_in(text):
        name = model("heteronyms-fitted").choose({reading.name: each for reading, each in evidence})
        yield start, next(reading for reading, _ in evidence if reading.name == name)


def evidence_in(text: str) -> Iterator[tuple[int, list[tuple[Reading, Evidence]]]]:
    found = list(TOKEN.finditer(text.replace("’", "'")))
    words = [each[0] for each in found]
    for at, word in enumerate(words):
        if listed := readings().get(word.lower()):
            grammar, topic = _features(words, at, inflected=word.lower() != listed[0].name.split()[0])
            yield (
                found[at].start(),
                [
                    (each, {each.name: grammar | topic} | dict.fromkeys(each.kinds, _shared(grammar, each)))
                    for each in listed
                ],
            )


def _shared(grammar: dict[str, float], reading: Reading) -> dict[str, float]:
    return {feature: 1 / len(reading.kinds) for feature in grammar}


def _features(words: list[str], at: int, *, inflected: bool) -> tuple[dict[str, float], dict[str, float]]:
    """Those of grammar, which hold for any word, and those of the topic."""

    def word(offset: int) -> str:
        return words[at + offset].lower() if 0 <= at + offset < len(words) else "^" if offset < 0 else "."

    def kind(offset: int) -> str:
        if 0 < at + offset < len(words) and words[at + offset].istitle() and word(offset) not in _classes():
            return "name"
        return class_of(word(offset))

    s = "s" * inflected
    before = next(offset for offset in range(-1, -at - 2, -1) if kind(offset) not in ("adverb", "-ly"))
    clause = next(offset for offset in range(-1, -at - 2, -1) if kind(offset) in ("start", "stop"))
    end = next(offset for offset in range(1, len(words) - at + 1) if kind(offset) == "stop")
    # With no other verb in its clause, the word is likely to be the verb itself.
    verbs = "".join(
        side
        for side, offsets in (("<", range(clause + 1, 0)), (">", range(1, end)))
        if any(kind(offset) in VERBS for offset in offsets)
    )
    # It governs the word over a subject or an "and": "Where does Tom live?", "Has anyone read it?"
    last_verb = next((kind(offset) for offset in range(-1, clause, -1) if kind(offset) in (*VERBS, "to")), "")
    grammar = [
        f"{s}verbs:{verbs} {kind(before)}",
        f"{s}after:{last_verb} {kind(before)}",
        *(
            s or "bias",
            f"<{word(-1)}",
            f">{word(1)}",
            f"<<{word(-2)}",
            f">>{word(2)}",
            f"<<{word(-2)} {word(-1)}",
        ),
        *(
            f"{s}<:{kind(before)}",
            f"{s}>:{kind(1)}",
            f"{s}<<:{kind(before - 1)} {kind(before)}",
            f">>:{kind(1)} {kind(2)}",
        ),
        *(
            f"{s}<>:{kind(before)} {kind(1)}",
            f"{s}^:{kind(clause + 1) if clause < before else ''} {kind(before)}",
        ),
        *(["capital"] if at and words[at][0].isupper() and kind(-1) != "stop" else []),
    ]
    around = [offset for offset in range(-WINDOW, WINDOW + 1) if offset and word(offset).isalpha()]
    topic = [f"~{word(offset).removesuffix('s')}" for offset in around if word(offset) not in _classes()]
    tense = [
        f"~:{kind(offset)}"
        for offset in around
        if kind(offset) in ("-ed", "was", "past", "time", "be", "modal")
    ]
    tense += ["habit"] * any(word(offset) in HABITS for offset in around)
    return dict.fromkeys(grammar, 1), dict.fromkeys([*topic, *tense, f">>{word(1)} {word(2)}"], 1)


def class_of(word: str) -> str:
    """Of a word in small letters: its closed class, or else its ending."""
    ending = ENDING.search(word)
    return _classes().get(word) or (f"-{ending[0]}" if ending else "word")


@functools.cache
def _classes() -> dict[str, str]:
    return {word: kind for kind, words in rows("word-classes") for word in words.split()}
