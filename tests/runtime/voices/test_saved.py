"""Saved voices as users' data. No engine runs here, so the models are descriptions alone."""

import errno
import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cosyvoice_lite.runtime.errors import BadInput, Damaged, DiskFull, NotFound
from cosyvoice_lite.runtime.model import Model, Preset
from cosyvoice_lite.runtime.voices.saved import SavedVoices, Taken
from cosyvoice_lite.runtime.voices.voice import Voice

PRESETS = (Preset("中文女", "zh"), Preset("Heart", "en"))
MODEL = Model(Path("models/sft"), "first", (), "cosyvoice", "int8", 22050, ("zh", "en"), PRESETS, {}, {})
MODELS = [MODEL]


def voice(name, value=1.0):
    vector = np.full(192, value, np.float32)
    return Voice(MODEL, name, "en", "female", "mix", "", {"llm_speaker": vector, "flow_speaker": vector}.copy)


def names(saved, models=MODELS):
    return [voice.name for voice in saved.voices(models)]


def rewrite(path, arrays=None, **changes):
    with np.load(path) as archive:
        about = json.loads(str(archive["about"])) | changes
        arrays = {name: archive[name] for name in archive if name != "about"} if arrays is None else arrays
    np.savez(path, about=json.dumps(about), **arrays)


@pytest.fixture
def saved(tmp_path):
    return SavedVoices(tmp_path / "voices")


def test_a_replica_sees_each_change(saved):
    replica = SavedVoices(saved.folder)
    assert names(replica) == []
    first = saved.save(voice("Ada"), MODELS)
    assert replica.voices(MODELS) == [first]
    assert (first.id, first.language, first.gender, first.kind) == ("sft/Ada", "en", "female", "mix")
    second = saved.save(voice("ADA", 2), MODELS, replace=True)
    assert replica.voices(MODELS) == [second]
    assert (second.name, replica.voices(MODELS)[0].arrays()["llm_speaker"][0]) == ("Ada", 2)
    assert second.revision != first.revision
    saved.remove("ada", MODELS)
    assert (names(replica), list(saved.folder.iterdir())) == ([], [])


def test_a_request_under_way_keeps_the_voice_that_it_began_with(saved):
    saved.save(voice("Ada"), MODELS)
    (begun,) = saved.voices(MODELS)
    saved.save(voice("Ada", 2), MODELS, replace=True)
    saved.remove("Ada", MODELS)
    assert begun.arrays()["flow_speaker"][0] == 1


@pytest.mark.parametrize("name", ["anna", "Anna", " ＡＮＮＡ"])
def test_a_taken_name_is_refused(saved, name):
    first = saved.save(voice("Anna"), MODELS)
    with pytest.raises(Taken, match="replace"):
        saved.save(voice(name, 2), MODELS)
    assert saved.voices(MODELS) == [first]


def test_a_voice_outlives_its_model(saved):
    saved.save(voice("Ada"), MODELS)
    assert names(saved, []) == []
    assert "models add sft" in str(saved.problems([])["Ada"])
    again = replace(MODEL, revision="second", precision="fp32")
    assert [voice.model for voice in saved.voices([again])] == [again]
    assert saved.problems([again]) == {}
    assert names(saved, [replace(MODEL, engine="piper")]) == []
    assert saved.remove("sft/Ada", []) == "Ada"


def test_a_preset_that_arrives_later_is_not_shadowed(saved):
    saved.save(voice("Ada"), MODELS)
    later = [replace(MODEL, presets=(Preset("Ada", "en"),))]
    assert names(saved, later) == []
    assert "Rename the file Ada.npz" in str(saved.problems(later)["Ada"])
    (saved.folder / "Ada.npz").rename(saved.folder / "Ada 2.npz")
    assert names(saved, later) == ["Ada 2"]


@pytest.mark.parametrize(
    "name", ["奶奶", "Zoë O'Neil", "山田\u3000太郎", "👩\u200d🍳", "v1.2", "50% #1", "𠮷" * 60]
)
def test_reasonable_names(saved, name):
    saved.save(voice(f" {name} "), MODELS)
    assert names(saved) == [name]


