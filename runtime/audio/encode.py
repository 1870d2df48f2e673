"""Chunks of audio to the bytes of a file format, as a whole file or as a stream."""

from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing
from numbers import Integral
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from ..errors import BadInput, near_matches
from ..system.files import atomic_write
from . import codecs
from .chunk import Chunk, Samples
from .resample import Resampler

LOWEST_RATE, HIGHEST_RATE = 8_000, 192_000
MP3_RATES = (8_000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)
FLAC_ANY_RATE = 65_535  # above this, a FLAC frame gives its rate in tens
OPUS_RATES = (8_000, 12_000, 16_000, 24_000, 48_000)
TELEPHONE_RATE = 8_000
OTHER_SUFFIXES = {
    **{".ogg": "opus", ".oga": "opus", ".raw": "pcm", ".wave": "wav"},
    **{".ul": "ulaw", ".pcmu": "ulaw", ".al": "alaw", ".pcma": "alaw"},
}


class Format(NamedTuple):
    media_type: str
    suffix: str
    codec: Callable[[codecs.Sink, int], codecs.Codec]
    rates: tuple[int, ...] = ()  # if it holds only some
    usual_rate: int = 0  # if its readers assume one


FORMATS = {
    "wav": Format("audio/wav", ".wav", codecs.Wav),
    "pcm": Format("audio/pcm", ".pcm", codecs.Raw),
    "flac": Format("audio/flac", ".flac", codecs.flac),
    "mp3": Format("audio/mpeg", ".mp3", codecs.mp3, MP3_RATES),
    "opus": Format("audio/ogg", ".opus", codecs.opus, OPUS_RATES),
    "aac": Format("audio/aac", ".aac", codecs.aac, (*MP3_RATES, 64_000, 88_200, 96_000)),
    "ulaw": Format("audio/PCMU", ".ulaw", codecs.ulaw, usual_rate=TELEPHONE_RATE),
    "alaw": Format("audio/PCMA", ".alaw", codecs.alaw, usual_rate=TELEPHONE_RATE),
}


def format_of(path: Path) -> str:
    """The format that a file's suffix names."""
    known = {format.suffix: name for name, format in FORMATS.items()}
    if found := (known | OTHER_SUFFIXES).get(path.suffix.lower()):
        return found
    raise BadInput(
        f"The name {path.name!r} gives no audio format. End it in one of {', '.join(known)}.",
        field="format",
    )


def output_rate(format: str, source_rate: int, wanted: int | None = None) -> int:
    """`wanted` if the format can hold it; else its usual rate, or its lowest that holds the source."""
    if format not in FORMATS:
        raise BadInput(
            f"format must be one of {', '.join(FORMATS)}, not {format[:40]!r}."
            f"{near_matches(format, FORMATS)}",
            field="format",
        )
    rates, source_rate = FORMATS[format].rates, FORMATS[format].usual_rate or source_rate
    if wanted is None:
        return next((rate for rate in rates if rate >= source_rate), rates[-1]) if rates else source_rate
    if rates and wanted not in rates:
        allowed = f"one of {', '.join(map(str, rates))} for {format}"
    elif not isinstance(wanted, Integral) or not LOWEST_RATE <= wanted <= HIGHEST_RATE:
        allowed = f"a whole number from {LOWEST_RATE} to {HIGHEST_RATE}"
    elif format == "flac" and wanted > FLAC_ANY_RATE and wanted % 10:
        allowed = f"a multiple of 10 for flac above {FLAC_ANY_RATE}"
    else:
        return int(wanted)
    raise BadInput(f"The sample rate must be {allowed}, not {wanted!r}.", field="sample_rate")


def pcm16(samples: Samples) -> bytes:
    """Signed 16-bit little-endian samples."""
    return _quantise(samples).tobytes()


def encode_stream(
    chunks: Iterable[Chunk], source_rate: int, format: str, rate: int | None = None
) -> Generator[bytes, None, None]:
    """The bytes of each chunk as soon as it comes. If the source fails, the stream gets no proper ending."""
    target_rate = output_rate(format, source_rate, rate)  # raises now, not at the first read

    def pieces() -> Generator[bytes, None, None]:
        sink = codecs.Sink()
        with closing(_encode(chunks, sink, format, source_rate, target_rate)) as steps:
            for _ in steps:
                if data := sink.take():
                    yield data

    return pieces()


def encode_file(
    file: BinaryIO, chunks: Iterable[Chunk], source_rate: int, format: str, rate: int | None = None
) -> float:
    """Fill an empty file, open to read and write, a chunk at a time. Returns the seconds of audio."""
    target_rate = output_rate(format, source_rate, rate)
    return sum(_encode(chunks, codecs.Sink(file), format, source_rate, target_rate)) / target_rate


def write_audio(
    path: Path,
    chunks: Iterable[Chunk],
    source_rate: int,
    format: str | None = None,
    rate: int | None = None,
    durable: bool = True,
) -> float:
    """Write a file that appears only once whole. Returns the seconds of audio."""
    format = format or format_of(path)
    output_rate(format, source_rate, rate)  # refuse before any folder is made
    if path.exists() and not path.is_file():
        raise BadInput(f"Cannot write audio to {path}: it is a {'folder' if path.is_dir() else 'device'}.")
    with atomic_write(path, durable=durable) as file:
        return encode_file(file, chunks, source_rate, format, rate)


def _encode(
    chunks: Iterable[Chunk], sink: codecs.Sink, format: str, source_rate: int, rate: int
) -> Generator[int, None, None]:
    """Write to the sink a chunk at a time, yielding the number of samples written."""
    resampler = Resampler(source_rate, rate)

    def write(samples: Samples) -> int:
        if len(samples):
            with sink.guard():
                codec.write(_quantise(samples))
        return len(samples)

    def close() -> None:
        with sink.guard():
            codec.close()

    with ExitStack() as closer:
        with sink.guard():
            codec = FORMATS[format].codec(sink, rate)
            closer.callback(close)
        for chunk in chunks:
            yield write(resampler.feed(chunk.samples))
        tail = write(resampler.finish())
    yield tail


def _quantise(samples: Samples) -> codecs.Pcm:
    """Resampling overshoots ±1 a little, which must clip rather than wrap."""
    scaled = np.clip(samples, -1, 1) * np.float32(32767)
    scaled[np.isnan(scaled)] = 0
    return np.asarray(np.rint(scaled), "<i2")
