"""What every family has to do, whatever it is inside. The models are tiny, and but for Kokoro make noise."""

import gc
import threading
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from cosyvoice_lite.runtime import Synthesizer, families
from cosyvoice_lite.runtime.audio.decode import decode
from cosyvoice_lite.runtime.engines import Report
from cosyvoice_lite.runtime.engines.family import Ability
from cosyvoice_lite.runtime.errors import BadInput, Cancelled
from cosyvoice_lite.runtime.families import abilities_of, family_of, follows_instructions
from cosyvoice_lite.runtime.request import Request
from cosyvoice_lite.runtime.voices.cloning import clone
from cosyvoice_lite.runtime.voices.design import design
from cosyvoice_lite.runtime.voices.mixing import mix
from support import cosyvoice3
from support.cloning import as_variant, hum, wav, write_graphs
from support.kokoro import real_kokoro
from support.server import wait_until

TEXT, OTHER = "Good day.", "It rains."
HELD_SECONDS = 1.6  # several streamed chunks, and no second draw
FIXTURES = {
    "cosyvoice3": ["tiny_cosyvoice3"],
    "cosyvoice": ["tiny_cosyvoice"],
    "qwen3": ["tiny_qwen3", "tiny_qwen3_base", "tiny_qwen3_design"],
    "kokoro": [],
    "piper": ["tiny_piper"],
}
MARKS = {"kokoro": pytest.mark.slow}  # it is the real one
DRAWS_NOTHING = {"kokoro"}


class Placeholders(Synthesizer):
    def utterance(self, *given):
        return replace(super().utterance(*given), held_seconds=HELD_SECONDS)


@pytest.fixture(
    scope="module", params=[pytest.param(name, marks=MARKS.get(name, ())) for name in families.NAMES]
)
def tts(request, tmp_path_factory):
    """A synthesizer with one family's models, which between them have all its abilities."""
    name, home = request.param, tmp_path_factory.mktemp("contract")
    (home / "models").mkdir()
    folders = [real_kokoro()] if name == "kokoro" else list(map(request.getfixturevalue, FIXTURES[name]))
    for folder in folders:
        (home / "models" / folder.name).symlink_to(folder)
    if name == "cosyvoice":
        as_variant(folders[0], home / "models/instructed", "instruct")
    with Placeholders(models=home / "models", data=home, cache_memory_mb=0, cache_disk_mb=0) as tts:
        yield tts


@pytest.fixture
def voice(tts):
    return next(voice for voice in tts.voices() if "en" in voice.languages)


@pytest.fixture
def graphs(tmp_path):
    return lambda wanted: cosyvoice3.write_graphs(write_graphs(tmp_path / "graphs"))


def sound(tts, voice, text=TEXT, **options):
    samples = tts.open(Request(text, voice, "en", **options)).collect().samples
    assert samples.dtype == np.float32
    assert 0 < np.abs(samples).max() <= 1
    return samples


def able(tts, ability):
    return [model for model in tts.models.usable() if ability in abilities_of(model)]


def saved(tts, made):
    tts.saved_voices.save(made.voice, tts.models.usable(), replace=True)
    return tts.voice(made.voice.name)


def arrays_in(value, seen):
    """The bytes of the arrays that can be reached from an object of ours."""
    if id(value) in seen or isinstance(value, type | type(gc) | type(able)):
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return value.nbytes
    return sum(arrays_in(each, seen) for each in gc.get_referents(value))


def test_a_seed_decides_the_sound(tts, voice):
    first = sound(tts, voice, seed=1)
    assert np.array_equal(sound(tts, voice, seed=1), first)
    assert np.array_equal(sound(tts, voice, seed=2), first) == (voice.model.engine in DRAWS_NOTHING)


def test_a_sentence_is_the_same_alone_and_among_others(tts, voice):
    among = tts.say(f"{OTHER} {TEXT} So long.", voice.id, language="en").chunks
    assert [chunk.text.strip() for chunk in among] == [OTHER, TEXT, "So long."]
    np.testing.assert_allclose(among[1].samples, sound(tts, voice), atol=1e-5)


