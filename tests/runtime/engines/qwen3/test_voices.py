"""Clones, mixes and designed voices, on the tiny stand-ins."""

import shutil
from dataclasses import replace

import httpx
import numpy as np
import pytest
import soundfile

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.audio.decode import Clip
from cosyvoice_lite.runtime.audio.resample import resample
from cosyvoice_lite.runtime.engines.qwen3.codec import CodecStream
from cosyvoice_lite.runtime.engines.qwen3.enrolment import encode_clip
from cosyvoice_lite.runtime.errors import BadInput, NoVoice
from cosyvoice_lite.runtime.inference.sessions import open_sessions
from cosyvoice_lite.runtime.request import Request
from cosyvoice_lite.runtime.voices.cloning import clone
from cosyvoice_lite.runtime.voices.design import SAMPLES, design, sample_request
from cosyvoice_lite.runtime.voices.mixing import mix
from support import qwen3_parity as parity
from support.qwen3 import NAMES
from support.server import TIMEOUT, running_server

DESCRIPTION = "A warm, slightly hoarse older man, speaking slowly"
CLIP = Clip(parity.clip("voice", 36_000), 24_000)


@pytest.fixture(scope="module")
def models(models_with, tiny_qwen3, tiny_qwen3_base, tiny_qwen3_design):
    return models_with(tiny_qwen3, tiny_qwen3_base, tiny_qwen3_design)


@pytest.fixture(scope="module")
def tts(models, tmp_path_factory):
    with Synthesizer(models=models, data=tmp_path_factory.mktemp("data"), threads=1) as synthesizer:
        yield synthesizer


def cloned(tts, clip=CLIP, **about):
    return clone(tts, "Ada", lambda _: clip, None, **about).voice


def say(tts, voice):
    return tts.open(Request("Hello.", voice, streamed=True)).collect().samples


def test_a_clone_is_from_the_clip_alone_or_goes_on_from_it(tts):
    alone, in_context = cloned(tts), cloned(tts, transcript="This is a test.")
    assert (alone.model.name, set(alone.arrays())) == (NAMES["base"], {"speaker"})
    sessions, silence = open_sessions(alone.model.folder, 1), np.zeros(12_000, np.float32)
    _, codes = encode_clip(sessions, np.concatenate([CLIP.samples, silence]))
    assert codes.shape == (25, 16) and np.array_equal(in_context.arrays()["codes"], codes)
    assert np.array_equal(in_context.arrays()["speaker"], alone.arrays()["speaker"])
    assert not np.array_equal(say(tts, alone), say(tts, in_context))


@pytest.mark.slow
def test_a_saved_clone_keeps_the_codecs_state_after_its_clip(qwen3_models, models_with, tmp_path):
    folder = models_with(qwen3_models("base", "fp32"))
    with Synthesizer(models=folder, data=tmp_path) as first:
        first.saved_voices.save(cloned(first, transcript="This is a test."), first.models.usable())
    arrays = Synthesizer(models=folder, data=tmp_path).voice("Ada").arrays()
    sessions, codes = open_sessions(folder / NAMES["base"], 1), parity.inputs("context")["codes"]

    def decoded(voice, frames):
        return np.concatenate(list(CodecStream(sessions, voice).push(frames)))[-1920 * len(codes) :]

    expected = decoded({}, np.vstack([arrays["codes"], codes]))
    assert parity.decibels(expected, decoded(arrays, codes)) > 50
    assert parity.decibels(expected, decoded({}, codes)) < 10


def test_a_clip_at_another_rate_makes_the_same_speaker(tts):
    narrow = resample(resample(CLIP.samples, 24_000, 16_000), 16_000, 24_000)
    clips = Clip(narrow, 24_000), Clip(resample(narrow, 24_000, 44_100), 44_100)
    assert parity.decibels(*(cloned(tts, clip).arrays()["speaker"] for clip in clips)) > 25


@pytest.mark.slow
def test_the_clip_encoder_sees_no_further_back_than_its_window(tiny_qwen3_base):
    sessions, samples = open_sessions(tiny_qwen3_base, 1), parity.clip("long", 1920 * 260)
    changed = np.concatenate([-samples[:1920], samples[1920:]])
    differs = (encode_clip(sessions, samples)[0] != encode_clip(sessions, changed)[0]).any(axis=1)
    assert differs[:240].all()  # two layers, each seeing 125 frames
    assert not differs[255:].any()


def test_a_mix_blends_speaker_vectors_and_keeps_a_dominant_dialect(tts):
    eric, ryan = (tts.voice(name).arrays() for name in ("eric", "ryan"))
    voice = mix(tts, "Both", {"eric": 3, "ryan": 1}).voice
    np.testing.assert_allclose(
        voice.arrays()["speaker"], 0.75 * eric["speaker"] + 0.25 * ryan["speaker"], atol=1e-7
    )
    assert voice.arrays()["dialect"] == eric["dialect"]
    assert "dialect" not in mix(tts, "Both", {"eric": 1, "dylan": 1, "ryan": 1}).voice.arrays()
    assert len(say(tts, voice))
    with pytest.raises(BadInput, match="takes no mixes"):
        mix(tts, "Both", {"eric": 1, "described": 1})