def test_composed_and_decomposed_letters_are_one_name(saved):
    saved.save(voice("Zoe\u0308"), MODELS)
    saved.save(voice("Zoë"), MODELS, replace=True)
    assert names(saved) == ["Zoë"]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        *[
            (name, "cannot contain")
            for name in ("a/b", "/a", "a\\b", "c:a", "a\nb", "a\0", "a\u202eb", "\ud800")
        ],
        *[(name, "full stop") for name in ("..", "../a", ".hidden")],
        *[(name, "1 to 60") for name in ("", "  ", "a" * 61)],
        *[(name, "role") for name in ("female_zh", "Male", "male-en-us")],
        *[(name, "already names") for name in ("中文女", "heart", "sft")],
    ],
    ids=ascii,
)
def test_refused_names(saved, tmp_path, name, reason):
    with pytest.raises(BadInput, match=reason):
        saved.save(voice(name), MODELS)
    assert list(tmp_path.iterdir()) == []


@given(st.text(max_size=70))
def test_any_name_is_refused_or_comes_back(tmp_path_factory, name):
    saved = SavedVoices(tmp_path_factory.getbasetemp() / "any-name")
    try:
        kept = saved.save(voice(name), MODELS)
    except BadInput:
        assert names(saved) == []
    else:
        assert saved.voices(MODELS) == [kept]
        assert saved.remove(name, MODELS) == kept.name


def flip_a_value(path):
    data = bytearray(path.read_bytes())
    data[400] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:900]),
        flip_a_value,
        lambda path: np.savez(path, style=np.ones(3)),
        lambda path: rewrite(path, {"llm_speaker": np.ones(192)}),
        lambda path: rewrite(path, voice("", np.nan).arrays()),
        lambda path: rewrite(path, engine=["cosyvoice"]),
    ],
)
def test_a_damaged_file_is_reported_and_can_be_replaced_or_removed(saved, spoil):
    for name in ("Ada", "Bo", "Cy"):
        saved.save(voice(name), MODELS)
    assert len(names(saved)) == 3
    for name in ("Bo", "Cy"):
        spoil(saved.folder / f"{name}.npz")
    assert names(saved) == ["Ada"]
    assert isinstance(problem := saved.problems(MODELS)["Bo"], Damaged)
    assert "'Bo.npz' is damaged" in str(problem)
    saved.save(voice("Bo"), MODELS, replace=True)
    saved.remove("Cy", MODELS)
    assert (names(saved), saved.problems(MODELS)) == (["Ada", "Bo"], {})


@pytest.mark.parametrize("change", [{"format": 2}, {"engine": "yet-to-come"}])
def test_a_newer_file_is_reported_and_never_overwritten(saved, change):
    saved.save(voice("Ada"), MODELS)
    rewrite(path := saved.folder / "Ada.npz", {}, **change)
    newer = path.read_bytes()
    assert "newer release" in str(saved.problems(MODELS)["Ada"])
    with pytest.raises(BadInput, match="newer release"):
        saved.save(voice("ada"), MODELS, replace=True)
    assert path.read_bytes() == newer


def test_strays_in_the_folder_break_nothing(saved):
    saved.save(voice("Ada"), MODELS)
    for stray in ("._Ada.npz", ".0123.partial", "notes.txt"):
        (saved.folder / stray).write_text("x")
    (saved.folder / "folder.npz").mkdir()
    (saved.folder / "link.npz").symlink_to("nowhere")
    assert (names(saved), list(saved.problems(MODELS))) == (["Ada"], ["folder"])


def test_a_full_disk_leaves_the_earlier_voice(saved, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    first = saved.save(voice("Ada"), MODELS)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(DiskFull):
        saved.save(voice("Ada", 2), MODELS, replace=True)
    assert SavedVoices(saved.folder).voices(MODELS) == [first]
    assert [path.name for path in saved.folder.iterdir()] == ["Ada.npz"]


def test_only_saved_voices_are_removed(saved):
    saved.save(voice("Adam"), MODELS)
    (outside := saved.folder.parent / "outside.npz").write_text("x")
    for name in ("Ada", "other/Adam", "../outside", ""):
        with pytest.raises(NotFound):
            saved.remove(name, MODELS)
    with pytest.raises(BadInput, match="comes with the model sft"):
        saved.remove("sft/中文女", MODELS)
    assert (names(saved), outside.exists()) == (["Adam"], True)
