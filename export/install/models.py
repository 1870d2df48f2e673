"""Adding and removing models. Converters and the HTTP client are imported only when they are needed."""

import re
import shutil
from contextlib import closing, suppress
from pathlib import Path

from ...runtime import catalogue, families
from ...runtime.engines.family import Entry, Graphs
from ...runtime.errors import BadInput, DiskFull, NotFound, Unavailable, near_matches
from ...runtime.models import MANIFEST, Model, ModelFolder, read_model
from ...runtime.settings import Settings
from ..checkpoints.files import check_folder, check_whole_graph
from . import first_start, recipes, store
from .progress import Progress, silent
from .recipes import Order, exporter
from .workspace import Workspace, tidy, workspace


def add_model(
    name: str,
    settings: Settings,
    *,
    source: Path | None = None,
    precision: str = "int8",
    progress: Progress | None = None,
    replace: bool = True,
) -> Model:
    """Download the model of this name, or take it from `source`. `replace=False` keeps an earlier one."""
    folder = store.model_folder(settings.models, name)
    entry = catalogue.lookup(name) if source else catalogue.find(name)
    if entry:
        name, folder = entry.name, settings.models / entry.name
    engine = entry.engine if entry else recipes.engine_of(source or Path())
    if source and not (source.exists() and exporter(engine).file_suffixes):
        check_folder(source)
    remedy = f"To install it from a folder of its files: cosyvoice-lite models add {name} --from DIR"
    repo, variant = (entry.repo, entry.variant) if entry else ("", None)
    label = f"{name} {source.resolve().name if source else ''}"
    recipe = _recipe(engine, Order(name, entry, repo, precision, variant, label))
    tidy(settings.models)
    model = _install(recipe, source, folder, settings.offline, progress or silent, remedy, replace)
    if source:
        adopt_cloning_graphs(model, source, settings)
    return model


def export_model(
    source: str | Path,
    folder: Path,
    *,
    precision: str = "int8",
    variant: str | None = None,
    offline: bool = False,
    progress: Progress | None = None,
) -> Model:
    """`source` is a checkpoint's folder, or its name on a hub."""
    repo = _repo(source)
    local = None if repo else Path(source).expanduser()
    if local:
        check_folder(local)
    remedy = "There is no folder of that name either. To export files that you have, name their folder."
    entry = None if local else catalogue.lookup(str(source)) or _entry_of(repo)
    engine = recipes.engine_of(local) if local else entry.engine if entry else _ask_hub(repo, offline, remedy)
    if not exporter(engine).converts:
        raise BadInput(f"{source} needs no export. Run: cosyvoice-lite models add NAME --from DIR")
    label = local.resolve().name if local else repo
    order = Order(folder.name, entry, repo, precision, variant or (entry and entry.variant) or None, label)
    return _install(_recipe(engine, order), local, folder, offline, progress or silent, remedy)


def default_name(source: str | Path) -> str:
    """What a checkpoint's model is called if the user does not say."""
    name = _repo(source).partition("/")[2] or Path(source).expanduser().resolve().name
    return re.sub(r"[^\w.+-]+", "-", name.lower()).strip(".+-")[:64] or "model"


def remove_model(name: str, settings: Settings) -> None:
    """Remove a model, and whatever an unfinished download of it left."""
    folder = settings.models / name
    installed = ModelFolder(settings.models).scan()
    if name not in installed:  # a folder that `export -o` made may have any name
        store.model_folder(settings.models, name)
        if not (folder.exists() or Workspace(folder).path.exists()):
            raise NotFound(f"No model {name!r} is installed.{near_matches(name, installed)}", field="name")
    if folder.is_symlink() and name in installed:
        folder.unlink()  # what it points to is not ours to delete
    else:
        store.remove(folder)
    with suppress(DiskFull):
        first_start.settle(settings.models, name)


def cloning_graphs(
    graphs: Graphs, settings: Settings, *, source: Path | None = None, progress: Progress | None = None
) -> Path:
    """The folder of the graphs that a family clones with: fetched on first need, or copied from `source`."""
    folder, progress = settings.models / graphs.folder, progress or silent

    if not source and _has_graphs(folder, graphs):
        return folder
    with workspace(folder, progress) as space:
        if not source and _has_graphs(folder, graphs):  # another process fetched them meanwhile
            return folder
        if source:
            _copy_graphs(source, graphs, space)
        else:
            remedy = (
                f"Cloning needs its {' and '.join(graphs.files)}, which every checkpoint has."
                " To take them from a folder: cosyvoice-lite voices add NAME CLIP --from DIR"
            )
            _download(
                recipes.Files(graphs.repo, graphs.files, graphs.files, share=0),
                space,
                settings.offline,
                progress,
                remedy,
            )
            space.downloads.rename(space.staging)
        space.publish()
    return folder


