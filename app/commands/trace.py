"""`trace BUNDLE IN OUT`: see "Parity" in docs/architecture.md for the arrays."""

import argparse
import zipfile
from pathlib import Path

import numpy as np

from ...runtime.engines.cosyvoice.engine import CosyVoice
from ...runtime.engines.cosyvoice.trace import trace
from ...runtime.errors import BadInput
from ...runtime.models import MANIFEST, read_model
from ...runtime.settings import Settings
from ...runtime.system.files import atomic_write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bundle", type=Path, help="an exported CosyVoice model's folder")
    parser.add_argument("input", type=Path, help=".npz of tokens, speakers and noise")
    parser.add_argument("output", type=Path, help=".npz to write")


def run(args: argparse.Namespace, settings: Settings) -> None:
    if not (args.bundle / MANIFEST).is_file() or (model := read_model(args.bundle)).engine != "cosyvoice":
        raise BadInput(f"{args.bundle} is not an exported CosyVoice model.")
    try:
        with np.load(args.input, allow_pickle=False) as archive:
            given = dict(archive)
    except (ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise BadInput(f"{args.input} is not an .npz of arrays: {error}") from error
    needed = {
        "text_tokens",
        "speech_tokens",
        "flow_speaker",
        "stream_noise" if "stream_noise" in given else "flow_noise",
    }
    if missing := needed - set(given):
        raise BadInput(f"{args.input} lacks {', '.join(sorted(missing))}.")
    with atomic_write(args.output) as file:
        np.savez(file, **trace(CosyVoice(model, settings), given))  # type: ignore[arg-type]
