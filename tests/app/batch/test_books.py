import textwrap

import pytest

from cosyvoice_lite.runtime.errors import BadInput
from support.books import read_items, write_epub

FIRST = (
    "The keeper climbed the well-worn stairs each night at dusk, and he counted them as he went, although he "
    "knew very well that there were ninety. Nobody had come since May, when Mr. Hale brought the oil."
)
SECOND = (
    "In November the wind rose and did not drop for nine days, as it says in Chapter 2 of the log, so that "
    "the supply boat could not leave the harbour."
)
CHINESE = "守塔人每天黄昏都要爬上楼梯，一边走一边数，虽然他很清楚一共有九十级。从五月起就没有人来过了。" * 3


def read(path, content=None, **options):
    """(title, paragraphs) for each chapter; a line of a list has no title."""
    if content is not None:
        path.write_text(content, encoding="utf-8")
    return [(item.title, item.text.split("\n\n")) for item in read_items(path, [].append, **options)]


@pytest.mark.parametrize("width", [32, 47, 60, 72, 80, 100, 1000])
@pytest.mark.parametrize(("indent", "gap"), [("", "\n\n"), ("    ", "\n")])
def test_a_text_book_reads_the_same_at_any_width(width, indent, gap, tmp_path):
    first, second = (textwrap.fill(text, width, initial_indent=indent) for text in (FIRST, SECOND))
    book = gap.join(["The Light", "CHAPTER I.", first, second, "* * *", first, "Chapter Two: Wind", second])
    assert read(tmp_path / "b.txt", book) == [
        ("CHAPTER I.", ["The Light", "CHAPTER I.", FIRST, SECOND, "* * *", FIRST]),
        ("Chapter Two: Wind", ["Chapter Two: Wind", SECOND]),
    ]


@pytest.mark.parametrize(("text", "width"), [(FIRST, 40), (FIRST, 72), (CHINESE, 20), (CHINESE, 35)])
def test_wrapped_prose_without_headings_is_one_chapter(text, width, tmp_path):
    wrapped = textwrap.fill(text, width)
    assert read(tmp_path / "b.txt", f"{wrapped}\n\n{wrapped}\n") == [("", [text, text])]


def test_chinese_chapters_and_a_table_of_contents(tmp_path):
    contents = "目录\n第一章 灯塔\n第二章 风暴"
    book = f"{contents}\n\n第一章 灯塔\n　　{CHINESE}\n第二章讲的是风暴。\n第二章 风暴\n　　{CHINESE}"
    assert read(tmp_path / "b.txt", book) == [
        ("第一章 灯塔", ["目录", "第一章 灯塔", CHINESE, "第二章讲的是风暴。"]),
        ("第二章 风暴", ["第二章 风暴", CHINESE]),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["The front door is open.", "Dinner is ready.", "It is 5 degrees outside."],
        [f"The train at platform {n} is ready to leave now" for n in range(9)] + ["Thank you."],
        [f"please press {n} to speak to somebody in our office" for n in range(9)],
        [f"请{n}号顾客到三号窗口办理业务，谢谢您的配合" for n in range(9)],
        [f"请{n}号顾客到三号窗口办理业务，谢谢您的配合" for n in range(9)] + ["欢迎光临！"],
        ["Chapter 1", "Chapter 2", "Chapter 3"],
        ["Send a letter, text, or card.", "Thanks."],
        ["# 1 in the charts.", "Thanks."],
    ],
)
def test_a_list_stays_a_list(lines, tmp_path):
    assert read(tmp_path / "l.txt", "\n".join(lines) + "\n\n") == [(None, [line]) for line in lines]


def test_the_guess_is_explained_and_can_be_overruled(tmp_path):
    (path := tmp_path / "b.txt").write_text("Chapter 1\nOne.\n")
    notes = []
    read_items(path, notes.append)
    assert list(map(str, notes)) == [
        "Reading b.txt as a book, since it has chapter headings. For a file from each line, add --as lines."
    ]
    assert read(path, kind="lines") == [(None, ["Chapter 1"]), (None, ["One."])]
    assert read(path, "One.\nTwo.\n", kind="book") == [("", ["One.", "Two."])]


