"""Finished audio in a new container, with tags, chapter marks and a cover. Nothing is encoded again."""

import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from av.container import Chapter, InputContainer, OutputContainer

MUXERS = {"wav": "wav", "flac": "flac", "mp3": "mp3", "opus": "ogg", "aac": "adts"}  # others hold no tags
TAG_OPTIONS = {"mp3": {"id3v2_version": "3"}, "aac": {"write_id3v2": "1"}}  # Windows reads no later ID3
NEARLY_4_GB = 0xFF00_0000
MAX_NERO_CHAPTERS = 255  # players prefer that list to the chapter track, even where it stops short
AAC_FRAME = 1024  # samples


def copy_with_tags(source: Path, target: Path, format: str, tags: Mapping[str, str]) -> None:
    """The tags have FFmpeg's names: title, artist, album, track."""
    import av

    options = {"rf64": "always"} if format == "wav" and source.stat().st_size > NEARLY_4_GB else {}
    with (
        av.open(str(source.absolute())) as original,
        _create(target, MUXERS[format], tags, options | TAG_OPTIONS.get(format, {})) as copy,
    ):
        stream = copy.add_stream_from_template(original.streams.audio[0])
        for packet in original.demux(audio=0):
            if packet.size:
                packet.stream = stream
                copy.mux(packet)


def write_m4b(
    target: Path, chapters: Sequence[tuple[str, Path]], tags: Mapping[str, str], cover: bytes
) -> list[float]:
    """Join titled AAC files of one sample rate. Returns when each starts, and last when the book ends."""
    import av

    audiobook = {"media_type": "2"}  # by which players remember the listener's place
    flags = "faststart" + "+disable_chpl" * (len(chapters) > MAX_NERO_CHAPTERS)
    with _create(target, "mp4", {**tags, **audiobook}, {"brand": "M4B ", "movflags": flags}) as book:
        with av.open(str(chapters[0][1].absolute()), format="aac") as first:
            stream = book.add_stream_from_template(first.streams.audio[0])
            stream.time_base = tick = Fraction(1, first.streams.audio[0].codec_context.rate)
        marks: list[Chapter] = []
        end = 0
        for number, (title, path) in enumerate(chapters, 1):  # the marks have to be known before any audio
            with av.open(str(path.absolute()), format="aac") as part:
                start, end = end, end + AAC_FRAME * sum(1 for packet in part.demux() if packet.size)
            named = _encodable({"title": title})
            marks.append(dict(id=number, start=start, end=end, time_base=tick, metadata=named))
        book.set_chapters(marks)
        if cover:
            _attach(book, cover)
        for (_, path), mark in zip(chapters, marks, strict=True):
            with av.open(str(path.absolute()), format="aac") as part:
                for index, packet in enumerate(packet for packet in part.demux() if packet.size):
                    packet.pts = packet.dts = mark["start"] + index * AAC_FRAME
                    packet.stream, packet.time_base, packet.duration = stream, tick, AAC_FRAME
                    book.mux(packet)
    return [float(mark["start"] * tick) for mark in marks] + [float(end * tick)]


def pixels_of(image: bytes) -> int:
    """The most that a PNG's or a JPEG's headers claim. FFmpeg would decode it to tell."""
    if image.startswith(b"\x89PNG"):
        return int.from_bytes(image[16:20]) * int.from_bytes(image[20:24])
    at = 2
    while at := image.find(b"\xff", at) + 1:
        marker = image[at : at + 1]
        if b"\xc0" <= marker <= b"\xcf" and marker not in b"\xc4\xc8\xcc":  # a frame starts
            return int.from_bytes(image[at + 4 : at + 6]) * int.from_bytes(image[at + 6 : at + 8])
        at += 1 + int.from_bytes(image[at + 1 : at + 3]) if b"\xc0" < marker < b"\xff" else 0
    return 0


def is_cover(image: bytes) -> bool:
    """Whether it is a JPEG or PNG picture, the kinds that an M4B holds."""
    import av

    with suppress(av.FFmpegError, ValueError, OSError), _open_image(image) as picture:
        return any(frame.width for frame in picture.decode(video=0))
    return False


def _attach(book: "OutputContainer", image: bytes) -> None:
    from av.stream import Disposition

    with _open_image(image) as picture:
        stream = book.add_stream_from_template(picture.streams.video[0])
        stream.disposition = Disposition.attached_pic
        packet = next(picture.demux())
        packet.stream = stream
        book.mux(packet)


def _open_image(image: bytes) -> "InputContainer":
    import av

    return av.open(io.BytesIO(image), "r", "png_pipe" if image.startswith(b"\x89PNG") else "jpeg_pipe")


def _create(path: Path, muxer: str, tags: Mapping[str, str], options: dict[str, str]) -> "OutputContainer":
    import av

    options = options | {"fflags": "+bitexact"}
    container = av.open(str(path.absolute()), "w", muxer, container_options=options)
    container.metadata.update(_encodable(tags))
    return container


def _encodable(tags: Mapping[str, str]) -> dict[str, str]:
    """A title from a file's name or from JSON may hold a lone surrogate."""
    return {name: value.encode(errors="replace").decode() for name, value in tags.items()}
