import logging
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cosyvoice_lite.runtime.errors import Busy, Cancelled, SpeechError, Unavailable
from cosyvoice_lite.runtime.request import Request

WORDS = ["Alpha", "Bravo", "Charlie", "Delta", "Echo", "Foxtrot", "Golf", "Hotel"]


def started(tts, text, voice=None, **options):
    stream = tts.open(Request(text, voice, **options))
    stream.start()
    return stream


def test_a_full_queue_refuses_until_someone_leaves(studio):
    tts = studio.open("piper", queue_size=2)
    streams = [tts.stream("One."), tts.stream("Two.")]
    with pytest.raises(Busy, match="2 requests"):
        tts.say("Three.")
    assert tts.open(Request("Batch work has its own places.", background=True)).collect().chunks
    streams.pop()  # dropped, not closed
    assert tts.say("Three.").chunks
    assert tts.scheduler.requests == 1


def test_a_full_queue_still_answers_from_the_cache(studio):
    tts = studio.open("piper", queue_size=1)
    announcement = 'Dinner. <break time="1s"/> Now.'
    spoken = tts.say(announcement)
    with tts.stream("Taking the only place."):
        assert np.array_equal(tts.say(announcement).samples, spoken.samples)
        for needs_cores in (
            Request("Dinner. Later."),
            Request("Dinner.", fresh=True),
            Request(iter(["Dinner. ", "And more may come."])),
        ):
            with pytest.raises(Busy):
                tts.open(needs_cores)
        assert tts.scheduler.requests == 1


def test_interactive_requests_go_before_batch_work(studio):
    tts = studio.open("piper")
    held = started(tts, "Hold on.", background=True)
    studio.until(lambda: studio.started)
    later, urgent = started(tts, "Later.", background=True), started(tts, "Urgent.")
    studio.release.set()
    for stream in (urgent, held, later):
        stream.collect()
    assert studio.stopped == ["Urgent.", "Hold on.", "Later."]


@pytest.mark.parametrize("text", ["Hold on.", "Endless talk."])
def test_an_announcement_does_not_wait_for_another_model(studio, text):
    tts = studio.open("cosy", "piper")
    with started(tts, text, "female_zh"):
        studio.until(lambda: studio.started)
        assert tts.say("Dinner is ready.", "piper").chunks
        assert studio.stopped == ["Dinner is ready."]
        studio.release.set()


def test_a_new_request_goes_before_anothers_reading_ahead(studio):
    tts = studio.open("piper")
    with started(tts, "Endless talk. More of it."):
        studio.until(lambda: studio.started)
        assert tts.say("Me now.").chunks


def for_throughput(studio, model, **settings):
    tts = studio.open(model, **{"threads": 2, **settings})
    tts.scheduler.favour_throughput()
    return tts


def test_a_job_goes_on_beside_a_long_sentence_and_keeps_its_order(studio):
    tts = for_throughput(studio, "piper", batch_size=1)
    stream = started(tts, "Hold on. One more. Two more. Three more. Four more.", background=True)
    studio.until(lambda: studio.stopped == ["One more.", "Two more.", "Three more."])
    assert tts.scheduler.loaded() == {"piper": 200_000_000}
    studio.release.set()
    assert [chunk.text.split()[0] for chunk in stream] == ["Hold", "One", "Two", "Three", "Four"]
    assert len(studio.started) == 5


@pytest.mark.parametrize(
    ("model", "settings"), [("cosy", {}), ("piper", {"threads": 1}), ("piper", {"memory_mb": 199})]
)
def test_sentences_are_not_paired_without_the_engine_the_cores_or_the_memory(studio, model, settings):
    tts = for_throughput(studio, model, **settings)
    assert tts.say("One. Two.").chunks
    assert tts.scheduler.loaded() == {model: 100_000_000}


def test_one_of_a_pair_may_fail_or_be_cancelled_alone(studio):
    tts = for_throughput(studio, "piper")
    held = started(tts, "Hold on.")
    studio.until(lambda: studio.started)
    with pytest.raises(SpeechError, match="broken on purpose"):
        tts.say("Fail here.")
    held.close()  # in the middle of a step, which the other worker must leave alone
    assert tts.say("Still fine.").chunks
    assert "Hold on." not in studio.stopped
    studio.release.set()
    studio.until(lambda: "Hold on." in studio.stopped)


