"""PDF, Word, saved pages and FictionBook, and what is no part of any book."""

import base64
import zipfile

import pytest

from cosyvoice_lite.app.readers.sources import read_source
from cosyvoice_lite.runtime.errors import BadInput
from support.books import write_epub
from support.documents import column, paragraph, write_docx, write_pdf

PROSE = "The ferry left at dawn, with forty people aboard, and nobody could see the far bank for the fog."
START, END = (f"*** {edge} OF THE PROJECT GUTENBERG EBOOK THE FERRY ***" for edge in ("START", "END"))


def read(path, content=None, notes=None):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    items = read_source(path, (notes if notes is not None else []).append).items
    return [(item.title, item.text.split("\n\n")) for item in items]


def framed(number, *lines):
    return [(72, 800, "The Ferry: a history", 8), *lines, (290, 40, str(number + 10))]


def scan(canvas):
    canvas.drawInlineImage(pytest.importorskip("PIL.Image").new("L", (8, 8)), 0, 0, 595, 840)


def test_a_paper_runs_on_over_columns_pages_and_notes(tmp_path):
    first = framed(
        1,
        (72, 740, "1 The Quay", 14),
        *column(
            72,
            720,
            "The ferry left the well-known quay at dawn, with",
            "forty people and all of their cumber-",
            "some luggage aboard, and it made its way to",
        ),
        *column(
            320,
            720,
            "the middle of the river. There the pilot, a well-",
            "known man in those parts, lost sight of both",
        ),
        (320, 80, "The pilot was paid by the crossing.", 7),
    )
    second = framed(
        2,
        *column(72, 740, "banks at once, and he called for the anchor to be", "dropped."),
        (72, 690, "2 The Shore", 14),
        *column(72, 670, "They landed at noon."),
    )
    assert read(write_pdf(tmp_path / "a.pdf", [first, second])) == [
        (
            "1 The Quay",
            [
                "1 The Quay",
                "The ferry left the well-known quay at dawn, with forty people and all of their cumbersome "
                "luggage aboard, and it made its way to the middle of the river. There the pilot, a "
                "well-known man in those parts, lost sight of both banks at once, and he called for the "
                "anchor to be dropped.",
                "The pilot was paid by the crossing.",
            ],
        ),
        ("2 The Shore", ["2 The Shore", "They landed at noon."]),
    ]


def test_an_outline_gives_the_chapters_and_a_scanned_page_is_named(tmp_path):
    pages = [
        [(72, 740, "The Quay", 10, "The Quay"), (72, 700, PROSE)],
        scan,
        [(72, 700, PROSE, 10, "The Fog")],
    ]
    notes = []
    assert read(write_pdf(tmp_path / "a.pdf", pages), notes=notes) == [
        ("The Quay", ["The Quay", PROSE]),
        ("The Fog", ["The Fog", PROSE]),
    ]
    assert [(note.code, note.values["pages"]) for note in notes] == [("pages_scanned", "2")]


def test_chapter_headings_at_the_top_of_each_page_are_no_running_head(tmp_path):
    pages = [[(72, 740, f"Chapter {n}"), (72, 700, f"{PROSE[:-1]}{', again' * n}.")] for n in (1, 2, 3)]
    assert [title for title, _ in read(write_pdf(tmp_path / "a.pdf", pages))] == [
        "Chapter 1",
        "Chapter 2",
        "Chapter 3",
    ]


def test_running_heads_in_a_side_margin_go_and_a_repeated_reply_stays(tmp_path):
    texts = [f"{PROSE[:-1]}{', again' * n}." for n in range(4)]
    pages = [
        [
            (160, 760, "Yes." if n % 2 else f"No{'o' * n}."),
            *column(160, 730, text),
            (20, 500, "River Studies", 15),
            (20, 470, str(162 + n), 15),
            (160, 100, f"{'Then ' * (n + 1)}it cleared."),
            (160, 80, f"{'And ' * (n + 1)}they landed."),
        ]
        for n, text in enumerate(texts)
    ]
    [(_, paragraphs)] = read(write_pdf(tmp_path / "a.pdf", pages))
    assert paragraphs[::4] == ["No.", "Yes.", "Nooo.", "Yes."]
    assert paragraphs[1::4] == texts


