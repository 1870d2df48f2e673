"""The engine behind the Synthesizer. The stand-in makes noise, and seldom ends before the cap."""

import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import pytest

from cosyvoice_lite.export.install.models import export_model
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.engines.cosyvoice import engine
from cosyvoice_lite.runtime.errors import Damaged
from cosyvoice_lite.runtime.inference import sessions
from cosyvoice_lite.runtime.request import Request
from support.server import TIMEOUT
from support.standin import SPEAKERS

SENTENCE = "Good morning, everybody."
TABLE_GRAPHS = {"lm_positions", "estimator_times"}


@pytest.fixture
def tts(tiny_cosyvoice, tmp_path):
    options = {"cache_memory_mb": 0, "cache_disk_mb": 0, "steps": 2}
    with Synthesizer(models=tiny_cosyvoice.parent, data=tmp_path, **options) as tts:
        yield tts


def end_after(monkeypatch, *counts):
    """Make each draw in turn end after so many tokens. Returns the draws not yet used."""
    left = list(counts)

    def sampler(rule, lengths, random, real=engine.RepeatAwareSampler):
        if lengths.least == lengths.most:  # the probe of a voice's loudness
            return real(rule, lengths, random)
        count = left.pop(0)
        return lambda logits, tokens: len(tokens) if len(tokens) < count else None

    monkeypatch.setattr(engine, "RepeatAwareSampler", sampler)
    return left


def test_the_seed_alone_decides_the_sound(tts):
    first, again, other = (tts.say("Hi.", seed=seed).samples for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_all_seven_voices_speak_and_differ(tts):
    assert len({tts.say("好", name).samples.tobytes() for name in SPEAKERS}) == 7


def test_speed_changes_the_length(tts):
    assert tts.say("Hi.", speed=2).duration == pytest.approx(tts.say("Hi.").duration / 2, abs=0.02)


def test_quality_sets_the_steps(tts):
    assert len({tts.say("Hi.", quality=quality).samples.tobytes() for quality in (None, "fast", "best")}) == 3


@pytest.mark.parametrize(("tokens", "releases"), [(600, 1), (601, 2)])
def test_working_memory_is_given_back_after_a_sentence_and_after_a_long_flow(
    tts, monkeypatch, tokens, releases
):
    tts.say("Hi.")  # so that the voice's loudness is known
    released = []
    monkeypatch.setattr(engine, "release_working_memory", lambda: released.append(True))
    end_after(monkeypatch, tokens)
    assert tts.say("We walked on " * 7).duration == pytest.approx(tokens / 50, abs=0.02)
    assert len(released) == releases


def test_reaching_the_cap_is_delivered_with_a_warning(tts):
    speech = tts.say("Hi.")
    assert speech.duration == pytest.approx(2 * 40 / 50, abs=0.02)
    assert "length cap" in speech.warnings[0]


@pytest.mark.parametrize(
    ("draws", "tokens", "warned"), [((12, 70), 70, False), ((20, 12), 20, True), ((60,), 60, False)]
)
def test_an_early_end_is_drawn_once_more(tts, monkeypatch, draws, tokens, warned):
    left = end_after(monkeypatch, *draws)
    speech = tts.say(SENTENCE)
    assert not left
    assert speech.duration == pytest.approx(tokens / 50, abs=0.02)
    assert any("ended early" in warning for warning in speech.warnings) == warned


def test_an_early_end_is_not_drawn_again_once_some_was_sent(tts, monkeypatch):
    end_after(monkeypatch, 65)
    speech = tts.stream(
        "Good morning to everybody who came such a long way to be with us here today."
    ).collect()
    assert len(speech.chunks) == 2
    assert "ended early" in speech.warnings[0]


def test_a_stream_starts_small_and_grows(tts):
    speech = tts.stream("Good morning to you all, my friends.", quality="best").collect()
    durations = [chunk.duration for chunk in speech.chunks]
    assert durations[0] < 0.8 < durations[1] < durations[2]
    assert speech.duration == pytest.approx(9 * 40 / 50, abs=0.06)
    assert {chunk.sentence for chunk in speech.chunks} == {0}


def test_a_stream_of_few_steps_grows_no_faster_than_its_lead_on_playback(tts):
    speech = tts.stream("Good morning to you all, my friends.", quality="fast").collect()
    first, *middle, _ = (chunk.duration for chunk in speech.chunks)
    assert first < 0.8
    assert np.round(np.array(middle) * 50).tolist() == [40, 40, 48, 67, 94]


@pytest.mark.parametrize(("quality", "rows", "first_chunk"), [("fast", 2, 80), ("best", 4, 160)])
def test_a_stream_in_pace_carries_only_the_next_sentence_along(tts, monkeypatch, quality, rows, first_chunk):
    tts.say("Hi.")  # so that the voice's loudness is known
    end_after(monkeypatch, 200, 200, 200, 200)
    summaries = []
    tts.listeners.append(summaries.append)
    text = "We walked on and on. They came after us then. The road went up a hill. It began to rain at last."
    chunks = tts.stream(text, quality=quality).collect().chunks
    assert summaries[0].batch_size == rows
    opening, later = (next(chunk for chunk in chunks if chunk.sentence == n).duration for n in (0, 1))
    assert round((later - opening) * 50) == first_chunk - 40


def test_sentences_sound_the_same_alone_and_decoded_together(tts):
    sentences, summaries = ["Come in.", "Sit down here.", "Yes, do."], []
    tts.say("Hi.")  # so that the voice's loudness is known
    tts.listeners.append(summaries.append)
    together = tts.say(" ".join(sentences)).chunks
    assert summaries[0].batch_size == 3
    for sentence, chunk in zip(sentences, together, strict=True):
        assert np.array_equal(tts.say(sentence).samples, chunk.samples)


def test_each_session_is_made_on_first_use_and_once(tts, monkeypatch):
    made, make = [], sessions.make_session
    monkeypatch.setattr(
        sessions, "make_session", lambda graph, *args: made.append(graph) or make(graph, *args)
    )
    assert tts.voices() and not made
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(tts.say, ["One.", "Two.", "Three.", "Four."]))
    graphs = set(tts.voices()[0].model.folder.glob("*.onnx"))
    assert set(made) == graphs | {sessions.EMPTY_GRAPH}
    assert all(made.count(graph) == 1 for graph in graphs if graph.stem not in TABLE_GRAPHS)


