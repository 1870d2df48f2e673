"""Telling Latin-script languages apart, and what a voice's own language settles. All is model-labelled."""

import csv
from pathlib import Path

import pytest

from cosyvoice_lite.runtime.text import latin
from cosyvoice_lite.runtime.text.reader import ReadingOptions, read

SPOKEN = frozenset({"en", "es", "fr", "it", "pt", "de", "hi"})


def languages(text, language="auto", hint=None, spoken=SPOKEN):
    return " ".join(
        each.language
        for each in read([text], language, hint=hint, options=ReadingOptions(detected=spoken))
        if each.runs
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Son las 8:30.", "es"),
        ("La puerta del garaje está abierta.", "es"),
        ("Il est huit heures et le dîner est prêt.", "fr"),
        ("Sono le otto e la cena è pronta.", "it"),
        ("A porta da garagem não está fechada.", "pt"),
        ("Bom dia, tudo bem?", "pt"),
        ("Oggi fa molto caldo.", "it"),
        ("Die Waschmaschine ist fertig.", "de"),
        ("The door is open. Hola, ¿cómo estás hoy? Muy bien. Then we left.", "en es es en"),
        ("Gracias.", "en"),
        ("Los Angeles, California", "en"),
        ("Pizza Margherita", "en"),
        ("Camera offline since 8:30", "en"),
        ("A fine hotel menu", "en"),
    ],
)
def test_clear_sentences_get_their_language_and_the_rest_keep_the_last(text, expected):
    assert languages(text) == expected


def test_only_what_a_voice_speaks_is_chosen_and_only_under_auto():
    text = "La puerta del garaje está abierta."
    assert languages(text, spoken={"en", "zh"}) == languages(text, "en") == "en"


def test_a_voice_of_one_language_reads_another_in_that_other():
    assert languages("Hola. The door is open. नमस्ते।", hint="es") == "es en hi"
    assert languages("नमस्ते।", hint="mr", spoken={"mr"}) == "mr"


def test_plain_english_does_not_load_the_model(monkeypatch):
    monkeypatch.setattr(latin, "_model", None)
    assert languages("Dinner is ready. Motion detected in garage. Timer set for 5 minutes.") == "en en en"


def test_no_english_sentence_of_the_readings_is_taken_for_another_language():
    with (Path(__file__).parent / "readings" / "en.tsv").open(encoding="utf-8") as file:
        texts = [row["written"] for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]
    assert [text for text in texts if latin.identify(text, "en", SPOKEN) != "en"] == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Black Friday 是 11/28", "Black Friday 是 十一月二十八日"),
        ("日期是 March 14, 2025", "日期是 二零二五年三月十四日"),
        ("Hello，今天是2025年3月14日，the price is ¥199。", "the price is one hundred ninety-nine yuan。"),
        ("iPhone 15", "iPhone 十五"),
    ],
)
def test_with_a_mandarin_voice(text, said):
    [segment] = read([text], hint="zh")
    assert segment.language == "zh"
    assert segment.text.endswith(said)


@pytest.mark.parametrize(
    ("text", "said"), [("XII", "twelve"), ("I", "one"), ("XL", "XL"), ("买了LV和VI", "买了LV和VI")]
)
def test_a_roman_numeral_is_a_number_where_it_stands_alone(text, said):
    assert [segment.text for segment in read([text])] == [said]
