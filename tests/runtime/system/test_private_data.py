"""No other account reads the data folder."""

import os
import stat

import pytest

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.runtime import Synthesizer


def open_to_others(folder):
    if not folder.stat().st_mode & 0o011:
        return []
    files = [path.name for path in folder.iterdir() if path.is_file() and path.stat().st_mode & 0o044]
    return files + [name for path in folder.iterdir() if path.is_dir() for name in open_to_others(path)]


@pytest.fixture
def use(tiny_piper, tmp_path):
    def use():
        with Synthesizer(models=tiny_piper.parent, data=data) as tts:
            tts.say("A secret.")
        assert main(["lexicon", "add", "Siobhan", "shiv awn", "--data", str(data)]) == 0
        assert any(path.is_file() for path in (data / "cache").rglob("*"))
        return data

    data, before = tmp_path / "data", os.umask(0o022)
    yield use
    os.umask(before)


def test_a_new_folder(use):
    assert open_to_others(use()) == []


def test_a_folder_of_an_earlier_release(use, tmp_path):
    (tmp_path / "data" / "voices").mkdir(parents=True)
    (tmp_path / "data" / "voices" / "Ada.npz").touch()
    assert open_to_others(use()) == []


def test_a_folder_that_holds_other_things_keeps_them_open(use, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "index.html").touch()
    assert [name for name in open_to_others(use()) if not name.endswith(".lock")] == ["index.html"]


def test_a_group_may_be_given_it(use, tmp_path):
    (data := tmp_path / "data").mkdir()
    data.chmod(0o2775)
    assert stat.S_IMODE(use().stat().st_mode) == 0o2770
