"""say: one text, aloud or into a file."""

import argparse
import codecs
import locale
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

from ...runtime import FLUSH, Synthesizer
from ...runtime.audio.captions import CAPTION_FORMATS, Captioner
from ...runtime.audio.encode import encode_stream, format_of, output_rate, write_audio
from ...runtime.errors import BadInput
from ...runtime.messages import Message
from ...runtime.request import Request
from ...runtime.settings import Settings
from ...runtime.system.encoding import NAME_THE_ENCODING, codec_named, decode_text, undecodable
from ...runtime.system.files import atomic_write, naming_full_disk
from ..batch.options import FileOptions
from ..readers.subtitle_formats import are_subtitles
from ..terminal import say, warn
from .flags import add_flags, from_flags
from .player import find_player, play

STANDARD = "-"
BLOCK = 1 << 16  # bytes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="what to say, or - to read it from standard input")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="the audio file, or - for standard output; default: the speaker",
    )
    add_flags(parser, FileOptions)


def run(args: argparse.Namespace, settings: Settings) -> None:
    options = from_flags(args, FileOptions)
    path, aloud = Path(args.output or ""), args.output is None
    live = aloud or args.output == STANDARD or _is_pipe_or_device(path)
    _check_output(args, options, live)
    format = "pcm" if aloud else options.format or ("wav" if live else format_of(path))
    output_rate(format, 1, options.sample_rate)  # refuse before waiting for standard input
    player = find_player() if aloud else None
    # Background work, since the limit on a request's text is there to protect a server.
    request = Request.of(options, _text(args, live), background=True, streamed=aloud, prefer_live=aloud)
    captioner = Captioner()
    with Synthesizer(settings) as synthesizer, synthesizer.open(request) as stream:
        rate = output_rate(format, stream.sample_rate, options.sample_rate)
        if player:
            play(player, encode_stream(stream, stream.sample_rate, format, rate), rate)
        elif live:
            _pour(encode_stream(stream, stream.sample_rate, format, rate), args.output)
        else:
            seconds = write_audio(path.resolve(), captioner.through(stream), stream.sample_rate, format, rate)
            say(Message("spoken", path=path, seconds=seconds, voice=stream.voice))
    for kind in options.captions:
        with atomic_write(path.with_suffix(f".{kind}")) as file:
            file.write(CAPTION_FORMATS[kind](captioner.cues, captioner.words).encode())
    warn(*stream.notes)


def _is_pipe_or_device(path: Path) -> bool:
    return path == Path("/dev/stdout") or (path.exists() and not path.is_file() and not path.is_dir())


def _check_output(args: argparse.Namespace, options: FileOptions, live: bool) -> None:
    if args.output == STANDARD and sys.stdout.isatty():
        raise BadInput("output_is_terminal")
    if args.output is None and options.format:
        raise BadInput("format_needs_file")
    if options.captions and (live or Path(args.output).suffix.lower()[1:] in options.captions):
        raise BadInput("captions_need_file")


def _text(args: argparse.Namespace, live: bool) -> str | Iterator[str]:
    """Whole unless someone is listening and waiting, since then all of it helps to choose the voice."""
    text: str = args.text
    if text == STANDARD:
        if live and not stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode):
            return _arriving(codec_named(args.encoding or locale.getpreferredencoding()))
        return _prose(
            decode_text(sys.stdin.buffer.read(), "standard input", args.encoding, NAME_THE_ENCODING)
        )
    if any("\udc80" <= character <= "\udcff" for character in text):  # bytes that the locale could not read
        return decode_text(os.fsencode(text), "the text", args.encoding, NAME_THE_ENCODING)
    return text


def _arriving(codec: str) -> Iterator[str]:
    """Nothing can be guessed of text that is still to come."""
    decoder, line = codecs.getincrementaldecoder(codec)(), 1
    try:
        # Unbuffered: Python cannot exit while another thread waits in a buffered read.
        while data := os.read(sys.stdin.fileno(), BLOCK):
            yield _prose(text := decoder.decode(data))
            line += text.count("\n")
            if text.endswith("\n") and len(data) < BLOCK:  # the writer has stopped at the end of a line
                yield FLUSH
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        line += error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
        raise undecodable("standard input", codec, line, Message("name_stream_encoding")) from None


def _prose(text: str) -> str:
    if are_subtitles(text[:BLOCK].splitlines()):
        raise BadInput("input_is_subtitles")
    return text


def _pour(pieces: Iterable[bytes], output: str) -> None:
    with (
        naming_full_disk(Path(output)),
        nullcontext(sys.stdout.buffer) if output == STANDARD else Path(output).open("wb") as file,
    ):
        for piece in pieces:
            file.write(piece)
            file.flush()
