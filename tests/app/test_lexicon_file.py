"""The lexicon as a CSV file."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.app.lexicon_file import from_csv, to_csv
from cosyvoice_lite.runtime.errors import SpeechError
from cosyvoice_lite.runtime.text import Lexicon, LexiconEntry
from support.stage import staged

ENTRIES = [LexiconEntry("nginx", "engine, x", "en"), LexiconEntry("还款", "huan2 kuan3")]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('word,reading,language\nnginx,"engine, x",en\n还款,huan2 kuan3,\n', "utf-8"),
        (
            "sep=;\r\nLang; Word ;Reading;Note\r\nEN;nginx;engine, x;\r\n;还款;huan2 kuan3;\r\n;;;\r\n",
            "utf-8-sig",
        ),
        ("nginx\tengine, x\ten\n\n还款\thuan2 kuan3", "utf-16"),
        ("我的词典\n词语，读作，语言\nnginx，engine, x，en\n还款，huan2 kuan3\n", "gbk"),
    ],
)
def test_a_file_as_people_save_it(text, encoding):
    assert from_csv(text.encode(encoding), "a.csv") == ENTRIES


@given(
    st.lists(
        st.text("=+-@';\",a", max_size=3).map(lambda text: f"{text.lstrip(';,')}a".replace(",;", ";")),
        min_size=1,
        unique=True,
    )
)
def test_an_export_comes_back_whole_and_holds_no_formula(words):
    entries = [LexiconEntry(word, word) for word in words] + [
        LexiconEntry("Nice", "Neece", "fr", any_case=True)
    ]
    table = to_csv(entries)
    assert from_csv(table, "a.csv") == entries
    cells = [cell for row in csv.reader(io.StringIO(table.decode())) for cell in row]
    assert not [
        part for cell in cells for part in cell.split(";") if part.lstrip('"').startswith(tuple("=+-@"))
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"word,reading\na,b\nc,\n", "line 3"),
        (b"word,reading\na,b, c\n", "line 2.*cells"),
        (b"a,b,klingon\n", "line 1.*klingon"),
        (b"a,b\na,c\n", "line 2.*another reading"),
        (b'a,"b\nc,d\n', "quote"),
        (b"a,#NAME?\n", "#NAME"),
        (b"word,reading\n", "a.csv"),
        (b"word,language\nnginx,en\n", "a reading column"),
        (b"PK\x03\x04", "Save it as CSV"),
        (b"a,b\n" * 3_000_000, "10 MB"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_imports_nothing(content, cause):
    with pytest.raises(SpeechError, match=cause):
        from_csv(content, "a.csv")


def test_from_the_command_line_to_a_server(tmp_path):
    lexicon = Lexicon(tmp_path / "one" / "lexicon.json")
    lexicon.update(ENTRIES)
    file = tmp_path / "words.csv"
    assert main(["lexicon", "export", str(file), "--data", str(tmp_path / "one")]) == 0
    with staged(tmp_path / "models", tmp_path / "two") as stage:
        for word, language in (("kept", "auto"), ("nginx", "en")):
            stage.client.post("/api/lexicon", json={"word": word, "reading": "old", "language": language})
        reply = stage.client.post("/api/lexicon/import", files={"file": file.read_bytes()}).json()
        assert (reply["imported"], [each["reading"] for each in reply["entries"]]) == (
            2,
            ["old", "engine, x", "huan2 kuan3"],
        )
        file.write_bytes(stage.client.get("/api/lexicon/export").content)
    assert main(["lexicon", "import", str(file), "--data", str(tmp_path / "one")]) == 0
    assert lexicon.entries() == [LexiconEntry("kept", "old"), *ENTRIES]
