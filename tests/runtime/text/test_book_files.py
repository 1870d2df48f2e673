"""Books of the kinds that makers of audiobooks report. The expected readings are model-labelled."""

import pickle
import shutil
from pathlib import Path

import pytest

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.runtime.text.reader import read
from support.books import read_items, write_epub

DATA = Path(__file__).parents[2] / "data"
PROSE = "The ferry left the quay before the lamps were lit, and nobody on the\nbank thought to wave."


def items(path, content=None):
    if content:
        path.write_text(content, encoding="utf-8")
    return list(read_items(path, [].append))


@pytest.mark.parametrize(
    ("name", "spoken"),
    [
        (
            "superscripts.epub",
            "The Mill|The barn holds ten to the power of six seeds.|It stands two and a half miles away.",
        ),
        (
            "note-marks.epub",
            "The Mill|The mill closed in nineteen thirty-one.|Its wheels numbered twelve in all."
            "|One still turns.|Notes|In May.|All of oak.|On Sundays.",
        ),
        ("mathml.epub", "The Mill|Take one half of the flour."),
        ("drop-cap.epub", "The Mill|The miller woke early."),
        (
            "page-and-line-numbers.epub",
            "The Mill|The wheel goes round, the water falls,|The swallows nest along the walls."
            "|The miller woke early.",
        ),
        (
            "table-and-list.md",
            "Harvest|Carts, Sacks|twelve, three hundred|Bread|one. Mix the dough.|two. Let it rise."
            "|three. Repeat step two.",
        ),
        ("markdown-extras.md", "The Mill|The mill closed.|The Barn|The barn stood."),
        ("cell-formats.xlsx", "twelve dollars and fifty cents|zero point three three"),
    ],
)
def test_what_a_file_says(name, spoken):
    said = [segment.text for item in items(DATA / "books" / name) for segment in read([item.text])]
    assert "|".join(said).lower() == spoken.lower()


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("anthology.epub", "Foreword|Introduction|The Heron|The Ferry|The Mayor"),
        ("chapters-roman.txt", "I|II|III"),
        ("chapters-roman-titles.txt", "I. THE QUAY|II. THE HERON|III. THE MAYOR"),
        ("chapters-contents.txt", "I|II|Epilogue"),
        ("chapters-zh-prefix.txt", "正文 第一章 码头|正文 第二章 白鹭|正文 第三章 镇长"),
        ("chapters-zh-extra.txt", "第一章 码头|第二章 白鹭|番外 镇长的一天"),
        ("chapters-ko.txt", "1화 부두|2화 왜가리|3화 시장"),
        ("markdown-extras.md", "The Mill|The Barn"),
    ],
)
def test_a_files_chapters(name, titles):
    assert "|".join(item.title for item in items(DATA / "books" / name)) == titles


@pytest.mark.parametrize(
    ("layout", "titles"),
    [
        (
            "Tales|Contents|I.   A Scandal\nII.  The League\nIII. A Case|TALE I. A SCANDAL|I.|~|II.|~"
            "|II. THE LEAGUE|~|III. A CASE|~",
            "TALE I. A SCANDAL|II. THE LEAGUE|III. A CASE",
        ),
        ("Chapter 1 ..... 3\nChapter 2 ..... 9|~|~|~|Chapter 1|~|Chapter 2|~", "|Chapter 1|Chapter 2"),
        ("CONTENTS|The Quay\nThe Heron|THE QUAY|~|THE HERON|~", "THE QUAY|THE HERON"),
        ("PART ONE|1|~|2|~|PART TWO|1|~", "1|2|1"),
        ("1. The Quay|~|2. The Heron|~", "1. The Quay|2. The Heron"),
        ("Chapter 1|I|~|II|~|Chapter 2|I|~", "Chapter 1|Chapter 2"),
        ("~|1. Mix the dough.|~|2. Let it rise.|~|I|~|V|~", ""),
        ("一、码头\n船走了。|二、白鹭\n它不动。", "一、码头|二、白鹭"),
        (
            "【第一章】码头\n船走了。\n第二章 白鹭\n它不动。\n番外一：镇长\n他睡了。",
            "【第一章】码头|第二章 白鹭|番外一：镇长",
        ),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_other_forms_of_chapters(layout, titles, tmp_path):
    found = items(tmp_path / "b.txt", layout.replace("|", "\n\n").replace("~", PROSE))
    assert "|".join(item.title for item in found) == titles
    assert sum(item.text.count("ferry") for item in found) == layout.count("~")


@pytest.mark.parametrize("version", [2, 3])
def test_tales_under_authors_are_chapters_but_a_chapters_sections_are_not(version, tmp_path):
    page = "".join(f'<h2 id="{name}">{name}</h2>' + "<p>Text.</p>" * name.islower() for name in "AbcDef")
    contents = [("p#A", "Ann", ("p#b", "b"), ("p#c", "c")), ("p#D", "Chapter 2", ("p#e", "e"), ("p#f", "f"))]
    path = write_epub(tmp_path / "b.epub", {"p": page}, contents, version)
    assert [item.title for item in items(path)] == ["b", "c", "Chapter 2"]


def test_a_style_sheet_hides_text(tmp_path):
    page = '<link rel="stylesheet" href="s.css"/><p>One<span class="a"> two</span><i class="b"> three</i></p>'
    sheet = "/* x */ h1, span.a { display: none } @media print { .b { display: none } }"
    [chapter] = items(write_epub(tmp_path / "b.epub", {"p": page}, extra={"OEBPS/s.css": sheet}))
    assert chapter.text == "One three"


def test_a_books_markup_is_parsed_once(tmp_path):
    page = "<p># Not a heading: &amp;lt;b&amp;gt; and a | b &lt;break/&gt;</p>"
    [chapter] = items(write_epub(tmp_path / "b.epub", {"p": page}))
    assert [each.source for each in read([chapter.text])] == ["# Not a heading: &lt;b&gt; and a | b <break/>"]
    [chapter] = items(tmp_path / "b.md", "# A\nKeep \\*these\\* and `**those**`")
    assert list(read([pickle.loads(pickle.dumps(chapter.text))]))[-1].source == "Keep *these* and **those**"


def test_a_markdown_book_may_be_a_script(tmp_path):
    [chapter] = items(
        tmp_path / "b.md", '# A\nOne <break time="1s"/>\n<voice name="b">two\nThree</voice> [sigh]x'
    )
    said = [(each.tagged or each.source or each.pause, each.voice) for each in read([chapter.text])]
    assert said == [("A", ""), ("One", ""), (1, ""), ("two Three", "b"), ("[sigh]x", "")]


@pytest.mark.parametrize("name", ["tale.epub", "tale.md", "tale.txt"])
def test_chapters_that_the_first_release_finished_are_kept(name, tmp_path, capsys):
    """Their paragraphs had no pauses then. Another length of pause is a change."""
    shutil.copytree(DATA / "released/format-1/models", tmp_path / "models")
    shutil.copytree(DATA / "books/finished" / name.replace(".", "-"), tmp_path / "out")
    command = [
        "batch",
        DATA / "books/finished" / name,
        "-o",
        tmp_path / "out",
        "--format",
        "opus",
        "--offline",
    ]
    command += ["--voice", "en_US-tiny-low", "--models", tmp_path / "models", "--data", tmp_path / "data"]
    for flags, outcome in [([], "0 made, 2 already done"), (["--paragraph-pause", "0"], "2 made")]:
        assert main([*map(str, command), *flags]) == 0
        assert outcome in "".join(capsys.readouterr())
