"""Which voice speaks for OpenAI's names, and what Open WebUI is shown."""

import json
import shutil
from urllib.parse import unquote

import pytest

from cosyvoice_lite.app.http.openai_voices import GENDERS
from cosyvoice_lite.runtime.errors import BadInput
from cosyvoice_lite.runtime.model import MANIFEST
from cosyvoice_lite.runtime.settings import load_settings
from support.kokoro import real_kokoro
from support.stage import staged

SLOW, CROWD = "cosyvoice-300m-sft", "crowd"
WOMEN = ["af_heart", "af_bella", "af_nova", "af_alloy", "af_sky", "af_sarah", "af_kore"]
MEN = ["am_adam", "am_onyx", "am_eric"]
ALIASES = ("Shimmer=af_sky", "narrator=中文女(3)+中文男", "butler=onyx")


@pytest.fixture(scope="module")
def models(models_with, tiny_piper, tiny_cosyvoice):
    """A slow model, and a live one with many voices."""
    models = models_with(tiny_cosyvoice)
    path = shutil.copytree(tiny_piper, models / CROWD) / MANIFEST
    manifest = json.loads(path.read_bytes())
    manifest["voices"] = [
        manifest["voices"][0] | {"name": name, "gender": "female" if name in WOMEN else "male"}
        for name in WOMEN + MEN
    ]
    path.write_text(json.dumps(manifest))
    return models


@pytest.fixture(scope="module")
def stage(models, tmp_path_factory):
    with staged(models, tmp_path_factory.mktemp("data"), steps=1, live_models=(CROWD,)) as stage:
        yield stage


def ask(stage, voice, text="Hi", **fields):
    body = {"input": text, "voice": voice, "response_format": "pcm", "speed": 4, **fields}
    return stage.client.post("/v1/audio/speech", json=body)


def speaker(stage, voice, text="Hi", **fields):
    return unquote(ask(stage, voice, text, **fields).raise_for_status().headers["x-voice"])


def test_names_get_live_voices_of_their_own_while_they_last(stage):
    chosen = {name: speaker(stage, name).removeprefix(f"{CROWD}/") for name in GENDERS}
    assert (chosen["nova"], chosen["alloy"], chosen["onyx"]) == ("af_nova", "af_alloy", "am_onyx")
    women = {chosen[name] for name in GENDERS if GENDERS[name] == "female"}
    assert len(women) == 6 and women < set(WOMEN)
    assert {chosen[name] for name in ("echo", "onyx", "fable")} == set(MEN)


def test_the_model_field_comes_before_speed_and_the_language_before_both(stage):
    assert speaker(stage, "nova", model=SLOW) == speaker(stage, "nova", model="CosyVoice") == f"{SLOW}/英文女"
    assert speaker(stage, "onyx", "好", model=CROWD) == f"{SLOW}/中文男"


@pytest.mark.parametrize(
    ("recipe", "weights"),
    [
        ("中文女+英文男", {"中文女": 1, "英文男": 1}),
        (f"中文女(2) + {SLOW}/英文男(.5)", {"中文女": 4, "英文男": 1}),
        ("英文男+中文女+中文女+中文男(0)", {"中文女": 2, "英文男": 1}),
    ],
)
def test_a_recipe_sounds_like_the_saved_mix_and_saves_nothing(start, models, recipe, weights):
    stage = start(models=models, steps=1)
    audio = ask(stage, recipe, "好").raise_for_status().content
    assert {voice.kind for voice in stage.synthesizer.voices()} == {"preset"}
    stage.client.post("/api/voices/mix", json={"name": "duet", "voices": weights}).raise_for_status()
    assert audio == ask(stage, "duet", "好").content != ask(stage, "中文女", "好").content


@pytest.mark.slow
def test_with_kokoro(start):
    stage = start(models=real_kokoro().parent)
    assert speaker(stage, "nova", model="kokoro") == "kokoro/af_nova"
    assert speaker(stage, "af_bella(2)+af_sky(1)") == "kokoro/af_bella+af_sky"


def test_a_recipe_of_one_voice_is_that_voice(stage):
    assert speaker(stage, "af_sky(2)") == speaker(stage, "af_sky+af_sky") == f"{CROWD}/af_sky"


@pytest.mark.parametrize(
    ("recipe", "status", "cause"),
    [
        ("中文女+", 400, "no part of a mix"),
        ("中文女(-1)+中文男", 400, "no part of a mix"),
        ("中文女(nan)+中文男", 400, "no part of a mix"),
        ("中文女(0)+中文男(0)", 400, "weights above 0"),
        ("af_sky+af_bela", 404, "Did you mean af_bella"),
        ("中文女+nova", 400, "af_nova cannot be mixed"),
        ("中文女+" * 40, 400, "at most 32"),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_a_bad_recipe(stage, recipe, status, cause):
    reply = ask(stage, recipe)
    assert (reply.status_code, reply.json()["error"]["param"]) == (status, "voice")
    assert cause in reply.json()["error"]["message"]


def test_a_setting_maps_any_name(start, models):
    stage = start(models=models, steps=1, live_models=(CROWD,), openai_voices=ALIASES)
    chosen = [speaker(stage, name).partition("/")[2] for name in ("shimmer", "Narrator", "butler")]
    assert chosen == ["af_sky", "中文女+中文男", "am_onyx"]


def test_the_setting_is_pairs_or_a_table(tmp_path):
    (tmp_path / "settings.toml").write_text('[openai_voices]\nnova = "a+b"\n')
    assert load_settings(data=tmp_path).openai_voices == ("nova=a+b",)
    with pytest.raises(BadInput, match="NAME=VOICE"):
        load_settings(openai_voices="nova")


def test_open_webui_gets_its_lists_with_no_key_but_no_saved_name(start, models):
    stage, key = start(models=models, api_key="k", openai_voices=("narrator=Grandma",)), {"X-API-Key": "k"}
    mix = {"name": "Grandma", "voices": {"中文女": 1, "英文女": 1}}
    stage.client.post("/api/voices/mix", json=mix, headers=key).raise_for_status()
    listed = stage.client.get("/v1/audio/voices")
    assert {"nova", "narrator", f"{CROWD}/af_sky"} < {voice["id"] for voice in listed.json()["voices"]}
    assert "Grandma" not in listed.text
    assert "Grandma" in stage.client.get("/v1/audio/voices", headers=key).text
    assert {"id": CROWD, "name": CROWD} in stage.client.get("/v1/audio/models").json()["models"]
    assert stage.client.get("/v1/audio/voices", headers={"X-API-Key": "guess"}).status_code == 401
    assert (
        stage.client.get("/v1/audio/voices", headers={"Origin": "https://other.example"}).status_code == 403
    )