def test_a_voice_of_another_models_size_is_refused(tts):
    voice = replace(tts.voice("ryan"), revision="wide", arrays={"speaker": np.ones(2048, np.float32)}.copy)
    with pytest.raises(BadInput, match="model of another size"):
        say(tts, voice)


def audition(tts, description, seed):
    return tts.open(sample_request(tts, description, None, seed)).collect()


def test_a_design_is_a_clone_of_its_audition(tts):
    voice = design(tts, "Ada", DESCRIPTION, None, seed=3).voice
    speech = audition(tts, DESCRIPTION, seed=3)
    expected = cloned(tts, Clip(speech.samples, 24_000), transcript=SAMPLES["en"])
    assert (voice.id, voice.language, voice.revision) == (expected.id, "en", expected.revision)
    for other in (audition(tts, DESCRIPTION, seed=4), audition(tts, "A bright young woman", seed=3)):
        assert not np.array_equal(other.samples, speech.samples)


def test_the_sample_is_one_sentence_in_the_descriptions_language(tts):
    assert sample_request(tts, "温暖的老年男声，语速缓慢", None, 0).language == "zh"
    assert set(SAMPLES) == set(tts.voice("described").languages)
    for language, text in SAMPLES.items():
        assert [segment.language for segment in tts.segments(text, language)] == [language]


@pytest.mark.parametrize(
    ("description", "about", "field"),
    [
        (" … ", {}, "description"),
        ("slow " * 101, {}, "description"),
        ("warm \ud800", {}, "description"),
        (DESCRIPTION, {"language": "yue"}, "language"),
        (DESCRIPTION, {"seed": -1}, "seed"),
        (DESCRIPTION, {"gender": "old"}, "gender"),
        (DESCRIPTION, {"model": NAMES["custom"]}, "model"),
    ],
)
def test_a_bad_design_names_its_field(tts, description, about, field):
    with pytest.raises(BadInput) as raised:
        design(tts, "Ada", description, None, **about)
    assert raised.value.field == field


@pytest.mark.parametrize("missing", [["design"], ["base"], ["design", "base"]])
def test_a_missing_model_is_named(models, tmp_path, missing):
    for kind in NAMES.keys() - missing:
        (tmp_path / NAMES[kind]).symlink_to(models / NAMES[kind])
    with Synthesizer(models=tmp_path) as tts, pytest.raises(NoVoice) as raised:
        design(tts, "Ada", DESCRIPTION, None)
    assert f"needs {', '.join(NAMES[kind] for kind in missing)}. Run" in str(raised.value)


@pytest.mark.slow
def test_a_voice_is_designed_on_the_command_line_and_outlives_the_design_model(models, tmp_path):
    own = shutil.copytree(models, tmp_path / "models", ignore=shutil.ignore_patterns(NAMES["custom"]))
    flags = ["--offline", "--models", str(own), "--data", str(tmp_path / "data")]
    assert not main(["voices", "design", "Grandpa", DESCRIPTION, "--gender", "male", *flags])
    with Synthesizer(models=own, data=tmp_path / "data") as tts:
        assert tts.open(Request("Hello.")).voice == f"{NAMES['base']}/Grandpa"
        assert tts.open(Request("Hello.", instruct=DESCRIPTION)).voice == f"{NAMES['design']}/described"
    shutil.rmtree(own / NAMES["design"])
    assert not main(["say", "Hello.", "--voice", "Grandpa", "-o", str(tmp_path / "said.wav"), *flags])
    assert soundfile.read(tmp_path / "said.wav")[0].std() > 0.01


@pytest.mark.slow
def test_a_voice_is_designed_over_http_and_spoken_after_a_restart(models, tmp_path):
    def post(server, route, **body):
        return httpx.post(server.url + route, json=body, timeout=TIMEOUT, trust_env=False)

    def speech(server):
        reply = post(server, "/api/tts/stream", text="你好。", voice="爷爷", format="pcm")
        return reply.raise_for_status().content

    with running_server(models, tmp_path, "--cache-disk-mb", 0) as server:
        refusal = post(server, "/api/voices/design", name="ryan", description=DESCRIPTION)
        assert refusal.status_code == 400 and "'ryan' already names" in refusal.json()["message"]
        made = post(server, "/api/voices/design", name="爷爷", description=DESCRIPTION, language="zh", seed=2)
        assert (made.json()["id"], made.json()["language"]) == (f"{NAMES['base']}/爷爷", "zh")
        before = speech(server)
    with running_server(models, tmp_path, "--cache-disk-mb", 0) as server:
        assert speech(server) == before != b""
