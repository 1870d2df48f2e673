"""Saving a voice on a condition, hearing one first, and what the page is told of voices and downloads."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from cosyvoice_lite.runtime import catalogue, families
from cosyvoice_lite.runtime.synthesizer import Synthesizer
from cosyvoice_lite.runtime.voices.mixing import mix
from cosyvoice_lite.runtime.voices.saved import SavedVoices, Taken
from cosyvoice_lite.runtime.voices.voice import Voice
from support import cloning
from support.hub import running_hub
from support.server import TIMEOUT, running_server

PAIR = {"中文女": 2, "英文女": 1}
ONLY_NEW = {"If-None-Match": "*"}


@pytest.fixture(scope="module")
def hub():
    with running_hub() as hub:
        yield hub


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="module")
def http(hub, models_with, tiny_cosyvoice, data):
    env = hub.env | {"COSYVOICE_LITE_CLONE_WAIT_SECONDS": str(TIMEOUT)}
    with running_server(models_with(tiny_cosyvoice), data, "--no-offline", env=env) as server:
        yield server.client


def test_a_saved_voice_is_kept_unless_the_caller_asks_to_replace_it(http, data):
    def save(name, voices, headers=None, **fields):
        return http.post("/api/voices/mix", json={"name": name, "voices": voices, **fields}, headers=headers)

    assert save("Duet", PAIR, ONLY_NEW).status_code == 200
    kept, trio = (data / "voices" / "Duet.npz").read_bytes(), PAIR | {"中文男": 1}
    for status, refusal in [
        (409, save("ｄｕｅｔ ", trio)),
        (412, save("duet", trio, ONLY_NEW)),
        (409, http.post("/api/voices/design", json={"name": "duet", "description": "calm"})),
        (409, http.post("/api/voices", data={"name": "duet"}, files={"clip": cloning.wav(cloning.hum())})),
    ]:
        assert (refusal.status_code, refusal.json()["code"]) == (status, "voice_exists")
    assert (data / "voices" / "Duet.npz").read_bytes() == kept
    assert save("duet", trio, replace=True).status_code == 200
    assert (data / "voices" / "Duet.npz").read_bytes() != kept


def test_a_damaged_voice_is_listed_and_holds_its_name(http, data):
    (data / "voices").mkdir(exist_ok=True)
    (data / "voices" / "Broken.npz").write_bytes(b"PK")
    [listed] = http.get("/api/voices").json()["unusable"]
    assert (listed["name"], listed["problem"]["reason"]) == ("Broken", "voice_file_damaged")
    design = {"name": "broken", "description": "calm"}
    assert http.post("/api/voices/design", json=design, headers=ONLY_NEW).status_code == 412


def test_one_of_many_simultaneous_saves_takes_a_name(models_with, tiny_cosyvoice, tmp_path):
    together = threading.Barrier(8)
    with Synthesizer(models=models_with(tiny_cosyvoice), data=tmp_path) as tts:
        voice, models = mix(tts, "", PAIR).voice, tts.models.usable()

    def save(name):
        together.wait()
        return SavedVoices(tmp_path / "voices").save(replace(voice, name=name), models)

    with ThreadPoolExecutor(8) as pool:
        saves = [pool.submit(save, name) for name in ["duet", "Duet"] * 4]
    assert sum(isinstance(each.exception(), Taken) for each in saves) == 7
    assert len(list((tmp_path / "voices").iterdir())) == 1


def test_a_mix_sounds_as_it_did_in_its_audition(http, data):
    heard = http.post("/api/voices/mix/audition", json={"voices": PAIR, "text": "Hi."})
    assert not (data / "voices" / "mix.npz").exists()
    http.post("/api/voices/mix", json={"name": "Heard", "voices": PAIR}).raise_for_status()
    spoken = http.get(http.post("/api/tts", json={"text": "Hi.", "voice": "Heard"}).json()["audio_url"])
    first, second = (soundfile.read(io.BytesIO(reply.content))[0] for reply in (heard, spoken))
    assert first.any()
    np.testing.assert_array_equal(first, second)


def test_a_clone_whose_caller_has_left_is_not_saved(http, hub, data, tmp_path):
    hub.publish("FunAudioLLM/CosyVoice-300M", cloning.write_graphs(tmp_path))
    hub.faults["FunAudioLLM/CosyVoice-300M/campplus.onnx"] = ["stall"]
    assert http.get("/api/models").json()["first_clone"]["name"] == "cosyvoice-cloning"
    clip = {"clip": cloning.wav(cloning.hum())}
    request = http.build_request("POST", "/api/voices", data={"name": "Gone"}, files=clip)
    with closing(HTTPConnection(request.url.host, request.url.port)) as leaver:
        leaver.request("POST", "/api/voices", request.read(), dict(request.headers))
        assert hub.stalled.wait(TIMEOUT)
    hub.released.set()
    http.post("/api/voices", data={"name": "Stayed"}, files=clip).raise_for_status()  # clones take turns
    assert {"Gone", "Stayed"} & {path.stem for path in (data / "voices").iterdir()} == {"Stayed"}
    assert http.get("/api/models").json()["first_clone"] is None


@pytest.mark.parametrize(
    ("engine", "model", "espeak", "name", "language", "accent"),
    [
        ("kokoro", "kokoro", "", "bm_george", "en", "en-GB"),
        ("kokoro", "kokoro", "", "af_heart", "en", "en-US"),
        ("kokoro", "kokoro", "", "zf_xiaoni", "zh", ""),
        ("piper", "en_GB-cori-high", "en", "en_GB-cori-high", "en", "en-GB"),
        ("piper", "mine", "en-gb-x-rp", "mine", "en", "en-GB"),
        ("piper", "mine", "de", "mine", "de", ""),
        ("qwen3", "qwen3-tts-0.6b", "", "eric", "zh", "zh-sichuan"),
    ],
)
def test_an_accent_follows_from_what_every_manifest_has(engine, model, espeak, name, language, accent):
    voice = Voice(SimpleNamespace(name=model, config={"espeak_voice": espeak}), name, language)
    assert families.family(engine).accent(voice) == accent


def test_every_entry_has_a_chinese_description_and_a_speed():
    assert [entry.name for entry in catalogue.entries() if not (entry.about_zh and entry.cost)] == []
