import json
import subprocess
import sys

import pytest

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.errors import BadInput, Damaged, NotFound
from cosyvoice_lite.runtime.text import Lexicon, LexiconEntry
from cosyvoice_lite.runtime.text.reader import read


@pytest.fixture
def lexicon(tmp_path):
    return Lexicon(tmp_path / "data" / "lexicon.json")


@pytest.mark.parametrize(
    ("entries", "text", "spoken"),
    [
        ([("nginx", "engine x")], "Nginx, not nginxes", "engine x, not nginxes"),
        ([("WHO", "the agency")], "who is WHO", "who is the agency"),
        ([("Nice", "Neece")], "A nice day in Nice, NICE", "A nice day in Neece, NICE"),
        ([("polish", "shine"), ("Polish", "Pole")], "Polish polish POLISH", "Pole shine shine"),
        ([("New", "old"), ("New York", "the city")], "New York is New", "the city is old"),
        ([("cat", "dog"), ("dog", "cat")], "cat dog", "dog cat"),
        ([("C++", "see plus plus"), ("@", "near")], "C++ is a@b", "see plus plus is a near b"),
        ([("911", "nine eleven")], "A 911 at 1.911", "A nine eleven at one point nine one one"),
        ([("dozen", "12")], "a dozen", "a twelve"),
        ([("重庆", "崇庆", "zh"), ("SQL", "sequel", "en")], "在重庆学SQL语言", "在崇庆学sequel语言"),
        ([("AI", "any"), ("AI", "人工智能", "zh")], "AI is here. 我爱AI", "any is here.|我爱人工智能"),
        ([("东西", "物件", "yue")], "这个东西", "这个东西"),
        ([("Yahoo! Mail", "the mail")], "Use Yahoo! Mail now. Yes", "Use the mail now.|Yes"),
        (
            [("example.com", "our site"), ("acme", "ack me")],
            "example.com or acme.org/a",
            "our site or ack me dot org",
        ),
        ([("ＧＩＦ", r"jif <|en|>")], "A **GIF**", "A jif"),
    ],
)
def test_readings(lexicon, entries, text, spoken):
    for entry in entries:
        lexicon.add(*entry)
    segments = list(read([text], lexicon=lexicon))
    assert "|".join(segment.text for segment in segments) == spoken
    assert " ".join(segment.source for segment in segments) == text.replace("*", "")


def test_a_long_sentence_is_not_cut_inside_an_entry(lexicon):
    lexicon.add("aa bb cc", "done")
    assert {
        word for segment in read(["aa bb cc " * 60], lexicon=lexicon) for word in segment.text.split()
    } == {"done"}


def test_changes_reach_other_readers(lexicon):
    other = Lexicon(lexicon.path)
    assert other.entries() == []
    lexicon.add("nginx", "one", "EN-us")
    assert other.entries() == [LexiconEntry("nginx", "one", "en")]
    lexicon.add("nginx", "two", "en")
    assert other.entries() == [LexiconEntry("nginx", "two", "en")]
    with pytest.raises(NotFound, match="has one for: en"):
        lexicon.remove("nginx")
    lexicon.remove("nginx", "en")
    assert other.entries() == []


def test_two_processes_lose_no_entry(lexicon):
    script = (
        "import sys, pathlib; from cosyvoice_lite.runtime.text import Lexicon\n"
        "print(flush=True); input()\n"
        "for n in range(40): Lexicon(pathlib.Path(sys.argv[1])).add(f'{sys.argv[2]}{n}', 'word')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", script, lexicon.path, name], **pipes) for name in "ab"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.flush()
    for writer in writers:
        writer.communicate(timeout=120)
    assert len(lexicon.entries()) == 80


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        (("", "a"), "word"),
        (("😊", "a"), "word"),
        (("a" * 101, "a"), "word"),
        ((5, "a"), "word"),
        (("a\ud800", "a"), "word"),
        (("a", "..."), "reading"),
        (("a", "<b>c</b>"), "reading"),
        (("a", "b", "klingon"), "language"),
    ],
)
def test_bad_entries_are_refused(lexicon, arguments, field):
    with pytest.raises(BadInput) as caught:
        lexicon.add(*arguments)
    assert caught.value.field == field
    assert not lexicon.path.exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"format": 2, "entries": []}', "format 2"),
        ('{"format": 1, "entries": [', "line 1"),
        ('{"format": 1, "entries": [{"word": "a"}]}', "entry 1, it needs a word and a reading"),
        ("[]", "lexicon.json"),
    ],
)
def test_a_file_that_cannot_be_read_is_kept_and_speech_goes_on(lexicon, content, cause, caplog):
    lexicon.path.parent.mkdir()
    lexicon.path.write_text(content)
    for use in (lexicon.entries, lambda: lexicon.add("a", "b"), lambda: lexicon.remove("a")):
        with pytest.raises(Damaged, match=cause):
            use()
    assert lexicon.path.read_text() == content
    assert [segment.text for segment in read(["Hello"], lexicon=lexicon)] == ["Hello"]
    assert cause in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(lexicon, encoding):
    lexicon.path.parent.mkdir()
    stored = {"format": 1, "entries": [{"word": "重庆", "reading": "崇庆"}]}
    lexicon.path.write_text(json.dumps(stored, ensure_ascii=False, indent=1), encoding, newline="\r\n")
    assert lexicon.entries() == [LexiconEntry("重庆", "崇庆")]


def test_the_cache_follows_the_lexicon(models_with, tiny_piper, tmp_path):
    pytest.importorskip("piper")
    with Synthesizer(models=models_with(tiny_piper), data=tmp_path) as tts:
        before = tts.say("Use nginx.")
        assert tts.say("Use nginx.").cached
        tts.lexicon.add("nginx", "a web server of some kind")
        after = tts.say("Use nginx.")
    assert not after.cached
    assert after.duration > before.duration


def test_command(tmp_path, capsys):
    def run(*words):
        return main(["lexicon", *words, "--data", str(tmp_path)]), capsys.readouterr()

    assert run("add", "nginx", "engine x", "--language", "en")[0] == 0
    assert run("list")[1].out == "nginx\tengine x\ten\n"
    code, printed = run("remove", "ngnix", "--language", "en")
    assert (code, "Did you mean nginx?" in printed.err) == (2, True)
    assert run("remove", "nginx", "--language", "en")[0] == 0
    assert run("list")[1].out == ""


def test_entries_that_were_stored_before_a_capital_counted_keep_their_meaning(lexicon):
    lexicon.path.parent.mkdir()
    stored = [{"word": "Nginx", "reading": "engine x"}, {"word": "WHO", "reading": "the agency"}]
    lexicon.path.write_text(json.dumps({"format": 1, "entries": stored}))
    lexicon.add("Nice", "Neece")
    [segment] = read(["nginx, NGINX, who, WHO, nice, Nice"], lexicon=Lexicon(lexicon.path))
    assert segment.text == "engine x, engine x, who, the agency, nice, Neece"
    lexicon.add("nginx", "a server")
    assert [entry.word for entry in lexicon.entries()] == ["WHO", "Nice", "nginx"]
