"""`trace BUNDLE IN OUT`: each engine's README.md names the arrays."""

import argparse
import zipfile
from pathlib import Path

import numpy as np

from ...runtime.errors import BadInput
from ...runtime.families import family_of
from ...runtime.model import MANIFEST
from ...runtime.models import read_model
from ...runtime.settings import Settings
from ...runtime.system.files import atomic_write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bundle", type=Path, help="an exported model's folder")
    parser.add_argument("input", type=Path, help=".npz of the inputs")
    parser.add_argument("output", type=Path, help=".npz to write")


def run(args: argparse.Namespace, settings: Settings) -> None:
    if not (args.bundle / MANIFEST).is_file() or not (
        trace := family_of(model := read_model(args.bundle)).trace
    ):
        raise BadInput("not_exported", bundle=args.bundle)
    try:
        with np.load(args.input, allow_pickle=False) as archive:
            given = dict(archive)
    except (ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise BadInput("not_arrays", input=args.input, cause=error) from error
    outputs = trace(model, settings, given)
    with atomic_write(args.output) as file:
        np.savez(file, **outputs)  # type: ignore[arg-type]
