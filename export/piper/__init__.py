"""Piper voices, which are published as graphs."""

from pathlib import Path

from ..install.progress import Progress
from ..install.recipes import Exporter, Files, Order, Recipe, hashes_of, noting_sources
from ..install.store import Description
from ..install.workspace import Workspace


def recipe(order: Order) -> Recipe:
    from .convert import convert, find_graph, is_voice_name, wanted

    def prepare(source: Path, space: Workspace, progress: Progress) -> Description:
        progress(f"Preparing {order.name}", 0, 0)
        description = convert(source, space.staging, order.name)
        graph = find_graph(source, order.name)
        return noting_sources(description, hashes_of(graph.parent, [graph.name, f"{graph.name}.json"]))

    files = wanted(order.name) if is_voice_name(order.name) else []
    return Recipe(Files(order.repo, files, files), prepare)


EXPORTER = Exporter(("**/*.onnx",), recipe, converts=False, file_suffixes=(".onnx", ".onnx.json"))
