import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cosyvoice_lite.runtime.errors import BadInput
from cosyvoice_lite.runtime.request import Request
from support.books import read_items

ROWS = [("007", "Hello, world.", 1.25), ("b", "你好", 1.0)]
TABLE = 'id,text,speed\n007,"Hello, world.",1.25\nb,你好,\n'


def read(path, content=None, notes=None):
    """(id, text, speed) for each row, or why it cannot be spoken."""
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    rows = []
    for item in read_items(path, (notes if notes is not None else []).append):
        try:
            request = item.request(Request(""))
            rows.append((item.id, request.text, request.speed))
        except BadInput as error:
            rows.append(f"{item.place}: {error}")
    return rows


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", TABLE),
        ("t.CSV", TABLE.replace("\n", "\r")),
        ("t.csv", TABLE.replace("\n", "\r\n").encode("gbk")),
        ("t.txt", "ID\tText\tSpeed\r\n007\tHello, world.\t1.25\r\nb\t你好\r\n".encode("utf-16")),
        ("t.csv", "\ufeffsep=;\nid;text;speed\n007;Hello, world.;1,25\n;;\n \nb;你好;1\n"),
        ("t.csv", f"Prompts, second draft\nText,,\n\n{TABLE}"),
        ("t.csv", 'Speed , TEXT, id,\n１．２５, "Hello, world.", 007,\n1.0, 你好, b,\n'),
        ("t.csv", f"```csv\n{TABLE}```\n"),
        ("t.csv", 'id,text,speed\n007,"Hello, world." ,"1,25"\n\ufeffid,text,speed\nb,你好\n'),
        ("t.csv", "id|text|speed\n007|Hello, world.|1.25x\nb|你好|"),
        ("t.jsonl", '{"id": "007", "Text": "Hello, world.", "speed": 1.25}\n\n{"id": "b", "text": "你好"}'),
        (
            "t.json",
            '[\n{"id": "007", "text": "Hello, world.", "speed": "1.25"},\n{"id": "b", "text": "你好"}]',
        ),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(name, content, tmp_path):
    assert read(tmp_path / name, content) == ROWS


@given(
    st.lists(st.text('ab ,;\t"\n|好', min_size=1).map(lambda text: f"a{text}z"), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_wrote_comes_back(tmp_path_factory, texts, separator):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("text", "id"), *((text, "x") for text in texts)])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    assert read(path, content.getvalue()) == [("x", text, 1) for text in texts]


def test_unquoted_text_is_never_cut_short(tmp_path):
    assert read(tmp_path / "t.csv", "text\nOne, two; three.\n") == [("", "One, two; three.", 1)]
    assert read(tmp_path / "t.tsv", 'id\ttext\na\t"Go," she said.\n') == [("a", '"Go," she said.', 1)]
    for table in ("id,text\na,One, two.\n", "id,text,notes\na,One, two.,\n"):
        (row,) = read(tmp_path / "t.csv", table)
        assert row.startswith("line 2: It has more cells than the header")


def test_a_bad_row_spoils_only_itself(tmp_path):
    table = 'id,text,speed\na,"Open,1\nb,Fine,\nc,,1\nd,#REF!,\ne,Hi,fast\nf,Hi,NaN\ng,"Two\nlines",\nh,"Cut'
    assert read(tmp_path / "t.csv", table) == [
        "line 2: It has a double quote that is never closed.",
        ("b", "Fine", 1),
        "line 4: It has no text.",
        "line 5: Its text is the spreadsheet error #REF!.",
        "line 6: speed must be a number such as 1.25, not 'fast'.",
        "line 7: speed must be a number from 0.25 to 4, not nan.",
        ("g", "Two\nlines", 1),
        "line 10: It has a double quote that is never closed.",
    ]


def test_a_bad_json_line_spoils_only_itself(tmp_path):
    lines = [
        '{"text": "a',
        '"Bare."',
        '{"text": ["a"]}',
        '{"text": "\\ud800"}',
        "[1]",
        '{"id": 1.10, "text": 5}',
    ]
    rows = read(tmp_path / "t.jsonl", "\n".join(lines))
    assert [rows[1], rows[5]] == [("", "Bare.", 1), ("1.10", "5", 1)]
    for index, cause in {
        0: "not valid JSON",
        2: "must be a string",
        3: "surrogate",
        4: "not an object",
    }.items():
        assert rows[index].startswith(f"line {index + 1}: ") and cause in rows[index]


def test_options_reach_the_request_and_a_mistyped_column_is_pointed_out(tmp_path):
    (tmp_path / "t.csv").write_text("text,Speaker,lang,instruct,sped\nHi,bob,en,calm,2\nHo,,,,\n")
    notes = []
    first, second = (
        item.request(Request("", "ann", speed=3)) for item in read_items(tmp_path / "t.csv", notes.append)
    )
    assert (first, second) == (
        Request("Hi", "bob", "en", speed=3, instruct="calm"),
        Request("Ho", "ann", speed=3),
    )
    assert list(map(str, notes)) == ["The column 'sped' is not used. Did you mean speed or seed?"]


def test_a_workbook_reads_as_it_looks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Prompts")
    for row in (["Spring"], [], [None, "ID", "Text", "Speed"], [None, 7, "Hello, world.", 1.25], []):
        sheet.append(row)
    sheet["B4"].number_format = "000"
    sheet.append([None, 2.0, datetime.datetime(2031, 7, 9)])
    sheet.append([None, 3, 0.15])
    sheet["C7"].number_format = "0%"
    sheet.append([None, 4, "=1+1"])
    book.create_sheet("Old").append(["text"])
    book.save(tmp_path / "t.xlsx")
    notes = []
    assert read(tmp_path / "t.xlsx", notes=notes) == [
        ROWS[0],
        ("2", "2031-07-09", 1),
        ("3", "15%", 1),
        "row 8: It has no text.",
    ]
    assert list(map(str, notes)) == ["Only the sheet 'Prompts' is read, not 'Old'."]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "id,text\n", "only a header"),
        ("t.csv", "id,prompt\na,Hi\n", "no column named 'text'; its header seems to be 'id, prompt'"),
        ("t.csv", "text,Text\na,b\n", "more than one text column"),
        ("t.json", '[{"text": "a"},', "neither one JSON array"),
        ("t.xlsx", "PK\x03\x04cut short", "damaged"),
        ("t.xls", b"\xd0\xcf\x11\xe0", "old or password-protected"),
        ("t.txt", "%PDF-1.7", "not a readable PDF"),
        ("missing.csv", None, "no file"),
        ("", None, "is a folder"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(name, content, message, tmp_path):
    with pytest.raises(BadInput, match=message):
        read(tmp_path / name, content)


def test_stray_quotes_on_every_line_are_parsed_a_bounded_number_of_times(tmp_path, monkeypatch):
    reader, parsed = csv.reader, []
    monkeypatch.setattr(
        csv, "reader", lambda lines, **how: reader((parsed.append(1) or it for it in lines), **how)
    )

    def work(count):
        parsed.clear()
        rows = read(tmp_path / "t.csv", "id,text\n" + 'a","b\n' * count + 'y,"Two\nlines"\n')
        assert (len(rows), rows[-1]) == (count + 1, ("y", "Two\nlines", 1))
        return len(parsed)

    assert work(1000) - work(500) <= 2 * 500
