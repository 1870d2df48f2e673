"""Which hub a model comes from, which version of it, and through which network settings."""

import hashlib
import os
import re
import shlex
import subprocess
import sys
from dataclasses import replace

import pytest

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.export.install.download import download
from cosyvoice_lite.export.install.hub import Hub
from cosyvoice_lite.export.install.models import add_model, cloning_graphs, default_name, export_model
from cosyvoice_lite.export.install.recipes import Files
from cosyvoice_lite.export.install.workspace import workspace
from cosyvoice_lite.runtime import families
from cosyvoice_lite.runtime.engines.cosyvoice.enrolment import GRAPHS
from cosyvoice_lite.runtime.errors import BadInput, Unavailable
from cosyvoice_lite.runtime.messages import silent
from cosyvoice_lite.runtime.system import machine
from support.cloning import write_graphs
from support.folders import listing
from support.hub import SFT
from support.server import APP, free_port

VOICE, MODEL = "en_US-tiny-low", "cosyvoice-300m-sft"
WEIGHTS, REVISION = b"the weights", "a" * 40
FILES = Files("maker/model", ["w.bin"], ["w.bin"], hashes={"w.bin": hashlib.sha256(WEIGHTS).hexdigest()})


@pytest.fixture
def fetch(tmp_path):
    def run(files):
        with workspace(tmp_path / "model") as space:
            download(files, space, False, silent)
            return (space.downloads / "w.bin").read_bytes()

    return run


@pytest.fixture
def remote(monkeypatch):
    monkeypatch.setattr(Hub, "is_local", False)


