"""Cloning, importing and mixing from the command line, on the tiny stand-in and stand-in graphs."""

import gc
import json
import shutil
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
import soxr

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.audio.decode import decode
from cosyvoice_lite.runtime.engines.cosyvoice.enrolment import prompt_mel
from cosyvoice_lite.runtime.engines.cosyvoice.tokenizer import encode
from cosyvoice_lite.runtime.engines.kokoro.accent import british_share
from cosyvoice_lite.runtime.errors import Damaged
from cosyvoice_lite.runtime.inference import clip_graphs
from cosyvoice_lite.runtime.inference import mel as features
from cosyvoice_lite.runtime.system import machine
from cosyvoice_lite.runtime.voices import cloning
from support.cloning import (
    TOKEN_GRAPH,
    as_variant,
    hum,
    install_graphs,
    speaker_of,
    tokens_of,
    wav,
    write_graphs,
)
from support.server import wait_until

BASE, SFT = "cosyvoice-300m", "cosyvoice-300m-sft"


@pytest.fixture
def tts(tmp_path, models_with, tiny_cosyvoice):
    models = models_with(tiny_cosyvoice)
    as_variant(tiny_cosyvoice, models / BASE, "base")
    with Synthesizer(models=models, data=tmp_path / "data", offline=True, steps=1) as synthesizer:
        yield synthesizer


@pytest.fixture
def graphs(tts):
    return install_graphs(tts.settings.models)


@pytest.fixture
def voices(tts, capsys):
    """Runs the command, and gives its exit code and all that it printed."""

    def run(*words):
        places = ["--offline", "--models", tts.settings.models, "--data", tts.settings.data]
        code = main(list(map(str, ["voices", *words, *places])))
        return code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def clip(tmp_path):
    def write(samples=None, rate=16000):
        (path := tmp_path / "clip.wav").write_bytes(wav(hum() if samples is None else samples, rate, "FLOAT"))
        return path

    return write


def unit(vector):
    return vector / np.linalg.norm(vector)


def test_each_graph_gets_its_own_features(tts, voices, graphs, clip):
    samples = hum(3, 44100) + np.random.default_rng(0).normal(0, 0.01, 3 * 44100).astype(np.float32)
    stereo = clip(np.stack([samples, samples], axis=1), 44100)
    done = voices("add", "Ada", stereo, "--transcript", "I have 2 cats. *Really*!", "--gender", "Female")
    assert done == (0, f"Saved {BASE}/Ada.\n")
    voice, at_16k = tts.voice("Ada"), soxr.resample(samples, 44100, 16000)
    arrays = voice.arrays()
    assert (voice.kind, voice.language, voice.gender) == ("clone", "en", "female")
    assert arrays["prompt_text_tokens"].tolist() == encode("I have two cats. Really!")
    for name in ("llm_speaker", "flow_speaker"):
        np.testing.assert_allclose(arrays[name], speaker_of(features.kaldi_filterbank(at_16k)), atol=0.05)
    for name in ("llm_prompt_tokens", "flow_prompt_tokens"):
        assert arrays[name].tolist() == tokens_of(features.whisper_log_mel(at_16k)).tolist()
    mel = prompt_mel(soxr.resample(samples, 44100, 22050))
    np.testing.assert_allclose(arrays["prompt_mel"], mel, atol=0.01)
    assert (len(arrays["flow_prompt_tokens"]), mel.shape) == (150, (80, 258))


def test_without_a_transcript_the_language_model_gets_no_prompt(tts, voices, graphs, clip):
    assert voices("add", "Ada", clip(), "--transcript", " ", "--language", "zh-CN")[0] == 0
    assert set(tts.voice("Ada").arrays()) == {
        "llm_speaker",
        "flow_speaker",
        "flow_prompt_tokens",
        "prompt_mel",
    }
    assert tts.voice("Ada").language == "zh"


def test_a_replaced_voice_is_never_played_from_the_cache(tts, voices, graphs, clip):
    voices("add", "Ada", clip(hum(1)))
    first = tts.say("Hi", "Ada")
    assert tts.say("Hi", "Ada").cached
    assert f"Replaced {BASE}/Ada." in voices("add", "ada", clip(hum(1, pitch=230)), "--replace")[1]
    second = tts.say("Hi", "Ada")
    assert not second.cached
    assert not np.array_equal(first.samples, second.samples)


