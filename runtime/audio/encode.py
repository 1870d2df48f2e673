"""Chunks of audio to the bytes of a file format, as a whole file or as a stream."""

from collections.abc import Callable, Generator, Iterable
from numbers import Integral
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self

import numpy as np

from ..errors import BadInput, near_matches
from ..messages import Message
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
    raise BadInput("no_format_suffix", name=path.name, suffixes=", ".join(known), field="format")


def output_rate(format: str, source_rate: int, wanted: int | None = None) -> int:
    """`wanted` if the format can hold it; else its usual rate, or its lowest that holds the source."""
    if format not in FORMATS:
        raise BadInput(
            "not_a_choice",
            name="format",
            choices=", ".join(FORMATS),
            value=format[:40],
            field="format",
            **near_matches(format, FORMATS),
        )
    rates, source_rate = FORMATS[format].rates, FORMATS[format].usual_rate or source_rate
    if wanted is None:
        return next((rate for rate in rates if rate >= source_rate), rates[-1]) if rates else source_rate
    if rates and wanted not in rates:
        allowed = Message("rates_listed", rates=", ".join(map(str, rates)), format=format)
    elif not isinstance(wanted, Integral) or not LOWEST_RATE <= wanted <= HIGHEST_RATE:
        allowed = Message("rates_between", least=LOWEST_RATE, most=HIGHEST_RATE)
    elif format == "flac" and wanted > FLAC_ANY_RATE and wanted % 10:
        allowed = Message("rates_in_tens", most=FLAC_ANY_RATE)
    else:
        return int(wanted)
    raise BadInput("bad_sample_rate", allowed=allowed, wanted=wanted, field="sample_rate")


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
        with Encoder(sink, format, source_rate, target_rate) as encoder:
            for chunk in chunks:
                encoder.write(chunk.samples)
                yield from filter(None, [sink.take()])
        yield from filter(None, [sink.take()])

    return pieces()


def encode_file(
    file: BinaryIO, chunks: Iterable[Chunk], source_rate: int, format: str, rate: int | None = None
) -> float:
    """Fill an empty file, open to read and write, a chunk at a time. Returns the seconds of audio."""
    with Encoder(codecs.Sink(file), format, source_rate, output_rate(format, source_rate, rate)) as encoder:
        for chunk in chunks:
            encoder.write(chunk.samples)
    return encoder.seconds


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
        raise BadInput("cannot_write_audio", path=path)
    with atomic_write(path, durable=durable) as file:
        return encode_file(file, chunks, source_rate, format, rate)


class Encoder:
    """Writes to a sink within a `with` block."""

    def __init__(self, sink: codecs.Sink, format: str, source_rate: int, rate: int) -> None:
        self._sink, self._rate, self._written = sink, rate, 0
        self._resampler, self._open = Resampler(source_rate, rate), FORMATS[format].codec

    @property
    def seconds(self) -> float:
        return self._written / self._rate

    def write(self, samples: Samples) -> None:
        self._put(self._resampler.feed(samples))

    def __enter__(self) -> Self:
        with self._sink.guard():
            self._codec = self._open(self._sink, self._rate)
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if not failure:
                self._put(self._resampler.finish())
        finally:
            with self._sink.guard():
                self._codec.close()

    def _put(self, samples: Samples) -> None:
        if len(samples):
            with self._sink.guard():
                self._codec.write(_quantise(samples))
            self._written += len(samples)


def _quantise(samples: Samples) -> codecs.Pcm:
    """Resampling overshoots ±1 a little, which must clip rather than wrap."""
    scaled = np.clip(samples, -1, 1) * np.float32(32767)
    scaled[np.isnan(scaled)] = 0
    return np.asarray(np.rint(scaled), "<i2")
