"""Marks go and words stay. The expected readings are model-labelled."""

import pytest

from cosyvoice_lite.runtime.text.reader import read


def segments(text, language="auto"):
    whole = list(read([text], language))
    assert list(read(iter(text), language)) == whole
    return whole


MARKDOWN = [
    ("# Title\nthe body", ["Title", "the body"]),
    ("## Title ##\nText", ["Title", "Text"]),
    ("#标题\n正文\n##Title\ntext", ["标题", "正文", "Title", "text"]),
    ("Title\n=====\nText\n\n---\n\n* * *\nMore", ["Title", "Text", "More"]),
    ("- milk\n- eggs\n  + brown\n* [x] tea\n• jam", ["milk", "eggs", "brown", "tea", "jam"]),
    ("Steps:\n1. Heat it.\n2. Eat it", ["Steps:", "1. Heat it.", "2. Eat it"]),
    ("I. Intro\nII. Body", ["I. Intro", "II. Body"]),
    ("He said\n> come in and\n> sit down", ["He said", "come in and sit down"]),
    ("> - **one**\n> - two", ["one", "two"]),
    ("| Name | Age |\n|:--|--:|\n| Ann | 3 |\n|Bob||\nafter", ["Name, Age", "Ann, 3", "Bob", "after"]),
    ("Name | Age\n--- | ---\nann | 3\nbob | 4", ["Name, Age", "ann, 3", "bob, 4"]),
    ("***All*** of _it_ is ~~not~~ __here__", ["All of it is not here"]),
    ("*un*believable un**believ**able", ["unbelievable unbelievable"]),
    ("**One. Two.** Three.", ["One.", "Two.", "Three."]),
    ("这是**“重点”**内容，气温**25**度", ["这是“重点”内容，气温25度"]),
    ("Run `ls -l` and ``pwd``", ["Run ls -l and pwd"]),
    ("Try:\n```python\nprint(one)\n# two\n```\nDone", ["Try:", "Done"]),
    ("~~~\nnever closed", ["never closed"]),
    ('See [the *new* guide](https://x.org/a_(b) "Title").', ["See the new guide."]),
    ("[![Build state](a.svg)](https://x.org) ![](b.png)", ["Build state"]),
    ("![A cat](data:image/png;base64," + "QUJD" * 2000 + ") sleeps", ["A cat sleeps"]),
    ("Read [the docs][1] now[^2].\n\n[1]: https://x.org/docs", ["Read the docs now."]),
    (r"Not \*bold\* or \[linked\]", ["Not *bold* or [linked]"]),
    ("One line\\\nand another", ["One line and another"]),
]
HTML = [
    ("<h1>Title</h1><p class='a'>One<br>two <b>bo</b>ld</p>", ["Title", "One", "two bold"]),
    ("<ul>\n  <li>milk</li>\n  <li>eggs</li>\n</ul>", ["milk", "eggs"]),
    ("<table><tr><th>a</th><th>b</th></tr><tr><td>c</td><td>d</td></tr></table>", ["a, b", "c, d"]),
    ("<table>\n<tr>\n<td>Ann</td>\n<td>Bob</td>\n</tr>\n</table>", ["Ann, Bob"]),
    ("<!DOCTYPE html><style>p {a: b}</style><script>if (a<b) go()\n\n</script>Hi<!-- no. -->!", ["Hi!"]),
    ('<A HREF="/a?b>c"\n target=_blank>Link</A> <img src=x alt="a cat"> <input disabled>', ["Link a cat"]),
    ("Fish &amp; chips&nbsp;&#33; Caf&eacute; &#x4F60;", ["Fish & chips!", "Café 你"]),
    ("<ruby>漢字<rp>(</rp><rt>かんじ</rt><rp>)</rp></ruby>です", ["漢字です"]),
    ("20 m<sup>2</sup> of H<sub>2</sub>O", ["20 m² of H2O"]),
    ('<speak><prosody rate="slow">Hello</prosody> <my:tag a="b">you</my:tag></speak>', ["Hello", "you"]),
    ("Use the <script> tag. It runs.", ["Use the script tag.", "It runs."]),
    ("Dear <name>, put <your city> in List<String>", ["Dear name, put your city in List String"]),
]
PLAIN = [
    "3 < 5 and 7 > 6",
    "if a<b and c>d then stop",
    "2*3*4 and 2 * 3 and 2**8 and (1+2)*3 and x*y",
    "snake_case_name and имя_файла",
    "x**y",
    "-5 degrees",
    "+1 for that",
    ">5 items",
    "#1 in C#",
    "AT&T and R&D; see page &copy",
    "call handlers[0](event) with a[i][j]",
    "[重要][通知]明天放假",
    "3~5 days",
    "138****8000",
    "3.5 is the mean",
    "20 m² and ½ cup at 5℃ for step ①",
    "I <3 you",
    "a [bracket that never closes",
    "می‌خواهم",
]
LINES = [
    ("1984. It was cold.", ["1984.", "It was cold."]),
    ("    An indented paragraph.\n\n\tAnother.", ["An indented paragraph.", "Another."]),
    ("This line is hard\nwrapped in the\nMiddle of it.", ["This line is hard wrapped in the Middle of it."]),
    (
        "Late in the long afternoon we all met\r\nJohn at home.",
        ["Late in the long afternoon we all met John at home."],
    ),
    ("The answer to all of that is\n42. Next", ["The answer to all of that is 42.", "Next"]),
    ("A well-\nknown fact", ["A well-known fact"]),
    (
        "我们沿着河边一直往前走，看见了许多高大的柳\n树和老人。",
        ["我们沿着河边一直往前走，看见了许多高大的柳树和老人。"],
    ),
    ("Chapter One\nIt began.\rSo.\u2029End", ["Chapter One", "It began.", "So.", "End"]),
    ("第一章\n开始", ["第一章", "开始"]),
    ("~~~ Hello there ~~~", ["Hello there"]),
]
CHARACTERS = [
    ("We 👨‍👩‍👧‍👦 won 🇯🇵🏴󠁧󠁢󠁳󠁣󠁴󠁿 it❤️!", ["We won it!"]),
    ("1️⃣ first #️⃣ then", ["first then"]),
    ("Great!😊Next😊one", ["Great!", "Next one"]),
    ("✅ Done\n★ Next ┃", ["Done", "Next"]),
    ("\ufeffso\u00adft\u200b\x00 \x1b[31mred\x1b[0m\u202e \ud800\ufdd2", ["soft red"]),
    ("ＡＢＣ　１２．５％ ﬁne 𝐛𝐨𝐥𝐝", ["ABC 12.5% fine bold"]),
    ("１２：３０，共１，０００人！", ["12:30，共1,000人！"]),
    ("ｶﾞｲﾄﾞです｡", ["ガイドです。"]),
    ("cafe\u0301 \u1112\u1161\u11ab", ["café 한"]),
    ("○ 二○○八年", ["二〇〇八年"]),
    ("No" + "!" * 200, ["No!!!"]),
]


