"""Reading a short recording, in whatever form people have it."""

import io
import re
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import BadInput, import_extra
from .chunk import Samples

LOWEST_RATE, HIGHEST_RATE = 4_000, 384_000
BLOCK = 4096  # frames read at a time, since a file may have hundreds of channels
PADDING_SECONDS = 0.25  # what a lossy encoder may add to a recording, or its header may be out by
UNKNOWN_SIZE = 0x7F00_0000  # and above: what a recorder that cannot seek puts in a header
FORMATS = "WAV, MP3, FLAC, Ogg, M4A or WebM"

# What libsndfile cannot read, by its first bytes. Left to guess the format, FFmpeg would follow playlists.
CONTAINERS = {
    rb"(?s)....ftyp": ("mov", "an M4A"),
    rb"\x1aE\xdf\xa3": ("matroska", "a WebM"),
    rb"\xff[\xf0\xf1\xf8\xf9]": ("aac", "an AAC"),
    rb"#!AMR": ("amr", "an AMR"),
}

Block = tuple[Samples, int]  # (frames, channels), and the sample rate


@dataclass(frozen=True, eq=False)
class Clip:
    samples: Samples  # mono, in ±1
    rate: int

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate


def decode(data: bytes, max_seconds: float) -> Clip:
    """The recording in a file's bytes. Memory is bounded by `max_seconds`, whatever the file claims."""
    if not data:
        raise BadInput("The clip is empty.", field="clip")
    data = _without_id3(data)
    container = next((found for magic, found in CONTAINERS.items() if re.match(magic, data)), None)
    with closing(_ffmpeg_blocks(data, *container) if container else _sndfile_blocks(data)) as blocks:
        return _join(blocks, max_seconds)


def decode_pcm(data: bytes, rate: int, max_seconds: float) -> Clip:
    """The recording in headerless mono 16-bit samples."""
    if len(data) % 2:
        raise _damaged("16-bit samples cannot take an odd number of bytes")
    samples = np.frombuffer(data, "<i2")[:, None]
    starts = range(0, len(samples), BLOCK)
    return _join(((samples[at : at + BLOCK] / np.float32(32768), rate) for at in starts), max_seconds)


def _join(blocks: Iterable[Block], max_seconds: float) -> Clip:
    means, firsts, length, clip_rate = [], [], 0, 0
    for block, rate in blocks:
        if not LOWEST_RATE <= rate <= HIGHEST_RATE:
            raise BadInput(
                f"The clip's sample rate must be from {LOWEST_RATE:,} to {HIGHEST_RATE:,} Hz, not {rate:,}.",
                field="clip",
            )
        if clip_rate not in (0, rate):
            raise _damaged("its sample rate changes midway")
        length, clip_rate = length + len(block), rate
        if length > (max_seconds + PADDING_SECONDS) * rate:
            raise BadInput(f"The clip is too long: cut it to {max_seconds:g} seconds or less.", field="clip")
        if not np.isfinite(block).all():
            raise _damaged("some of its samples are not numbers")
        means.append(block.mean(axis=1, dtype=np.float64).astype(np.float32))
        firsts.append(block[:, 0].copy())
    if not length:
        raise BadInput("The clip is empty: it holds no samples.", field="clip")
    mean, first = np.concatenate(means), np.concatenate(firsts)
    # A microphone wired in opposite phase to two channels would cancel itself out.
    mono = first if np.abs(mean).max() < 0.1 * np.abs(first).max() else mean
    return Clip(mono[: int(max_seconds * clip_rate)] / max(1.0, float(np.abs(mono).max())), clip_rate)