def test_a_stream_is_as_long_as_the_whole(tts, voice):
    whole, streamed = sound(tts, voice), sound(tts, voice, streamed=True)
    assert len(streamed) == pytest.approx(len(whole), abs=0.03 * voice.model.sample_rate)
    assert np.array_equal(sound(tts, voice, streamed=True), streamed)


def test_speed(tts, voice):
    assert len(sound(tts, voice, speed=2)) == pytest.approx(len(sound(tts, voice)) / 2, rel=0.15)


def test_cancelling_ends_the_work_and_leaves_no_trace(tts, voice):
    before = sound(tts, voice)
    stream = tts.stream(" ".join(f"This is sentence {number}." for number in range(50)), voice.id)
    next(stream)
    closer = threading.Thread(target=stream.close)
    closer.start()
    closer.join()
    with pytest.raises(Cancelled):
        next(stream)
    wait_until(lambda: not any(lane.tasks for lane in list(tts.scheduler._lanes.values())), "the work to end")
    assert np.array_equal(sound(tts, voice), before)


def test_unloading_frees_sessions_and_arrays_and_changes_no_sound(tts, voice):
    engine = family_of(voice.model).create(voice.model, tts.settings)
    utterance = tts.utterance(Request(TEXT, streamed=True), tts.segments(TEXT)[0], voice, True)

    def speak(unload_after=None):
        pieces = []
        for number, step in enumerate(engine.speak(utterance, Report())):
            pieces += [] if step.samples is None else [step.samples]
            if number == unload_after:
                engine.unload()
        return np.concatenate(pieces)

    new = arrays_in(engine, set())
    first = speak()
    engine.unload()
    assert not engine.sessions._loaded
    assert arrays_in(engine, set()) <= new
    assert np.array_equal(speak(unload_after=5), first)


def test_the_catalogue_promises_only_what_a_family_has(tts, voice):
    family = family_of(voice.model)
    assert family.entries
    for entry in family.entries:
        assert entry.engine == family.name
        assert all(able(tts, ability) for ability in entry.abilities)
    assert family.cost(voice.model, tts.settings) > 0


def test_quality(tts, voice):
    same = np.array_equal(sound(tts, voice, quality="fast"), sound(tts, voice, quality="best"))
    assert same == (Ability.QUALITY not in abilities_of(voice.model))


def test_instruct(tts):
    for each in {voice.model: voice for voice in tts.voices()}.values():
        if follows_instructions(each):
            slow, loud = (sound(tts, each, instruct=words) for words in ("Speak slowly.", "Shout."))
            assert not np.array_equal(slow, loud)
        else:
            with pytest.raises(BadInput, match="cannot follow an instruction"):
                sound(tts, each, instruct="Speak slowly.")


@pytest.mark.parametrize("transcript", [None, "Hello there."])
def test_clone(tts, graphs, transcript):
    def cloned(pitch):
        recording = partial(decode, wav(hum(1.5, pitch=pitch)))
        return saved(tts, clone(tts, "Ada", recording, graphs, transcript=transcript))

    if able(tts, Ability.CLONE):
        assert not np.array_equal(sound(tts, cloned(110)), sound(tts, cloned(250)))
    else:
        with pytest.raises(BadInput, match="can clone"):
            cloned(110)


def test_mix(tts, voice):
    other = [each for each in tts.voices() if each.model == voice.model and each.kind == "preset"][-1]
    weights = {voice.id: 1, other.id.upper(): 1}  # a model may have only one
    if Ability.MIX in abilities_of(voice.model):
        blend = sound(tts, saved(tts, mix(tts, "Duet", weights)))
        assert not any(np.array_equal(blend, sound(tts, each)) for each in (voice, other))
    else:
        with pytest.raises(BadInput, match="cannot be mixed"):
            mix(tts, "Duet", weights)


def test_design(tts, graphs):
    if able(tts, Ability.DESIGN):
        old, young = (design(tts, "Bo", words, graphs).voice for words in ("An old man.", "A young woman."))
        assert not np.array_equal(sound(tts, old), sound(tts, young))
    else:
        with pytest.raises(BadInput, match="models add"):
            design(tts, "Bo", "An old man.", graphs)
