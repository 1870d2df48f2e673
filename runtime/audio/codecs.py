"""One encoder for each audio format. Each takes 16-bit mono samples and writes bytes to a sink."""

import io
import signal
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, Protocol

import numpy as np
from numpy.typing import NDArray

from ..errors import SpeechError, TooLarge, import_extra

Pcm = NDArray[np.int16]

UNKNOWN_LENGTH = 0xFFFFFFFF  # what a streamed WAV header gives for its sizes
SET_OGG_PAGE_LATENCY_MS = 0x1302  # a libsndfile command that soundfile does not wrap


class Sink:
    """Where an encoder writes: a seekable file or, without one, a stream that `take` drains.

    C libraries call these methods and would swallow an exception, so a failure waits for `guard` to end.
    """

    def __init__(self, file: BinaryIO | None = None) -> None:
        self.streamed = file is None
        self._file = file
        self._position = self._length = self._file_position = 0
        self._waiting = bytearray()
        self._failure: BaseException | None = None

    def write(self, data: bytes) -> int:
        if self._file is None:
            # A stream cannot go back to correct its header, so such writes are dropped.
            self._waiting += data[self._length - self._position :]
        elif self._failure is None:
            try:
                if self._file_position != self._position:
                    self._file.seek(self._position)
                self._file_position = self._position + self._file.write(data)
            except BaseException as error:
                self._failure = error
        self._position += len(data)
        self._length = max(self._length, self._position)
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._length)[whence]
        return self._position

    def tell(self) -> int:
        return self._position

    def take(self) -> bytes:
        data, self._waiting = bytes(self._waiting), bytearray()
        return data

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Surrounds each call of an encoder. Ctrl-C waits too, as it could strike anywhere in a callback."""
        handler = signal.getsignal(signal.SIGINT)
        holding = callable(handler) and threading.current_thread() is threading.main_thread()
        held: list[int] = []
        if holding:
            signal.signal(signal.SIGINT, lambda number, _: held.append(number))
        try:
            yield
        finally:
            if holding:
                signal.signal(signal.SIGINT, handler)
            if held and callable(handler):
                handler(signal.SIGINT, None)
        if self._failure:
            raise self._failure


class Codec(Protocol):
    def write(self, samples: Pcm) -> None: ...

    def close(self) -> None: ...


class Raw:
    def __init__(self, sink: Sink, rate: int) -> None:
        self._sink = sink

    def write(self, samples: Pcm) -> None:
        self._sink.write(samples.tobytes())

    def close(self) -> None:
        pass


class Wav:
    """Written here because libsndfile cannot leave the length open."""

    HEADER = struct.Struct("<4sI4s4sIHHIIHH4sI")

    def __init__(self, sink: Sink, rate: int) -> None:
        self._sink, self._rate = sink, rate
        self._write_header(UNKNOWN_LENGTH, UNKNOWN_LENGTH)

    def write(self, samples: Pcm) -> None:
        if not self._sink.streamed and self._sink.tell() + samples.nbytes > UNKNOWN_LENGTH:
            raise TooLarge("A WAV file holds at most 4 GB. Choose flac, mp3 or opus.", field="format")
        self._sink.write(samples.tobytes())

    def close(self) -> None:
        if not self._sink.streamed:
            length = self._sink.tell()
            self._sink.seek(0)
            self._write_header(length - 8, length - self.HEADER.size)

    def _write_header(self, riff_size: int, data_size: int) -> None:
        mono_16_bit = (1, 1, self._rate, 2 * self._rate, 2, 16)
        self._sink.write(
            self.HEADER.pack(b"RIFF", riff_size, b"WAVE", b"fmt ", 16, *mono_16_bit, b"data", data_size)
        )


def flac(sink: Sink, rate: int) -> Codec:
    # The lowest levels use blocks of 1,152 samples rather than 4,096, so a stream holds back less.
    return _libsndfile(sink, rate, "FLAC", "PCM_16", compression_level=0.25 if sink.streamed else None)


def mp3(sink: Sink, rate: int) -> Codec:
    # libsndfile takes a bitrate as a point between the most and the least that MP3 allows at this rate.
    kbits, most, least = (96, 320, 32) if rate >= 32_000 else (64, 160, 8) if rate >= 16_000 else (32, 64, 8)
    level = (most - kbits) / (most - least)
    # At a variable bitrate, players need a header that can only be written at the end.
    return _libsndfile(sink, rate, "MP3", "MPEG_LAYER_III", compression_level=level, bitrate_mode="CONSTANT")


def opus(sink: Sink, rate: int) -> Codec:
    import soundfile

    file = _libsndfile(sink, rate, "OGG", "OPUS")
    if sink.streamed:  # by default, a whole second waits for its page to fill
        milliseconds = soundfile._ffi.new("double*", 50.0)
        soundfile._snd.sf_command(file._file, SET_OGG_PAGE_LATENCY_MS, milliseconds, 8)  # type: ignore[attr-defined]
    return file


def _libsndfile(sink: Sink, rate: int, container: str, subtype: str, **options: object) -> Codec:
    import soundfile

    try:
        file: Codec = soundfile.SoundFile(sink, "w", rate, 1, subtype, format=container, **options)
    except (soundfile.SoundFileError, ValueError) as error:
        raise SpeechError(f"This machine's libsndfile cannot write {container}/{subtype}: {error}") from error
    return file


class Aac:
    """In ADTS frames, which need no index and so can be streamed."""

    def __init__(self, sink: Sink, rate: int) -> None:
        self._av = import_extra("av", "aac", "AAC audio")
        self._container = self._av.open(sink, "w", format="adts", container_options={"flush_packets": "1"})
        self._stream = self._container.add_stream("aac", rate=rate, layout="mono")
        self._stream.bit_rate = min(3 * rate, 96_000)
        self._rate = rate

    def write(self, samples: Pcm) -> None:
        frame = self._av.AudioFrame.from_ndarray(samples[np.newaxis], format="s16", layout="mono")
        frame.sample_rate = self._rate
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        with self._container:
            self._container.mux(self._stream.encode(None))