def test_no_command_takes_a_clones_name_unasked(tts, voices, graphs, clip):
    voices("add", "Anna", clip(hum(1)))
    kept = (file := tts.settings.data / "voices" / "Anna.npz").read_bytes()
    blend = ("mix", "anna", f"{SFT}/中文女", f"{SFT}/英文女")
    for command in (blend, ("add", "ANNA", clip(hum(1, pitch=230))), ("design", "anna", "calm")):
        code, said = voices(*command)
        assert (code, "--replace" in said, file.read_bytes()) == (2, True, kept)
    assert voices(*blend, "--replace") == (0, f"Replaced {SFT}/Anna.\n")


@pytest.mark.parametrize("replacing", [False, True])
def test_a_voices_audio_leaves_the_cache_with_it(tts, voices, graphs, clip, replacing):
    def cached():
        return {path for path in (tts.settings.data / "cache").rglob("*") if path.is_file()}

    for name, pitch in (("Ada", 180), ("Bo", 230)):
        voices("add", name, clip(hum(1, pitch=pitch)))
    tts.say("Hi", "Bo")
    others = wait_until(cached)
    tts.say("Hi", "Ada")
    wait_until(lambda: cached() > others)
    assert voices(*(("add", "Ada", clip(hum(2)), "--replace") if replacing else ("remove", "ada")))[0] == 0
    assert cached() == others