def adopt_cloning_graphs(model: Model, source: Path, settings: Settings) -> None:
    """If a model is for cloning and its folder has the graphs, the first clone need not download them."""
    cloning = model.family.cloning
    if not (cloning and cloning.trained(model) and (graphs := cloning.graphs)):
        return
    if _has_graphs(source, graphs) and not _has_graphs(settings.models / graphs.folder, graphs):
        with suppress(BadInput, DiskFull):  # then it does
            cloning_graphs(graphs, settings, source=source)


def _has_graphs(folder: Path, graphs: Graphs) -> bool:
    return all((folder / name).is_file() for name in graphs.files)


def _copy_graphs(source: Path, graphs: Graphs, space: Workspace) -> None:
    check_folder(source)
    for name in graphs.files:
        check_whole_graph(source / name)
    space.require_space(sum((source / name).stat().st_size for name in graphs.files))
    space.staging.mkdir()
    for name in graphs.files:
        shutil.copyfile(source / name, space.staging / name)


def _repo(source: str | Path) -> str:
    """The repository that `source` names; empty if it means a folder."""
    from .hub import is_repo

    if isinstance(source, Path) or Path(source).expanduser().exists():
        return ""
    if (entry := catalogue.lookup(source)) and exporter(entry.engine).converts:
        return entry.repo
    if entry:
        raise BadInput(f"{source} needs no export. Run: cosyvoice-lite models add {entry.name}")
    return source if is_repo(source) and not Path(source).parent.exists() else ""


def _entry_of(repo: str) -> Entry | None:
    """By the repository's own name, since each hub has another owner for it."""
    name = repo.partition("/")[2].lower()
    return next(
        (entry for entry in catalogue.entries() if entry.repo.partition("/")[2].lower() == name), None
    )


def _ask_hub(repo: str, offline: bool, remedy: str) -> str:
    """Whose checkpoint a repository holds."""
    from .hub import open_hub

    markers = [
        name for engine in families.NAMES if exporter(engine).converts for name in exporter(engine).markers
    ]
    try:
        with closing(open_hub(repo, offline=offline)) as hub:
            found = {file.path for file in hub.find(markers)}
    except Unavailable as error:
        raise Unavailable(f"{error} {remedy}") from error
    return recipes.recognise(found.__contains__, repo)


def _recipe(engine: str, order: Order) -> recipes.Recipe:
    if order.precision not in recipes.PRECISIONS:
        raise BadInput(f"The precision must be int8 or fp32, not {order.precision!r}.", field="precision")
    return exporter(engine).recipe(order)


def _install(
    recipe: recipes.Recipe,
    source: Path | None,
    folder: Path,
    offline: bool,
    progress: Progress,
    remedy: str,
    replace: bool = True,
) -> Model:
    if source and source.resolve().is_relative_to(folder.resolve()):
        raise BadInput(
            f"The model would take the place of its own source, {source}. Move that elsewhere first."
        )
    store.check_replaceable(folder.resolve())
    with workspace(folder, progress) as space:
        if replace or not (folder / MANIFEST).exists():
            if source is None:
                _download(recipe.files, space, offline, progress, remedy)
            space.staging.mkdir()
            description = recipe.convert(source or space.downloads, space, progress)
            progress(f"Saving {space.folder.name}", 0, 0)
            store.publish(space, description)
        return read_model(folder)


def _download(files: recipes.Files, space: Workspace, offline: bool, progress: Progress, remedy: str) -> None:
    from .download import download, keep_only, still_to_come
    from .hub import open_hub

    try:
        with closing(open_hub(files.repo, offline=offline)) as hub:
            progress(f"Asking {hub.host} for {hub.repo}", 0, 0)
            found = hub.find(files.wanted)
            keep_only(found, space.downloads)
            if small := [file for file in found if file.path in files.screening]:
                download(hub, small, space.downloads, silent)
                files.screen(space.downloads)
            if lacking := files.lacking([file.path for file in found]):
                raise Unavailable(f"{hub.host} does not offer {', '.join(lacking)} in {hub.repo}.")
            size = sum(file.size or 0 for file in found)
            space.require_space(still_to_come(found, space.downloads) + int(size * files.share))
            download(hub, found, space.downloads, progress)
    except Unavailable as error:
        raise Unavailable(f"{error} {remedy}") from error
    except BadInput as error:  # no later attempt could use these files
        shutil.rmtree(space.downloads, ignore_errors=True)
        raise BadInput(str(error).replace(str(space.downloads), files.repo)) from error