@pytest.mark.parametrize(
    ("text", "sources"),
    [*MARKDOWN, *HTML, *LINES, *CHARACTERS, *((text, [text]) for text in PLAIN)],
    ids=lambda value: ascii(value)[:40],
)
def test_words_that_stay(text, sources):
    assert [segment.source for segment in segments(text)] == sources


@pytest.mark.parametrize(
    ("text", "language", "spoken"),
    [
        ("See https://www.example.com/a_b?c=1&d=(2)#e.", "en", "See example dot com."),
        (
            "Go to <http://docs.my-site.org:8080/x>, then rest",
            "en",
            "Go to docs dot my site dot org, then rest",
        ),
        ("(example.com/help) is it", "en", "(example dot com) is it"),
        ("Open x.org/a,then go", "en", "Open x dot org,then go"),
        ("Is it example.org?", "en", "Is it example dot org?"),
        ("Write to jane.doe@example.co.uk.", "en", "Write to jane dot doe at example dot co dot uk."),
        ("Write to jane+news@example.com.", "en", "Write to jane plus news at example dot com."),
        ("Write to 40512@example.com.", "en", "Write to four zero five one two at example dot com."),
        ("发到40512@163.com吧", "zh", "发到四零五幺二 at 幺六三点com吧"),
        ("Open https://me:secret@example.com now", "en", "Open example dot com now"),
        ("打开https://example.com/a/b/c，然后登录。", "auto", "打开example点com，然后登录。"),
        ("发到li@example.cn吧", "auto", "发到li at example点cn吧"),
        ("example.jpをみて", "auto", "exampleドットjpをみて"),
        ("example.kr 입니다", "auto", "example 닷 kr 입니다"),
        ("Siehe https://www.example.de/hilfe bitte", "de", "Siehe example.de bitte"),
    ],
)
def test_links_are_said_the_short_way(text, language, spoken):
    [segment] = segments(text, language)
    assert "".join(run.written or run.text for run in segment.runs) == spoken


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Well [laughter] yes.", [("Well yes.", "Well [laughter]yes.")]),
        ("ha[breath]ha", [("ha ha", "ha[breath] ha")]),
        ("他有<strong>2</strong>个[breath]苹果", [("他有两个苹果", "他有<strong>两</strong>个[breath]苹果")]),
        (
            "<strong>A lot. More</strong>. No.",
            [("A lot.", "<strong>A lot.</strong>"), ("More.", "<strong>More</strong>."), ("No.", "")],
        ),
        ("<laughter>好玩。</laughter>是吗", [("好玩。", "<laughter>好玩。</laughter>"), ("是吗", "")]),
        ("[breath]\n\nSo</strong>", [("So", "[breath]So")]),
        ("Ha" + "[laughter]" * 50, [("Ha", "Ha[laughter][laughter][laughter]")]),
        ("[laughter] <strong></strong>[breath]", []),
    ],
)
def test_tags_reach_only_the_tagged_text(text, expected):
    assert [(segment.text, segment.tagged) for segment in segments(text)] == expected


