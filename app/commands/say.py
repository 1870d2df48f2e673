"""say: one text into a file."""

import argparse
import os
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

from ...runtime import Synthesizer
from ...runtime.audio.captions import CAPTION_FORMATS, Captioner
from ...runtime.audio.encode import encode_stream, format_of, output_rate, write_audio
from ...runtime.errors import BadInput
from ...runtime.settings import Settings
from ...runtime.system.encoding import decode_text
from ...runtime.system.files import atomic_write, naming_full_disk
from .speech_flags import add_audio_flags, add_speech_flags, request_from

STANDARD = "-"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="what to say, or - to read it from standard input")
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help="the audio file, or - for standard output"
    )
    add_speech_flags(parser)
    add_audio_flags(parser, "the one that FILE's suffix names")


def run(args: argparse.Namespace, settings: Settings) -> None:
    path = Path(args.output)
    piped = args.output == STANDARD or _is_pipe_or_device(path)
    format = args.format or ("wav" if piped else format_of(path))
    _check_output(args, piped)
    output_rate(format, 1, args.sample_rate)  # refuse before waiting for standard input
    request = request_from(args, _text(args))
    captioner = Captioner()
    with Synthesizer(settings) as synthesizer, synthesizer.open(request) as stream:
        chunks = captioner.through(stream)
        if piped:
            _pour(encode_stream(chunks, stream.sample_rate, format, args.sample_rate), args.output)
        else:
            seconds = write_audio(path.resolve(), chunks, stream.sample_rate, format, args.sample_rate)
            print(f"{path}: {seconds:.1f} s, spoken by {stream.voice}", file=sys.stderr)
    for kind in args.captions:
        with atomic_write(path.with_suffix(f".{kind}")) as file:
            file.write(CAPTION_FORMATS[kind](captioner.cues).encode())
    for warning in stream.warnings:
        print(f"warning: {warning}", file=sys.stderr)


def _is_pipe_or_device(path: Path) -> bool:
    return path == Path("/dev/stdout") or (path.exists() and not path.is_file() and not path.is_dir())


def _check_output(args: argparse.Namespace, piped: bool) -> None:
    if args.output == STANDARD and sys.stdout.isatty():
        raise BadInput("Standard output is a terminal. Pipe the audio to a player, or name a file.")
    if args.captions and (piped or Path(args.output).suffix.lower()[1:] in args.captions):
        raise BadInput("Captions go beside the audio and take its name. Name an audio file with -o.")


def _text(args: argparse.Namespace) -> str:
    if args.text == STANDARD:
        return decode_text(sys.stdin.buffer.read(), "standard input", args.encoding)
    text: str = args.text
    if any("\udc80" <= character <= "\udcff" for character in text):  # bytes that the locale could not read
        return decode_text(os.fsencode(text), "the text", args.encoding)
    return text


def _pour(pieces: Iterable[bytes], output: str) -> None:
    with (
        naming_full_disk(Path(output)),
        nullcontext(sys.stdout.buffer) if output == STANDARD else Path(output).open("wb") as file,
    ):
        for piece in pieces:
            file.write(piece)
            file.flush()
