"""The codes and values that go with failures and warnings, and the page's wording of each."""

import ast
import re
from pathlib import Path
from string import Formatter

import pytest

from cosyvoice_lite import webui
from cosyvoice_lite.app.http import errors as http_errors
from cosyvoice_lite.app.http.connection import Crowded
from cosyvoice_lite.app.installer import Installing
from cosyvoice_lite.export.install.messages import WORDINGS
from cosyvoice_lite.runtime import Synthesizer, catalogue, errors
from cosyvoice_lite.runtime.messages import notes
from support.stage import staged

PAGE = Path(webui.__file__).parent
PHRASE = re.compile(r'^  "(?:problem|step)\.(\w+)": \[\s*"(.*)",\s+"(.*)",?\s*\],$', re.MULTILINE)
MANDARIN = "zh_CN-huayan-medium"


def worded():
    """Each code that the page words, with the values that it needs."""
    source = "".join(path.read_text(encoding="utf-8") for path in (PAGE / "locales").iterdir())
    return {code: set(re.findall(r"\{(\w+)\}", en + zh)) for code, en, zh in PHRASE.findall(source)}


def sent():
    """(code, the names of its values) for every message in the source."""
    for folder in ("app", "export", "runtime"):
        for path in (PAGE.parent / folder).rglob("*.py"):
            if "Message(" not in (source := path.read_text(encoding="utf-8")):
                continue
            for node in ast.walk(ast.parse(source)):
                match node:
                    case ast.Call(
                        ast.Name("Message") | ast.Attribute(attr="Message"), [_, ast.Constant(code)], keywords
                    ):
                        yield code, {keyword.arg for keyword in keywords}
    for code, text in WORDINGS.items():
        yield code, {name for _, name, _, _ in Formatter().parse(text)}
    for kind in (*vars(errors).values(), *vars(http_errors).values(), Installing, Crowded):
        if isinstance(kind, type) and issubclass(kind, errors.SpeechError):
            yield kind.code, set()


def test_the_page_words_every_code_with_values_that_are_sent():
    page, messages = worded(), list(sent())
    assert {"clip_silent", "downloading", "disk_full"} <= {code for code, _ in messages}
    assert sorted({code for code, _ in messages} - set(page)) == []
    spelt_out = [(code, values) for code, values in messages if None not in values]  # None is a `**`
    assert [(code, page[code] - values) for code, values in spelt_out if page[code] - values] == []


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
            speech = synthesizer.say('Say <phoneme alphabet="ipa" ph="a☃a">this</phoneme> now 中.')
    assert speech.cached == cached
    assert "unsaid" in [note["reason"] for note in notes(speech.warnings)]
