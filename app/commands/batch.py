"""batch: a book, a script, subtitles, a table or a list into a folder."""

import argparse
from collections.abc import Sequence
from contextlib import closing
from datetime import timedelta
from itertools import islice
from pathlib import Path

from ...runtime import Synthesizer
from ...runtime.errors import BadInput
from ...runtime.messages import Message
from ...runtime.settings import Settings
from ..batch import manifest
from ..batch.batch import Batch
from ..batch.options import BatchOptions
from ..batch.rehearsal import Rehearsal
from ..terminal import printable, progress, say, show
from .flags import add_flags, from_flags

SOME_ROWS_FAILED = 1
MAX_FLAGGED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a book (text, Markdown, EPUB, FB2, PDF, DOCX, HTML), a script, subtitles (SRT, VTT, ASS, SBV), "
        "a table (CSV, TSV, JSON Lines, xlsx) or a list of lines",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="folder for the audio")
    parser.add_argument("--dry-run", action="store_true", help="list what would be spoken, and its length")
    parser.add_argument("--cover", type=Path, metavar="FILE", help="JPEG or PNG for an m4b; default: its own")
    parser.add_argument(
        "--retake",
        action="append",
        default=[],
        metavar="WORDS",
        help="another take of the sentences with these words; or ROW, or ROW:SENTENCE",
    )
    parser.add_argument("--cluster", metavar="ADDRESS", help="have this Dask scheduler's workers speak")
    add_flags(parser, BatchOptions)


def run(args: argparse.Namespace, settings: Settings) -> int:
    if not args.output and not args.dry_run:
        raise BadInput("no_output")
    output, options = args.output or Path(), from_flags(args, BatchOptions)
    with (
        closing(Batch(args.file, output, options, say, cover=args.cover)) as batch,
        Synthesizer(settings) as synthesizer,
    ):
        if args.dry_run:
            return _rehearse(batch, synthesizer)
        if args.cluster:
            from ..batch.cluster import ClusterScheduler

            synthesizer.scheduler = ClusterScheduler(args.cluster, settings, say)
        else:
            synthesizer.scheduler.favour_throughput()
        tally = batch.run(synthesizer, progress(), args.retake)
        _list_flagged(batch)
    made, kept, failed = (tally[outcome] for outcome in ("made", "kept", "failed"))
    say(Message("batch_done", made=made, kept=kept, failed=failed, path=output / manifest.NAME))
    return SOME_ROWS_FAILED if failed else 0


def _rehearse(batch: Batch, synthesizer: Synthesizer) -> int:
    rehearsal, total, code = Rehearsal(batch, synthesizer, say), 0.0, 0
    for number, item, seconds, error in rehearsal.rows():
        total += seconds
        if error:
            say(item.remark(error, failed=True))
            code = SOME_ROWS_FAILED
        else:
            print(f"{number:5} {timedelta(seconds=round(seconds))!s:>9}  {printable(item.heading(number))}")
    show("in_all", length=timedelta(seconds=round(total)))
    _table(
        Message("speakers"), [(each.lines, f"{each.name}  {each.voice}") for each in batch.casting.speakers]
    )
    _table(
        Message("unusual_names"), [(each.times, f"{each.text}  {each.reading}") for each in rehearsal.names()]
    )
    return code


def _list_flagged(batch: Batch) -> None:
    rows = (
        batch.sentences.transcript(entry.number)
        for entry, result in batch.rows()
        if result.status == "done" and result.message
    )
    flagged = (
        (f"{row.number}:{number}", sentence.correction.words)
        for row in filter(None, rows)
        for number, sentence in enumerate(row.sentences, 1)
        if sentence.warnings
    )
    _table(Message("flagged"), list(islice(flagged, MAX_FLAGGED)))


def _table(heading: Message, rows: Sequence[tuple[object, str]]) -> None:
    if rows:
        print(f"\n{heading}", *(f"{figure:>5}  {printable(text).strip()}" for figure, text in rows), sep="\n")
