"""Fit the tables that choose among a word's readings, in runtime/phonemes/data.

    python tools/fit_readings.py FOLDER [en|zh]

FOLDER has `homographs/{train,wordids}.tsv`, of Wikipedia Homograph Data, and `cpp/dev.{sent,lb}`, of the CPP
set. Their test splits are never opened. Both are encyclopaedia prose, so those in readings/ join them.
"""

import csv
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cosyvoice_lite.runtime.phonemes import heteronyms
from cosyvoice_lite.runtime.phonemes.context import DATA, Evidence
from cosyvoice_lite.runtime.phonemes.mandarin.dictionary import dictionary, library
from cosyvoice_lite.runtime.phonemes.mandarin.pinyin import simplified
from cosyvoice_lite.runtime.phonemes.mandarin.polyphones import Polyphones
from cosyvoice_lite.runtime.phonemes.mandarin.words import position_in, tagged

EVERYDAY = Path(__file__).with_name("readings")
CHOICE = re.compile(r"\(([^()]*)\)")
ANY_WORD = re.compile(r"\{(\w*)\}")
MARK = "*"  # before the word that a sentence is about
DRAWS, OPEN_DRAWS = 100, 200  # from each pattern; for each word of one that has an ANY_WORD
SPOKEN_SHARE = 6  # times that the patterns' own words count, beside the encyclopaedia's
MOST_BY_NETWORK = 500  # examples of a character
STEPS, RATE = 150, 0.2
PENALTIES = {"heteronyms": 0.2, "polyphones": 0.8}
SMALLEST = 0.15  # of the weights that are kept
# A fit would all but ignore these, since the other features can learn the training sentences by heart.
FIXED = {
    "network": 0.5,
    "network in talk": 0.25,
    "word 0": 1.5,
    "word 1": 0.5,
    "part 0": 5.0,
    "part 1": 3.5,
    "idiom": 4.0,
}
CREDITS = {
    "heteronyms": "Wikipedia Homograph Data (Gorman, Mazovetskiy and Nikolaev, 2018; Apache-2.0)",
    "polyphones": "the CPP set (Park and Lee, 2020; Apache-2.0), CC-CEDICT's phrases (MDBG; CC BY-SA 4.0)",
}


class Example(NamedTuple):
    readings: dict[str, Evidence]
    label: str
    weight: float = 1


def everyday(language: str, vocabulary: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, str, float]]:
    """Reading, sentence and weight. "(a|b)" stands for either, and a pattern counts as a few sentences."""
    chance = random.Random(0)
    for line in (EVERYDAY / f"{language}.txt").read_text("utf-8").splitlines():
        if line.startswith("#") or not line:
            continue
        heading, _, patterns = line.partition(": ")
        *words, reading = heading.split()
        readings = {word: own or reading for word, _, own in (each.partition("=") for each in words)}
        for pattern in patterns.split(" / " if language == "en" else " "):
            if MARK not in pattern:  # the first that stands outside brackets
                place = rf"(?i)(?<![a-z])(?=(?:_|{words[0]})(?![a-z])(?![^(]*\)))"
                pattern = re.sub(place, MARK, pattern, count=1)
            draws = OPEN_DRAWS if ANY_WORD.search(pattern) else DRAWS // len(words) + 20
            drawn = {(word, _drawn(pattern, vocabulary, chance)) for word in readings for _ in range(draws)}
            for word, sentence in sorted(drawn):
                yield readings[word], sentence.replace("_", word), 2 / (len(drawn) / len(words)) ** 0.3


def _drawn(pattern: str, vocabulary: Mapping[str, Sequence[str]], chance: random.Random) -> str:
    chosen = CHOICE.sub(lambda found: chance.choice(found[1].split("|")), pattern)
    return ANY_WORD.sub(lambda found: chance.choice(vocabulary[found[1]]), chosen)


def english(folder: Path) -> Iterator[Example]:
    def table(name: str) -> list[dict[str, str]]:
        with (folder / "homographs" / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file, delimiter="\t"))

    def example(sentence: str, start: int, weight: float, label: int | str) -> Iterator[Example]:
        for place, evidence in heteronyms.evidence_in(sentence):
            if place == start:
                names = [reading.name for reading, _ in evidence]
                fits = (
                    [names[label]]
                    if isinstance(label, int)
                    else [name for name in names if label in name.split()[1]]
                )
                yield Example({reading.name: each for reading, each in evidence}, fits[0], weight)

    senses = defaultdict(list)
    for row in table("wordids.tsv"):
        senses[row["homograph"]].append(row["wordid"])
    train = table("train.tsv")
    for row in train:
        start = len(row["sentence"].encode()[: int(row["start"])].decode(errors="ignore"))
        yield from example(row["sentence"], start, 1, senses[row["homograph"]].index(row["wordid"]))
    vocabulary = defaultdict(list)
    prose = "\n".join(row["sentence"] for row in train)
    for word in re.findall(r"(?<=\w )[A-Za-z][a-z]+", prose):
        if word.lower() not in heteronyms.readings():
            vocabulary["name" if word.istitle() else heteronyms.class_of(word).strip("-")].append(word)
    for reading, sentence, weight in everyday("en", vocabulary):
        sentence = re.sub(
            r"^(\W*)(\w)", lambda found: found[1] + found[2].upper(), " ".join(sentence.split())
        )
        sentence += "." * sentence[-1].isalpha()
        yield from example(sentence.replace(MARK, ""), sentence.index(MARK), weight, reading)


