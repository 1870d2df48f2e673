"""Adding, replacing and removing models on disk."""

import errno
import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.export import cosyvoice
from cosyvoice_lite.export.install import store, workspace
from cosyvoice_lite.export.install.models import add_model, cloning_graphs, export_model, remove_model
from cosyvoice_lite.export.install.recipes import is_models_folder
from cosyvoice_lite.runtime.engines.cosyvoice.enrolment import GRAPHS
from cosyvoice_lite.runtime.errors import BadInput, Busy, DiskFull, NotFound
from cosyvoice_lite.runtime.models import ModelFolder, read_model
from cosyvoice_lite.runtime.system.files import sha256
from support.cloning import write_graphs
from support.folders import listing
from support.kokoro import real_kokoro
from support.tiny_piper import write_voice

NAME = "en_US-tiny-low"

# Replaces a model, and is killed just before its Nth change to the disk.
DYING = """
import os, signal, sys
from pathlib import Path
from cosyvoice_lite.export.install import store, workspace

folder, countdown, exchange = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3] == "True"
if not exchange:
    workspace._exchange = lambda *folders: False

def tick(event, arguments):
    global countdown
    if event in ("open", "os.mkdir", "os.rename", "os.remove", "os.rmdir"):
        countdown -= 1
        if countdown == 0:
            os.kill(os.getpid(), signal.SIGKILL)

from cosyvoice_lite.runtime.models import read_model
sys.addaudithook(tick)
with workspace.workspace(folder) as space:
    space.staging.mkdir()
    (space.staging / "new.onnx").write_text("new")
    store.publish(space, store.Description("piper", "fp32", 8000, ["en"], [], read_model(folder).config))
os._exit(0)
"""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_manifest_records_the_sources(settings, voice):
    model = add_model(NAME, settings, source=voice)
    model.verify(hashes=True)
    assert store.read_manifest(model.folder)["sources"] == {
        path.name: sha256(path) for path in voice.iterdir()
    }
    assert listing(settings.models) == [NAME]


def test_replace_and_remove(settings, voice):
    old = add_model(NAME, settings, source=voice)
    write_voice(voice, sample_rate=16000)
    assert add_model(NAME, settings, source=voice, replace=False) == old
    assert add_model(NAME, settings, source=voice).sample_rate == 16000
    assert not old.is_current()
    remove_model(NAME, settings)
    assert listing(settings.models) == []
    with pytest.raises(NotFound):
        remove_model(NAME, settings)


@pytest.mark.slow
@pytest.mark.parametrize("exchange", [True, False], ids=["atomic exchange", "two renames"])
def test_replacement_killed_at_every_step(settings, voice, exchange):
    original = shutil.copytree(add_model(NAME, settings, source=voice).folder, voice.with_name("original"))
    folder, rates = settings.models / NAME, []
    for step in range(1, 200):
        status = subprocess.run([sys.executable, "-c", DYING, folder, str(step), str(exchange)]).returncode
        if not exchange:
            workspace.tidy(settings.models)
        model = ModelFolder(settings.models).get(NAME)
        model.verify(hashes=True)
        rates.append(model.sample_rate)
        workspace.tidy(settings.models)
        assert listing(settings.models) == [NAME]
        if status == 0:
            break
        assert status == -9
        shutil.rmtree(folder)
        shutil.copytree(original, folder)
    assert rates == sorted(rates, reverse=True) and rates.count(22050) > 5 and rates.count(8000) > 2


def test_installs_at_once(settings, voice):
    with ThreadPoolExecutor(4) as pool:
        models = list(pool.map(lambda _: add_model(NAME, settings, source=voice), range(8)))
    assert len({model.revision for model in models}) == 1
    models[0].verify(hashes=True)
    assert listing(settings.models) == [NAME]


def test_an_install_under_way_is_left_alone(settings, voice):
    waiting = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        with workspace.workspace(settings.models / NAME) as space:
            space.staging.mkdir()
            workspace.tidy(settings.models)
            with pytest.raises(Busy):
                remove_model(NAME, settings)
            second = pool.submit(add_model, NAME, settings, source=voice, progress=lambda *_: waiting.set())
            assert waiting.wait(60) and space.staging.exists() and not second.done()
        assert second.result().name == NAME