def test_a_label_that_recurs_at_one_height_within_the_text_stays(tmp_path):
    texts = [f"{PROSE[:-1]}{', again' * n}." for n in range(12)]
    pages = [
        [*column(72, 740, *texts[n : n + 2]), (72, 500, "Ana", 8), *column(72, 480, *texts[n + 2 : n + 4])]
        for n in (0, 4, 8)
    ]
    [(_, paragraphs)] = read(write_pdf(tmp_path / "a.pdf", pages))
    assert paragraphs.count("Ana") == 3


def test_what_cannot_be_read_is_refused_by_name(tmp_path):
    refusals = {
        write_pdf(tmp_path / "locked.pdf", [[(72, 700, PROSE)]], encrypt="secret"): "locked with a password",
        write_pdf(tmp_path / "scan.pdf", [scan]): "scanned PDF",
    }
    for name, content, words in [
        ("a.azw3", bytes(60) + b"BOOKMOBI", "a Kindle book"),
        ("a.txt", b"\xff\xd8\xff\xe0", "a picture"),
        ("a.docx", b"Hello", "misnamed"),
        ("a.fb2", b"<FictionBook><body>", "not a readable FB2"),
    ]:
        (tmp_path / name).write_bytes(content)
        refusals[tmp_path / name] = words
    for path, words in refusals.items():
        with pytest.raises(BadInput, match=words):
            read(path)


def test_word_without_its_contents_and_deletions(tmp_path):
    deleted = "<w:del><w:r><w:delText>never </w:delText></w:r></w:del>"
    inserted = "<w:ins><w:r><w:t>left</w:t></w:r></w:ins>"
    body = [
        paragraph("Quay 1", style="10"),
        paragraph("Quay", style="1"),
        paragraph("It ", deleted, inserted, "."),
        paragraph("Later", style="2"),
        paragraph("a &lt;b&gt; c."),
        paragraph("Shore", style="1"),
        paragraph("They landed."),
    ]
    path = write_docx(tmp_path / "a.docx", "".join(body))
    assert read(path) == [
        ("Quay", ["Quay", "It left.", "Later", "a <b> c."]),
        ("Shore", ["Shore", "They landed."]),
    ]
    assert read_source(path, print).details[:2] == ("The Ferry", "Anon")
    unstyled = "".join(map(paragraph, ["第一章 渡口", "天亮了。", "第二章 江心", "起雾了。"]))
    assert [title for title, _ in read(write_docx(path, unstyled))] == ["第一章 渡口", "第二章 江心"]


def test_word_as_it_shows_with_its_outline_as_chapters(tmp_path):
    def run(text, properties=""):
        return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'

    ruby = f"<w:r><w:ruby><w:rt>{run('dù')}</w:rt><w:rubyBase>{run('渡')}</w:rubyBase></w:ruby></w:r>"
    cells = "".join(f"<w:tc>{paragraph(each)}</w:tc>" for each in ("Lamp", "3", "100"))
    body = [
        paragraph('<w:pPr><w:outlineLvl w:val="0"/></w:pPr>', "Quay"),
        paragraph("It ", run("never ", "<w:vanish/>"), run("left.", '<w:vanish w:val="0"/>')),
        paragraph(ruby, "口"),
        paragraph("See table ", f"<w:fldSimple>{run('2')}</w:fldSimple>", "<w:r><w:cr/></w:r>", "below."),
        paragraph("Shore", style="mine"),
        f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>",
    ]
    assert read(write_docx(tmp_path / "a.docx", "".join(body))) == [
        ("Quay", ["Quay", "It left.", "渡口", "See table 2 below."]),
        ("Shore", ["Shore", "Lamp, 3, 100"]),
    ]


@pytest.mark.parametrize(
    ("headline", "text", "encoding"),
    [
        ("Ferry lost", PROSE, "utf-8"),
        ("Ferry lost", "It left.", "utf-16"),
        ("渡船失踪", "天还没亮，渡口已经有人在等船，雾很大。" * 9, "gbk"),
    ],
)
def test_a_saved_page_loses_its_menus_and_footer(tmp_path, headline, text, encoding):
    links = "".join(f'<li><a href="/{n}">Section {n}</a></li>' for n in range(9))
    page = f"""<!-- saved from url=(0014)about:internet -->
        <!DOCTYPE html><html><head><title>{headline}</title><script>var a = "No.";</script></head><body>
        <div id="top"><ul>{links}</ul></div><nav>Home</nav>
        <div><h1>{headline}</h1><p>{text}</p><p hidden>No.</p><p>2 {text}</p></div>
        <div class="site-footer"><p>All rights reserved.</p></div></body></html>"""
    assert read(tmp_path / "page.txt", page.encode(encoding)) == [(headline, [headline, text, f"2 {text}"])]