@pytest.mark.parametrize(
    ("samples", "flags", "reason"),
    [
        (np.zeros(48000), (), "is silent, or nearly"),
        (np.full(48000, 0.5), (), "is silent, or nearly"),
        (hum() * 1e-3, (), "is silent, or nearly"),
        (np.pad(hum(0.1), 32000), (), "is silent, or nearly"),
        (hum(0.5), (), "too short: 0.50 seconds"),
        (hum(31), (), "too long: cut it to 30 seconds"),
        (hum(), ("--transcript", "…!"), "holds no words"),
        (hum(), ("--transcript", "word " * 300), "at most 1,000"),
        (hum(), ("--gender", "robot"), "female or male"),
        (hum(), ("--language", "klingon"), "klingon"),
        (hum(), ("--model", "cosyvoice-300n"), "Did you mean cosyvoice-300m"),
        (hum(), ("--speaker", "x"), "not for a clip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named_before_any_graph_is_wanted(tts, voices, clip, samples, flags, reason):
    code, printed = voices("add", "Ada", clip(samples), *flags)
    assert code == 2
    assert reason in printed
    assert tts.saved_voices.find("Ada") is None


def test_the_longest_clip_is_taken_and_a_poor_one_warned_of(tts, voices, graphs, clip):
    assert voices("add", "Long", clip(hum(30)))[0] == 0
    assert len(tts.voice("Long").arrays()["flow_prompt_tokens"]) == 1500
    code, printed = voices("add", "Poor", clip(hum(1.5, 8000), 8000))
    assert code == 0
    assert "clip is short" in printed
    assert "8,000 Hz" in printed


def test_offline_the_graphs_come_from_a_folder_once(voices, clip, tmp_path):
    code, printed = voices("add", "Ada", clip())
    assert code != 0
    assert "--from" in printed
    source = write_graphs(tmp_path / "source")
    assert voices("add", "Ada", clip(), "--from", source)[0] == 0
    shutil.rmtree(source)
    assert voices("add", "Bo", clip(hum(pitch=200)))[0] == 0


def test_a_damaged_graph_is_named(tts, tmp_path):
    folder = write_graphs(tmp_path / "graphs")
    (folder / "speech_tokenizer_v1.onnx").write_bytes(b"spoilt")
    with pytest.raises(Damaged, match=r"speech_tokenizer_v1\.onnx does not run"):
        cloning.clone(tts, "Ada", partial(decode, wav(hum())), lambda _: folder)


def test_without_the_base_model(tts, voices, graphs, clip, tiny_piper):
    shutil.rmtree(tts.settings.models / BASE)
    code, printed = voices("add", "Ada", clip())
    assert (code, tts.voice("Ada").model.name) == (0, SFT)
    assert f"models add {BASE}\n" in printed
    shutil.move(tts.settings.models / SFT, away := tts.settings.data / "away")
    shutil.copytree(tiny_piper, tts.settings.models / tiny_piper.name)
    assert (
        "No installed model can clone a voice. Run: cosyvoice-lite models add"
        in voices("add", "Bo", clip())[1]
    )
    assert "cannot clone" in voices("add", "Bo", clip(), "--model", tiny_piper.name)[1]
    assert (
        f"'Ada' needs its model, {SFT}, which is missing or damaged. Run: cosyvoice-lite" in voices("list")[1]
    )
    shutil.move(away, tts.settings.models / SFT)
    assert [f"{SFT}/Ada", "-", "-", "clone"] in [line.split()[:4] for line in voices()[1].splitlines()]
    assert voices("remove", "Ada") == (0, "Removed Ada.\n")
    assert voices("remove", "Ada")[0] == 2


def test_one_graph_is_loaded_at_a_time_and_none_is_kept(tts, graphs, monkeypatch):
    sessions, alive_at_load, start = [], [], threading.Barrier(4)

    def make_session(*arguments, real=clip_graphs.make_session):
        alive_at_load.append(sum(session() is not None for session in sessions))
        sessions.append(weakref.ref(session := real(*arguments)))
        return session

    def clone(pitch):
        start.wait()
        return cloning.clone(
            tts, "clip", partial(decode, wav(hum(pitch=pitch))), lambda _: graphs
        ).voice.revision

    monkeypatch.setattr(clip_graphs, "make_session", make_session)
    gc.disable()  # a cycle would keep 500 MB until the collector happened to run
    try:
        with ThreadPoolExecutor(4) as pool:
            revisions = list(pool.map(clone, [100, 150, 200, 100]))
        assert [session() for session in sessions] == [None] * 6  # the repeated clip was analysed once
    finally:
        gc.enable()
    assert alive_at_load == [0] * 6
    assert (len(set(revisions)), revisions[0]) == (3, revisions[3])


def test_idle_models_make_way_for_the_graphs(tts, graphs):
    with Synthesizer(tts.settings.but(memory_mb=500)) as small:
        small.warm()
        assert small.scheduler.loaded()
        cloning.clone(small, "Ada", partial(decode, wav(hum())), lambda _: graphs)
        assert not small.scheduler.loaded()


def official_voice(tokens=100, frames=172, words=(11, 12, 13)):
    import torch

    numbers = torch.Generator().manual_seed(0)
    speech = torch.arange(tokens, dtype=torch.int32)[None]
    return {
        "prompt_text": torch.tensor([words], dtype=torch.int32),
        "prompt_text_len": torch.tensor([len(words)], dtype=torch.int32),
        "llm_prompt_speech_token": speech,
        "flow_prompt_speech_token": speech,
        "prompt_speech_feat": torch.randn(80, frames, generator=numbers).T[None],
        "llm_embedding": torch.randn(1, 192, generator=numbers),
        "flow_embedding": torch.randn(1, 192, generator=numbers),
    }


@pytest.mark.slow
def test_voices_that_the_official_code_saved(tts, voices, tmp_path):
    torch = pytest.importorskip("torch")
    path, mine = tmp_path / "spk2info.pt", official_voice()

    def add(contents, *flags):
        torch.save(contents, path)
        return voices("add", "Ada", path, "--replace", *flags)

    preset = {"embedding": torch.ones(1, 192)}
    assert add({"中文女": preset, "my_spk": mine}) == (0, f"Saved {BASE}/Ada.\n")
    assert {name: array.tolist() for name, array in tts.voice("Ada").arrays().items()} == {
        "llm_speaker": mine["llm_embedding"][0].tolist(),
        "flow_speaker": mine["flow_embedding"][0].tolist(),
        "prompt_text_tokens": [11, 12, 13],
        "llm_prompt_tokens": list(range(100)),
        "flow_prompt_tokens": list(range(100)),
        "prompt_mel": mine["prompt_speech_feat"][0].T.tolist(),
    }
    assert tts.say("Hi", "Ada").samples.any()
    assert "--speaker: 'a', 'b'" in add({"a": mine, "b": preset})[1]
    assert "has no voice 'c'" in add({"a": mine, "b": preset}, "--speaker", "c")[1]
    assert add({"a": mine, "b": preset}, "--speaker", "b")[0] == 0
    assert (tts.voice("Ada").id, tts.voice("Ada").kind) == (f"{SFT}/Ada", "imported")
    assert add(official_voice(words=()))[0] == 0
    assert "llm_prompt_tokens" not in tts.voice("Ada").arrays()
    assert "24 kHz" in add(official_voice(frames=187))[1]
    for other_model in (official_voice(frames=200), official_voice(frames=344), {}):
        assert add(other_model)[0] == 2


def test_a_mix_weighs_directions_whatever_their_lengths(tts, voices, graphs, clip):
    voices("add", "Ada", clip(), "--language", "ko")
    ada, preset = (tts.voice(name).arrays()["flow_speaker"] for name in ("Ada", "中文女"))
    assert np.linalg.norm(ada) > 5 * np.linalg.norm(preset)
    code, printed = voices("mix", "Duet", "Ada=3", f"{SFT}/中文女", "英文男=0")
    duet = tts.voice("Duet")
    assert (code, duet.id, duet.kind, duet.language, duet.gender) == (0, f"{SFT}/Duet", "mix", "ko", None)
    assert "only the speaker vector of the clone 'Ada'" in printed
    assert set(duet.arrays()) == {"llm_speaker", "flow_speaker"}
    for vector in duet.arrays().values():
        np.testing.assert_allclose(vector, unit(3 * unit(ada) + unit(preset)), atol=1e-6)
    assert tts.say("Hi", "Duet").samples.any()


def test_enrolling_leaves_no_working_memory_behind(tts, tmp_path):
    hungry = TOKEN_GRAPH.replace(
        "scores = MatMul(rows, weights)",
        """size = Constant <value = int64[1] {200000}> ()
        count = Mul(end, size)
        ballast = ConstantOfShape <value = float[1] {1}> (count)
        one = ReduceMax <keepdims = 0> (ballast)
        product = MatMul(rows, weights)
        scores = Mul(product, one)""",
    )  # 240 MB for a clip of three seconds
    folder = write_graphs(tmp_path / "graphs", token_graph=hungry)
    before = machine.used_memory()
    cloning.clone(tts, "Ada", partial(decode, wav(hum())), lambda _: folder)
    assert machine.used_memory() - before < 120 * machine.MB


@pytest.fixture
def kokoro(tts):
    """Kokoro's voices, without its graph."""
    (folder := tts.settings.models / "kokoro").mkdir()
    presets = [{"name": name, "language": "en", "gender": "female", "file": f"{name}.npz"} for name in "ab"]
    for value, preset in enumerate(presets, start=1):
        np.savez(folder / preset["file"], style=np.full((510, 256), value, np.float32))
    about = {"format": 1, "engine": "kokoro", "precision": "fp32", "sample_rate": 24000, "languages": ["en"]}
    about |= {"voices": presets, "config": {"vocabulary": {}}, "files": {}}
    (folder / "manifest.json").write_text(json.dumps(about))


def test_kokoro_styles_are_averaged(tts, voices, kokoro):
    assert voices("mix", "Duet", "a:1e308", "b=1e308")[0] == 0
    assert voices("mix", "Trio", "Duet=0.2", "b=0.6") == (0, "Saved kokoro/Trio.\n")
    np.testing.assert_array_equal(tts.voice("Trio").arrays()["style"], np.full((510, 256), 1.875))
    assert tts.voice("Trio").gender == "female"


def test_a_kokoro_mix_has_the_accent_of_most_of_its_weight(tts, voices, kokoro):
    for name, parts in [("Leeds", ["a", "b=3"]), ("Boston", ["a=3", "b"]), ("York", ["Leeds=9", "a"])]:
        assert voices("mix", name, *parts)[0] == 0
    shares = [british_share(tts.voice(name)) for name in ("a", "b", "Leeds", "Boston", "York")]
    assert shares == pytest.approx([0, 1, 0.75, 0.25, 0.675])


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        (["中文女", "a"], "one is CosyVoice's and the other Kokoro's"),
        (["中文女"], "2 to 32 voices"),
        (["中文女=0", "中文男=0"], "2 to 32 voices"),
        (["中文女=-1", "中文男"], "0 or more"),
        (["中文女=nan", "中文男"], "0 or more"),
        (["中文女=inf", "中文男"], "0 or more"),
        (["中文女=half", "中文男"], "must be a number"),
        (["中文女", "中文难"], "Did you mean"),
        (["中文女", "female_zh"], "is a role"),
    ],
)
def test_mixes_that_are_refused(tts, voices, kokoro, parts, reason):
    code, printed = voices("mix", "Duet", *parts)
    assert (code, tts.saved_voices.find("Duet")) == (2, None)
    assert reason in printed


def test_piper_voices_do_not_mix(tts, voices, tiny_piper):
    shutil.copytree(tiny_piper, tts.settings.models / tiny_piper.name)
    (piper,) = [voice.id for voice in tts.voices() if voice.model.engine == "piper"]
    assert "en_US-tiny-low takes no mixes" in voices("mix", "Duet", "中文女", piper)[1]


def test_the_help_asks_for_consent(capsys):
    with pytest.raises(SystemExit):
        main(["voices", "add", "--help"])
    assert "consent" in capsys.readouterr().out
