"""What version 0.1.0 stored opens whole. Its models are stand-ins, which make no speech."""

import io
import shutil
import tarfile
import zipfile
from pathlib import Path

import av
import pytest

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.request import Request
from support.cloning import hum, wav
from support.folders import work_in
from support.server import wait_until
from support.stage import staged

ARCHIVE = Path(__file__).parent / "data" / "released" / "0.1.0.tar.xz"
PIPER = "en_US-tiny-low"
BATCHES = {
    "rows": "rows.csv --format opus --captions srt",
    "chapters": f"tale.md --format opus --voice {PIPER} --dialogue-voice af_heart",
    "book": f"tale.md --format m4b --voice {PIPER} --captions vtt",
}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("released"), filter="data")
    return folder


@pytest.fixture
def home(released, tmp_path, monkeypatch):
    folder = shutil.copytree(released, tmp_path / "home", ignore=shutil.ignore_patterns("models"))
    return work_in(monkeypatch, folder, released / "models")


@pytest.fixture
def tts(home):
    with Synthesizer() as tts:
        yield tts


@pytest.fixture
def batch(home, capsys):
    def run(folder):
        assert main(["batch", *BATCHES[folder].split(), "-o", folder]) == 0
        return "".join(capsys.readouterr())

    return run


def test_settings_and_the_lexicon(tts):
    settings = tts.settings
    assert (settings.flow_cache_mb, settings.max_job_text, settings.clone_wait_seconds) == (100, 100_000, 5)
    assert settings.openai_voices == ("nova=Duet",)
    assert [tuple(entry) for entry in tts.lexicon.entries()] == [
        ("Siobhan", "/ʃɪˈvɔːn/", "auto", True),
        ("还款", "huan2 kuan3", "zh", False),
    ]


def test_every_family_and_saved_voice_speaks(tts):
    models, saved = tts.models.usable(), [voice for voice in tts.voices() if voice.kind != "preset"]
    assert {model.engine for model in models} == {"cosyvoice", "cosyvoice3", "qwen3", "piper", "kokoro"}
    assert len(models) == len(tts.models.scan()) == 7
    assert {voice.name: voice.kind for voice in saved} == (
        dict.fromkeys(("Ada", "Bo", "Cy", "Grandpa"), "clone") | dict.fromkeys(("Duet", "Pair"), "mix")
    )
    presets = {voice.model.name: voice for voice in tts.voices() if voice.kind == "preset"}
    for model in models:
        model.verify(hashes=True)
    for voice in (*saved, *presets.values()):
        assert tts.say("Hi.", voice.id, quality="fast").samples.any()


def test_cosyvoice_3_gains_cantonese_and_loses_its_blurring_solver(home, released):
    with staged(released / "models", home / "data") as stage:
        assert stage.synthesizer.open(Request("好。", "Bo", "yue", quality="fast")).collect().samples.any()
        assert [utterance.options.steps for utterance in stage.spoken] == [6]


def test_its_graphs_still_clone_and_design(home):
    (home / "clip.wav").write_bytes(wav(hum(1.2)))
    for model in ("cosyvoice3", "qwen3-tts-0.6b-base"):
        assert (
            main(["voices", "add", f"New {model}", "clip.wav", "--transcript", "Hi.", "--model", model]) == 0
        )
    assert main(["voices", "design", "Grandma", "old and warm"]) == 0


@pytest.mark.parametrize(("folder", "rows"), [("rows", 8), ("chapters", 2), ("book", 2)])
def test_no_finished_row_is_spoken_again(batch, released, folder, rows):
    for _ in ("migrating", "migrated"):
        assert f"0 made, {rows} already done" in batch(folder)
    for path in (released / folder).glob("*.*[st]"):  # an M4B is joined anew, by this FFmpeg
        assert Path(folder, path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("folder", ["chapters", "book"])
def test_a_scene_break_added_since_is_seen(batch, home, folder):
    tale = home / "tale.md"
    tale.write_text(tale.read_text("utf-8").replace("It is noon.", "* * *\n\nIt is noon."), "utf-8")
    assert "1 made, 1 already done" in batch(folder)


def test_jobs_are_listed_downloaded_and_finished_by_their_narrator(home, released):
    def jobs():
        return {job["name"]: job for job in stage.client.get("/api/jobs").json()["jobs"]}

    def result(name):
        wait_until(lambda: jobs()[name]["state"] not in ("queued", "running"))
        assert jobs()[name]["state"] == "done"
        return io.BytesIO(stage.client.get(jobs()[name]["download_url"]).content)

    with staged(released / "models", home / "data") as stage:
        stage.release.set()
        stage.app.state.service.jobs.wake()  # as a start does
        assert [jobs()[name]["state"] for name in ("failed.csv", "cancelled.md")] == ["failed", "cancelled"]
        for name in ("done.md", "queued.md"):
            with av.open(result(name)) as book:
                assert [chapter["metadata"]["title"] for chapter in book.chapters()] == ["One", "Two"]
        stage.client.post(f"/api/jobs/{jobs()['cancelled.md']['id']}/resume").raise_for_status()
        assert zipfile.ZipFile(result("cancelled.md")).namelist() == [
            "01-One.opus",
            "02-Two.opus",
            "manifest.csv",
        ]
        assert {utterance.voice.name for utterance in stage.spoken} == {PIPER}
        assert not any("One" in utterance.segment.source for utterance in stage.spoken)
        stage.client.post(
            f"/api/jobs/{jobs()['failed.csv']['id']}/resume"
        ).raise_for_status()  # Ada is there now
        assert len(zipfile.ZipFile(result("failed.csv")).namelist()) == 3
        assert (
            stage.client.post(f"/api/jobs/{jobs()['done.md']['id']}/update").json()["reason"]
            == "job_not_mendable"
        )
        kept_whole = f"/api/jobs/{jobs()['cancelled.md']['id']}/sentences/1/1/audio"
        assert stage.client.get(kept_whole).content.startswith(b"RIFF")
