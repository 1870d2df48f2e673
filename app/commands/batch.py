"""batch: a table, a list or a book into a folder."""

import argparse
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from ...runtime import Synthesizer
from ...runtime.audio.captions import CAPTION_FORMATS
from ...runtime.audio.encode import FORMATS, output_rate
from ...runtime.errors import BadInput, DiskFull, SpeechError
from ...runtime.settings import Settings
from ...runtime.system.files import naming_full_disk
from ..batch import manifest
from ..batch.folder import OutputFolder
from ..batch.job import Job
from ..batch.plan import Plan
from ..batch.progress import say
from ..batch.sources import KINDS, read_items
from .speech_flags import add_audio_flags, add_speech_flags, check_defaults, request_from

SOME_ROWS_FAILED = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a table (CSV, TSV, JSON Lines, xlsx), a list of lines, or a book (text, Markdown, EPUB)",
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIR", help="folder for the audio"
    )
    parser.add_argument(
        "--as", dest="kind", choices=KINDS, help="how to read a text file; default: by its look"
    )
    parser.add_argument(
        "--cluster", metavar="ADDRESS", help="have this Dask scheduler's workers do the speaking"
    )
    add_speech_flags(parser)
    add_audio_flags(parser, "wav")


def run(args: argparse.Namespace, settings: Settings) -> int:
    format = args.format or "wav"
    output_rate(format, 1, args.sample_rate)
    defaults = request_from(args, fresh=True)  # a long job must not push announcements out of the cache
    if args.output.exists() and not args.output.is_dir():
        raise BadInput(f"{args.output} is a file. Name a folder with -o.")
    with _naming_storage_faults(args.output), ExitStack() as stack:
        items = read_items(args.file, say, kind=args.kind, encoding=args.encoding)
        manifest.check_room(args.output, args.file)
        plan = stack.enter_context(closing(Plan(items, _stem_of_input(args.file, args.output, format))))
        synthesizer = stack.enter_context(Synthesizer(settings))
        check_defaults(synthesizer, defaults)
        if args.cluster:
            from ..batch.cluster import ClusterScheduler

            synthesizer.scheduler = ClusterScheduler(args.cluster, settings, say)
        else:
            synthesizer.scheduler.favour_throughput()
        folder = OutputFolder(args.output, args.file.name, format, args.captions, say)
        stack.callback(folder.close)
        with _keeping_manifest(args.output, plan):
            job = Job(synthesizer, plan, folder, defaults, args.sample_rate)
            job.run()
        if leftovers := folder.tidy():
            say(f"{leftovers:,} file(s) from earlier runs match no row now. They were left in place.")
    made, kept, failed = (job.tally[outcome] for outcome in ("made", "kept", "failed"))
    say(f"{made:,} made, {kept:,} already done, {failed:,} failed. See {args.output / manifest.NAME}")
    return SOME_ROWS_FAILED if failed else 0


def _stem_of_input(file: Path, folder: Path, format: str) -> str:
    """The name that no row may take, if the input lies where an output could."""
    file = file.resolve()
    suffixes = (FORMATS[format].suffix, *(f".{kind}" for kind in CAPTION_FORMATS))
    return file.stem if file.parent == folder.resolve() and file.suffix.lower() in suffixes else ""


@contextmanager
def _keeping_manifest(folder: Path, plan: Plan) -> Iterator[None]:
    """Written first too, so that a killed run never leaves an earlier run's account."""
    manifest.write_manifest(folder, plan.results())
    try:
        yield
    except BaseException:
        with suppress(SpeechError, OSError, sqlite3.Error):
            manifest.write_manifest(folder, plan.results())
        raise
    manifest.write_manifest(folder, plan.results())


@contextmanager
def _naming_storage_faults(folder: Path) -> Iterator[None]:
    try:
        with naming_full_disk(folder):
            yield
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            raise DiskFull(
                f"The disk of {folder}, or of temporary files, is full. Free some space and try again."
            ) from error
        raise SpeechError(f"Cannot keep the job's records in {folder}: {error}.") from error
