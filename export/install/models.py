"""Adding and removing models. Converters and the HTTP client are imported only when they are needed."""

import re
import shlex
from contextlib import suppress
from pathlib import Path

from ...runtime import catalogue, families
from ...runtime.engines.family import Entry
from ...runtime.errors import BadInput, DiskFull, NotFound, near_matches
from ...runtime.messages import Message, Progress, silent
from ...runtime.model import MANIFEST, Model
from ...runtime.models import ModelFolder, read_model
from ...runtime.settings import Settings
from ...runtime.system import machine
from ..checkpoints.files import check_folder
from . import first_start, recipes, store
from .cloning import adopt_cloning_graphs
from .cloning import cloning_graphs as cloning_graphs
from .levels import with_levels
from .recipes import Order, advising, exporter
from .workspace import Workspace, tidy, workspace

REPO = re.compile(r"(modelscope:)?\w[\w.-]*/\w[\w.-]*", re.ASCII)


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
    remedy = Message("install_from_folder", name=name)
    if entry and not source:
        check_memory(entry)
        if entry.modelscope:
            command = f"export modelscope:{entry.modelscope} --variant {entry.variant} -o "
            remedy = remedy.then(Message("install_from_modelscope", line=command + shlex.quote(str(folder))))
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
    remedy = Message("no_such_folder_either")
    entry = None if local else catalogue.lookup(str(source)) or _entry_of(repo)
    engine = recipes.engine_of(local) if local else entry.engine if entry else _ask_hub(repo, offline, remedy)
    if not exporter(engine).converts:
        raise BadInput("needs_no_export", source=source, command="models add NAME --from DIR")
    label = local.resolve().name if local else repo
    order = Order(folder.name, entry, repo, precision, variant or (entry and entry.variant) or None, label)
    recipe = _recipe(engine, order)
    if not catalogue.lookup(str(source)):  # a repository that the user names is taken as it is now
        recipe = recipe.fetching(revision=None, hashes={}, borrowed=())
    return _install(recipe, local, folder, offline, progress or silent, remedy)


def default_name(source: str | Path) -> str:
    """What a checkpoint's model is called if the user does not say."""
    if (repo := _repo(source)) and (entry := catalogue.lookup(str(source))):
        return entry.name  # two may share a repository
    name = repo.partition("/")[2] or Path(source).expanduser().resolve().name
    return re.sub(r"[^\w.+-]+", "-", name.lower()).strip(".+-")[:64] or "model"


def remove_model(name: str, settings: Settings) -> None:
    """Remove a model, and whatever an unfinished download of it left."""
    folder = settings.models / name
    installed = ModelFolder(settings.models).scan()
    if name not in installed:  # a folder that `export -o` made may have any name
        store.model_folder(settings.models, name)
        if not (folder.exists() or Workspace(folder).path.exists()):
            raise NotFound("model_gone", name=name[:80], field="name", **near_matches(name, installed))
    if folder.is_symlink() and name in installed:
        folder.unlink()  # what it points to is not ours to delete
    else:
        store.remove(folder)
    with suppress(DiskFull):
        first_start.mark_done(settings, name)


def check_memory(entry: Entry) -> None:
    """Refuse to download a model that could not speak here."""
    if entry.memory_bytes > (total := machine.total_memory()):
        cause = Message("low_memory", name=entry.name, needed_bytes=entry.memory_bytes, total_bytes=total)
        converts = exporter(entry.engine).converts
        command = f"export {entry.name}" if converts else f"models add {entry.name} --from DIR"
        raise BadInput(cause.then(Message("install_anyway", line=command)), field="name")


def _repo(source: str | Path) -> str:
    """The repository that `source` names; empty if it means a folder."""
    if isinstance(source, Path) or Path(source).expanduser().exists():
        return ""
    if (entry := catalogue.lookup(source)) and exporter(entry.engine).converts:
        return entry.repo
    if entry:
        raise BadInput("needs_no_export", source=source, command=f"models add {entry.name}")
    return source if REPO.fullmatch(source) and not Path(source).parent.exists() else ""


def _entry_of(repo: str) -> Entry | None:
    """By the repository's own name, since each hub has another owner for it."""
    name = repo.partition("/")[2].lower()
    return next(
        (entry for entry in catalogue.entries() if entry.repo.partition("/")[2].lower() == name), None
    )


def _ask_hub(repo: str, offline: bool, remedy: Message) -> str:
    """Whose checkpoint a repository holds."""
    from .hub import open_hub

    markers = [
        name for engine in families.NAMES if exporter(engine).converts for name in exporter(engine).markers
    ]
    with advising(remedy):
        found = {file.path for file in open_hub(repo, offline=offline).find(markers)}
    return recipes.recognise(found.__contains__, repo)


def _recipe(engine: str, order: Order) -> recipes.Recipe:
    if order.precision not in recipes.PRECISIONS:
        raise BadInput("unknown_precision", precision=order.precision, field="precision")
    if (variants := tuple(exporter(engine).variants)) and order.variant not in (None, *variants):
        raise BadInput("unknown_variant", variants=variants, variant=order.variant, field="variant")
    recipe = exporter(engine).recipe(order)
    if order.entry and order.entry.repo == order.repo:
        return recipe.fetching(modelscope=order.entry.modelscope)
    return recipe


def _install(
    recipe: recipes.Recipe,
    source: Path | None,
    folder: Path,
    offline: bool,
    progress: Progress,
    remedy: Message,
    replace: bool = True,
) -> Model:
    if source and source.resolve().is_relative_to(folder.resolve()):
        raise BadInput("replaces_source", source=source)
    store.check_replaceable(folder.resolve())
    with workspace(folder, progress) as space:
        if replace or not (folder / MANIFEST).exists():
            if source is None:
                from .download import download

                with advising(remedy):
                    download(recipe.files, space, offline, progress)
            space.staging.mkdir()
            description = recipe.convert(source or space.downloads, space, progress)
            description = with_levels(description, space.staging, progress)
            progress(Message("saving", name=space.folder.name), 0, 0)
            store.publish(space, description)
        return read_model(folder)