def test_an_article_is_whole_and_ends_where_the_site_takes_over(tmp_path):
    text = "天还没亮，渡口已经有人在等船，雾很大。" * 6
    page = f"""<html><head><title>渡船失踪_本地_某某网</title></head><body><h1>某某网</h1>
        <div><div>字号</div><div><p>{text}</p><p>广告</p><p>{text}</p>
        <p>请用 <code>ferry</code> 查询{text}</p>
        <div>小标题<br><br>又{text}</div><p>责任编辑：某人</p><p>下载我们的应用，天天都有好看的新闻，不要错过。</p>
        </div></div></body></html>"""
    paragraphs = ["渡船失踪", text, text, f"请用 ferry 查询{text}", "小标题", f"又{text}"]
    assert read(tmp_path / "page.html", page.encode()) == [("渡船失踪", paragraphs)]


@pytest.mark.parametrize(
    "headings",
    [
        "Chapter1 渡口|Chapter2 等船",
        "（一）|（二）",
        "【1】渡口|【2】等船",
        "章一 渡口|章二 等船",
        "0001章 渡口|0002章 等船",
        "第壹章 渡口|第贰章 等船",
        "第1集 渡口|第2集 等船",
        "《渡口》第一章|《渡口》第二章",
        "101 渡口|102 等船",
    ],
    ids=ascii,
)
def test_more_headings_of_web_novels(tmp_path, headings):
    novel = "".join(
        f"{each}\n　　天还没亮，他就到了渡口。\n　　船却迟迟不来。\n" for each in headings.split("|")
    )
    assert [title for title, _ in read(tmp_path / "a.txt", novel.encode())] == headings.split("|")


def test_the_short_last_part_of_an_article_is_kept(tmp_path):
    last, first = "The ferry was found the next morning, high and dry.", [f"{n} {PROSE}" for n in range(6)]
    page = f"""<html><head><title>Ferry lost - The Herald</title></head><body><article>
        <div class="part one"><p>{"</p><p>".join(first)}</p></div>
        <div class="part two"><p>{last}</p></div></article></body></html>"""
    assert read(tmp_path / "page.html", page.encode()) == [("Ferry lost", ["Ferry lost", *first, last])]


@pytest.mark.parametrize("saved", ["cafe\u0301", "ca\xadfé", "caf\u200bé"], ids=ascii)
def test_an_article_keeps_its_first_and_last_paragraphs_however_they_are_spelled(tmp_path, saved):
    paragraphs = [f"The café. {PROSE}", *(f"{n} {PROSE}" for n in range(4)), f"The café shut. {PROSE}"]
    body = "</p><p>".join(paragraphs).replace("café", saved)
    page = f"<html><body><div><h1>Ferry lost</h1><p>{body}</p></div></body></html>"
    assert read(tmp_path / "page.html", page) == [("Ferry lost", ["Ferry lost", *paragraphs])]


def test_a_short_page_of_project_gutenbergs_is_a_book_and_no_article(tmp_path):
    name, paragraphs = "The Project Gutenberg eBook of The Ferry", [f"{n} {PROSE}" for n in range(6)]
    page = f"""<html><head><title>{name}</title></head><body>
        <section><h2>{name}</h2><div>{START}</div></section><h1>The Ferry</h1>
        <div><p>{"</p><p>".join(paragraphs)}</p></div><section>{END}</section></body></html>"""
    assert read(tmp_path / "page.html", page) == [("The Ferry", ["The Ferry", *paragraphs])]


