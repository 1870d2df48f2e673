"""What a server keeps of the requests that it has answered, and of the models that were removed."""

import gc
import shutil

from cosyvoice_lite.runtime.request import Request
from cosyvoice_lite.runtime.scheduling import scheduler
from cosyvoice_lite.runtime.scheduling.lane import Lane
from support.server import wait_until
from support.stage import refusal


def alive(kind):
    gc.collect()
    return [each for each in gc.get_objects() if type(each) is kind]


def test_a_damaged_voice_or_model_keeps_no_text(start, tiny_piper, models_with, tmp_path):
    models = models_with(tiny_piper)
    graph = next(shutil.copytree(tiny_piper, models / "worn").glob("*.onnx"))
    graph.write_bytes(b"\xff" * graph.stat().st_size)
    (tmp_path / "data" / "voices").mkdir(parents=True)
    (tmp_path / "data" / "voices" / "Ada.npz").write_bytes(b"junk")
    stage = start(models=models)
    for voice in ("Ada", f"worn/{tiny_piper.name}"):
        for path in ("/api/tts", "/api/tts/stream") * 3:
            refusal(stage.client.post(path, json={"text": "Forget me.", "voice": voice}), 503, "damaged")
        body = {"input": "Forget me.", "voice": voice}
        assert stage.client.post("/v1/audio/speech", json=body).json()["error"]["code"] == "damaged"
    wait_until(lambda: all(request.text != "Forget me." for request in alive(Request)), "the text to go")


def test_a_removed_model_is_freed(stage, tiny_piper, monkeypatch):
    monkeypatch.setattr(scheduler, "IDLE_CHECK_SECONDS", 0.05)
    folder = stage.synthesizer.settings.models / tiny_piper.name
    for number in range(3):
        stage.tts(f"Number {number}.")
        stage.client.delete(f"/api/models/{folder.name}").raise_for_status()
        shutil.copytree(tiny_piper, folder, copy_function=shutil.copy)
    wait_until(lambda: all(lane.model.folder != folder for lane in alive(Lane)), "the engines to go")
