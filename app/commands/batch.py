"""batch: a table, a list, a book or subtitles into a folder."""

import argparse
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from ...runtime import Synthesizer
from ...runtime.errors import BadInput
from ...runtime.messages import Message
from ...runtime.settings import Settings
from ..batch import manifest
from ..batch.batch import Batch
from ..batch.options import BatchOptions
from ..terminal import printable, progress, say, show
from .flags import add_flags, from_flags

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
    parser.add_argument("--dry-run", action="store_true", help="list what would be spoken, and its length")
    parser.add_argument("--cover", type=Path, metavar="FILE", help="JPEG or PNG for an m4b; default: its own")
    parser.add_argument("--cluster", metavar="ADDRESS", help="have this Dask scheduler's workers speak")
    add_flags(parser, BatchOptions)


def run(args: argparse.Namespace, settings: Settings) -> int:
    if not args.output and not args.dry_run:
        raise BadInput("no_output")
    output, options = args.output or Path(), from_flags(args, BatchOptions)
    with closing(Batch(args.file, output, options, say, cover=args.cover)) as batch:
        if args.dry_run:
            return _list(batch)
        with Synthesizer(settings) as synthesizer:
            if args.cluster:
                from ..batch.cluster import ClusterScheduler

                synthesizer.scheduler = ClusterScheduler(args.cluster, settings, say)
            else:
                synthesizer.scheduler.favour_throughput()
            tally = batch.run(synthesizer, progress())
    made, kept, failed = (tally[outcome] for outcome in ("made", "kept", "failed"))
    say(Message("batch_done", made=made, kept=kept, failed=failed, path=output / manifest.NAME))
    return SOME_ROWS_FAILED if failed else 0


def _list(batch: Batch) -> int:
    total, code = 0.0, 0
    for (number, item, _), result in batch.rows():
        if result.status == "skipped":
            continue
        try:
            seconds = item.estimated_seconds(batch.options)
        except BadInput as error:
            say(Message("row_error", place=item.place, message=error))
            code = SOME_ROWS_FAILED
        else:
            total += seconds
            print(f"{number:5} {timedelta(seconds=round(seconds))!s:>9}  {printable(item.heading(number))}")
    show("in_all", length=timedelta(seconds=round(total)))
    return code
