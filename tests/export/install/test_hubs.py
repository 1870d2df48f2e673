import shutil
from types import SimpleNamespace

import pytest

from cosyvoice_lite.export.install import store
from cosyvoice_lite.export.install.hub import read_file
from cosyvoice_lite.export.install.models import add_model, cloning_graphs, export_model, remove_model
from cosyvoice_lite.runtime.engines.cosyvoice.enrolment import GRAPHS
from cosyvoice_lite.runtime.errors import BadInput, DiskFull, Unavailable
from cosyvoice_lite.runtime.system.files import sha256
from support.cloning import write_graphs
from support.folders import listing
from support.hub import SFT

NAME = "de_DE-tiny-x_low"
CHUNK = 64
NEEDED = ["cosyvoice.yaml", "flow.pt", "hift.pt", "llm.pt", "spk2info.pt"]


@pytest.fixture
def graph(hub, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.DOWNLOAD_CHUNK_SIZE", CHUNK)  # the voice is tiny
    return hub.publish_piper(NAME, tmp_path)


def ranges(hub, key):
    return [seen.headers.get("Range") for seen in hub.downloads(key)]


def test_any_piper_voice_by_name(hub, graph, settings):
    reports = []
    assert add_model(NAME, settings, progress=lambda *report: reports.append(report)).languages == ("de",)
    size = sum(map(len, hub.files.values()))
    counts = [(done, total) for what, done, total in reports if what.code == "downloading"]
    assert counts == sorted(counts) and counts[-1] == (size, size)
    assert listing(settings.models) == [NAME]


@pytest.mark.parametrize(
    ("source", "repo", "variant"),
    [
        (SFT, SFT, "sft"),
        ("cosyvoice-300m", "FunAudioLLM/CosyVoice-300M", "base"),
        ("iic/CosyVoice-300M-Instruct", "iic/CosyVoice-300M-Instruct", "instruct"),
        ("modelscope:someone/tuned", "someone/tuned", "sft"),
    ],
)
def test_only_the_files_needed(hub, tiny_checkpoint, tmp_path, no_graphs, monkeypatch, source, repo, variant):
    if repo != source or source.startswith("iic/"):  # the other hub is down
        other = "MODELSCOPE_ENDPOINT" if repo.startswith("Fun") else "HF_ENDPOINT"
        monkeypatch.setenv(other, f"{hub.url}/nothing")
    hub.publish(repo, tiny_checkpoint)
    hub.files[f"{repo}/llm.llm.fp32.zip"] = b"not needed"
    model = export_model(source, tmp_path / "model")
    assert model.variant == variant
    assert sorted(seen.file for seen in hub.downloads()) == [f"{repo}/{name}" for name in NEEDED]
    assert store.read_manifest(model.folder)["sources"] == {
        name: sha256(tiny_checkpoint / name) for name in NEEDED
    }
    assert listing(tmp_path) == ["model"]


def test_instruct_and_base_by_name(hub, checkpoint, settings, no_graphs):
    hub.publish("FunAudioLLM/CosyVoice-300M-Instruct", checkpoint)
    (checkpoint / "spk2info.pt").unlink()
    hub.publish("FunAudioLLM/CosyVoice-300M", checkpoint)
    assert add_model("CosyVoice-300M-Instruct", settings).variant == "instruct"
    assert add_model("cosyvoice-300m", settings).variant == "base"
    assert listing(settings.models) == ["cosyvoice-300m", "cosyvoice-300m-instruct"]


def test_another_generation_is_refused_before_its_weights_are_fetched(hub, tmp_path):
    hub.files |= {"someone/two/cosyvoice2.yaml": b"llm:", "someone/two/llm.pt": b"large"}
    with pytest.raises(BadInput, match=r"^someone/two holds a CosyVoice 2 model"):
        export_model("someone/two", tmp_path / "model")
    assert not hub.downloads(".pt") and listing(tmp_path) == []


def starts(hub, key):
    return [int((asked or "bytes=0-")[6:-1]) for asked in ranges(hub, key)]


def test_a_dropped_connection_resumes(hub, graph, settings):
    hub.overloaded, hub.faults[graph] = 2, ["cut", 503, "cut", 429]
    add_model(NAME, settings)
    first, second, third, fourth, fifth = starts(hub, graph)
    assert 0 == first < second == third < fourth == fifth


@pytest.mark.parametrize("honoured", [True, False], ids=["ranges", "no ranges"])
def test_the_next_run_resumes(hub, graph, settings, honoured):
    hub.faults[graph], hub.ranges = ["cut", *[500] * 50], honoured
    with pytest.raises(Unavailable, match="HTTP 500"):
        add_model(NAME, settings)
    hub.seen.clear()
    hub.faults.clear()
    add_model(NAME, settings).verify(hashes=True)
    (start,) = starts(hub, graph)
    assert start == pytest.approx(len(hub.files[graph]) / 2, abs=CHUNK)


def test_a_rate_limit_is_waited_out(hub, graph, settings, pauses):
    hub.limited = 3
    add_model(NAME, settings)
    assert pauses == [20, 20, 20]


def test_a_file_that_never_ends_is_cut_off(hub, graph, settings):
    hub.faults[graph], sizes = ["endless"] * 2, []
    with pytest.raises(Unavailable, match="arrived damaged"):
        add_model(NAME, settings, progress=lambda what, done, total: sizes.append(done))
    assert 0 < max(sizes) <= sum(map(len, hub.files.values()))


def test_a_mirror_that_sends_its_callers_on(hub, graph, settings, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"{hub.storage_url}/moved")
    hub.faults[graph] = ["corrupt"]
    add_model(NAME, settings)
    assert len(hub.downloads(graph)) == 2  # so the hash came through


def test_one_small_file(hub):
    hub.files["someone/voices/index.json"] = b"{}"
    assert read_file("someone/voices", "index.json", offline=False) == b"{}"
    with pytest.raises(Unavailable, match=r"does not offer absent\.json"):
        read_file("someone/voices", "absent.json", offline=False)


def test_an_unfinished_download_can_be_removed(hub, graph, settings):
    hub.faults[graph] = ["cut", 403]
    with pytest.raises(Unavailable):
        add_model(NAME, settings)
    assert listing(settings.models) == [f".{NAME}.installing"]
    remove_model(NAME, settings)
    assert listing(settings.models) == []


def test_files_of_another_repository_are_not_reused(hub, checkpoint, tmp_path, no_graphs):
    hub.publish("someone/first", checkpoint)
    (checkpoint / "spk2info.pt").unlink()
    hub.publish("someone/second", checkpoint)
    hub.faults["someone/first/hift.pt"] = [403]
    with pytest.raises(Unavailable):
        export_model("someone/first", tmp_path / "model")
    assert export_model("someone/second", tmp_path / "model").presets == ()
    assert len(hub.downloads("llm.pt")) == 1  # but one with the same hash is


@pytest.mark.parametrize("suffix", ["", ".json"], ids=["sha256", "git's sha1"])
def test_hashes_are_checked(hub, graph, settings, suffix):
    hub.faults[graph + suffix] = ["corrupt"] * 3
    with pytest.raises(Unavailable, match="arrived damaged"):
        add_model(NAME, settings)
    assert not (settings.models / NAME).exists()
    add_model(NAME, settings)
    assert ranges(hub, graph + suffix) == [None] * 4


def test_a_mirror_that_gives_no_hash(hub, graph, settings):
    hub.hashes = False
    assert add_model(NAME, settings).name == NAME


def test_the_token_goes_to_the_hub_alone(hub, graph, settings, monkeypatch):
    hub.token = "hf_made_up"
    with pytest.raises(Unavailable, match=r"HTTP 401.*private"):
        add_model(NAME, settings)
    monkeypatch.setenv("HF_TOKEN", hub.token)
    add_model(NAME, settings)
    stored = [seen for seen in hub.seen if seen.storage]
    assert stored and not any("Authorization" in seen.headers for seen in stored)


def test_modelscope_gets_no_hugging_face_token(hub, tiny_checkpoint, tmp_path, no_graphs, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    hub.publish("iic/tuned", tiny_checkpoint)
    export_model("iic/tuned", tmp_path / "model")
    assert hub.seen and not any("Authorization" in seen.headers for seen in hub.seen)


def test_offline_asks_nothing(hub, graph, settings):
    offline = settings.but(offline=True)
    for attempt in (lambda: add_model(NAME, offline), lambda: cloning_graphs(GRAPHS, offline)):
        with pytest.raises(Unavailable, match=r"--offline.*--from DIR"):
            attempt()
    assert hub.seen == []


def test_withheld_files_are_named_before_any_is_fetched(hub, settings):
    for name in ("onnx/model.onnx", "tokenizer.json"):
        hub.files[f"onnx-community/Kokoro-82M-v1.0-ONNX/{name}"] = b"large"
    with pytest.raises(Unavailable, match=r"does not offer voices/.*--from DIR"):
        add_model("kokoro", settings)
    assert hub.downloads() == []


def test_disk_is_checked_first(hub, graph, settings, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=len(hub.files[graph])))
    with pytest.raises(DiskFull):
        add_model(NAME, settings)
    assert hub.downloads() == []


@pytest.mark.parametrize("source", ["./absent", "absent", "here/absent", "a/b/c", "../x/absent"])
def test_a_mistyped_folder_is_not_sent_to_a_hub(hub, tmp_path, monkeypatch, source):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BadInput, match="does not exist"):
        export_model(source, tmp_path / "model")
    assert hub.seen == []


def test_a_name_that_no_repository_can_have(hub, tmp_path):
    with pytest.raises(Unavailable, match="Cannot download someone/a--b"):
        export_model("someone/a--b", tmp_path / "model")
    assert hub.seen == []


def test_cloning_graphs_are_fetched_once(hub, settings, tmp_path):
    source = write_graphs(tmp_path / "graphs")
    hub.publish("FunAudioLLM/CosyVoice-300M", source)
    folder = cloning_graphs(GRAPHS, settings)
    assert cloning_graphs(GRAPHS, settings) == folder and len(hub.downloads()) == 2
    assert {path.name: sha256(path) for path in folder.iterdir()} == {
        path.name: sha256(path) for path in source.iterdir()
    }
