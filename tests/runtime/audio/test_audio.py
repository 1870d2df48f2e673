import errno
import io
import signal
import subprocess
import sys
import wave
from contextlib import contextmanager

import numpy as np
import pytest
import soundfile

from cosyvoice_lite.runtime.audio import codecs, encode
from cosyvoice_lite.runtime.audio.encode import FORMATS, encode_stream, output_rate, pcm16, write_audio
from cosyvoice_lite.runtime.audio.resample import Resampler, resample
from cosyvoice_lite.runtime.errors import BadInput, DiskFull, SpeechError
from cosyvoice_lite.runtime.speech import Chunk
from support.ffmpeg import decode, ffmpeg

RATE = 22_050
SECONDS = 2
RAW = {"pcm": "s16le", "ulaw": "mulaw", "alaw": "alaw"}


def sweep(rate):
    """A rising tone, which matches itself at one offset only."""
    time = np.arange(SECONDS * rate) / rate
    return (0.5 * np.sin(2 * np.pi * (200 * time + 400 * time**2))).astype(np.float32)


def chunks():
    return [Chunk(part, RATE, "a", "a", n) for n, part in enumerate(np.array_split(sweep(RATE), 4))]


def assert_is_the_sweep(heard, rate, slack):
    """`slack` is the seconds that a codec may add when it cannot say where the audio starts and ends."""
    wanted = sweep(rate)
    assert 0 <= len(heard) - len(wanted) <= slack * rate
    size = 2 * len(heard)
    fit = np.fft.irfft(np.fft.rfft(heard, size) * np.fft.rfft(wanted, size).conj())
    offset = fit[: len(heard) - len(wanted) + 1].argmax()
    assert np.std(heard[offset : offset + len(wanted)] - wanted) < 0.1 * np.std(wanted)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("wanted", [None, 48_000])
def test_files_and_streams_decode_to_what_went_in(format, wanted, tmp_path):
    rate = output_rate(format, RATE, wanted)
    path = tmp_path / f"out{FORMATS[format].suffix}"
    assert write_audio(path, chunks(), RATE, rate=wanted) == SECONDS
    streamed = b"".join(encode_stream(chunks(), RATE, format, wanted))
    slack = 0.15 if format in ("mp3", "aac") else 0
    for data in (path.read_bytes(), streamed):
        assert_is_the_sweep(decode(data, rate, raw=RAW.get(format)), rate, slack)


@pytest.mark.parametrize("format", ["wav", "flac", "mp3", "opus"])
def test_a_whole_file_states_its_rate_and_exact_length(format, tmp_path):
    for rate in FORMATS[format].rates or (8_000, 12_345, 96_000, 192_000):
        write_audio(tmp_path / "out", chunks()[:2], RATE, format, rate)
        about = soundfile.info(tmp_path / "out")
        assert (about.samplerate, about.channels) == (rate, 1)
        assert about.frames == pytest.approx(rate, abs=1)


@pytest.mark.parametrize("format", FORMATS)
def test_most_of_a_chunk_leaves_before_the_next_is_asked_for(format):
    def source():
        yield chunks()[0]
        raise AssertionError("read ahead")

    rate = output_rate(format, RATE)
    first = next(encode_stream(source(), RATE, format))
    assert len(decode(first if format != "mp3" else first[:-300], rate, raw=RAW.get(format))) > 0.3 * rate


def test_a_streamed_wav_has_one_header_that_the_standard_library_reads():
    data = b"".join(encode_stream(chunks(), RATE, "wav"))
    assert data.count(b"RIFF") == 1
    with wave.open(io.BytesIO(data)) as file:
        assert (file.getframerate(), file.readframes(10**6)) == (RATE, pcm16(sweep(RATE)))


def test_a_streamed_mp3_has_one_bitrate():
    data = b"".join(encode_stream(chunks(), RATE, "mp3", 24_000))
    frame = 72 * 64_000 // 24_000
    assert len(data) % frame == 0
    assert {data[start : start + 3] for start in range(0, len(data), frame)} == {b"\xff\xf3\x84"}


def failing():
    yield from chunks()[:2]
    raise SpeechError("", text="the model broke")


@pytest.mark.parametrize("format", FORMATS)
def test_a_failing_source_is_not_finished_off(format, tmp_path):
    pieces = []
    with pytest.raises(SpeechError, match="broke"):
        pieces.extend(encode_stream(failing(), RATE, format))
    assert len(pieces) == 2
    path = tmp_path / "out"
    path.write_bytes(b"earlier")
    with pytest.raises(SpeechError, match="broke"):
        write_audio(path, failing(), RATE, format)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"earlier"]


