"""`trace BUNDLE IN OUT`: see "Parity" in docs/architecture.md for the arrays."""

import argparse
import zipfile
from pathlib import Path

import numpy as np

from ...runtime.errors import BadInput
from ...runtime.models import MANIFEST, read_model
from ...runtime.settings import Settings
from ...runtime.system.files import atomic_write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bundle", type=Path, help="an exported model's folder")
    parser.add_argument("input", type=Path, help=".npz of the inputs")
    parser.add_argument("output", type=Path, help=".npz to write")


def run(args: argparse.Namespace, settings: Settings) -> None:
    if not (args.bundle / MANIFEST).is_file() or not (
        trace := (model := read_model(args.bundle)).family.trace
    ):
        raise BadInput(f"{args.bundle} is not a model that was exported from a checkpoint.")
    try:
        with np.load(args.input, allow_pickle=False) as archive:
            given = dict(archive)
    except (ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise BadInput(f"{args.input} is not an .npz of arrays: {error}") from error
    outputs = trace(model, settings, given)
    with atomic_write(args.output) as file:
        np.savez(file, **outputs)  # type: ignore[arg-type]
