"""`export`: a checkpoint, in a folder or on a hub, to a model."""

import argparse
from pathlib import Path

from ...export.install import cloning
from ...export.install import models as install
from ...runtime.settings import Settings
from .. import terminal
from .models import add_precision, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a folder, OWNER/NAME on Hugging Face, or modelscope:OWNER/NAME"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="the model's folder; by default one in --models"
    )
    add_precision(parser)
    parser.add_argument("--variant", help="which checkpoint a fine-tune is of, such as sft, instruct or base")


def run(args: argparse.Namespace, settings: Settings) -> None:
    folder = args.output.expanduser() if args.output else settings.models / install.default_name(args.source)
    model = install.export_model(
        args.source,
        folder,
        precision=args.precision,
        variant=args.variant,
        offline=settings.offline,
        progress=terminal.progress(),
    )
    if model.folder.parent.resolve() == settings.models.resolve():
        cloning.adopt_cloning_graphs(model, Path(args.source).expanduser(), settings)
    report(model, args.variant)
