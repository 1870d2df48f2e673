import codecs

import pytest

from cosyvoice_lite.runtime.errors import BadInput
from cosyvoice_lite.runtime.system.encoding import NAME_THE_ENCODING, decode_text

SAVED = [
    ("你好", "gbk"),
    ("请在黄线后排队等候。", "gbk"),
    ("各位旅客請注意，列車即將進站。", "gbk"),
    ("刘䶮是南汉的开国皇帝。", "gb18030"),
    ("歡迎光臨", "big5"),
    ("許功蓋，這是測試語音。", "big5"),  # their second bytes are backslashes
    ("ありがとう", "shift_jis"),
    ("①番線の電車は東京駅に止まります。", "cp932"),
    ("今日はいい天気ですね。", "euc_jp"),
    ("안녕하세요, 반갑습니다.", "euc_kr"),
    ("It’s “naïve” — 20°C at the café, £5.", "cp1252"),
    ("Größe", "cp1252"),
    ("Informação", "cp1252"),
    *(
        (text, codec)
        for text in ("Hello.", "你好，这是测试语音。")
        for codec in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
    ),
    ("Привет, как дела? Это тест.", "cp1251"),
    ("padded\0", "utf-8"),
]


@pytest.mark.parametrize(("text", "codec"), SAVED)
@pytest.mark.parametrize("above", ["", "id,text\r\n"])
def test_the_encoding_is_found(text, codec, above):
    assert decode_text(f"{above}{text}\n".encode(codec), "f") == f"{above}{text}\n"


def test_the_encoding_is_found_far_into_a_file():
    text = "plain words\n" * 20_000 + "欢迎光临，请稍等。\n"
    assert decode_text(text.encode("gbk"), "f") == text


@pytest.mark.parametrize(("codec", "shown"), [("gbk", True), ("utf-8", False), ("utf-16", False)])
def test_a_guess_that_is_not_unicode_is_shown_with_its_first_words(codec, shown):
    notes = []
    decode_text("欢迎光临，请稍等。\n".encode(codec), "f", None, NAME_THE_ENCODING, notes.append)
    assert ["'欢迎光临，请稍等。'" in note and "--encoding" in note for note in map(str, notes)] == [
        True
    ] * shown


def test_a_named_encoding_is_believed_unless_there_is_a_byte_order_mark():
    assert decode_text("东京䶮".encode("gb18030"), "f", "GB2312") == "东京䶮"
    assert decode_text("东京".encode("utf-8-sig"), "f", "gbk") == "东京"


BOOKS = {
    "Chinese": "第一章 开始\n\n" + "今天天气很好，我们一起去公园散步。\n" * 50,
    "English": "Chapter 1\n\n" + "It was a dark night, and the “boat” didn’t come in.\n" * 50,
    "nearly ASCII": "She waited by the quay, and then went home.\n" * 50 + "The café was shut.\n",
    "ASCII at first": "She waited by the quay, and then went home.\n" * 9000 + "今天天气很好。\n",
}


@pytest.mark.parametrize("book", BOOKS)
@pytest.mark.parametrize("control", "\f\x1a\x1b\0")
def test_a_control_character_changes_nothing(book, control):
    text = f"Title{control}\n{BOOKS[book]}"
    assert decode_text(text.encode(), "f") == text


@pytest.mark.parametrize("book", BOOKS)
@pytest.mark.parametrize("stray", [b"\xe9", b"\x92", b"\xff"])
def test_a_stray_byte_is_refused_with_its_line(book, stray):
    with pytest.raises(BadInput, match=r"Line 2 of f is not valid utf-8.*--encoding"):
        decode_text(b"Title\n" + stray + b"\n" + BOOKS[book].encode(), "f", None, NAME_THE_ENCODING)


def test_what_chardet_cannot_tell_is_refused():
    data = BOOKS["Chinese"].encode("gbk") + b"\xff\n"
    with pytest.raises(BadInput, match=r"cannot be told.*--encoding"):
        decode_text(data, "f", None, NAME_THE_ENCODING)


@pytest.mark.parametrize(
    ("data", "given", "message"),
    [
        ("你好\n世界\n".encode() + b"caf\xe9 au lait\n", "utf-8", "Line 3 of f is not valid utf-8"),
        (codecs.BOM_UTF16_LE + b"a\0b", None, "not valid utf-16"),
        (b"caf\xe9", "utf-8", "Line 1"),
        (b"a", "klingon", "Unknown encoding"),
        (b"a", "base64", "Unknown encoding"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(data, given, message):
    with pytest.raises(BadInput, match=message):
        decode_text(data, "f", given)
