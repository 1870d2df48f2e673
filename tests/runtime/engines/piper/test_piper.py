"""Installing and running Piper voices: a generated one, which hums, and a real one."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest

from cosyvoice_lite.export.install.models import add_model
from cosyvoice_lite.export.piper import convert as piper
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.errors import BadInput, Unavailable
from cosyvoice_lite.runtime.phonemes import espeak
from cosyvoice_lite.runtime.settings import Settings
from support.tiny_piper import write_voice

NAME = "en_US-tiny-low"
TEXT = "The weather is fine today."


def uncached(models, data):
    return Synthesizer(models=models, data=data, cache_memory_mb=0, cache_disk_mb=0)


@pytest.fixture(scope="module", params=["tiny_piper", "real_piper"])
def tts(request, models_with, tmp_path_factory):
    with uncached(
        models_with(request.getfixturevalue(request.param)), tmp_path_factory.mktemp("data")
    ) as tts:
        yield tts


@pytest.fixture
def install(tmp_path):
    """Installs a generated voice, after `edit` has changed its configuration, and gives a Synthesizer."""

    def run(name=NAME, edit=lambda config: None, **voice):
        path = write_voice(tmp_path / "source", name, **voice).with_suffix(".onnx.json")
        config = json.loads(path.read_bytes())
        edit(config)
        path.write_text(json.dumps(config))
        add_model(name, Settings(models=tmp_path / "models", offline=True), source=path.parent)
        return tts

    with uncached(tmp_path / "models", tmp_path / "data") as tts:
        yield run


def test_the_seed_alone_decides_the_noise(tts):
    first, other, again = (tts.say(TEXT, seed=seed).samples for seed in (1, 2, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("speed", [0.25, 0.8, 1.3, 2, 4])
def test_the_length_follows_the_speed(tts, speed):
    assert tts.say(TEXT, speed=speed).duration * speed == pytest.approx(tts.say(TEXT).duration, rel=0.025)


def test_a_foreign_script_is_reported_and_not_described(tts):
    speech = tts.say("He wrote привет and 你好 on the long white wall.", tts.voices()[0].id, language="en")
    assert "“привет, 你好”" in " ".join(speech.warnings)
    assert speech.duration < 1.3 * tts.say("He wrote and on the long white wall.").duration


def test_the_models_name_is_the_voices(install):
    voice = install("en_US-amy-low").voice("en_US-amy-low")
    assert (voice.id, voice.language, voice.gender) == ("en_US-amy-low/en_US-amy-low", "en", "female")


def test_each_speaker_is_a_voice(install):
    tts = install(speakers=("ann", "bob"), edit=lambda config: config.update(default_speaker_id=1))
    assert [voice.name for voice in tts.voices()] == ["bob", "ann"]
    assert not np.array_equal(tts.say(TEXT, "ann").samples, tts.say(TEXT, "bob").samples)


def test_a_voice_reads_its_own_script_at_its_own_rate(install):
    speech = install("ru_RU-tiny-low", language="ru_RU", sample_rate=16000).say("Да, конечно.", language="ru")
    assert (speech.sample_rate, speech.warnings) == (16000, ())
    assert speech.duration > 0.5


def test_without_a_language_the_espeak_voice_names_it(install):
    assert install(language="zh_CN", edit=lambda config: config.pop("language")).voices()[0].language == "zh"


def test_a_phoneme_that_the_voice_lacks_is_reported(install):
    tts = install(edit=lambda config: config["phoneme_id_map"].pop("ð"))
    assert "the sound “ð”" in tts.say(TEXT).warnings[0]


def test_the_voices_own_spellings_of_phonemes_are_used(install):
    def respell(config):
        config["phoneme_id_map"]["aɪ"] = config["phoneme_id_map"].pop("a")
        del config["phoneme_id_map"]["ð"]
        config.update(phoneme_map={"ð": ["d"]}, vowel_clusters=[["a", "ɪ"]])

    assert install(edit=respell).say(TEXT).warnings == ()


def test_an_espeak_voice_that_does_not_exist_is_named(install):
    tts = install(edit=lambda config: config["espeak"].update(voice="qq"))
    with pytest.raises(Unavailable, match="'qq'"):
        tts.say(TEXT)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"phoneme_type": "pinyin"}, "phoneme type 'pinyin'"),
        ({"audio": {}}, "lacks audio.sample_rate"),
        ({"audio": {"sample_rate": 0}}, "audio.sample_rate is 0"),
        ({"phoneme_id_map": {"a": [1]}}, "has the phonemes"),
        ({"phoneme_id_map": None}, "phoneme_id_map is None"),
        ({"inference": {"length_scale": 0}}, "length_scale is 0"),
        ({"num_speakers": 3}, "number of speakers"),
    ],
)
def test_a_wrong_configuration_is_refused(install, changes, cause):
    with pytest.raises(BadInput, match=cause):
        install(edit=lambda config: config.update(changes))


@pytest.mark.parametrize(
    ("suffix", "damage", "cause"),
    [
        (".onnx", lambda raw: raw[: len(raw) // 2], "truncated"),
        (".onnx", lambda raw: b"version https://git-lfs.github.com/spec/v1\n", "git-lfs"),
        (".onnx", lambda raw: raw.replace(b"scales", b"sizes_"), "no input called scales"),
        (".onnx", lambda raw: raw.replace(b"Sin", b"Syn"), "onnxruntime cannot load"),
        (".onnx.json", lambda raw: raw[:100], "is not JSON"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, suffix, damage, cause):
    path = write_voice(tmp_path / "source").with_suffix(suffix)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(BadInput, match=cause):
        piper.convert(path.parent, tmp_path)


def test_one_voice_is_never_installed_under_anothers_name(tmp_path):
    write_voice(tmp_path)
    with pytest.raises(BadInput, match=NAME):
        piper.find_graph(tmp_path, "en_US-amy-low")
    assert piper.find_graph(tmp_path, "mine").stem == NAME


def test_a_graph_with_no_noise_and_no_durations_speaks(tmp_path):
    path = write_voice(tmp_path / "source")
    model = onnx.load(path)
    for node in model.graph.node:
        node.op_type = {"RandomNormalLike": "Identity", "Ceil": "Identity"}.get(node.op_type, node.op_type)
    onnx.save(model, path)
    add_model(NAME, Settings(models=tmp_path / "models"), source=path)
    with uncached(tmp_path / "models", tmp_path / "data") as tts:
        assert tts.say(TEXT, speed=3).duration * 3 == pytest.approx(tts.say(TEXT).duration, rel=0.02)


def test_the_hub_files_follow_from_the_name():
    assert piper.wanted("de_DE-eva_k-x_low")[1] == "de/de_DE/eva_k/x_low/de_DE-eva_k-x_low.onnx.json"


@pytest.mark.parametrize(
    ("voice", "text", "same_as", "unread"),
    [
        ("en-us", "one 你好 two", "one two", ["你好"]),
        ("en-us", "one ♞ ǂ ⌘ two", "one two", ["♞", "ǂ", "⌘"]),
        ("en-us", "Việt 𝐀", "Viet A", []),
        ("en-us", "π", "pie", []),
        ("en-us", "wait… what... now...", "wait; what; now.", []),
        ("en-us", "one\0\x01two", "one two", []),
        ("ru", "да καλά", "да", ["καλά"]),
        ("cmn", "你好，世界。", "你好, 世界.", []),
    ],
)
def test_espeak_reads_only_what_it_can(voice, text, same_as, unread):
    assert espeak.phonemise(text, voice) == (espeak.phonemise(same_as, voice)[0], unread)


def test_espeak_keeps_threads_apart():
    jobs = [("Was ist das, Hans?", "de"), ("What is that, John?", "en-us")]
    alone = [espeak.phonemise(*job) for job in jobs]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda job: espeak.phonemise(*job), jobs * 200)) == alone * 200


def test_a_program_may_also_use_piper_tts_itself(tmp_path):
    """Starting espeak twice in one process garbles its phonemes, and then crashes."""
    script = (
        "import sys, piper\n"
        "from cosyvoice_lite.runtime.phonemes import espeak\n"
        "theirs = piper.PiperVoice.load(sys.argv[1])\n"
        "for _ in range(3):\n"
        "    assert ''.join(theirs.phonemize(sys.argv[2])[0]) == espeak.phonemise(sys.argv[2], 'en-us')[0]\n"
        "    assert espeak.phonemise('Guten Tag', 'de')[0].startswith('ɡ')\n"
    )
    subprocess.run([sys.executable, "-c", script, write_voice(tmp_path), TEXT], check=True)