@pytest.mark.parametrize("text", ["太好笑了。[laughter]", "So funny. [laughter]\n", "So funny\n\n[laughter]"])
def test_a_last_laugh_joins_the_last_sentence(text):
    [segment] = read([text])
    assert segment.tagged == segment.text + "[laughter]"


@pytest.mark.parametrize(
    "token",
    [
        "<|en|>",
        "<|endofprompt|>",
        "<endofprompt>",
        "＜|zh|＞",
        "&lt;|yue|&gt;",
        "<|e\u200bn|>",
        "`<|ko|>`",
        "<|<|en|>|>",
        "<endof<b></b>prompt>",
        "<endof</strong>prompt>",
        "<</strong>|en|</strong>>",
    ],
)
def test_control_tokens_never_reach_a_model(token):
    [segment] = segments(f"Hello {token}[breath] you")
    assert (segment.text, segment.tagged.replace(" ", "")) == ("Hello you", "Hello[breath]you")


@pytest.mark.parametrize(
    ("tag", "seconds"),
    [
        ('<break time="500ms"/>', 0.5),
        ("<BREAK time='1.5s' />", 1.5),
        ("<break time=250ms/>", 0.25),
        ("<break time=“2s”></break>", 2),
        ('<break strength="strong"/>', 0.75),
        ("<break/>", 0.5),
        ("[pause:1.5s]", 1.5),
        ("[Pause: 200ms]", 0.2),
        ('<break time="nan"/>', 0.5),
        (f'<break time="{"9" * 400}s"/>', 10),
        ('<break time="1s"/> <break time="2s"/>', 3),
        ('<break time="9s"/>.\n\n' * 100, 10),
    ],
    ids=lambda value: str(value)[:30],
)
def test_pauses(tag, seconds):
    parts = [(segment.text, segment.pause) for segment in segments(f"Wait{tag}go")]
    assert parts == [("Wait", 0), ("", seconds), ("go", 0)]


@pytest.mark.parametrize(
    "text", ["", "🎉🎉", "<p> </p>", "***", "|---|", "```\n```", "<|en|>", "\x00", '<break time="0s"/>']
)
def test_nothing_to_say(text):
    assert segments(text) == []


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("| 产品 | 年份 | 电话 |\n|--|--|--|\n| 灯 | 2023 | 6234567 |", "灯, 二零二三, 六二三四五六七"),
        ("<table><tr><th>Task<th>Due<tr><td>Paint<td>3/4</table>", "Paint, March fourth"),
        ("| Task | Share |\n|--|--|\n| Paint | 3/4 |", "Paint, three quarters"),
        ("| a | b | c |\n|--|--|--|\n| Sync | ✅ Soon | ✔️ |", "Sync, Soon, yes"),
        ("| 功能 | 免费 | 专业 |\n|--|--|--|\n| 导出 | × | √ |", "导出, 否, 是"),
        ("| Task | Done |\n|--|--|\n| Dry | ☐ |", "Dry, no"),
        ("1.\tMix\n\nLamp\t3\t100", "Lamp, three, one hundred"),
    ],
)
def test_a_cell_is_read_by_its_column(text, spoken):
    assert segments(text)[-1].text == spoken
