"""Voices, models, text, the lexicon, readiness and metrics."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import ANY

import pytest
from prometheus_client.parser import text_string_to_metric_families

from cosyvoice_lite.app import service
from cosyvoice_lite.app.tasks.runner import Task
from cosyvoice_lite.runtime.messages import verbatim
from support.server import wait_until
from support.stage import refusal

PIPER = "en_US-tiny-low"


def install(name, state, step, done, total):
    return Task(name, "model", state, verbatim(step), done, total)


def installing(stage, *tasks):
    stage.app.state.service.installer._tasks = {task.name: task for task in tasks}
    return stage.app.state.service.installer


def test_voices(shared):
    (voice,) = shared.client.get("/api/voices").json()["voices"]
    assert voice == {
        "id": f"{PIPER}/{PIPER}", "name": PIPER, "model": PIPER, "engine": "piper", "language": "en",
        "languages": ["en"], "gender": None, "kind": "preset", "live": True, "instruct": False,
        "abilities": ["live"], "accent": "en-US", "designed": False,
    }  # fmt: skip


def test_models_are_listed_loaded_and_removed(stage):
    before = stage.client.get("/api/models").json()
    (model,) = before["models"]
    assert (model["name"], model["engine"], model["loaded_bytes"], model["error"]) == (
        PIPER,
        "piper",
        0,
        None,
    )
    assert {"kokoro", "cosyvoice-300m-sft"} <= {
        each["name"] for each in before["catalogue"] if not each["installed"]
    }
    assert 0 < before["memory"]["used"] < before["memory"]["total"]
    assert 0 < before["disk"]["free"] <= before["disk"]["total"]
    assert "mp3" in before["formats"]
    stage.tts("Hello.")
    assert stage.client.get("/api/models").json()["models"][0]["loaded_bytes"] > 0
    refusal(stage.client.delete("/api/models/%2e%2e"), 400, "bad_input")
    assert stage.client.delete(f"/api/models/{PIPER}").status_code == 200
    assert stage.client.get("/api/voices").json() == {"voices": [], "unusable": []}
    assert "models add" in refusal(stage.client.get("/ready"), 503, "unavailable")


def test_the_catalogue_of_one_language(shared):
    listed = shared.client.get("/api/models?language=de-AT").json()
    assert "de_DE-thorsten-medium" in [entry["name"] for entry in listed["catalogue"]]
    assert all("de" in entry["languages"] for entry in listed["catalogue"])
    assert "--offline" in listed["warnings"][0]
    refusal(shared.client.get("/api/models?language=?"), 400, "bad_input")


def test_an_offline_server_installs_nothing(shared):
    assert "kokoro" in refusal(shared.client.post("/api/models", json={"name": "kokoru"}), 404, "not_found")
    assert "--offline" in refusal(
        shared.client.post("/api/models", json={"name": "kokoro"}), 400, "bad_input"
    )
    refusal(shared.client.post("/api/models", json={"name": "../kokoro"}), 400, "bad_input")


def test_an_install_is_accepted_and_listed_as_a_job(stage):
    installing(stage).add = lambda name: installing(stage, install(name, "running", "downloading", 1, 4))
    assert stage.client.post("/api/models", json={"name": "kokoro"}).status_code == 202
    assert stage.client.get("/api/models").json()["jobs"] == [
        {"name": "kokoro", "state": "running", "message": "downloading", "done": 1, "total": 4}
        | {"kind": "model", "code": "", "values": {"text": "downloading"}, "id": ANY}
    ]


def test_a_request_during_an_install_gets_its_progress(start, tmp_path, monkeypatch):
    monkeypatch.setattr(service, "WAIT_SECONDS", 0)
    stage = start(models=tmp_path / "none")
    installing(stage, install(PIPER, "running", "downloading", 21, 50), install("kokoro", "queued", "", 0, 0))
    replies = [
        stage.client.post("/api/tts", json={"text": "Hi.", "speaker": name}) for name in ("", "中文女")
    ]
    for reply in (*replies, stage.client.get("/ready")):
        assert f"Installing {PIPER}: downloading (42%). kokoro is waiting" in refusal(
            reply, 503, "installing"
        )
        assert reply.headers["retry-after"]
    installing(stage, install(PIPER, "failed", "The disk is full.", 0, 0))
    assert "disk" not in refusal(stage.client.post("/tts", json={"text": "Hi."}), 503, "unavailable")
    assert stage.client.get("/health").status_code == stage.client.get("/api/models").status_code == 200


def test_only_what_an_install_may_bring_waits_for_it(stage, monkeypatch):
    monkeypatch.setattr(service, "WAIT_SECONDS", 0)
    installing(stage, install("kokoro", "running", "downloading", 0, 0))
    assert stage.tts("Hello.")["duration"] > 0
    for body in ({"text": "你好"}, {"text": "Hi.", "speaker": "kokoro/af_heart"}):
        refusal(stage.client.post("/api/tts", json=body), 503, "installing")
    unknown = stage.client.post("/api/tts", json={"text": "Hi.", "speaker": "nobody"})
    assert "Installing kokoro" in refusal(unknown, 404, "not_found")


def test_a_waiting_request_is_spoken_when_its_model_arrives(start, tmp_path, tiny_piper, monkeypatch):
    monkeypatch.setattr(service, "WAIT_SECONDS", 120)
    stage, tries = start(models=tmp_path), []
    installing(stage, install(PIPER, "running", "downloading", 0, 0))
    open_stream = stage.synthesizer.open
    monkeypatch.setattr(stage.synthesizer, "open", lambda *given: tries.append(1) or open_stream(*given))
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(stage.tts, "Hello.")
        wait_until(lambda: tries)
        shutil.copytree(tiny_piper, tmp_path / ".staged").rename(tmp_path / PIPER)
        assert reply.result()["voice"] == f"{PIPER}/{PIPER}"
    assert len(tries) <= 2  # each reads the text, and a refusal is logged


@pytest.mark.parametrize("same_size", [False, True], ids=["truncated", "overwritten"])
def test_a_damaged_model_is_reported_while_the_others_serve(start, tiny_piper, models_with, same_size):
    models = models_with(tiny_piper)
    graph = next(shutil.copytree(tiny_piper, models / "worn").glob("*.onnx"))
    graph.write_bytes(b"\xff" * (graph.stat().st_size if same_size else 10))
    stage = start(models=models)
    for path in ("/api/tts", "/api/tts/stream"):
        reply = stage.client.post(path, json={"text": "Hi.", "speaker": f"worn/{PIPER}"})
        assert "worn is damaged" in refusal(reply, 503, "damaged")
    assert stage.tts("Hi.")["voice"] == f"{PIPER}/{PIPER}"
    assert stage.client.get("/ready").json() == {"status": "ready"}
    errors = {model["name"]: model["error"] for model in stage.client.get("/api/models").json()["models"]}
    assert errors[PIPER] is None
    assert "damaged" in errors["worn"]


def test_text_shows_what_would_be_spoken_and_loads_nothing(stage):
    reply = stage.client.post("/api/text", json={"text": '**Take** 3. <break time="500ms"/>你好。'})
    first, pause, last = reply.json()["segments"]
    assert (first["text"], first["language"]) == ("Take three.", "en")
    assert "3" in first["source"]
    assert (pause["text"], pause["pause"]) == ("", 0.5)
    assert (last["text"], last["language"]) == ("你好。", "zh")
    assert stage.synthesizer.scheduler.loaded() == {}
    assert stage.client.post("/api/text", json={"text": ""}).json() == {
        "segments": [],
        "warnings": [],
        "notes": [],
    }
    refusal(stage.client.post("/api/text", json={"text": "a" * 20_001}), 413, "too_large")


def test_the_lexicon_changes_what_is_spoken_despite_the_cache(stage):
    entry = {"word": "nginx", "reading": "engine ex of old", "language": "en"}
    before = stage.tts("Start nginx.")
    assert stage.client.post("/api/lexicon", json=entry).json() == {"status": "success", "entries": [entry]}
    assert stage.client.get("/api/lexicon").json() == {"entries": [entry]}
    after = stage.tts("Start nginx.")
    assert (after["cached"], stage.spoken[-1].segment.text) == (False, "Start engine ex of old.")
    assert stage.client.delete("/api/lexicon?word=nginx&language=en").json()["entries"] == []
    assert stage.tts("Start nginx.")["duration"] == before["duration"]
    refusal(stage.client.delete("/api/lexicon?word=nginx&language=en"), 404, "not_found")
    assert "word is required" in refusal(stage.client.delete("/api/lexicon"), 400, "bad_input")
    for bad in ({"word": " "}, {"reading": "\ud800"}, {"language": "../x"}):
        refusal(stage.client.post("/api/lexicon", content=json.dumps(entry | bad)), 400, "bad_input")


def test_metrics_count_and_take_no_label_from_callers(stage):
    urls = [stage.tts("Count me.")["audio_url"] for _ in range(2)]
    for url in (*urls, "/SECRET", "/ui/SECRET"):
        stage.client.get(url)
    stage.client.post("/api/tts", json={"text": "Hi.", "speaker": "SECRET"})
    stage.client.request("SECRET", "/api/tts")
    text = stage.client.get("/metrics").text
    values = {
        (sample.name.removeprefix("cosyvoice_lite_"), *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert values["requests_total", "done", PIPER] == values["http_responses_total", "/api/tts", "200"] == 2
    assert values["http_responses_total", "/static/{name}", "200"] == 2
    assert values["cache_hits_total", PIPER] == values["real_time_factor_count", PIPER] == 1
    assert (values["requests_under_way",], values["model_usable", PIPER]) == (0, 1)
    assert "SECRET" not in text
