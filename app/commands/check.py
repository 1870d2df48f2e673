"""`check`: how many words Whisper gets wrong when each voice reads the built-in sentences."""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...export.install import models as install
from ...export.install.recipes import PRECISIONS
from ...runtime.errors import BadInput
from ...runtime.messages import Message
from ...runtime.settings import QUALITY_STEPS, Settings
from ...runtime.synthesizer import Synthesizer
from ...runtime.text import normalise_language
from .. import terminal
from ..check import trials, whisper
from ..check.scoring import Score, check_library, counts_words
from ..check.sentences import LIMITS
from ..check.trials import Attempt, Trial

ROW = "{:<{width}}  {:<9}  {:<7}  {:<8}  {:>9}  {:>9}  {:>5}  {}"
MAX_SHOWN = 40  # characters of a mistake, and mistakes of a row

Recording = tuple[Trial, list[Attempt]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def add_list(
        flag: str, about: str, metavar: str | None = None, choices: Sequence[str] | None = None
    ) -> None:
        parser.add_argument(
            flag, nargs="+", action="extend", default=[], help=about, metavar=metavar, choices=choices
        )

    add_list("--voice", "voices or models to check; by default every model", "NAME")
    add_list("--language", f"of {', '.join(LIMITS)}; by default each voice's own", "CODE")
    add_list("--quality", "qualities to compare", choices=list(QUALITY_STEPS))
    add_list("--precision", "precisions to compare; with --checkpoint, both by default", choices=PRECISIONS)
    parser.add_argument(
        "--checkpoint", type=Path, metavar="DIR", help="export this checkpoint at each precision"
    )
    parser.add_argument(
        "--whisper", default="openai/whisper-small", metavar="NAME", help="default: %(default)s"
    )
    parser.add_argument(
        "--limit", type=float, metavar="PERCENT", help="fail above this error rate, in any language"
    )


def run(args: argparse.Namespace, settings: Settings) -> int:
    if args.limit is not None and not 0 <= args.limit < 100:
        raise BadInput("bad_limit", limit=args.limit)
    args.language = [normalise_language(tag, set()) for tag in args.language if tag != "auto"]
    check_library("optimum.onnxruntime")
    recordings = list(_record_checkpoint(args, settings) if args.checkpoint else _record(args, settings))
    listener = whisper.Whisper(whisper.exported(args.whisper, settings), settings.threads)
    width = max(len(trial.voice.id) for trial, _ in recordings)
    print(
        ROW.format(
            "voice", "precision", "quality", "language", "errors", "rate", "limit", "result", width=width
        )
    )
    passed = [
        _print_row(trial, trials.judge(listener, trial, clips), args.limit, width)
        for trial, clips in recordings
    ]
    return 0 if all(passed) else 1


def _record(args: argparse.Namespace, settings: Settings) -> Iterator[Recording]:
    """All speaking comes first, so that no voice is in memory beside Whisper."""
    with Synthesizer(settings) as synthesizer:
        planned = trials.plan(synthesizer, args.voice, args.language, args.quality or [settings.quality])
        if not args.checkpoint and args.precision:
            planned = _at_precisions(planned, args.precision)
        # If this fails, let it be before minutes of speaking.
        whisper.exported(args.whisper, settings, terminal.say)
        for trial in planned:
            terminal.say(Message("checking_voice", language=trial.language, id=trial.voice.id))
            yield trial, trials.record(synthesizer, trial)


def _record_checkpoint(args: argparse.Namespace, settings: Settings) -> Iterator[Recording]:
    settings.data.mkdir(parents=True, exist_ok=True)
    for precision in dict.fromkeys(args.precision or PRECISIONS):
        # In the data folder, since /tmp is often small or in memory.
        with tempfile.TemporaryDirectory(prefix=".check-", dir=settings.data) as models:
            folder = Path(models, install.default_name(args.checkpoint))
            install.export_model(args.checkpoint, folder, precision=precision, progress=terminal.progress())
            yield from _record(args, settings.but(models=folder.parent))


def _at_precisions(planned: list[Trial], precisions: list[str]) -> list[Trial]:
    for precision in precisions:
        if not any(trial.voice.model.precision == precision for trial in planned):
            raise BadInput("no_precision", precision=precision)
    return [trial for trial in planned if trial.voice.model.precision in precisions]


def _print_row(trial: Trial, score: Score, percent: float | None, width: int) -> bool:
    limit = LIMITS[trial.language] if percent is None else percent / 100
    passed = score.rate <= limit
    cells = (
        trial.voice.id,
        trial.voice.model.precision,
        trial.quality or "-",
        trial.language,
        f"{score.errors}/{score.length}",
        f"{score.rate:.1%} {'WER' if counts_words(trial.language) else 'CER'}",
        f"{limit * 100:g}%",
        "pass" if passed else "FAIL",
    )
    print(ROW.format(*cells, width=width), flush=True)
    for meant, heard in score.mistakes[:MAX_SHOWN]:
        terminal.say(Message("misheard", meant=meant[:MAX_SHOWN], heard=heard[:MAX_SHOWN]))
    return passed
