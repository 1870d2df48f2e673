"""What is not meant to be heard, and formulas. The expected readings are model-labelled."""

import pytest

from cosyvoice_lite.app.readers.documents import html_blocks, joined
from cosyvoice_lite.runtime.text.reader import ReadingOptions, read


def heard(text):
    """The writer's words that stay, and the warnings."""
    warnings = []
    whole = list(read([text], options=ReadingOptions(warn=warnings.append)))
    assert list(read(iter(text))) == whole
    return " ".join(segment.source for segment in whole), warnings


SILENT = [
    ("<thinking>a `b\n```\n<b> c.</THINKING>Yes.", "Yes."),
    ("Sure. <tool_call>\n{}\n</tool_call> Done.", "Sure. Done."),
    ("好的<think>想想。</think>明天见。", "好的 明天见。"),
    ("[THINK]Hm.[/THINK]Yes.<function=fan>{}</function>", "Yes."),
    ('<details type="tool_calls" done="true">\n<summary>Ran</summary>\n</details>\nYes.', "Yes."),
    ("<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Yes.", "Yes."),
    ("<｜tool▁calls▁begin｜>fan<｜tool▁calls▁end｜>Yes.", "Yes."),
    ("```tool_code\nfan()\n```", ""),
    ("<think>Hm.</think><answer>It is the law[1].</answer>", "It is the law."),
    ("<speak><![CDATA[Salt & <pepper>.]]></speak>", "Salt & pepper."),
    ("力（ちから）と野菜（やさい）", "力と野菜"),
    ("Hm</think>Yes.", "Hm Yes."),
    ("It is in Peru[1][2].[3] So [4, 5] they say [6-8].", "It is in Peru. So they say."),
    ("It froze[citation needed] hard[^a] [doc2][[3]](https://x.org).", "It froze hard."),
    ("桥建于明代【1】，重修[注2]过。", "桥建于明代，重修过。"),
    ("The harbour² froze,³ he said.† Then [Pg 12]it thawed.", "The harbour froze, he said. Then it thawed."),
    ("Great :D Thanks ;) Bye ^_^ now >_< T_T :tada:", "Great Thanks Bye now"),
    ("好呀o(*≧▽≦)ノ 走吧(｡･ω･｡)ﾉ", "好呀 走吧"),
    ("Oh well ¯\\_(ツ)_/¯", "Oh well"),
    ("その｜青い空《そら》と硝子《ガラス》［＃「空」に傍点。］", "その青い空と硝子"),
    ("# Mill {#mill .a}\n::: note\nA [big]{.red} wheel %%check%%\n:::\n\\newpage", "Mill A [big] wheel"),
    ("---\ntitle: x\ntags:\n- a\n---\n> [!NOTE]\n> See [[Mill|the mill]] ![[a.png]]", "See the mill"),
    ("![image](a.png) <img alt='b.jpg'>It is ==very== 很==重要==的", "It is very 很重要的"),
]
HTML = [
    ("<p>In 1931.<sup>4</sup> It had 12<a href='#n'><sup>5</sup></a>.</p>", "In 1931. It had 12."),
    ("<p>A mill<a href='n#1'>1</a> turns<sup>[2]</sup>. See <a href='#c'>3</a>.</p>", "A mill turns. See 3."),
    ("<p>10<sup>-3</sup> and x<sup>n</sup>, the 1<sup>st</sup></p>", "10⁻³ and x^n, the 1st"),
    ("<p>2<sup>1</sup>/<sub>2</sub> at 10<sup>6</sup>/s</p>", "2 1⁄2 at 10⁶/s"),
    ("<p><img src='t.png' alt='T'>he mill</p>", "The mill"),
    ("<div hidden><div>a</div>b</div><p>c<span style='DISPLAY: none'>d</span></p>", "c"),
    ("<p hidden>a<p>b<span class='x linenum'>5</span><span role='doc-pagebreak'>7</span>", "b"),
    ("<ol start='3'><li>Mix<li>Bake</ol><ul><li>Eat</ul>", "3. Mix 4. Bake Eat"),
    ("<table><tr><td>12</td><td>300</td></tr></table>", "12, 300"),
    ("<p><math><msqrt><mi>x</mi></msqrt><mo>-</mo><mn>2</mn></math></p>", "√x − 2"),
    ("<p>Use &lt;think&gt; here. Go.</p>", "Use think here. Go."),
]
FORMULAS = [
    (r"So $E = mc^2$.", "So E = m c²."),
    (r"So $ x \le -3 $ or $n$.", "So x ≤ −3 or n."),
    ("$$\n\\frac{a+b}{2} \\cdot 1,000\n$$", "(a + b) ÷ 2 × 1,000"),
    (r"\[ 2\frac{1}{2} \times 10^{-3} \text{ kg} \]", "2 1⁄2 × 10⁻³ kg"),
    (r"It is \(90^\circ\), or $25\%$: \boxed{7}", "It is 90°, or 25%: 7"),
    (r"$f(x) = \sqrt{x+1}$ here", "f (x) = √(x + 1) here"),
]
UNTOUCHED = [
    "It costs $5, or $10 with tax",
    "From $5-$10, US$7 or 8$ and 9$",
    "Rated $$ to $$$ by us",
    "Set $HOME/$USER first",
    "The list is [1, 2, 3] and a[1] or my_list[2] is in [0, 1]",
    "[1] Smith, 1990",
    "20 metres² or (a+b)² and 5平方米²",
    "if a == b or c==d",
    "when x <3. and in <3 days",
    "Use {name} and f(x) (ω) (see 3) at 10:30:15",
    "他读了《红楼梦》（上）",
    "重听请按*，返回请按*键，或按*确认",
    "Dial *72 or *73, then *#06#",
    "#号键结束",
    "See items [1] and [2] below",
    "详见文献[3]和[4]",
    "必要（あれば）",
    "資料（すべて）を送る",
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [*SILENT, *HTML, *FORMULAS, *((text, text) for text in UNTOUCHED)],
    ids=lambda value: ascii(value)[:30],
)
def test_what_is_heard(text, expected):
    assert heard(text) == (expected, [])


