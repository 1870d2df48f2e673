"""/api/tts and the files behind its URLs."""

import errno
import io
import json
import os
import re
import time
import tracemalloc

import numpy as np
import pytest
import soundfile

from cosyvoice_lite.app.http import recordings
from cosyvoice_lite.runtime.audio import codecs
from cosyvoice_lite.runtime.audio.encode import FORMATS
from cosyvoice_lite.runtime.system.bounded_folder import RESCAN_SHARE
from support.ffmpeg import decode
from support.stage import RAW, refusal

RATE = 22_050


def test_the_url_gives_what_the_synthesizer_says(shared):
    reply = shared.tts("Good morning. It is late.", speed=1.5, seed=3)
    audio = shared.client.get(reply["audio_url"])
    samples, rate = soundfile.read(io.BytesIO(audio.content))
    wanted = shared.synthesizer.say("Good morning. It is late.", speed=1.5, seed=3)
    assert (reply["status"], reply["voice"], reply["warnings"]) == ("success", wanted.voice, [])
    assert (audio.headers["content-type"], rate) == ("audio/wav", RATE)
    assert reply["duration"] == pytest.approx(wanted.duration, abs=1e-3)
    np.testing.assert_allclose(samples, wanted.samples, atol=1e-4)


def test_a_repeat_is_cached_and_has_a_url_of_its_own(shared):
    first, second = (
        shared.tts("Say it twice."),
        shared.client.post("/tts", json={"text": "Say it twice."}).json(),
    )
    assert (first["cached"], second["cached"]) == (False, True)
    assert first["audio_url"] != second["audio_url"]
    assert re.fullmatch(r"/static/[0-9a-f]{32}\.wav", first["audio_url"])
    assert shared.client.get(first["audio_url"]).content == shared.client.get(second["audio_url"]).content


def test_captions_have_the_users_words_and_skip_pauses(shared):
    reply = shared.tts('It costs $5. <break time="1s"/> Fine.')
    first, second = reply["sentences"]
    assert (first["text"], first["start"], second["text"]) == ("It costs $5.", 0, "Fine.")
    assert second["start"] == pytest.approx(first["end"] + 1, abs=2e-3)
    assert second["end"] == pytest.approx(reply["duration"], abs=2e-3)
    srt, vtt = shared.client.get(reply["srt_url"]), shared.client.get(reply["vtt_url"])
    assert re.fullmatch(r"1\n00:00:00,000 --> \S+\nIt costs \$5.\n\n2\n\S+ --> \S+\nFine.\n\n", srt.text)
    assert vtt.text.startswith("WEBVTT\n\n00:00:00.000 --> ")
    assert vtt.headers["content-type"] == "text/vtt; charset=utf-8"


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_is_served_and_converts(shared, format):
    reply = shared.tts("One of each kind.", format=format.upper(), sample_rate=16_000)
    audio = shared.client.get(reply["audio_url"])
    assert audio.headers["content-type"] == FORMATS[format].media_type
    samples = decode(audio.content, 16_000, raw=RAW.get(format))
    assert len(samples) / 16_000 == pytest.approx(reply["duration"], abs=0.2)
    converted, rate = soundfile.read(
        io.BytesIO(shared.client.get(reply["audio_url"] + "?format=wav").content)
    )
    assert rate == 16_000
    assert len(converted) == pytest.approx(len(samples), abs=0.2 * rate)
    assert converted.std() == pytest.approx(samples.std(), rel=0.1)


def test_ranges(shared):
    url = shared.tts("A range of bytes.")["audio_url"]
    for address in (url, url + "?format=mp3"):
        whole = shared.client.get(address).content
        part = shared.client.get(address, headers={"Range": "bytes=100-199"})
        assert (part.status_code, part.content) == (206, whole[100:200])
        assert part.headers["content-range"] == f"bytes 100-199/{len(whole)}"
        assert shared.client.head(address).headers["content-length"] == str(len(whole))
    assert shared.client.get(url, headers={"Range": "bytes=99999999-"}).status_code == 416


def test_only_audio_and_captions_are_served(shared):
    url = shared.tts("Nothing else.")["audio_url"]
    for path in (url.replace(".wav", ".json"), url.replace(".wav", ".mp3"), "/static/..%2Flexicon.json",
                 "/static/%00.wav", f"/static/{'0' * 32}.srt", "/static/"):  # fmt: skip
        refusal(shared.client.get(path), 404, "not_found")
    assert "format must be one of" in refusal(shared.client.get(url + "?format=../x"), 400, "bad_input")


def test_audio_expires_with_its_captions_and_conversions(start):
    stage = start(audio_minutes=2)
    reply = stage.tts("Soon gone.")
    urls = [reply["audio_url"], reply["audio_url"] + "?format=mp3", reply["srt_url"]]
    assert [stage.client.get(url).status_code for url in urls] == [200] * 3
    folder = stage.app.state.recordings.folder
    for path in folder.path.iterdir():
        os.utime(path, (time.time() - 121,) * 2)
    for url in urls:
        assert "kept for 2 minutes" in refusal(stage.client.get(url), 404, "not_found")
    folder.trim()
    assert not list(folder.path.iterdir())


def test_volume_scales_the_audio_on_every_route(shared):
    def peak(path, volume):
        body = {"text": "Hi.", "input": "Hi.", "volume": volume}
        reply = shared.client.post(path, json=body | {"response_format": "wav"})
        assert reply.is_success, reply.text
        audio = shared.client.get(reply.json()["audio_url"]) if path == "/api/tts" else reply
        return np.abs(np.frombuffer(audio.content[44:], "<i2")).max()

    for path in ("/api/tts", "/api/tts/stream", "/v1/audio/speech"):
        assert peak(path, 0.25) == pytest.approx(peak(path, 1) / 4, rel=0.02)
    assert "volume" in refusal(
        shared.client.post("/tts", json={"text": "Hi.", "volume": 5}), 400, "bad_input"
    )