def test_full_disk_leaves_the_earlier_model(settings, voice, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    add_model(NAME, settings, source=voice)
    before = contents(settings.models)
    write_voice(voice, sample_rate=16000)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(DiskFull, match="disk is full"):
        add_model(NAME, settings, source=voice)
    assert contents(settings.models) == before


def test_a_model_can_be_removed_from_a_full_disk(settings, voice, monkeypatch):
    def full(path, *mode):
        raise OSError(errno.ENOSPC, "No space left on device")

    add_model(NAME, settings, source=voice)
    monkeypatch.setattr(os, "mkdir", full)
    remove_model(NAME, settings)
    assert listing(settings.models) == []


def test_too_little_disk_is_known_beforehand(tiny_checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1_000_000))
    with pytest.raises(DiskFull, match=r"needs \d+ MB .* 1.0 MB is free"):
        export_model(tiny_checkpoint, tmp_path / "model")
    assert listing(tmp_path) == []


def test_bad_checkpoint_leaves_the_earlier_model(checkpoint, settings, no_graphs):
    export_model(checkpoint, settings.models / "mine")
    before = contents(settings.models)
    os.truncate(checkpoint / "llm.pt", 100_000)
    with pytest.raises(BadInput, match=r"llm\.pt is truncated"):
        export_model(checkpoint, settings.models / "mine")
    assert contents(settings.models) == before


@pytest.mark.parametrize(
    "files",
    [
        {"thesis.txt": "mine"},
        {"voice.onnx": "a download"},
        {"manifest.json": '{"name": "a web app"}', "detector.onnx": ""},
        {"manifest.json": "{broken", "index.html": ""},
        {"manifest.json": "{broken", "detector.onnx": "mine"},
        {"manifest.json": "", "voice.onnx": "mine"},
        {"manifest.json": '{"engine": "mine"}', "voice.onnx": "mine", "notes.txt": "mine"},
        {"manifest.json": '{"format": 3, "engine": "piper", "files": {}}'},
        {"manifest.json": '{"format": 1, "engine": "piper", "files": {}}', "notes.txt": "mine"},
    ],
)
def test_never_destroys_what_is_not_a_model(settings, tiny_checkpoint, files):
    (folder := settings.models / "mine").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    before = contents(settings.models)
    with pytest.raises(BadInput, match=r"left alone|not the model's"):
        export_model(tiny_checkpoint, folder)
    with pytest.raises(BadInput, match=r"left alone|not the model's"):
        remove_model("mine", settings)
    assert contents(settings.models) == before


def test_never_replaces_its_source_or_a_file(checkpoint):
    for target in (checkpoint, checkpoint.parent, checkpoint / "llm.pt"):
        with pytest.raises(BadInput, match=r"its own source|is a file"):
            export_model(checkpoint, target)


@pytest.mark.parametrize("manifest", [b"", b'{"format": 1, "eng', b"\xff\x00\x01", b"[]"])
def test_a_damaged_model_can_be_replaced(settings, voice, manifest):
    folder = add_model(NAME, settings, source=voice).folder
    (folder / "manifest.json").write_bytes(manifest)
    add_model(NAME, settings, source=voice).verify(hashes=True)


@pytest.mark.parametrize(
    "fixture", ["tiny_piper", "real_piper", "tiny_cosyvoice", "tiny_cosyvoice3", "tiny_qwen3_base"]
)
def test_a_damaged_model_of_any_family_is_removed_unless_it_holds_a_users_file(settings, request, fixture):
    folder = shutil.copytree(request.getfixturevalue(fixture), settings.models / "mine")
    (folder / "manifest.json").write_text("{broken")
    (own := folder / "detector.onnx").write_text("mine")
    with pytest.raises(BadInput, match="left alone"):
        remove_model("mine", settings)
    own.unlink()
    remove_model("mine", settings)
    assert not folder.exists()


def test_kokoros_files_are_known_as_a_models():
    folder = real_kokoro()
    assert is_models_folder(folder, read_model(folder).files)


def test_a_linked_model_is_replaced_where_it_is_and_only_unlinked(settings, voice, tmp_path):
    real = add_model(NAME, settings, source=voice).folder.rename(tmp_path / "elsewhere")
    (settings.models / NAME).symlink_to(real)
    write_voice(voice, sample_rate=16000)
    add_model(NAME, settings, source=voice)
    remove_model(NAME, settings)
    assert read_model(real).sample_rate == 16000 and listing(settings.models) == []


