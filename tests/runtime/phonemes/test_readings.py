"""Polyphones and heteronyms. The expected readings are model-labelled; no native speaker has checked them."""

import csv
import re
from pathlib import Path

import pytest

from cosyvoice_lite.runtime.engines.kokoro.engine import phonemise as kokoro
from cosyvoice_lite.runtime.engines.piper.phonemes import _syllable as piper_syllable
from cosyvoice_lite.runtime.engines.piper.phonemes import phonemise as piper
from cosyvoice_lite.runtime.phonemes import context, espeak, heteronyms
from cosyvoice_lite.runtime.phonemes.mandarin import pinyin
from cosyvoice_lite.runtime.phonemes.mandarin.dictionary import dictionary
from cosyvoice_lite.runtime.text.reader import read

pytest.importorskip("piper")
pytest.importorskip("g2pM")
FOLDER = Path(__file__).parent / "readings"
with (FOLDER / "reported.csv").open(encoding="utf-8") as file:
    REPORTED = list(csv.DictReader(file))


def sentences(name):
    return (FOLDER / name).read_text("utf-8").splitlines()[1:]


def only(text):
    [segment] = read([text])
    return segment


@pytest.mark.parametrize("row", REPORTED, ids=lambda row: ascii(row["word"]))
def test_what_was_reported(row):
    sounds = kokoro(only(row["text"])).words
    if row["pinyin"]:
        at = "".join(sound.text for sound in sounds).index(row["word"])
        syllables = " ".join(sound.pinyin for sound in sounds).split()
        assert syllables[at : at + len(row["word"])] == row["pinyin"].split()
    else:
        sounds = [sound for sound in sounds if sound.text == row["word"]]
    assert re.search(row["phonemes"], re.sub("[ˈˌ]", "", "".join(sound.phonemes for sound in sounds)))


def mandarin_marks(line):
    """Whether each labelled character is read as its label says."""
    syllables = [each for word in pinyin.read(re.sub(r"[a-z]+\d", "", line)) for each in word.syllables]
    labels = re.findall(r"[^a-z\d]([a-z]+\d)?", line)
    return [label == said for label, said in zip(labels, syllables, strict=True) if label]


def english_marks(line):
    chosen = dict(heteronyms.chosen(re.sub(r"/\w+", "", line)))
    return [
        label[1] in chosen[len(re.sub(r"/\w+", "", line[: label.start()]))].name.split()[1]
        for label in re.finditer(r"\w+/(\w+)", line)
    ]


@pytest.mark.parametrize(
    ("name", "marks", "least"), [("zh.txt", mandarin_marks, 650), ("en.txt", english_marks, 300)]
)
def test_everyday_sentences(name, marks, least):
    results = [each for line in sentences(name) for each in marks(line)]
    assert len(results) > least
    assert sum(results) >= 0.95 * len(results)


@pytest.mark.parametrize("line", sentences("zh-usual.txt"), ids=ascii)
def test_a_rare_reading_needs_a_cue(line):
    assert set(mandarin_marks(line)) == {True}


@pytest.mark.parametrize("line", ["让我量liang2量liang2你的腰。", "她挑tiao3了挑tiao3眉。"], ids=ascii)
def test_a_doubled_word_has_one_reading(line):
    assert mandarin_marks(line) == [True, True]


@pytest.mark.parametrize(
    "line",
    [
        "Where does your brother live/verb?",
        "No one lives/verb on that island.",
        "Has anyone read/past the minutes?",
        "They read/present the paper every morning.",
        "Maria used/accustomed to keep bees.",
        "He was moved to tears/weeping.",
        "The dog seemed content/adj.",
        "Which subjects/noun do you teach?",
    ],
)
def test_the_clause_decides_a_heteronym(line):
    assert english_marks(line) == [True]


@pytest.mark.parametrize(
    ("text", "word", "syllables", "in_kokoro", "in_piper"),
    [
        ("等一会儿吧", "一会儿", "yi1 hui4 er5", "i↗xwe↘ɻ", "jˈiɜ χˈuei5r"),
        ("他女儿来了", "女儿", "nv3 er2", "ny↓ɚ↗", "nˈy2 ˈərɜ"),
        ("請把音量調大", "調大", "tiao2 da4", "tʰjau↗ta↘", "thjˈɑuɜ tˈɑ5"),
    ],
)
def test_both_families_get_the_same_mandarin(text, word, syllables, in_kokoro, in_piper):
    for said, expected in ((kokoro(only(text)), in_kokoro), (piper(only(text), "cmn"), in_piper)):
        assert [each[1:3] for each in said.words if each.text == word] == [(expected, syllables)]
        assert expected in said.text


def test_piper_spells_out_no_syllable_of_the_dictionary():
    """espeak reads one that it does not know as English, with its tone as a number."""
    syllables = {each[:-1] + "2" for _, reading in dictionary().phrases() for each in reading}
    assert len(syllables) > 390
    assert [each for each in syllables if piper_syllable(each).endswith("tˈuː")] == []
    assert [piper_syllable(each) for each in ("xiong2", "qiong2")] == ["ɕjˈonɡɜ", "tɕhjˈonɡɜ"]


def test_piper_keeps_the_marks_and_the_latin_words_of_mandarin():
    assert re.fullmatch(r"[^,]+ pˈaɪθən, [^,]+!", piper(only("他在看Python，很好！"), "cmn").text)


@pytest.mark.parametrize(
    ("voice", "noun", "verb"), [("en-us", "ɹˈɛkɚd", "ɹɪkˈɔːɹd"), ("en-gb-x-rp", "ɹˈɛkɔːd", "ɹɪkˈɔːd")]
)
def test_piper_gets_each_heteronym_in_its_accent(voice, noun, verb):
    said = piper(only("Record it, and keep the record."), voice)
    assert [(each.phonemes, each.others) for each in said.words if each.others] == [
        (verb, (f"/{noun}/",)),
        (noun, (f"/{verb}/",)),
    ]
    assert said.text.startswith(verb)
    assert said.text.endswith(f"{noun}.")


def test_words_that_espeak_joins_or_parts_are_told_apart():
    text = "The iPhone of the boy did not fit in the box"
    said = piper(only(text), "en-us")
    assert said.text == espeak.phonemise(text, "en-us")[0]
    assert "ʌvðə" in said.text
    assert [each.text for each in said.words] == text.split()
    assert [each.phonemes for each in said.words[1:4]] == ["ˈaɪ fˈoʊn", "ʌv", "ðə"]


def test_a_rare_character_is_read_and_a_phrase_has_a_syllable_for_each_character():
    assert pinyin.read("𬀩")[0].syllables == ["wei3"]
    for word, *readings in context.rows("phrases"):
        assert {len(reading.split()) for reading in readings} == {len(word)}
        assert len(word) == 1 or dictionary().phrase(word) == [reading.split() for reading in readings]
