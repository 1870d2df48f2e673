"""The catalogue of messages: its two languages, the code that uses it, and the callers who read it."""

import ast
import re
from pathlib import Path
from string import Formatter

import pytest

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.runtime import Synthesizer, catalogue
from cosyvoice_lite.runtime.messages import Message, noted, notes, wordings
from cosyvoice_lite.runtime.request import Request
from support.stage import staged

ROOT = Path(__file__).parents[2]
SOURCE = [path for folder in ("app", "export", "runtime") for path in (ROOT / folder).rglob("*.py")]
MANDARIN = "zh_CN-huayan-medium"


def blanks(wording):
    return {name for _, name, _, _ in Formatter().parse(wording) if name}


def calls():
    """(code, the names of its values) wherever a message or an error is made."""
    trees = [ast.parse(path.read_bytes()) for path in SOURCE]
    makers = {"Message", "show", "SpeechError"}
    for _ in range(3):
        classes = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
        makers |= {node.name for node in classes if makers & {getattr(base, "id", "") for base in node.bases}}
    for node in (
        node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call) and node.args
    ):
        if getattr(node.func, "id", getattr(node.func, "attr", "")) in makers:
            first = node.args[0]
            for code in (first.body, first.orelse) if isinstance(first, ast.IfExp) else (first,):
                if isinstance(code, ast.Constant):
                    yield code.value, {keyword.arg for keyword in node.keywords}


def test_both_languages_word_every_code_with_values_that_are_given():
    english, chinese, made = wordings("en"), wordings("zh"), list(calls())
    assert list(english) == list(chinese) and len(made) > 300
    assert {code for code, _ in made} - english.keys() == set()
    lacking = [
        (code, blanks(english[code] + chinese[code]) - given) for code, given in made if None not in given
    ]
    assert [each for each in lacking if each[1]] == []  # None is a `**`


def test_no_wording_is_left_over():
    quoted = set(re.findall(r'"([\w.]+)"', "".join(path.read_text("utf-8") for path in SOURCE)))
    assert {code for code in wordings("en") if code and "." not in code} - quoted == set()


def test_a_note_that_another_release_stored_keeps_its_words():
    for reason in ("bad_input", "clip_too_long"):  # unknown, and lacking a value
        assert str(noted({"message": "As it was.", "reason": reason, "values": {}})) == "As it was."
    message = Message("no_words").then(Message("code_skipped"))
    assert str(noted(message.note())) == str(message) and "code" in str(message)


@pytest.mark.parametrize(
    ("accepted", "words"),
    [
        ("zh-CN,zh;q=0.9,en;q=0.8", "没有可朗读"),
        ("fr,zh;q=0.5,en;q=0.7", "nothing to say"),
        ("*", "nothing to say"),
    ],
)
def test_the_api_speaks_the_accepted_language(accepted, words, tiny_piper, tmp_path):
    with staged(tiny_piper.parent, tmp_path) as stage:
        for path in ("/api/tts", "/api/tts/stream"):
            reply = stage.client.post(path, json={"text": "…"}, headers={"Accept-Language": accepted}).json()
            assert reply["reason"] == "no_words" and words in reply["message"]


def test_the_command_line_speaks_the_locales_language(monkeypatch, capsys):
    monkeypatch.setenv("LANGUAGE", "zh_CN")
    assert main(["say", "好", "--speed", "9", "-o", "x.wav"]) == 2
    assert capsys.readouterr().err.startswith("错误：speed 应为0.25 到 4 之间的数字")


def test_a_text_that_nobody_speaks_names_the_smallest_voice_for_it(tiny_piper, models_with, tmp_path):
    offer = {"install": MANDARIN, "install_bytes": catalogue.find(MANDARIN).download_bytes}
    for models, code, reason, values in [
        (models_with(tiny_piper), "no_voice", "nobody_speaks", {"language": "zh"} | offer),
        (tmp_path / "none", "unavailable", "no_voices", offer),
    ]:
        with staged(models, tmp_path / "data") as stage:
            reply = stage.client.post("/api/tts", json={"text": "你好。"}).json()
        assert (reply["code"], reply["reason"], reply["values"]) == (code, reason, values)
        assert f"cosyvoice-lite models add {MANDARIN}" in reply["message"]


@pytest.mark.parametrize("cached", [False, True])
def test_a_warning_keeps_its_code_through_the_cache_on_disk(cached, tiny_piper, models_with, tmp_path):
    models = models_with(tiny_piper)
    for _ in range(1 + cached):
        with Synthesizer(models=models, data=tmp_path) as synthesizer:
            stream = synthesizer.open(Request('Say <phoneme alphabet="ipa" ph="a☃a">this</phoneme> now 中.'))
            speech = stream.collect()
    assert speech.cached == cached
    assert "unsaid" in [note["reason"] for note in notes(stream.notes)]