@pytest.mark.parametrize(
    "name", ["", ".", "..", "../voice", "a/b", ".cloning", "a\\b", "a\0", "a\n", "a" * 300]
)
def test_names_stay_inside_the_models_folder(settings, voice, name):
    with pytest.raises(BadInput, match="cannot name a model"):
        add_model(name, settings, source=voice)
    with pytest.raises(BadInput, match="cannot name a model"):
        remove_model(name, settings)


@pytest.mark.parametrize(
    ("folder", "asked", "speakers", "published", "variant"),
    [
        ("tuned", None, True, None, "sft"),
        ("My-Instruct", None, True, None, "instruct"),
        ("My-Instruct", None, False, None, "base"),
        ("My-Instruct", "sft", True, None, "sft"),
        ("tuned", "sft", True, "instruct", "instruct"),
    ],
)
def test_variant(checkpoint, tmp_path, monkeypatch, no_graphs, folder, asked, speakers, published, variant):
    if published:
        monkeypatch.setitem(cosyvoice.VARIANT_OF_LLM, sha256(checkpoint / "llm.pt"), published)
    if not speakers:
        (checkpoint / "spk2info.pt").unlink()
    source = checkpoint.rename(tmp_path / folder)
    assert export_model(source, tmp_path / "model", variant=asked).variant == variant


def test_presets_cannot_go_missing_silently(checkpoint, settings):
    (checkpoint / "spk2info.pt").unlink()
    with pytest.raises(BadInput, match=r"spk2info\.pt.* missing"):
        add_model("cosyvoice-300m-sft", settings, source=checkpoint)


def test_a_name_of_ones_own(checkpoint, voice, settings, no_graphs):
    assert add_model("grandma", settings, source=voice).engine == "piper"
    assert add_model("我的", settings, source=checkpoint).engine == "cosyvoice"
    with pytest.raises(NotFound, match="Did you mean kokoro"):
        add_model("kokoros", settings)


def test_cloning_graphs_from_a_folder(settings, tmp_path):
    source = write_graphs(tmp_path / "graphs")
    folder = cloning_graphs(GRAPHS, settings, source=source)
    before = contents(folder)
    assert cloning_graphs(GRAPHS, settings) == folder and ModelFolder(settings.models).scan() == {}
    os.truncate(source / "campplus.onnx", 5000)
    with pytest.raises(BadInput, match=r"campplus\.onnx is truncated"):
        cloning_graphs(GRAPHS, settings, source=source)
    assert contents(folder) == before and len(before) == 2


def test_the_base_models_folder_brings_its_cloning_graphs(hub, checkpoint, settings, no_graphs):
    add_model("cosyvoice-300m-sft", settings, source=write_graphs(checkpoint))
    assert listing(settings.models) == ["cosyvoice-300m-sft"]
    add_model("cosyvoice-300m", settings, source=checkpoint)
    assert len(listing(cloning_graphs(GRAPHS, settings))) == 2 and hub.seen == []


def test_export_command(tiny_checkpoint, tmp_path, capsys):
    source = shutil.copytree(tiny_checkpoint, tmp_path / "CosyVoice-300M-SFT")
    assert main(["export", f"{source}/", "--models", str(tmp_path / "models"), "--offline"]) == 0
    manifest = json.loads((tmp_path / "models/cosyvoice-300m-sft/manifest.json").read_bytes())
    printed = capsys.readouterr().out
    assert manifest["sources"]["llm.pt"] == sha256(source / "llm.pt")
    assert len(manifest["precision_check"]) == 5 and "fine-tune" in printed and "7 voices" in printed
    for check in manifest["precision_check"]:
        assert check["stage"] in printed and f"{check['decibels']:.1f} dB" in printed


def test_models_command(voice, settings, capsys):
    def run(*words):
        status = main(["models", *words, "--models", str(settings.models)])
        return status, "".join(capsys.readouterr())

    assert run("add", NAME, "--from", str(voice))[0] == 0
    assert f"{NAME}  " in run("list")[1].partition("To add")[0]
    next((settings.models / NAME).glob("*.onnx")).unlink()
    assert "is damaged" in run("list")[1]
    assert run("remove", NAME) == (0, f"Removed {NAME}.\n")
    assert run("add", NAME, "--from", str(voice / "absent")) == (
        2,
        f"error: {voice / 'absent'} does not exist.\n",
    )
