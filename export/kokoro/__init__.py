"""Kokoro-82M, which is published as a graph."""

from pathlib import Path

from ...runtime.messages import Message, Progress
from ..install.recipes import Description, Exporter, Files, Order, Recipe, hashes_of, noting_sources
from ..install.workspace import Workspace

HASHES = {"onnx/model.onnx": "8fbea51ea711f2af382e88c833d9e288c6dc82ce5e98421ea61c058ce21a34cb"}


def recipe(order: Order) -> Recipe:
    from .convert import convert, wanted

    def prepare(source: Path, space: Workspace, progress: Progress) -> Description:
        progress(Message("preparing", name=order.name), 0, 0)
        return noting_sources(convert(source, space.staging), hashes_of(source, wanted()))

    required = [*(path for path in wanted() if not path.startswith("voices/")), "voices/*.bin"]
    return Recipe(Files(order.repo, required, wanted(), hashes=HASHES), prepare)


EXPORTER = Exporter(
    ("voices/*.bin", "onnx/model*.onnx"),
    recipe,
    writes=(
        r"kokoro\.onnx",
        r"voices/[a-z]{2}_[a-z]+\.npz|generator\.npz|(spectrum|upsample\d|windows|product|tiles)\.(onnx|weights)",
    ),
    converts=False,
)
