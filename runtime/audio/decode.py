"""Reading a short recording in whatever form people have it, and reading back our own files."""

import io
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..errors import BadInput, Damaged
from .chunk import Samples

if TYPE_CHECKING:
    from av.container import InputContainer

LOWEST_RATE, HIGHEST_RATE = 4_000, 384_000
BLOCK = 4096  # samples
PADDING_SECONDS = 0.25  # what a lossy encoder may add to a recording, or its header may be out by
ROUNDING_SECONDS = 0.002
UNKNOWN_SIZE = 0x7F00_0000  # and above: what a recorder that cannot seek puts in a header
FORMATS = "WAV, MP3, FLAC, Ogg, M4A or WebM"

# Left free to choose, FFmpeg would follow playlists to other files and hosts.
DEMUXERS = "wav,w64,aiff,au,caf,voc,nistsphere,flac,mp3,ogg,mov,matroska,aac,amr"
MP3_LENGTH = re.compile(rb"(Xing|Info)\0\0\0")
HEADERLESS = {"pcm": "s16le", "ulaw": "mulaw", "alaw": "alaw"}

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
        raise BadInput("clip_empty", field="clip")
    with closing(_blocks(data)) as blocks:
        return _join(blocks, max_seconds)


def decode_pcm(data: bytes, rate: int, max_seconds: float) -> Clip:
    """The recording in headerless mono 16-bit samples."""
    if len(data) % 2:
        raise _damaged("16-bit samples cannot take an odd number of bytes")
    samples = np.frombuffer(data, "<i2")[:, None]
    starts = range(0, len(samples), BLOCK)
    return _join(((samples[at : at + BLOCK] / np.float32(32768), rate) for at in starts), max_seconds)


def decode_flac(data: bytes) -> NDArray[np.int16]:
    """The very samples that we encoded."""
    import av

    with av.open(io.BytesIO(data), "r", "flac") as file:
        return np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)], dtype=np.int16)


def read_back(path: Path, format: str, rate: int, seconds: float) -> Iterator[Samples]:
    """A file that `write_audio` made, a block at a time. Raises `Damaged` if it has lost its end."""
    import av

    options = {"sample_rate": str(rate)} if format in HEADERLESS else {"format_whitelist": DEMUXERS}
    resampler, length = av.AudioResampler("flt", "mono", rate), 0  # Opus always decodes at 48 kHz
    try:
        with av.open(str(path.absolute()), "r", HEADERLESS.get(format), options) as container:
            for frame in chain(container.decode(audio=0), [None]):
                for floats in resampler.resample(frame):
                    length += floats.samples
                    yield np.asarray(floats.to_ndarray()[0], np.float32)
    except (av.FFmpegError, IndexError) as error:
        raise Damaged("undecodable_audio", name=path.name) from error
    if length / rate < seconds - ROUNDING_SECONDS:
        raise Damaged("audio_cut_off", name=path.name, found=length / rate, seconds=seconds)


def _join(blocks: Iterable[Block], max_seconds: float) -> Clip:
    means, firsts, length, clip_rate = [], [], 0, 0
    for block, rate in blocks:
        if not LOWEST_RATE <= rate <= HIGHEST_RATE:
            raise BadInput(
                "clip_rate", rate=rate, lowest_rate=LOWEST_RATE, highest_rate=HIGHEST_RATE, field="clip"
            )
        if clip_rate not in (0, rate):
            raise _damaged("its sample rate changes midway")
        length, clip_rate = length + len(block), rate
        if length > (max_seconds + PADDING_SECONDS) * rate:
            raise BadInput("clip_too_long", most=max_seconds, field="clip")
        if not np.isfinite(block).all():
            raise _damaged("some of its samples are not numbers")
        means.append(block.mean(axis=1, dtype=np.float64).astype(np.float32))
        firsts.append(block[:, 0].copy())
    if not length:
        raise BadInput("clip_empty", field="clip")
    mean, first = np.concatenate(means), np.concatenate(firsts)
    # A microphone wired in opposite phase to two channels would cancel itself out.
    mono = first if np.abs(mean).max() < 0.1 * np.abs(first).max() else mean
    return Clip(mono[: int(max_seconds * clip_rate)] / max(1.0, float(np.abs(mono).max())), clip_rate)


def _blocks(data: bytes) -> Generator[Block, None, None]:
    import av

    # Tags come in any encoding. PyAV 18, the last for Python 3.11, has to be told to let them pass.
    lenient: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
    try:
        file = av.open(io.BytesIO(data), "r", options={"format_whitelist": DEMUXERS}, **lenient)
    except (av.FFmpegError, ValueError, OSError):
        raise BadInput("not_audio", formats=FORMATS, field="clip") from None
    with file:
        if not file.streams.audio:
            raise BadInput("clip_no_track", field="clip")
        seconds = 0.0
        try:
            for frame in file.decode(audio=0):
                for floats in av.AudioResampler("flt").resample(frame):
                    seconds += floats.samples / floats.sample_rate
                    block = np.asarray(floats.to_ndarray(), np.float32)
                    yield block.reshape(floats.samples, -1), floats.sample_rate
        except (av.FFmpegError, ValueError, OSError) as error:
            raise _damaged(f"it cannot be decoded after {seconds:.1f} seconds") from error
        # A clip that has lost its end no longer matches its transcript.
        if seconds < (declared := _declared_seconds(file, data)) - PADDING_SECONDS:
            raise _damaged(f"it is cut off after {seconds:.1f} of its {declared:.1f} seconds")
        if file.format.name == "ogg" and not _ends_with_whole_page(data):
            raise _damaged(f"it is cut off after {seconds:.1f} seconds")


def _declared_seconds(file: "InputContainer", data: bytes) -> float:
    """What the header promises; 0 if nothing. Where there is no promise, FFmpeg's figure is a guess."""
    kind, track = file.format.name.partition(",")[0], file.streams.audio[0]
    if kind == "wav" and (bit_rate := track.codec_context.bit_rate):
        return 8 * _data_size(data) / bit_rate
    if kind == "matroska" and len(file.streams) == 1:
        return (file.duration or 0) / 1e6
    if kind in ("aiff", "flac", "mov") or (kind == "mp3" and MP3_LENGTH.search(data)):
        return float((track.duration or 0) * (track.time_base or 0))
    return 0


def _data_size(wav: bytes) -> int:
    at = 12
    while wav.startswith(b"RIFF") and at < len(wav):
        size = int.from_bytes(wav[at + 4 : at + 8], "little")
        if wav.startswith(b"data", at):
            return size if len(wav) < size < UNKNOWN_SIZE else 0
        at += 8 + size + size % 2
    return 0


def _ends_with_whole_page(ogg: bytes) -> bool:
    """Ogg states no length, and many recorders never mark the last page as the last."""
    at = 0
    while ogg.startswith(b"OggS", at) and at + 27 <= len(ogg):
        segments = ogg[at + 26]
        at += 27 + segments + sum(ogg[at + 27 : at + 27 + segments])
    return at <= len(ogg) and not ogg.startswith(b"OggS", at)


def _damaged(cause: str) -> BadInput:
    return BadInput("clip_damaged", cause=cause, field="clip")