@pytest.mark.filterwarnings("error")  # an exception swallowed in a C callback shows as a warning
@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("share", [0, 0.5, 0.999])
def test_a_full_disk_is_reported(format, share, tmp_path, monkeypatch):
    path = tmp_path / "out"
    write_audio(path, chunks(), RATE, format)
    earlier, atomic_write = path.read_bytes(), encode.atomic_write

    class Filling(io.BytesIO):
        def write(self, data):
            if self.tell() + len(data) > share * len(earlier):
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    @contextmanager
    def on_a_small_disk(path, durable):
        with atomic_write(path):
            yield Filling()

    monkeypatch.setattr(encode, "atomic_write", on_a_small_disk)
    with pytest.raises(DiskFull):
        write_audio(path, chunks(), RATE, format)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [earlier]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("after", [0, 3_000])
def test_ctrl_c_in_an_encoders_callback_is_not_lost(format, after, tmp_path, monkeypatch):
    write = codecs.Sink.write

    def interrupted(self, data):
        if self.tell() >= after:
            monkeypatch.undo()
            signal.raise_signal(signal.SIGINT)
        return write(self, data)

    monkeypatch.setattr(codecs.Sink, "write", interrupted)
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with pytest.raises(KeyboardInterrupt):
            write_audio(tmp_path / "out", chunks(), RATE, format)
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert not list(tmp_path.iterdir())


def test_a_wav_too_long_for_its_header_is_kept_whole_as_rf64(tmp_path, monkeypatch):
    monkeypatch.setattr(codecs.Wav, "LARGEST", 50_000)
    monkeypatch.setattr(codecs, "BLOCK", 10_000)
    path = tmp_path / "out.wav"
    write_audio(path, chunks(), RATE)
    assert soundfile.info(path).format == "RF64"
    assert soundfile.read(path, dtype="int16")[0].tobytes() == pcm16(sweep(RATE))
    assert ffmpeg("-i", path, "-f", "s16le", "-") == pcm16(sweep(RATE))


@pytest.mark.parametrize(
    ("format", "source", "rate"),
    [
        ("opus", 22_050, 24_000),
        ("mp3", 22_050, 22_050),
        ("mp3", 96_000, 48_000),
        ("ulaw", 24_000, 8_000),
        ("alaw", 22_050, 8_000),
    ],
)
def test_the_default_rate_is_the_usual_one_or_the_nearest_that_loses_nothing(format, source, rate):
    assert output_rate(format, source, None) == rate


@pytest.mark.parametrize(
    ("format", "rate", "message"),
    [
        ("mp4", None, "Did you mean mp3"),
        ("opus", 22_050, "one of 8000, 12000, 16000, 24000, 48000 for opus"),
        ("wav", 0, "from 8000 to 192000"),
        ("wav", 16_000.5, "whole number"),
        ("flac", 70_001, "multiple of 10"),
    ],
)
def test_what_a_format_cannot_hold_is_refused_before_any_audio_is_read(format, rate, message):
    with pytest.raises(BadInput, match=message):
        encode_stream(failing(), RATE, format, rate)


def test_no_codec_library_is_loaded_before_it_is_needed():
    code = (
        "import sys, cosyvoice_lite.app.commands.say; print({'av', 'soundfile', 'chardet'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_path_must_name_a_format_and_a_file(tmp_path):
    with pytest.raises(BadInput, match=r"\.wav, \.pcm"):
        write_audio(tmp_path / "out.txt", chunks(), RATE)
    with pytest.raises(BadInput, match="folder"):
        write_audio(tmp_path, chunks(), RATE, "wav")
    write_audio(tmp_path / "OUT.OGG", chunks(), RATE)
    assert soundfile.info(tmp_path / "OUT.OGG").subtype == "OPUS"


def test_loud_and_broken_samples_clip():
    samples = np.array([2, -2, np.nan, np.inf, 0.5], np.float32)
    assert np.frombuffer(pcm16(samples), "<i2").tolist() == [32767, -32767, 0, 32767, 16384]


def test_resampling_in_pieces_leaves_no_seam():
    resampler = Resampler(RATE, 16_000)
    pieces = [resampler.feed(part) for part in np.array_split(sweep(RATE), 37)]
    joined = np.concatenate([*pieces, resampler.finish()])
    np.testing.assert_allclose(joined, resample(sweep(RATE), RATE, 16_000), atol=1e-6)
    np.testing.assert_allclose(joined[200:-200], sweep(16_000)[200:-200], atol=1e-3)
