"""batch: a table, a list, a book or subtitles into a folder."""

import argparse
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from ...runtime import Synthesizer
from ...runtime.errors import BadInput
from ...runtime.settings import Settings
from ..batch import manifest
from ..batch.batch import Batch
from ..batch.options import BATCH_FORMATS, BatchOptions
from ..batch.progress import ProgressBar, printable, say
from ..batch.sources import KINDS
from .speech_flags import add_audio_flags, add_speech_flags, request_from

SOME_ROWS_FAILED = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a table (CSV, TSV, JSON Lines, xlsx), a list of lines, a book (text, Markdown, EPUB) "
        "or subtitles (SRT, VTT)",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="folder for the audio")
    parser.add_argument(
        "--as", dest="kind", choices=KINDS, help="how to read a text file; default: by its look"
    )
    parser.add_argument("--dry-run", action="store_true", help="list what would be spoken, and its length")
    parser.add_argument("--chapters", metavar="LIST", help="only these chapters or rows, such as 2-5,8")
    parser.add_argument("--subfolders", action="store_true", help="an id such as en/welcome makes a folder")
    parser.add_argument("--title", help="for a book's tags; default: its own, or its file's name")
    parser.add_argument("--author", help="for a book's tags; default: its own")
    parser.add_argument("--cover", type=Path, metavar="FILE", help="JPEG or PNG for an m4b; default: its own")
    parser.add_argument(
        "--cluster", metavar="ADDRESS", help="have this Dask scheduler's workers do the speaking"
    )
    add_speech_flags(parser)
    add_audio_flags(parser, BATCH_FORMATS, "wav; m4b makes one audiobook file")


def run(args: argparse.Namespace, settings: Settings) -> int:
    if not args.output and not args.dry_run:
        raise BadInput("Name a folder for the audio with -o.")
    output, format = args.output or Path(), args.format or "wav"
    names = (
        "sample_rate",
        "captions",
        "kind",
        "encoding",
        "chapters",
        "subfolders",
        "title",
        "author",
        "cover",
    )
    options = BatchOptions(
        args.file, output, request_from(args), format, **{name: vars(args)[name] for name in names}
    )
    with closing(Batch(options, ProgressBar())) as batch:
        if args.dry_run:
            return _list(batch)
        with Synthesizer(settings) as synthesizer:
            if args.cluster:
                from ..batch.cluster import ClusterScheduler

                synthesizer.scheduler = ClusterScheduler(args.cluster, settings, say)
            else:
                synthesizer.scheduler.favour_throughput()
            tally = batch.run(synthesizer)
    made, kept, failed = (tally[outcome] for outcome in ("made", "kept", "failed"))
    say(f"{made:,} made, {kept:,} already done, {failed:,} failed. See {output / manifest.NAME}")
    return SOME_ROWS_FAILED if failed else 0


def _list(batch: Batch) -> int:
    total, code = 0.0, 0
    for (number, item, _), result in batch.rows():
        if result.status == "skipped":
            continue
        try:
            seconds = item.estimated_seconds(batch.options.defaults)
        except BadInput as error:
            say(f"error: {item.place}: {error}")
            code = SOME_ROWS_FAILED
        else:
            total += seconds
            print(f"{number:5} {timedelta(seconds=round(seconds))!s:>9}  {printable(item.heading(number))}")
    print(f"About {timedelta(seconds=round(total))} in all.")
    return code
