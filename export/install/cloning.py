"""The published graphs that a family clones with, which are kept beside the models."""

import shutil
from contextlib import suppress
from pathlib import Path

from ...runtime import families
from ...runtime.engines.family import Graphs
from ...runtime.errors import BadInput, DiskFull
from ...runtime.families import family_of
from ...runtime.messages import Message, Progress, silent
from ...runtime.model import Model
from ...runtime.settings import Settings
from ..checkpoints.files import check_folder, check_whole_graph
from .recipes import Files, advising
from .workspace import Workspace, workspace


def all_graphs() -> dict[str, Graphs]:
    """By the name of the job that installs them."""
    return {
        f"{family.name}-cloning": family.cloning.graphs
        for family in families.families()
        if family.cloning and family.cloning.graphs
    }


def cloning_graphs(
    graphs: Graphs, settings: Settings, *, source: Path | None = None, progress: Progress | None = None
) -> Path:
    """Their folder: fetched on first need, or copied from `source`."""
    folder, progress = settings.models / graphs.folder, progress or silent
    if not source and has_graphs(folder, graphs):
        return folder
    with workspace(folder, progress) as space:
        if source:
            _copy(source, graphs, space)
        elif has_graphs(folder, graphs):  # another process fetched them meanwhile
            return folder
        else:
            _download(graphs, space, settings.offline, progress)
        space.publish()
    return folder


def adopt_cloning_graphs(model: Model, source: Path, settings: Settings) -> None:
    """If a model is for cloning and its folder has the graphs, the first clone need not download them."""
    cloning = family_of(model).cloning
    if not (cloning and cloning.trained(model) and (graphs := cloning.graphs)):
        return
    if has_graphs(source, graphs) and not has_graphs(settings.models / graphs.folder, graphs):
        with suppress(BadInput, DiskFull):  # then it does
            cloning_graphs(graphs, settings, source=source)


def has_graphs(folder: Path, graphs: Graphs) -> bool:
    return all((folder / name).is_file() for name in graphs.files)


def _copy(source: Path, graphs: Graphs, space: Workspace) -> None:
    check_folder(source)
    for name in graphs.files:
        check_whole_graph(source / name)
    space.require_space(sum((source / name).stat().st_size for name in graphs.files))
    space.staging.mkdir()
    for name in graphs.files:
        shutil.copyfile(source / name, space.staging / name)


def _download(graphs: Graphs, space: Workspace, offline: bool, progress: Progress) -> None:
    from .download import download

    hashes = dict(zip(graphs.files, graphs.hashes, strict=False))
    files = Files(
        graphs.repo,
        graphs.files,
        graphs.files,
        0,
        revision=graphs.revision,
        hashes=hashes,
        modelscope=graphs.modelscope,
    )
    with advising(Message("graphs_from_folder", files=" and ".join(graphs.files))):
        download(files, space, offline, progress)
    space.downloads.rename(space.staging)