@pytest.fixture
def unreachable(monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")


def test_the_pinned_revision_is_asked_for(hub, fetch, remote):
    hub.files["maker/model/w.bin"] = WEIGHTS
    assert fetch(replace(FILES, revision=REVISION)) == WEIGHTS
    assert {seen.revision for seen in hub.seen if not seen.storage} == {REVISION}


def test_a_revision_that_is_gone_gives_way_to_the_hashes(hub, fetch, remote):
    hub.files["maker/model/w.bin"], hub.revisions = WEIGHTS, ("main",)
    assert fetch(replace(FILES, revision=REVISION)) == WEIGHTS
    with pytest.raises(Unavailable, match="does not offer"):
        fetch(replace(FILES, revision=REVISION, hashes={}))


def test_a_file_borrowed_from_another_repository(hub, fetch):
    hub.files |= {"maker/model/w.bin": WEIGHTS, "maker/next/own.bin": b"its own"}
    assert fetch(Files("maker/next", ["own.bin"], ["own.bin"], borrowed=[FILES])) == WEIGHTS


def test_other_weights_are_refused_before_they_are_fetched(hub, fetch, remote):
    hub.files["maker/model/w.bin"] = b"other weights"
    with pytest.raises(Unavailable, match=r"another w\.bin of maker/model"):
        fetch(FILES)
    assert hub.downloads() == []


def test_a_pin_holds_where_the_hub_announces_no_hash(hub, fetch, remote):
    hub.files["maker/model/w.txt"], hub.hashes = b"other weights", False
    with pytest.raises(Unavailable, match="arrived damaged"):
        fetch(Files("maker/model", ["w.txt"], ["w.txt"], hashes={"w.txt": FILES.hashes["w.bin"]}))


def test_the_catalogue_is_pinned_and_a_named_repository_is_not(
    hub, tiny_checkpoint, settings, no_graphs, remote
):
    hub.publish(SFT, tiny_checkpoint)
    with pytest.raises(Unavailable, match="whose hash this release knows"):
        add_model(MODEL, settings)
    assert export_model(SFT, settings.models / MODEL).variant == "sft"


def test_instructs_hashes_refuse_no_download(hub, tiny_checkpoint, settings, no_graphs, remote):
    hub.publish("FunAudioLLM/CosyVoice-300M-Instruct", tiny_checkpoint)
    assert add_model("cosyvoice-300m-instruct", settings).variant == "instruct"


def test_cosyvoice3_and_its_graphs_are_asked_for_at_their_revision(hub, settings):
    graphs = families.family("cosyvoice3").cloning.graphs
    for install in (lambda: add_model("cosyvoice3", settings), lambda: cloning_graphs(graphs, settings)):
        hub.seen.clear()
        with pytest.raises(Unavailable):
            install()
        assert hub.seen[0].revision == "29e01c4e8d000f4bcd70751be16fa94bf3d85a18"


def test_the_modelscope_advice_installs_the_model_that_was_asked_for(hub, settings, capsys):
    with pytest.raises(Unavailable) as caught:
        add_model("cosyvoice3-rl", settings)
    command = shlex.split(re.search(r"ModelScope: cosyvoice-lite (.*)\)", str(caught.value))[1])
    assert main(command) == 1 and command[-1] == str(settings.models / "cosyvoice3-rl")
    assert default_name("cosyvoice3-rl") == "cosyvoice3-rl"
    hub.files[f"{command[1].removeprefix('modelscope:')}/README.md"] = b""
    assert main(command) == 1 and "llm.rl.pt" in capsys.readouterr().err


def test_cloning_graphs_are_pinned(hub, settings, tmp_path, remote):
    hub.publish(GRAPHS.repo, write_graphs(tmp_path / "graphs"))
    with pytest.raises(Unavailable, match="whose hash this release knows"):
        cloning_graphs(GRAPHS, settings)


def test_modelscope_where_hugging_face_is_out_of_reach(hub, checkpoint, settings, no_graphs, unreachable):
    hub.publish("iic/CosyVoice-300M-SFT", checkpoint)
    hub.publish("iic/CosyVoice-300M", write_graphs(checkpoint))
    assert add_model(MODEL, settings).variant == "sft"
    assert listing(cloning_graphs(GRAPHS, settings)) == sorted(GRAPHS.files)


def test_modelscope_is_held_to_the_same_hashes(hub, fetch, remote, unreachable):
    hub.files["there/model/w.bin"] = b"other weights"
    with pytest.raises(Unavailable, match=r"another w\.bin of there/model"):
        fetch(replace(FILES, modelscope="there/model"))


@pytest.mark.parametrize(("setback", "status"), [({"token": "hf_made_up"}, 401), ({"overloaded": 99}, 503)])
def test_not_modelscope_where_hugging_face_answers(hub, fetch, setback, status):
    hub.files["there/model/w.bin"] = WEIGHTS
    vars(hub).update(setback)
    with pytest.raises(Unavailable, match=f"maker/model.*HTTP {status}") as caught:
        fetch(replace(FILES, modelscope="there/model"))
    assert "there/model" not in str(caught.value) and not any("there" in seen.file for seen in hub.seen)


def test_neither_hub(settings, monkeypatch, unreachable):
    monkeypatch.setenv("MODELSCOPE_ENDPOINT", os.environ["HF_ENDPOINT"])
    with pytest.raises(Unavailable, match=r"Cannot download Fun.* Cannot download iic/.*--from DIR"):
        add_model(MODEL, settings)
    assert listing(settings.models) == []


def test_too_little_memory_is_said_before_the_download(hub, settings, checkpoint, no_graphs, monkeypatch):
    monkeypatch.setattr(machine, "total_memory", lambda: 200_000_000)
    with pytest.raises(BadInput, match=rf"needs about \d+ MB .* has 200 MB.*export {MODEL}"):
        add_model(MODEL, settings)
    assert hub.seen == []
    hub.publish(SFT, checkpoint)
    assert export_model(MODEL, settings.models / MODEL).variant == "sft"


@pytest.mark.parametrize("contents", [None, "not a certificate"])
def test_a_wrong_ssl_cert_file_is_named(settings, tmp_path, monkeypatch, contents):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    if contents:
        (tmp_path / "ca.pem").write_text(contents)
    with pytest.raises(BadInput, match=r"SSL_CERT_FILE .*ca\.pem"):
        add_model(VOICE, settings)


def test_a_mistyped_token_is_not_quoted(settings, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made up")
    with pytest.raises(BadInput, match="HF_TOKEN") as caught:
        add_model(VOICE, settings)
    assert "hf_made" not in str(caught.value)


@pytest.mark.parametrize("socks", ["socks5", "socks"])
def test_proxies_as_clash_sets_them_and_no_telemetry(hub, settings, tmp_path, socks):
    """The mock is the proxy too, and the only way to the endpoint, where nothing listens."""
    hub.publish_piper(VOICE, tmp_path)
    (home := tmp_path / "home").mkdir()
    nowhere = f"127.0.0.1:{free_port()}"
    env = hub.env | {
        "HOME": str(home),
        "HF_ENDPOINT": f"http://{nowhere}",
        "http_proxy": hub.url,
        "https_proxy": hub.url,
        "all_proxy": f"{socks}://{nowhere}",
        "no_proxy": "fd00::/8,192.168.0.0/16,*.local",
    }
    subprocess.run(
        [sys.executable, APP, "models", "add", VOICE, "--models", settings.models], env=env, check=True
    )
    assert listing(settings.models) == [VOICE] and listing(home) == []
    assert all(VOICE in seen.file for seen in hub.seen)
    agents = {
        value for seen in hub.seen for name, value in seen.headers.items() if name.lower() == "user-agent"
    }
    assert {part.partition("/")[0] for agent in agents for part in agent.split("; ")} == {
        "cosyvoice-lite",
        "hf_hub",
        "python",
    }
