"""Finding a voice for a language: Piper's index on a mock hub, and the advice that needs no network."""

import json
import re

import pytest

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.export.install.models import add_model
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.engines.piper import ADVISED, for_language
from cosyvoice_lite.runtime.errors import BadInput, NoVoice
from support.hub import PIPER


def listed(country, speakers=1):
    language = {"name_english": "Spanish", "country_english": country}
    return {"language": language, "num_speakers": speakers, "files": {"graph": {"size_bytes": 63 * 2**20}}}


INDEX = {
    "es_ES-davefx-medium": listed("Spain"),
    "es_MX-new-high": listed("Mexico", 2),
    "et_EE-news-medium": listed("Estonia"),
}


@pytest.fixture
def models_list(settings, capsys):
    def run(*flags):
        assert main(["models", "list", "--models", str(settings.models), *flags]) == 0
        return capsys.readouterr()

    return run


def test_a_languages_voices_come_from_the_index(hub, models_list, settings, tmp_path):
    hub.files[f"{PIPER}/voices.json"] = json.dumps(INDEX).encode()
    hub.publish_piper("es_ES-davefx-medium", tmp_path)
    add_model("es_ES-davefx-medium", settings)
    installed, offered = models_list("--language", "es-MX").out.split("To add")
    assert "es_ES-davefx-medium" in installed
    assert re.search(r"es_MX-new-high +Piper: 2 voices, Spanish, Mexico \(es; \d\d MB", offered)
    assert "kokoro" in offered
    assert not re.search("davefx|et_EE|en_US", offered)
    assert "none for tlh" in models_list("--language", "tlh").out


@pytest.mark.parametrize(("index", "flags"), [(b"<html>", ()), (b'{"a": 1}', ()), (b"{}", ("--offline",))])
def test_without_the_index_one_voice_is_still_named(hub, models_list, index, flags):
    hub.files[f"{PIPER}/voices.json"] = index
    printed = models_list("--language", "de", *flags)
    assert "de_DE-thorsten-medium" in printed.out
    assert "Piper's own list is left out" in printed.err


def test_the_plain_list_needs_no_network(hub, models_list):
    assert "--language" in models_list().out
    assert not hub.seen


@pytest.mark.parametrize(
    ("text", "language", "error", "name"),
    [
        ("Привет, мир.", "auto", NoVoice, "ru_RU-irina-medium"),
        ("Hola.", "es", BadInput, "es_ES-davefx-medium"),
    ],
)
def test_the_error_ends_in_a_command_that_mends_it(
    hub, settings, voice, tmp_path, text, language, error, name
):
    add_model("en_US-tiny-low", settings, source=voice)
    hub.publish_piper(name, tmp_path)
    with Synthesizer(settings) as tts:
        with pytest.raises(error, match=f"cosyvoice-lite models add {name}$") as caught:
            tts.say(text, language=language)
        assert main([*str(caught.value).split()[-3:], "--models", str(settings.models)]) == 0
        assert tts.say(text, language=language).voice == f"{name}/{name}"


def test_each_advised_voice_is_of_its_language():
    codes = [name.partition("_")[0] for name in ADVISED]
    assert [for_language(code).languages for code in codes] == [(code,) for code in codes]
    assert for_language("tlh") is None