def test_fictionbook_plain_or_zipped(tmp_path):
    book = f"""<?xml version="1.0" encoding="windows-1251"?>
        <FictionBook xmlns="http://www.gribuser.ru/xml/fictionbook/2.0" xmlns:l="http://www.w3.org/1999/xlink">
        <description><title-info><author><first-name>А.</first-name><last-name>Чехов</last-name></author>
        <book-title>Паром</book-title><coverpage><image l:href="#c"/></coverpage></title-info></description>
        <body><section><title><p>Глава 1</p><p>Утро</p></title>
        <p>Паром <emphasis>ушёл</emphasis><a type="note"
        l:href="#n">1</a>.</p><poem><title><p>Песня</p></title><stanza><v>Раз,</v><v>два.</v></stanza></poem>
        </section>
        <section><title><p>Глава 2</p></title><p>Туман.</p></section></body>
        <body name="notes"><section id="n"><p>Нет.</p></section></body>
        <binary id="c">{base64.b64encode(b"cover").decode()}</binary></FictionBook>""".encode("cp1251")
    with zipfile.ZipFile(tmp_path / "a.fb2.zip", "w") as archive:
        archive.writestr("a.fb2", book)
    expected = [
        ("Глава 1 Утро", ["Глава 1 Утро", "Паром ушёл.", "Песня", "Раз,", "два."]),
        ("Глава 2", ["Глава 2", "Туман."]),
    ]
    assert read(tmp_path / "a.fb2", book) == read(tmp_path / "a.fb2.zip") == expected
    assert read_source(tmp_path / "a.fb2", print).details == ("Паром", "А. Чехов", b"cover")


def test_project_gutenbergs_header_and_licence_are_left_out(tmp_path):
    parts = [
        "The Project Gutenberg eBook of The Ferry",
        "Title: The Ferry",
        START,
        "Produced by volunteers",
        "Chapter 1",
        "It left.",
        "Chapter 2",
        "It came.",
        END,
        "Section 1. Terms",
        "Do not.",
    ]
    expected = [("Chapter 1", ["Chapter 1", "It left."]), ("Chapter 2", ["Chapter 2", "It came."])]
    html = [f"<h2>{part}</h2>" if part.startswith("Chapter") else f"<p>{part}</p>" for part in parts]
    assert read(tmp_path / "a.txt", "\r\n\r\n".join(parts)) == expected
    assert read(write_docx(tmp_path / "a.docx", "".join(map(paragraph, parts)))) == expected
    pages = {"a": "".join(html[:4]), "b": "".join(html[4:6]), "c": "".join(html[6:10]), "d": html[10]}
    assert (
        read(
            write_epub(
                tmp_path / "a.epub",
                pages,
                [("a", "Start"), ("b", "Chapter 1"), ("c", "Chapter 2"), ("d", "Licence")],
            )
        )
        == expected
    )


@pytest.mark.parametrize(
    "headings",
    [
        ["1.渡口", "2.江心", "3.对岸"],
        ["0001 渡口", "0002 江心", "0003 对岸"],
        ["1、渡口", "2、起雾了！", "3、对岸"],
        ["第一回渡口等船", "第二回江心起雾", "第三回对岸见灯"],
        ["第九十九章 渡口", "第一百章雾大了，别说话", "第一百零一章到了！"],
    ],
)
@pytest.mark.parametrize("form", ["{0}", "=== {0} ===", "{0}\n　　{0}"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_web_novel_headings(tmp_path, headings, form, gap):
    body = ["第二回合他就输了", "老周把缆绳解开，回头看了一眼。"]
    text = gap.join("\n　　".join([form.format(heading), *body]) for heading in headings)
    assert read(tmp_path / "a.txt", text) == [(heading, [heading, *body]) for heading in headings]


@pytest.mark.parametrize("label", ["<h1>Contents</h1>", ""])
def test_an_epubs_own_contents_page_and_its_unlisted_chapters(tmp_path, label):
    titles = ["The Quay", "The Fog", "The Shore"]
    pages = {str(n): f"<h2>{title}</h2><p>It is {n}.</p>" for n, title in enumerate(titles)}
    expected = [(title, [title, f"It is {n}."]) for n, title in enumerate(titles)]
    listing = label + "".join(f'<p><a href="{n}">{title}</a></p>' for n, title in enumerate(titles))
    contents = [("c", "Contents"), *zip(pages, titles, strict=True)]
    assert read(write_epub(tmp_path / "a.epub", {"c": listing} | pages, contents, 2)) == expected
    assert (
        read(write_epub(tmp_path / "a.epub", {"a": "".join(pages.values())}, [("a", "Start")], 2)) == expected
    )


def test_an_ssml_file_is_one_text(tmp_path):
    text = '<?xml version="1.0"?>\n<speak>\nOne.\n<break time="1s"/>\nTwo.\n</speak>'
    assert read(tmp_path / "a.xml", text) == [(None, [text])]
    assert len(read(tmp_path / "a.txt", "<speak>One.</speak>\n<speak>Two.</speak>")) == 2