@pytest.mark.parametrize(("html", "expected"), HTML, ids=lambda value: ascii(value)[:30])
def test_a_page_of_a_book_is_read_like_a_request(html, expected):
    assert (
        " ".join(each.source for each in read([joined(block.text for block in html_blocks(html))]))
        == expected
    )


def test_a_formula_is_read_in_the_language_of_its_sentence():
    [segment] = read([r"当 $x^2 + y = \sqrt{z}$ 时"])
    assert segment.text.replace(" ", "") == "当x的平方加y等于根号z时"


def test_emphasis_is_no_key():
    assert heard("Press *Enter* for *5 things*, 按*确认*吧")[0] == "Press Enter for 5 things, 按确认吧"


def test_a_tag_that_is_talked_about_hides_nothing():
    assert heard("Use the <think> tag. It helps.") == ("Use the think tag. It helps.", [])


def test_reasoning_may_be_of_any_length():
    assert [each.source for each in read(["<think>", "So. " * 50_000, "</think>Yes."])] == ["Yes."]


@pytest.mark.parametrize(
    ("text", "expected", "warning"),
    [
        ("Yes.\n<think>And then", "Yes.", "never closed"),
        ("```py\nrun()\n```\nThat is all.", "That is all.", "code"),
        ("Try:\n~~~\nrun()", "Try:", "code"),
        (r"So $\oint x$ is", "So ∮ x is", "formula"),
        (r"So $x^$ is", "So x^ is", "formula"),
    ],
)
def test_what_is_left_out_is_told(text, expected, warning):
    words, [told] = heard(text)
    assert words == expected
    assert warning in str(told)


def test_code_alone_is_read():
    assert heard("<think>Hm.</think>\n```\nmake tea\n```\n") == ("make tea", [])
