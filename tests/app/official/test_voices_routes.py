"""Cloning, mixing and removing voices over HTTP."""

from urllib.parse import quote

import numpy as np

from support.cloning import hum, wav
from support.official import CLIP


def test_a_voice_is_cloned_mixed_used_and_removed(http):
    def speak(voice, **fields):
        return http.post("/api/tts", json={"text": "Hi", "speaker": voice, **fields})

    large = wav(np.tile(hum(1.0, 96000)[:, None], 4), 96000, "FLOAT")  # too large for the parser's memory
    form = {"name": "奶奶 #1", "transcript": "你好。", "gender": "female"}
    cloned = http.post("/api/voices", data=form, files={"clip": large}).json()
    listed = {voice["id"]: voice for voice in http.get("/api/voices").json()["voices"]}
    assert listed["cosyvoice-300m/奶奶 #1"].items() <= cloned.items()
    assert (cloned["kind"], cloned["language"], cloned["gender"]) == ("clone", "zh", "female")
    assert "clip is short" in cloned["warnings"][0]
    assert speak("奶奶 #1").json()["voice"] == cloned["id"]
    weights = {"cosyvoice-300m-instruct/英文女": 2, "奶奶 #1": 1}
    mixed = http.post("/api/voices/mix", json={"name": "mix", "voices": weights}).json()
    assert (mixed["kind"], mixed["instruct"]) == ("mix", True)
    assert speak("mix", instruct="Calm.").json()["voice"] == "cosyvoice-300m-instruct/mix"
    for name in (cloned["id"], "mix"):
        assert http.delete(f"/api/voices/{quote(name, safe='')}").status_code == 200
        assert http.delete(f"/api/voices/{quote(name, safe='')}").status_code == 404
        assert speak(name).status_code == 404


def test_the_voices_routes_name_mistakes(http):
    def clone(name, clip):
        return http.post("/api/voices", data={"name": name}, files={"clip": clip})

    def mix(voices):
        return http.post("/api/voices/mix", content=f'{{"name": "Duet", "voices": {voices}}}')

    for reply, reason in [
        (clone("../Ada", wav(CLIP)), "full stop"),
        (clone("female_en", wav(CLIP)), "is a role"),
        (clone("Ada", b"not audio"), "not audio"),
        (http.post("/api/voices", data={"name": "Ada", "clip": "clip.wav"}), "clip"),
        (mix('{"a": NaN, "b": 1}'), "0 or more"),
        (mix('{"a": "much", "b": 1}'), "number"),
        (mix('{"a": true, "b": 1}'), "number"),
        (mix('{"中文女": 1, "中文男": 1}'), "More than one voice"),
        (http.delete("/api/voices/中文女"), "Only saved voices"),
    ]:
        assert reply.status_code == 400
        assert reason in reply.json()["message"]
