import errno
import os

import numpy as np
import pytest

from cosyvoice_lite.runtime.request import Request
from cosyvoice_lite.runtime.scheduling.cache import Phrase, PhraseCache
from cosyvoice_lite.runtime.system import files
from cosyvoice_lite.runtime.system.bounded_folder import BoundedFolder


def test_a_phrase_and_its_warnings_survive_a_restart(studio):
    first = studio.open("piper").say("Warn me.")
    again = studio.open().say("**Warn** me.")
    assert (first.cached, again.cached) == (False, True)
    assert np.array_equal(first.samples, again.samples)
    assert again.warnings == ("a warning",)
    assert len(studio.started) == 1


def test_changing_what_was_returned_does_not_change_the_cache(studio):
    tts = studio.open("piper")
    tts.say("Hello.")
    tts.say("Hello.").chunks[0].samples[:] = 0
    assert tts.say("Hello.").chunks[0].samples.any()


@pytest.mark.parametrize(
    "change",
    [
        {"voice": "中文男"},
        {"speed": 1.1},
        {"seed": 1},
        {"quality": "fast"},
        {"instruct": "calm"},
        {"streamed": True},
    ],
    ids=str,
)
def test_whatever_changes_the_sound_changes_the_key(studio, change):
    studio.install("cosy", variant="instruct")
    tts = studio.open()
    request = {"text": "你好。", "voice": "中文女"}
    tts.open(Request(**request)).collect()
    assert not tts.open(Request(**request | change)).collect().cached
    assert tts.open(Request(**request)).collect().cached


def test_settings_the_lexicon_and_a_new_export_change_the_key(studio):
    assert not studio.open("cosy").say("Hello.").cached
    assert not studio.open(guidance=0).say("Hello.").cached
    assert not studio.open(steps=3).say("Hello.").cached
    tts = studio.open()
    studio.install("cosy", edition=1)
    assert not tts.say("Hello.").cached
    tts.lexicon.add("Hello", "Hullo")
    assert not tts.say("Hello.").cached


def test_long_sentences_and_fresh_requests_are_not_kept(studio):
    tts = studio.open("piper")
    tts.say("word " * 40)
    tts.open(Request("Hello.", fresh=True)).collect()
    assert not tts.say("word " * 40).cached
    assert not tts.say("Hello.").cached


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-3], lambda data: data[:-1] + b"?"])
def test_a_corrupt_entry_is_made_again(studio, damage):
    tts = studio.open("piper", cache_memory_mb=0)
    first = tts.say("Hello.")
    (entry,) = (tts.settings.data / "cache").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    again = tts.say("Hello.")
    assert not again.cached
    assert np.array_equal(first.samples, again.samples)
    assert tts.say("Hello.").cached


def test_a_full_disk_costs_only_the_caching(studio, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    tts = studio.open("piper")
    monkeypatch.setattr(files.Path, "replace", full)
    assert tts.say("Hello.").chunks
    assert not list((tts.settings.data / "cache").iterdir())


def test_both_stores_are_bounded_in_bytes(tmp_path):
    phrase = Phrase(np.ones(1000, np.float32), ())
    for memory, disk in [(20_000, 0), (0, 20_000)]:
        cache = PhraseCache(tmp_path / str(disk), memory, disk)
        for key in range(30):
            cache.put(str(key), phrase)
            assert sum(path.stat().st_size for path in tmp_path.glob("*/*")) <= disk
        assert sum(bool(cache.get(str(key))) for key in range(30)) == 4


def test_a_folder_drops_the_expired_the_abandoned_and_then_the_oldest(tmp_path):
    ages = {"expired": 200, "old": 50, "new": 10, "newest": 0, ".a.partial": 4000, ".b.partial": 200}
    for name, age in ages.items():
        (tmp_path / name).write_bytes(bytes(40))
        os.utime(tmp_path / name, (0, (tmp_path / name).stat().st_mtime - age))
    BoundedFolder(tmp_path, limit=100, lifetime=100).trim()
    assert {path.name for path in tmp_path.iterdir()} == {"new", "newest", ".b.partial"}