def test_words_are_the_writers_own_and_timed_from_the_start(start, real_piper):
    stage, text = start(real_piper), 'It costs $5. <break time="1s"/> Thank you.'
    reply = stage.client.post(
        "/api/tts/stream", json={"text": text}, headers={"Accept": "application/x-ndjson"}
    )
    _, *audio, done = map(json.loads, reply.iter_lines())
    words = [word for event in audio for word in event["words"]]
    assert words == done["words"] == stage.tts(text)["words"]
    assert [word["text"] for word in words] == ["It", "costs", "$5.", "Thank", "you."]
    last = done["sentences"][-1]
    assert words[2]["end"] + 1 <= last["start"] <= words[3]["start"] < words[4]["end"] <= last["end"]


def test_audio_keeps_to_its_share_of_the_disk(start):
    stage = start(audio_disk_mb=1)
    urls = [stage.tts('Wait. <break time="5s"/>')["audio_url"] for _ in range(8)]
    assert sum(path.stat().st_size for path in stage.app.state.recordings.folder.path.iterdir()) <= 1_000_000
    assert [stage.client.get(url).status_code for url in (urls[0], urls[-1])] == [404, 200]
    oversized = stage.tts('Wait. <break time="5s"/>' * 6)
    assert len(stage.client.get(oversized["audio_url"]).content) > 1_000_000


def test_a_recording_that_only_just_fits_is_served(start):
    stage, text = start(), 'Wait. <break time="5s"/>'
    size = len(stage.client.get(stage.tts(text)["audio_url"]).content)
    folder = stage.app.state.recordings.folder
    folder.limit = (size + 1) / (1 - RESCAN_SHARE)  # no room for its description
    folder.trim()
    assert len(stage.client.get(stage.tts(text)["audio_url"]).content) == size


def test_a_recording_over_the_limit_displaces_only_the_last_such(start):
    stage, long = start(audio_disk_mb=1), 'Wait. <break time="5s"/>' * 6
    urls = [stage.tts(text)["audio_url"] for text in ("One.", long, "Two.", long, "Three.")]
    assert [stage.client.get(url).status_code for url in urls] == [200, 404, 200, 200, 200]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_recording_that_was_cut_short_is_gone(shared, format, kept):
    url = shared.tts("Hello there. How are you?", format=format)["audio_url"]
    path = shared.app.state.recordings.folder.path / url.rpartition("/")[2]
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size) | 1])
    converted = f"{url}?format={'flac' if format == 'wav' else 'wav'}"
    for each in (url, converted):
        refusal(shared.client.get(each), 404, "not_found")
    assert shared.client.get(url.replace(f".{format}", ".srt")).status_code == 200


def test_a_replica_serves_the_same_urls(start):
    one, other = start(), start()
    reply = one.tts("Shared between two.")
    for url in (reply["audio_url"], reply["vtt_url"]):
        assert other.client.get(url).raise_for_status().content == one.client.get(url).content


def test_a_description_from_a_newer_release_is_not_misread(stage):
    reply = stage.tts("From the future.")
    (path,) = stage.app.state.recordings.folder.path.glob("*.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": recordings.FORMAT + 1}))
    refusal(stage.client.get(reply["srt_url"]), 404, "not_found")


def test_memory_does_not_grow_with_the_audio(stage):
    sentence = 'Wait. <break time="2s"/>'
    stage.tts(sentence)
    tracemalloc.start()
    try:
        reply = stage.tts(sentence * 150)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < reply["duration"] * RATE * 2 / 3  # a third of the file


def test_a_full_disk_is_named_and_harms_nothing(stage, monkeypatch):
    earlier = stage.tts("Before the disk filled.")

    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    begin = codecs.Sink.__init__

    with monkeypatch.context() as patch:
        patch.setattr(codecs.Sink, "__init__", lambda sink, file=None: begin(sink, file and Full()))
        assert "disk is full" in refusal(
            stage.client.post("/api/tts", json={"text": "No room."}), 507, "disk_full"
        )
        assert stage.client.post("/api/tts/stream", json={"text": "No room."}).content.startswith(b"RIFF")
        assert stage.client.get(earlier["audio_url"]).status_code == 200
    assert len(list(stage.app.state.recordings.folder.path.iterdir())) == 2
    assert stage.under_way == 0
    assert stage.tts("No room.")["duration"] > 0


def test_an_unusable_data_folder_is_no_500(stage):
    folder = stage.app.state.recordings.folder.path
    folder.parent.mkdir(exist_ok=True)
    folder.write_text("a file where the folder should be")
    message = refusal(stage.client.post("/api/tts", json={"text": "Hello."}), 503, "unavailable")
    assert "cannot use one of its files" in message


def test_chinese_goes_to_cosyvoice_by_role(start, tiny_piper, tiny_cosyvoice):
    stage = start(tiny_piper, tiny_cosyvoice)
    reply = stage.tts("你好。", speaker="female_zh", language="zh-CN", quality="fast")
    assert reply["voice"] == "cosyvoice-300m-sft/中文女"
    assert soundfile.info(io.BytesIO(stage.client.get(reply["audio_url"]).content)).duration > 0.1
    streamed = stage.client.post(
        "/api/tts/stream", json={"text": "你好。", "voice": "中文女", "quality": "fast"}
    )
    assert streamed.headers["x-voice"] == "cosyvoice-300m-sft/%E4%B8%AD%E6%96%87%E5%A5%B3"
    assert [bool(utterance.options.first_chunk) for utterance in stage.spoken] == [False, True]