def _sndfile_blocks(data: bytes) -> Generator[Block, None, None]:
    import soundfile

    if data.startswith(b"RIFF") and (at := data.find(b"data\0\0\0\0", 0, 100)) > 0:
        data = data[:at] + b"data\xff\xff\xff\xff" + data[at + 8 :]  # its length was never filled in
    unmeasured_mp3 = data[0:1] == b"\xff" and not re.search(b"Xing|Info", data[:64])
    try:
        file = soundfile.SoundFile(io.BytesIO(_blank_id3() + data if unmeasured_mp3 else data))
    except soundfile.LibsndfileError:
        raise BadInput(f"The clip is damaged, or is not audio. Send {FORMATS}.", field="clip") from None
    file.seekable = lambda: False  # else it seeks after each read, which a FLAC of unknown length fails
    with file:
        length = 0
        try:
            while len(block := file.read(BLOCK, "float32", always_2d=True)):
                length += len(block)
                yield block, file.samplerate
        except soundfile.LibsndfileError as error:
            raise _damaged(error.error_string.removeprefix("Error : ").rstrip(".")) from None
        seconds = length / file.samplerate
        if file.format == "OGG" and not _ends_with_whole_page(data):
            raise _damaged(f"it is cut off after {seconds:.1f} seconds")
        if not unmeasured_mp3:
            _check_whole(seconds, _declared_frames(file) / file.samplerate)


def _declared_frames(file: Any) -> float:
    """What the header promises; 0 if nothing."""
    # libsndfile takes a shortened WAV or AIFF for whole, and tells otherwise only in its log.
    if sizes := re.search(r"(?:data|SSND) : (\d+) \(should be ([1-9]\d*)\)", file.extra_info):
        declared, present = map(int, sizes.groups())
        return int(file.frames) * declared / present if declared < UNKNOWN_SIZE else 0
    return int(file.frames) if file.frames < UNKNOWN_SIZE else 0


def _ffmpeg_blocks(data: bytes, container: str, called: str) -> Generator[Block, None, None]:
    av = import_extra("av", "aac", f"Reading {called} clip")
    try:
        with av.open(io.BytesIO(data), "r", format=container, metadata_errors="replace") as file:
            if not file.streams.audio:
                raise BadInput("The clip has no audio track.", field="clip")
            track, seconds = file.streams.audio[0], 0.0
            for frame in file.decode(track):
                for floats in av.AudioResampler("fltp").resample(frame):
                    seconds += floats.samples / floats.sample_rate
                    planes = [np.frombuffer(plane, np.float32, floats.samples) for plane in floats.planes]
                    yield np.stack(planes, axis=1), floats.sample_rate
            if container == "matroska" and len(file.streams) == 1 and file.duration:
                _check_whole(seconds, file.duration / av.time_base)
            elif container == "mov" and track.duration:
                _check_whole(seconds, float(track.duration * track.time_base))
    except (av.FFmpegError, ValueError) as error:
        raise _damaged(f"it starts like {called} file, but cannot be decoded") from error


def _check_whole(seconds: float, declared: float) -> None:
    """A clip that has lost its end no longer matches its transcript."""
    if seconds < declared - PADDING_SECONDS:
        raise _damaged(f"it is cut off after {seconds:.1f} of its {declared:.1f} seconds")


def _ends_with_whole_page(ogg: bytes) -> bool:
    """Ogg states no length, and many recorders never mark the last page as the last."""
    at = 0
    while ogg.startswith(b"OggS", at) and at + 27 <= len(ogg):
        segments = ogg[at + 26]
        at += 27 + segments + sum(ogg[at + 27 : at + 27 + segments])
    return at <= len(ogg) and not ogg.startswith(b"OggS", at)


def _without_id3(data: bytes) -> bytes:
    start = 0
    while data.startswith(b"ID3", start) and len(header := data[start : start + 10]) == 10:
        size = sum(byte << 7 * place for place, byte in enumerate(reversed(header[6:])))
        start += 10 + size + (10 if header[5] & 0x10 else 0)  # the flag for a footer
    return data[start:].lstrip(b"\0") if start and data[start + 4 : start + 8] != b"ftyp" else data[start:]


def _blank_id3() -> bytes:
    """2 MB of padding for an MP3 that does not state its length.

    libsndfile stops at a guess made from the file's size and first frame, which can lose most of a
    variable-rate file. The padding puts the guess past 50 seconds.
    """
    return b"ID3\x03\0\0\x01\0\0\0" + bytes(1 << 21)


def _damaged(cause: str) -> BadInput:
    return BadInput(f"The clip is damaged: {cause}.", field="clip")