def test_a_graph_that_makes_a_table_is_unloaded_and_its_table_kept(tts, monkeypatch):
    tts.say("Good morning.")
    made, make = [], sessions.make_session
    monkeypatch.setattr(
        sessions, "make_session", lambda graph, *args: made.append(graph) or make(graph, *args)
    )
    tts.say("Good evening.")
    assert made == [sessions.EMPTY_GRAPH]
    tts.say("Good morning to you all, my friends.", quality="best")  # more distances, and other times
    assert {graph.stem for graph in made if graph != sessions.EMPTY_GRAPH} == TABLE_GRAPHS


def test_speaking_imports_nothing_from_the_export_or_the_web(tiny_cosyvoice):
    script = (
        "import sys; from cosyvoice_lite.runtime import Synthesizer\n"
        "Synthesizer(models=sys.argv[1]).say('Hi.', quality='fast')\n"
        "print(*{'torch', 'onnx', 'httpx', 'fastapi', 'requests'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tiny_cosyvoice.parent]).strip() == b""


@pytest.mark.trained
@pytest.mark.skipif(
    "TRAINED_COSYVOICE" not in os.environ, reason="TRAINED_COSYVOICE names no checkpoint folder"
)
def test_the_trained_model_ends_its_sentences_at_a_human_pace(tmp_path):
    export_model(os.environ["TRAINED_COSYVOICE"], tmp_path / "models" / "trained", offline=True)
    with Synthesizer(models=tmp_path / "models", data=tmp_path) as tts:
        for text, voice in [
            ("你好，这是测试语音。", "female_zh"),
            ("Hello, this is a test of speech.", "male_en"),
        ]:
            speech = tts.say(text, voice)
            assert not speech.warnings
            assert 1 < speech.duration < 6
            assert 0.01 < speech.samples.std() < 0.4


def test_a_model_that_fails_to_load_is_set_aside(models_with, tiny_cosyvoice, tiny_piper, tmp_path):
    models = models_with(tiny_cosyvoice, tiny_piper)
    graph = models / tiny_cosyvoice.name / "lm.onnx"
    graph.write_bytes(bytes(graph.stat().st_size))
    with Synthesizer(models=models, data=tmp_path) as tts:
        with pytest.raises(Damaged, match=r"lm\.onnx"):
            tts.say("Hello.", "英文女")
        assert isinstance(tts.models.scan()[tiny_cosyvoice.name], Damaged)
        assert tts.say("Hello.").voice.startswith(tiny_piper.name)


@pytest.mark.slow
def test_a_crowd_in_a_small_cache_all_finish_and_sound_as_they_do_alone(tiny_cosyvoice, tmp_path):
    """The cache holds 325 tokens and a sentence draws up to 720. Every fourth caller leaves early."""
    draw = random.Random(0)
    texts = [" ".join(f"{'go ' * draw.randint(1, 16)}on." for _ in range(2)).title() for _ in range(8)]

    def speak(number):
        with tts.open(Request(texts[number], seed=number, streamed=number % 2 == 1)) as stream:
            return [chunk.samples.tobytes() for chunk in islice(stream, 1 if number % 4 == 3 else None)]

    options = {"cache_memory_mb": 0, "cache_disk_mb": 0, "steps": 1, "kv_cache_mb": 1}
    with (
        ThreadPoolExecutor(8) as callers,
        Synthesizer(models=tiny_cosyvoice.parent, data=tmp_path, **options) as tts,
    ):
        together = list(callers.map(speak, range(len(texts)), timeout=5 * TIMEOUT))
        assert together == [speak(number) for number in range(len(texts))]
