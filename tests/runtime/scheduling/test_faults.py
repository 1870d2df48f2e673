"""Whatever goes wrong, a request ends, the lane lives on, and a repair takes effect."""

import gc
import logging
import shutil
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soxr

from cosyvoice_lite.runtime import Synthesizer, models
from cosyvoice_lite.runtime.engines import Step
from cosyvoice_lite.runtime.errors import Busy, Cancelled, Damaged, NotFound, SpeechError
from cosyvoice_lite.runtime.request import Request
from cosyvoice_lite.runtime.scheduling import scheduler
from cosyvoice_lite.runtime.scheduling.cache import PhraseCache
from cosyvoice_lite.runtime.threads import Cancellation

TIMEOUT = 60


@pytest.fixture
def tts(models_with, tiny_piper, tmp_path):
    with Synthesizer(models=models_with(tiny_piper), data=tmp_path) as tts:
        yield tts


@pytest.fixture
def graph(tts, tiny_piper):
    return tts.settings.models / tiny_piper.name / "voice.onnx"


def raising(error):
    def fail(*_):
        raise error

    return fail


def test_a_file_that_cannot_be_read_fails_the_request_alone(tts, graph, monkeypatch):
    with monkeypatch.context() as patch:  # the tests may run as root, who can read anything
        patch.setattr(
            "cosyvoice_lite.runtime.model.sha256", raising(PermissionError(13, "Permission denied"))
        )
        with pytest.raises(Damaged, match=r"voice\.onnx cannot be read \(Permission denied\)"):
            tts.say("Hello.")
    graph.chmod(0o600)
    assert tts.say("Hello.").duration


@pytest.mark.parametrize("error", [RuntimeError, MemoryError, SystemExit])
@pytest.mark.parametrize("place", ["check", "speak", "cache", "unload"])
def test_no_exception_ends_a_lane(studio, monkeypatch, error, place):
    def make_engine(model, settings):
        engine = studio.make_engine(model, settings)
        if place in ("speak", "unload"):
            setattr(engine, place, raising(error()))
        return engine

    monkeypatch.setattr(scheduler, "make_engine", make_engine)
    if place == "cache":
        monkeypatch.setattr(PhraseCache, "put", raising(error()))
    if place == "check":
        monkeypatch.setattr(models.ModelFolder, "check", raising(error()))
    tts = studio.open("piper")
    for text in ("One.", "Two."):
        if place in ("check", "speak"):
            with pytest.raises(SpeechError, match=error.__name__):
                tts.say(text)
        else:
            assert tts.say(text).duration
    tts.close()


def test_spoilt_weights_never_speak_and_a_repair_needs_no_restart(tts, graph):
    whole = graph.read_bytes()
    graph.write_bytes(whole[:-300] + bytes([whole[-300] ^ 1]) + whole[-299:])
    for _ in range(2):
        with pytest.raises(Damaged, match="is not the file that was installed"):
            tts.say("Hello.", "en_US-tiny-low/en_US-tiny-low")
    graph.write_bytes(whole)
    assert not tts.say("Hello.").cached


def test_a_file_that_was_missing_serves_when_it_is_back(tts, graph):
    assert tts.voices()
    away = graph.rename(tts.settings.data / "away")
    with pytest.raises(Damaged, match="is missing"):
        tts.say("Hello.")
    away.rename(graph)
    assert tts.say("Hello.").duration


def test_installing_the_same_model_again_loads_it_again(tts, graph, tiny_piper):
    before = tts.voices()[0].model
    shutil.rmtree(graph.parent)
    shutil.copytree(tiny_piper, graph.parent)
    assert not before.is_current()
    assert tts.voices()[0].model != before


@pytest.mark.parametrize("voice", ["Bo", "en_US-tiny-low/en_US-tiny-low"])
def test_requests_to_what_is_damaged_keep_no_text(tts, graph, voice):
    class Text(str):
        pass

    (tts.settings.data / "voices").mkdir()
    (tts.settings.data / "voices/Bo.npz").write_bytes(b"spoilt")
    graph.write_bytes(bytes(graph.stat().st_size))
    texts = []
    for _ in range(5):
        texts.append(weakref.ref(text := Text("Hello.")))
        with pytest.raises(Damaged):
            tts.say(text, voice)
    del text
    gc.collect()
    assert not any(text() for text in texts[1:])  # the first may be in a log record, which pytest keeps


def test_an_idle_lane_does_not_look_at_the_disk_at_each_step_of_another(studio, monkeypatch):
    monkeypatch.setattr(scheduler, "IDLE_CHECK_SECONDS", TIMEOUT)
    tts, looks = studio.open("piper", "cosy"), []
    tts.say("Hello.", "piper")
    monkeypatch.setattr(models.Model, "is_current", lambda model: looks.append(model.name) or True)
    tts.say("One sentence follows on another. " * 50, "英文女", seed=1)
    assert looks.count("piper") <= 3  # the request's own listing of voices does


def test_a_stand_in_at_another_rate_streams_without_a_seam(studio):
    tts = studio.open("piper", "huayan")
    own = tts.say("你好。", "huayan").samples
    chunks = [chunk for chunk in tts.stream("Good morning to you all. 你好。") if "你好" in chunk.text]
    assert len(chunks) > 1
    expected = soxr.resample(own, 16000, 22050).clip(-1, 1)
    np.testing.assert_allclose(np.concatenate([chunk.samples for chunk in chunks]), expected, atol=1e-3)


def test_closing_wakes_a_reader_who_waits_for_text(studio):
    asked, never = threading.Event(), threading.Event()

    def text():
        yield "The first sentence is here. The second"
        asked.set()
        never.wait(TIMEOUT)

    stream = studio.open("piper").stream(text())
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(list, stream)
        assert asked.wait(TIMEOUT)
        stream.close()
        try:
            with pytest.raises(Cancelled):
                reading.result(TIMEOUT / 2)
        finally:
            never.set()


def test_reading_text_takes_a_place_and_ends_when_the_caller_leaves(studio):
    tts, left, pieces = studio.open("piper", queue_size=1), Cancellation(), []

    def text():
        with pytest.raises(Busy):
            tts.segments("Another caller's long text. " * 100)
        while True:
            pieces.append("and " * 10)
            left.cancel()
            yield pieces[-1]

    with pytest.raises(Cancelled):
        left.run(lambda: tts.open(Request(text())))
    assert (len(pieces), tts.scheduler.requests) == (1, 0)


def test_a_refusal_is_logged_as_what_it_is(studio, caplog):
    tts = studio.open("piper")
    with caplog.at_level(logging.INFO, "cosyvoice_lite.requests"), pytest.raises(NotFound):
        tts.say("Hello.", "nobody")
    assert [(line.split()[0], "cached=False" in line) for line in caplog.messages] == [("not_found", True)]


def test_other_work_waits_for_room_in_the_budget(studio):
    tts, began = studio.open("piper", memory_mb=150), threading.Event()

    def work():
        began.set()
        yield Step("work")
        return tts.scheduler.loaded()

    stream = tts.open(Request("Hold on.").but(fresh=True))
    stream.start()
    studio.until(lambda: studio.started)
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(tts.scheduler.run, tts.voices()[0].model, 120_000_000, work())
        assert not began.wait(0.2)
        studio.release.set()
        assert working.result(TIMEOUT) == {"piper": 120_000_000}
    assert stream.collect().duration