def mandarin(folder: Path) -> Iterator[Example]:
    lines, labels = (
        (folder / "cpp" / name).read_text("utf-8").splitlines() for name in ("dev.sent", "dev.lb")
    )
    known = {line.split("▁")[1] for line in lines}  # the network knows nothing of other characters
    taken: Counter[str] = Counter()

    def example(sentence: Polyphones, at: int, label: str, weight: float) -> Iterator[Example]:
        char, is_settled = sentence.text[at], sentence.is_settled(at)
        if (
            char in dictionary().characters
            and not is_settled
            and label in (evidence := sentence.evidence(at))
        ):
            for each in evidence.values() if char not in known else ():
                del each[char]
            yield Example(evidence, label, weight)

    for line, label in zip(lines, labels, strict=True):
        sentence, marked = Polyphones(simplified(line.replace("▁", ""))), line.index("▁")
        yield from example(sentence, marked, "er5" if label == "r5" else label.replace("u:", "v"), 1)
        # The everyday sentences favour rare readings. Those that the network is sure of restore the balance.
        for at, char in enumerate(sentence.text):
            if at != marked and char in known and char not in "地得" and taken[char] < MOST_BY_NETWORK:
                for each in example(sentence, at, _sure_reading(sentence, at), 0.5):
                    taken[char] += 1
                    yield each
    for number, (reading, marked_text, weight) in enumerate(everyday("zh", _vocabulary(lines))):
        sentence = Polyphones(simplified(marked_text.replace(MARK, "") + "。" * marked_text[-1].isalpha()))
        sentence.is_talk = number % 2 == 0  # the rest stand for clauses of long sentences
        yield from example(sentence, marked_text.index(MARK), reading, weight)
    yield from _priors()


def _vocabulary(prose: list[str]) -> dict[str, list[str]]:
    """Words by their part of speech, as often as they are used. All of them stand under ""."""
    spoken = (EVERYDAY / "zh.txt").read_text("utf-8")
    clauses = re.findall("[一-鿿]+", spoken * SPOKEN_SHARE + simplified("".join(prose).replace("▁", "")))
    words = defaultdict(list)
    for word, tag in tagged("，".join(clauses), guess=True):
        for name in ("", tag) if word != "，" else ():
            words[name].append(word)
    return words


def _sure_reading(sentence: Polyphones, at: int) -> str:
    odds = sentence.log_odds(at, list(dictionary().characters.get(sentence.text[at], ())))
    likely = [reading for reading in odds if odds[reading] > -5]
    return likely[0] if len(likely) == 1 else ""


def _priors() -> Iterator[Example]:
    """In an unknown word a character is read as in the known ones, and alone as pypinyin first has it."""
    pypinyin, characters = library("pypinyin"), dictionary().characters
    cases = [
        (
            char,
            pypinyin.lazy_pinyin(char, pypinyin.Style.TONE3, neutral_tone_with_five=True)[0],
            ["alone"],
            1.0,
        )
        for char in characters
    ]
    for word, syllables in dictionary().phrases():
        for at, (char, reading) in enumerate(zip(word, syllables, strict=True)):
            sides = [f"<{word[at - 1]}"] * (at > 0) + [f">{each}" for each in word[at + 1 : at + 2]]
            cases.append((char, reading, [position_in(word, at), *sides], 0.5))
    for char, reading, features, weight in cases:
        if reading in characters.get(char, ()):
            evidence = dict.fromkeys(features, 1)
            yield Example({each: {f"{char} {each}": evidence} for each in characters[char]}, reading, weight)


def fit(examples: list[Example], penalty: float) -> dict[str, dict[str, float]]:
    """Softmax regression with an L2 penalty, by Adam."""
    columns: dict[tuple[str, str], int] = {}
    cells, owners, is_right = [], [], []
    for number, example in enumerate(examples):
        for reading, evidence in example.readings.items():
            for row, features in evidence.items():
                cells += [
                    (len(owners), columns.setdefault((row, feature), len(columns)), value)
                    for feature, value in features.items()
                ]
            owners.append(number)
            is_right.append(reading == example.label)
    table, owner = np.array(cells), np.array(owners)
    candidate, column, value = table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2]
    importance = np.array([example.weight for example in examples])[owner]
    weights = np.array([FIXED.get(feature, 0.0) for _, feature in columns])
    is_free, (mean, square) = weights == 0, np.zeros((2, len(columns)))
    for step in range(1, STEPS + 1):
        odds = np.exp(np.bincount(candidate, weights[column] * value, len(owner)))
        error = (odds / np.bincount(owner, odds)[owner] - is_right) * importance
        gradient = (np.bincount(column, error[candidate] * value, len(columns)) + penalty * weights) * is_free
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        weights -= RATE * (1 - step / STEPS) * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    rows: dict[str, dict[str, float]] = defaultdict(dict)
    for (row, feature), at in sorted(columns.items()):
        if abs(weights[at]) >= SMALLEST or not is_free[at]:
            rows[row][feature] = round(float(weights[at]), 1 if is_free[at] else 2)
    return rows


def write(name: str, rows: dict[str, dict[str, float]]) -> None:
    credit = f"# Fitted by tools/fit_readings.py to {CREDITS[name]} and model-labelled everyday sentences."
    lines = [
        "\t".join([row, *(f"{feature}\t{weight:g}" for feature, weight in rows[row].items())]) for row in rows
    ]
    (DATA / f"{name}-fitted.tsv").write_text("\n".join([credit, *lines, ""]), "utf-8")


if __name__ == "__main__":
    folder, *languages = sys.argv[1:]
    for language in languages or ("en", "zh"):
        name, examples = ("heteronyms", english) if language == "en" else ("polyphones", mandarin)
        write(name, fit(list(examples(Path(folder))), PENALTIES[name]))
