"""Sentences and how they are said. The readings are model-labelled; no native speaker has checked them."""

import csv
from pathlib import Path

import pytest

from cosyvoice_lite.runtime.text.kana import to_kana
from cosyvoice_lite.runtime.text.normaliser import normalise
from cosyvoice_lite.runtime.text.normaliser.abbreviations import ends_in_abbreviation


def rows(language):
    with (Path(__file__).parent / "readings" / f"{language}.tsv").open(encoding="utf-8") as file:
        table = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [pytest.param(language, row, id=f"{language}-{row['kind']}-{table.line_num}") for row in table]


@pytest.mark.parametrize(
    ("language", "row"),
    [row for code in ("en", "zh", "yue", "ja", "ko", "es", "fr", "it", "pt", "hi") for row in rows(code)],
)
def test_spelling(language, row):
    assert normalise(row["written"], language) == row["spoken"]


@pytest.mark.parametrize(("language", "row"), rows("ja"))
def test_kana(language, row):
    pytest.importorskip("pyopenjtalk")
    assert to_kana(normalise(row["written"], language)) == row["kana"]


@pytest.mark.parametrize(
    "text",
    [
        "We met Dr.| Lane",
        "Ask Mrs.| May",
        "They flew to St.| Louis",
        "It is on Maple St.| after the bank",
        "See Fig.| 3",
        "It is No.| 5",
        "On Jan.| 5",
        "On Mon.| Jan",
        "Fruit, e.g.| Gala",
        "Lions vs.| Tigers",
        "Roe v.| Wade",
        "By J.| K.",
        "By John F.| Kennedy",
        "The U.S.| Army",
        "At 5 p.m.| today",
        "At 5 p.m.| Monday",
        "At 5 p.m.| EST",
        "Pens, ink, etc.| are here",
        "Acme Inc.| said",
        "It is 5 ft.| long",
        "At 12 Oak Ave.| NW",
    ],
)
def test_the_sentence_goes_on(text):
    assert ends_in_abbreviation(*text.split("|"))


@pytest.mark.parametrize(
    "text",
    [
        "The oven is off.| The",
        "I live on Maple St.| Then",
        "I live on Maple St.| Bob",
        "Turn onto Ocean Dr.| It",
        "I said no.| 5",
        "I said no.| Nobody",
        "So do I.| Mary",
        "We need plan B.| Tom",
        "It was 20°C.| Rain",
        "We live in the U.S.| It",
        "Come at 5 p.m.| Bring",
        "Come at 5 p.m.| Today",
        "Pens, ink, etc.| Paper",
        "It is 5 ft.| Nobody",
        "It was in May.| 20",
        "It costs 5.| Tom",
        "Pens, ink, etc.|",
    ],
)
def test_the_sentence_ends(text):
    assert not ends_in_abbreviation(*text.split("|"))


@pytest.mark.parametrize("word", ["MON-FRİ", "FİG. 3", "mısc."], ids=ascii)
def test_a_turkish_i_makes_no_english_abbreviation(word):
    assert ("İ" if "İ" in word else "ı") in normalise(f"See {word} here", "en")
