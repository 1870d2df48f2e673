"""Piper voices, which are published as graphs."""

from collections.abc import Callable
from pathlib import Path

from ...runtime.engines.family import Entry
from ...runtime.messages import Message, Progress
from ..install.recipes import Description, Exporter, Files, Order, Recipe, hashes_of, noting_sources
from ..install.workspace import Workspace

HASHES = {  # of the graphs
    "en_US-ljspeech-medium": "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
    "en_US-john-medium": "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988",
    "en_GB-cori-high": "470b4dd634c98f8a4850d7626ffc3dfc90774628eeef6605a6dd8f88f30a5903",
}


def recipe(order: Order) -> Recipe:
    from .convert import convert, find_graph, is_voice_name, wanted

    def prepare(source: Path, space: Workspace, progress: Progress) -> Description:
        progress(Message("preparing", name=order.name), 0, 0)
        description = convert(source, space.staging, order.name)
        graph = find_graph(source, order.name)
        return noting_sources(description, hashes_of(graph.parent, [graph.name, f"{graph.name}.json"]))

    files = wanted(order.name) if is_voice_name(order.name) else []
    hashes = {files[0]: HASHES[order.name]} if order.name in HASHES else {}
    return Recipe(Files(order.repo, files, files, hashes=hashes), prepare)


def published(read_file: Callable[[str, str], bytes]) -> list[Entry]:
    from .index import entries

    return entries(read_file)


EXPORTER = Exporter(
    ("**/*.onnx",),
    recipe,
    writes=(r"voice\.onnx", r"(voice|decoder)\.onnx"),
    stamp=b"durations/",
    converts=False,
    file_suffixes=(".onnx", ".onnx.json"),
    index=published,
)