def test_markdown(tmp_path):
    book = """\
        ---
        title: Unspoken
        ---
        # The Light

        ## One *fine* day

        He **lit** the [lamp][1] &amp;
        sat.<!-- check --> ![a lamp](lamp.png)

        ### Later

        ```
        ## no chapter
        ```

        Two
        ---

        - Oil
        - Wick

        ##第三章
        你好，
        世界。

        [1]: lamp.html
        """
    assert read(tmp_path / "b.md", textwrap.dedent(book)) == [
        (
            "One fine day",
            ["The Light", "One fine day", "He lit the lamp & sat.", "Later", "```\n## no chapter\n```"],
        ),
        ("Two", ["Two", "Oil", "Wick"]),
        ("第三章", ["第三章", "你好，世界。"]),
    ]


def test_markdown_without_headings_and_headings_without_text(tmp_path):
    assert read(tmp_path / "b.md", "One *and*\ntwo.\n\nThree.") == [("", ["One and two.", "Three."])]
    assert read(tmp_path / "b.md", "# A\n# B\n# C\n# D\nText.") == [("D", ["A", "B", "C", "D", "Text."])]


@pytest.mark.parametrize("version", [2, 3])
def test_epub_chapters_follow_the_contents_not_the_files(version, tmp_path):
    pages = {
        "cover.xhtml": '<img src="c.png" alt="Cover"/>',
        "title.xhtml": "<h1>The Light</h1>",
        "text/z one.xhtml": '<h2 id="a">I</h2><p>One&nbsp;<i>fine</i>\n day.<a epub:type="noteref">1</a></p>'
        '<h3 id="s">Later</h3><p>Dusk.</p><div id="b"><h2>II</h2></div><p>Wind.</p>',
        "text/a.xhtml": "<p>More <![odd]>wind.</p>",
        "text/m.xhtml": "<p><ruby>灯台<rp>(</rp><rt>とうだい</rt><rp>)</rp></ruby>です。</p>",
    }
    contents = [
        ("cover.xhtml", "Cover"),
        ("text/z%20one.xhtml#a", "First", ("text/z%20one.xhtml#s", "Later")),
        ("text/z%20one.xhtml#b", "Second"),
        ("text/m.xhtml", "Third"),
    ]
    assert read(write_epub(tmp_path / "b.epub", pages, contents, version)) == [
        ("First", ["The Light", "I", "One fine day.", "Later", "Dusk."]),
        ("Second", ["II", "Wind.", "More wind."]),
        ("Third", ["灯台です。"]),
    ]


def test_epub_chapters_within_parts(tmp_path):
    pages = {"p": "<h1>Part</h1>", "1": "<p>One.</p>", "2": "<p>Two.</p>", "3": "<p>Three.</p>"}
    contents = [("p", "Part", ("1", "A"), ("2", "B")), ("3", "C")]
    assert read(write_epub(tmp_path / "b.epub", pages, contents)) == [
        ("A", ["Part", "One."]),
        ("B", ["Two."]),
        ("C", ["Three."]),
    ]


def test_an_epub_without_contents_has_a_chapter_a_page_and_a_lost_page_fails_alone(tmp_path):
    pages = {"t": "<h1>The Light</h1>", "1": "<h1>A</h1><p>One.</p>", "2": None, "3": "<p>Three.</p>"}
    one, two, three = read_items(write_epub(tmp_path / "b.epub", pages), [].append)
    assert (one.title, one.text, three.text) == ("A", "The Light\n\nA\n\nOne.", "Three.")
    assert "OEBPS/2 is missing" in str(two.problem)


def test_an_epub_that_cannot_be_read_says_why(tmp_path):
    locked = '<encryption><CipherReference URI="OEBPS/1"/></encryption>'
    path = write_epub(tmp_path / "b.epub", {"1": "<p>One.</p>"}, extra={"META-INF/encryption.xml": locked})
    with pytest.raises(BadInput, match="DRM"):
        read(path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(BadInput, match="damaged"):
        read(path)
