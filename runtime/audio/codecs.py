"""One encoder for each audio format. Each takes 16-bit mono samples and writes bytes to a sink."""

import io
import signal
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol, cast

import numpy as np
from numpy.typing import NDArray

Pcm = NDArray[np.int16]

if TYPE_CHECKING:
    from av import Packet

UNKNOWN_LENGTH = 0xFFFFFFFF  # what a streamed WAV header gives for its sizes
BLOCK = 1 << 20  # bytes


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

    def seekable(self) -> bool:
        return not self.streamed

    def make_room(self, size: int) -> None:
        """Move all that a file holds `size` bytes further on."""
        assert self._file
        for start in reversed(range(0, self._length, BLOCK)):
            self._file.seek(start)
            block = self._file.read(min(BLOCK, self._length - start))
            self._file.seek(start + size)
            self._file.write(block)
        self._length, self._file_position = self._length + size, self._file.tell()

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


class Wav(Raw):
    """Written here, so that the commonest format needs no FFmpeg in memory. A file past 4 GB becomes RF64."""

    RIFF, FORMAT = struct.Struct("<4sI4s"), struct.Struct("<4sIHHIIHH4sI")
    LONG_SIZES = struct.Struct("<4sIQQQI")
    LARGEST = UNKNOWN_LENGTH - 1

    def __init__(self, sink: Sink, rate: int) -> None:
        self._sink, self._rate = sink, rate
        self._write_header(self.RIFF.pack(b"RIFF", UNKNOWN_LENGTH, b"WAVE"), UNKNOWN_LENGTH)

    def close(self) -> None:
        if self._sink.streamed:
            return
        size, data_size = self._sink.tell() - 8, self._sink.tell() - self.RIFF.size - self.FORMAT.size
        self._sink.seek(0)
        if size <= self.LARGEST:
            self._write_header(self.RIFF.pack(b"RIFF", size, b"WAVE"), data_size)
        else:
            more = self.LONG_SIZES.size
            self._sink.make_room(more)
            sizes = self.LONG_SIZES.pack(b"ds64", more - 8, size + more, data_size, data_size // 2, 0)
            self._write_header(self.RIFF.pack(b"RF64", UNKNOWN_LENGTH, b"WAVE") + sizes, UNKNOWN_LENGTH)

    def _write_header(self, opening: bytes, data_size: int) -> None:
        mono_16_bit = (1, 1, self._rate, 2 * self._rate, 2, 16)
        self._sink.write(opening + self.FORMAT.pack(b"fmt ", 16, *mono_16_bit, b"data", data_size))


def flac(sink: Sink, rate: int) -> Codec:
    # The lowest levels use short blocks, so a stream holds back less.
    return Compressed(
        sink, rate, "flac", "flac", 0, encoder_options={"compression_level": "2" if sink.streamed else "5"}
    )


def mp3(sink: Sink, rate: int) -> Codec:
    # Constant, since at a variable bitrate players need a header that can only be written at the end.
    bit_rate = 96_000 if rate >= 32_000 else 64_000 if rate >= 16_000 else 32_000
    fast = {"compression_level": "7"}  # in 0.4 of the time, and no further from the waveform
    return Compressed(sink, rate, "mp3", "libmp3lame", bit_rate, {"id3v2_version": "0"}, fast)


def opus(sink: Sink, rate: int) -> Codec:
    microseconds = "50000" if sink.streamed else "1000000"  # that audio waits for its page to fill
    return Compressed(sink, rate, "ogg", "libopus", rate + 8_000, {"page_duration": microseconds})


def aac(sink: Sink, rate: int) -> Codec:
    """In ADTS frames, which need no index and so can be streamed."""
    # At this bitrate the fast coder stays closer to the waveform than the default, in 0.4 of its time.
    return Compressed(sink, rate, "adts", "aac", min(3 * rate, 96_000), encoder_options={"aac_coder": "fast"})


def ulaw(sink: Sink, rate: int) -> Codec:
    return Compressed(sink, rate, "mulaw", "pcm_mulaw", 8 * rate)


def alaw(sink: Sink, rate: int) -> Codec:
    return Compressed(sink, rate, "alaw", "pcm_alaw", 8 * rate)


class Compressed:
    def __init__(
        self,
        sink: Sink,
        rate: int,
        muxer: str,
        encoder: str,
        bit_rate: int,
        options: dict[str, str] | None = None,
        encoder_options: dict[str, str] | None = None,
    ) -> None:
        import av

        options = {"flush_packets": "1", "fflags": "+bitexact", **(options or {})}
        self._container = av.open(sink, "w", format=muxer, options=options)
        self._stream = cast(
            av.AudioStream, self._container.add_stream(encoder, rate, encoder_options, layout="mono")
        )
        self._stream.codec_context.bit_rate = bit_rate
        self._rate, self._written, self._delay_untold = rate, 0, muxer == "mp3"

    def write(self, samples: Pcm) -> None:
        import av

        frame = av.AudioFrame.from_ndarray(samples[np.newaxis], format="s16", layout="mono")
        frame.sample_rate, frame.pts = self._rate, self._written
        self._written += len(samples)
        self._mux(self._stream.encode(frame))

    def close(self) -> None:
        with self._container:
            self._mux(self._stream.encode(None))

    def _mux(self, packets: "list[Packet[Any]]") -> None:
        if packets and self._delay_untold:
            # FFmpeg 9 spreads the encoder's delay over two packets, but its header takes the first's alone.
            self._delay_untold, skip = False, packets[0].get_sidedata("skip_samples")
            skip.update(struct.pack("<I", -(packets[0].pts or 0)) + bytes(skip)[4:])
            skip.to_packet(packets[0])
        self._container.mux(packets)
