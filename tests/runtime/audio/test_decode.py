"""Clips as people have them, written by ffmpeg."""

import contextlib
import io
import struct
import tracemalloc

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from cosyvoice_lite.runtime.audio.decode import Clip, decode, decode_pcm, read_back
from cosyvoice_lite.runtime.audio.encode import FORMATS, write_audio
from cosyvoice_lite.runtime.errors import BadInput, Damaged
from cosyvoice_lite.runtime.speech import Chunk
from support.cloning import hum, wav
from support.ffmpeg import ffmpeg

SECONDS = 3
SAVED = {
    "stereo.wav": "-ac 2 -metadata comment=metadata-inside",
    "24-bit.wav": "-c:a pcm_s24le -ar 96000",
    "8-bit.wav": "-c:a pcm_u8 -ar 11025",
    "telephone.wav": "-c:a pcm_mulaw -ar 8000",
    "plain.aiff": "",
    "7.1.wav": "-ac 8",
    "sun.au": "",
    "apple.caf": "",
    "plain.flac": "",
    "plain.mp3": "-ac 2 -metadata title=名前",
    "no-length.mp3": "-write_xing 0 -q:a 4 -write_id3v1 1 -metadata title=x",
    "plain.ogg": "-ac 2",
    "plain.opus": "",
    "plain.m4a": "-ac 2",
    "index-first.m4a": "-movflags faststart",
    "safari.mp4": "-movflags frag_keyframe+empty_moov",
    "lossless.m4a": "-c:a alac -ac 2",
    "plain.aac": "-write_id3v2 1",
    "plain.webm": "-ac 2",
    # As recorders write them: unable to go back and fill in the length.
    "live.wav": "-seekable 0",
    "live.flac": "-seekable 0",
    "live.webm": "-live 1",
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    outputs = [word for name, flags in SAVED.items() for word in (*flags.split(), folder / name)]
    ffmpeg("-i", "-", *outputs, data=wav(hum(SECONDS, 44100), 44100))
    return {name: (folder / name).read_bytes() for name in SAVED}


def likeness(clip):
    """The best correlation with the original at any delay, since lossy encoders add one."""
    original = hum(SECONDS, clip.rate)
    size = 2 * len(original)
    overlap = np.fft.irfft(np.fft.rfft(clip.samples, size) * np.fft.rfft(original, size).conj())
    return overlap.max() / np.linalg.norm(clip.samples) / np.linalg.norm(original)


@pytest.mark.parametrize("name", SAVED)
def test_each_format_gives_the_whole_recording(saved, name):
    clip = decode(saved[name], 30)
    assert (clip.samples.ndim, clip.samples.dtype) == (1, np.float32)
    assert clip.duration == pytest.approx(SECONDS, abs=0.08)
    assert likeness(clip) > 0.98


@pytest.mark.parametrize("name", [name for name in SAVED if name.startswith(("plain", "stereo", "index"))])
def test_a_file_that_lost_its_end_is_damaged(saved, name):
    with pytest.raises(BadInput, match="damaged"):
        decode(saved[name][: len(saved[name]) * 3 // 4], 30)


@pytest.mark.parametrize("name", SAVED)
def test_too_long_is_refused(saved, name):
    with pytest.raises(BadInput, match="too long: cut it to 2 seconds"):
        decode(saved[name], 2)


def test_an_encoders_padding_is_not_too_long(saved):
    assert decode(saved["no-length.mp3"], SECONDS).duration == SECONDS


def test_a_small_file_of_long_silence_takes_little_memory():
    file = io.BytesIO()
    with soundfile.SoundFile(file, "w", 48000, 8, format="FLAC") as flac:
        for _ in range(120):
            flac.write(np.zeros((48000, 8), np.int16))
    tracemalloc.start()
    try:
        with pytest.raises(BadInput, match="too long"):
            decode(file.getvalue(), 30)
        assert tracemalloc.get_traced_memory()[1] < 20e6  # whole, it would take 184 MB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("left", "right", "gain"), [(1, 1, 1), (0, 1, 0.5), (1, -1, 1)])
def test_channels_are_averaged_unless_they_cancel(left, right, gain):
    clip = decode(wav(np.outer(hum(), [left, right]), subtype="FLOAT"), 30)
    np.testing.assert_allclose(clip.samples, gain * hum(), atol=1e-6)


def test_floats_beyond_full_scale_are_scaled_not_clipped():
    clip = decode(wav(hum() * 32768, subtype="FLOAT"), 30)
    np.testing.assert_allclose(clip.samples, hum() / np.abs(hum()).max(), atol=1e-6)


def test_a_wav_whose_recorder_never_wrote_its_length():
    data = bytearray(wav(hum()))
    data[4:8], data[40:44] = struct.pack("<I", 36), bytes(4)
    assert decode(bytes(data), 30).duration == 3


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (wav(hum(0)), "empty"),
        (b"<!doctype html><title>Sign in</title>" * 9, "not audio"),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nother.wav\n", "not audio"),
        (b"ID3", "not audio"),
        (wav(np.full(16000, np.nan), subtype="FLOAT"), "not numbers"),
        (wav(hum(), 100), "sample rate"),
        (wav(hum(), 2_000_000), "sample rate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_give_the_reason(data, reason):
    with pytest.raises(BadInput, match=reason):
        decode(data, 30)


def test_tags_may_be_in_any_encoding():
    data = ffmpeg("-i", "-", "-metadata", "title=mark", "-f", "wav", "-", data=wav(hum()))
    assert decode(data.replace(b"mark", "你好".encode("gbk")), 30).duration == SECONDS


def test_a_video_with_no_sound(tmp_path):
    ffmpeg("-f", "lavfi", "-i", "color=size=16x16:duration=1", "-c:v", "mpeg4", tmp_path / "mute.mp4")
    with pytest.raises(BadInput, match="no audio track"):
        decode((tmp_path / "mute.mp4").read_bytes(), 30)


@pytest.mark.parametrize("format", FORMATS)
def test_our_own_files_are_read_back_unless_cut_short(format, tmp_path):
    path, rate = tmp_path / "a", 16000
    write_audio(path, [Chunk(hum(), rate, "", "", 0)], rate, format, rate)
    clip = Clip(np.concatenate(list(read_back(path, format, rate, SECONDS))), rate)
    assert clip.duration == pytest.approx(SECONDS, abs=0.15) and likeness(clip) > 0.97
    whole = path.read_bytes()
    for size in (0, 7, len(whole) // 4 * 2, len(whole) // 4 * 2 + 1):
        path.write_bytes(whole[:size])
        with pytest.raises(Damaged):
            list(read_back(path, format, rate, SECONDS))


@settings(max_examples=120)
@given(
    st.sampled_from(list(SAVED)), st.lists(st.tuples(st.integers(0, 800), st.integers(0, 255)), max_size=6)
)
def test_a_spoilt_header_gives_a_clip_or_a_reason(saved, name, changes):
    data = bytearray(saved[name])
    for at, byte in changes:
        data[at] = byte
    with contextlib.suppress(BadInput):
        clip = decode(bytes(data), 4)
        assert 0 < clip.duration <= 4
        assert np.abs(clip.samples).max() <= 1


def test_raw_samples():
    clip = decode_pcm(struct.pack("<3h", -32768, 0, 16384), 16000, 30)
    assert (clip.samples.tolist(), clip.rate) == ([-1, 0, 0.5], 16000)
    for data, reason in [(b"", "empty"), (b"abc", "odd number"), (bytes(2 * 16000 * 31), "too long")]:
        with pytest.raises(BadInput, match=reason):
            decode_pcm(data, 16000, 30)