def test_closing_ends_both_of_a_pair(studio):
    tts = for_throughput(studio, "piper")
    with started(tts, "Endless talk. Endless chatter."):
        studio.until(lambda: len(studio.started) == 2)
        workers = [thread for thread in threading.enumerate() if thread.name == "piper"]
        tts.close()
    assert (len(studio.stopped), studio.unloaded) == (2, ["piper"])
    for worker in workers:
        worker.join(60)
    assert len(workers) >= 2 and not any(worker.is_alive() for worker in workers)


def test_work_stays_a_few_sentences_ahead_of_the_reader(studio):
    tts = studio.open("piper", batch_size=3)
    stream = tts.stream(" ".join(f"{word} is here." for word in WORDS))
    next(stream)
    studio.until(lambda: len(studio.stopped) == 3)
    tts.say("Another.")
    assert len(studio.started) == 4
    assert [chunk.text.split()[0] for chunk in stream][1::2] == WORDS[1:]


def test_closing_from_another_thread_stops_the_work_and_wakes_the_reader(studio):
    stream = studio.open("piper").stream("Endless talk. Never reached.")
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(next, stream)
        studio.until(lambda: studio.started)
        stream.close()
        with pytest.raises(Cancelled):
            reading.result()
    studio.until(lambda: studio.stopped)
    assert studio.started == ["Endless talk."]


def test_identical_requests_compute_once_and_outlive_one_that_leaves(studio):
    tts = studio.open("piper", cache_memory_mb=0, cache_disk_mb=0)
    leaver, *others = (started(tts, "Hold on.") for _ in range(3))
    studio.until(lambda: studio.started)
    leaver.close()
    studio.release.set()
    first, second = (stream.collect().samples for stream in others)
    assert np.array_equal(first, second)
    assert studio.started == ["Hold on."]


def test_a_failure_reaches_the_reader_and_is_not_cached(studio):
    tts = studio.open("piper")
    for _ in range(2):
        stream = tts.stream("Fail here.")
        assert len(next(stream).samples)
        with pytest.raises(SpeechError, match="broken on purpose"):
            next(stream)
    assert len(studio.started) == 2
    assert tts.scheduler.requests == 0
    assert tts.say("Still fine.").chunks


def test_the_least_recently_used_model_makes_room(studio):
    tts = studio.open("cosy", "kokoro", "piper", memory_mb=250)
    for text, voice in [("One.", "piper"), ("Two.", "af_heart"), ("Three.", "piper"), ("Four.", "英文女")]:
        tts.say(text, voice)
    assert studio.unloaded == ["kokoro"]
    assert set(tts.scheduler.loaded()) == {"piper", "cosy"}


def test_models_that_do_not_fit_together_take_turns(studio):
    tts = studio.open("kokoro", "piper", memory_mb=150)
    with ThreadPoolExecutor(8) as pool:
        speeches = pool.map(
            tts.say, [f"{word} here. {word} again." for word in WORDS], ["piper", "af_heart"] * 4
        )
        assert [len(speech.chunks) for speech in speeches] == [2] * 8
    assert studio.unloaded
    assert sum(tts.scheduler.loaded().values()) <= 150_000_000


def test_an_idle_model_is_unloaded_and_comes_back(studio):
    tts = studio.open("piper", idle_seconds=0.01)
    tts.say("One.")
    studio.until(lambda: studio.unloaded)
    assert tts.say("Two.").chunks


def test_a_removed_model_is_unloaded(studio):
    tts = studio.open("piper")
    tts.say("One.")
    shutil.rmtree(tts.settings.models / "piper")
    studio.until(lambda: studio.unloaded == ["piper"])


def test_warming_loads_what_fits(studio):
    tts = studio.open("cosy", "kokoro", "piper", memory_mb=250)
    tts.warm()
    assert len(tts.scheduler.loaded()) == 2
    assert not studio.unloaded


def test_closing_the_synthesizer_ends_everything(studio):
    tts = studio.open("piper")
    stream = started(tts, "Endless talk.")
    tts.close()
    with pytest.raises(Cancelled, match="stopping"):
        next(stream)
    with pytest.raises(Unavailable):
        tts.say("Hello.")
    assert studio.unloaded == ["piper"]


def test_each_request_logs_one_line_without_its_text(studio, caplog):
    with caplog.at_level(logging.INFO, "cosyvoice_lite.requests"):
        studio.open("piper").say("My secret. Another secret.")
    (line,) = caplog.messages
    assert all(f"{name}=" in line for name in ("voice", "queue", "first_audio", "rtf", "batch", "memory"))
    assert "secret" not in line
