"""The models on disk, as they are now."""

import hashlib
import json
from pathlib import Path

from . import families
from .errors import Damaged, NotFound, near_matches
from .model import FORMATS, MANIFEST, Model, Stamp, damaged, stamp_of
from .validation import parsed


def read_model(folder: Path) -> Model:
    try:
        stamp = stamp_of(folder / MANIFEST)
        raw = (folder / MANIFEST).read_bytes()
        manifest = json.loads(raw)
        if manifest["format"] not in FORMATS or manifest["engine"] not in families.NAMES:
            raise Damaged("too_new", name=folder.name)
        own = {"folder": folder, "revision": hashlib.sha256(raw).hexdigest(), "stamp": stamp}
        family = families.family(manifest["engine"])
        languages = family.languages or manifest["languages"]
        model = parsed(Model, manifest | own | {"presets": manifest["voices"], "languages": languages})
        model.config_as(family.config)
        return model
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, f"cannot read {MANIFEST} ({error})") from error


class ModelFolder:
    """The models directory as it is now: another process may add or remove a model at any time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._seen: dict[Path, Model] = {}
        self._hashed: dict[Path, tuple[list[Stamp], Damaged | None]] = {}  # good until a file changes

    def scan(self) -> dict[str, Model | Damaged]:
        """Each model by name, or why it cannot be used. Hidden folders are installs under way."""
        found: dict[str, Model | Damaged] = {}
        seen = {}
        for manifest in sorted(self.path.glob(f"[!.]*/{MANIFEST}")):
            folder = manifest.parent
            known = self._seen.get(folder)
            model = found[folder.name] = known if known and known.is_current() else _inspect(folder)
            if isinstance(model, Model):
                seen[folder] = model
                stamps, fault = self._hashed.get(folder, ([], None))
                if fault and stamps == _stamps(model):
                    found[folder.name] = fault.anew()
            elif not manifest.exists():  # it was removed just now
                del found[folder.name]
        self._seen = seen
        return found

    def check(self, model: Model) -> None:
        """Before loading: spoilt weights may well run, and their sound would be cached and saved."""
        stamps = _stamps(model)
        if self._hashed.get(model.folder) == (stamps, None):
            return
        try:
            model.verify(hashes=True)
        except Damaged as error:
            if model.is_current():
                self._hashed[model.folder] = stamps, error.anew()
            raise
        self._hashed[model.folder] = stamps, None

    def usable(self) -> list[Model]:
        return [model for model in self.scan().values() if isinstance(model, Model)]

    def get(self, name: str) -> Model:
        models = self.scan()
        if name not in models:
            raise NotFound("model_gone", name=name[:80], field="model", **near_matches(name, models))
        if isinstance(model := models[name], Damaged):
            raise model
        return model


def _inspect(folder: Path) -> Model | Damaged:
    try:
        model = read_model(folder)
        model.verify()
    except Damaged as error:
        return error
    return model


def _stamps(model: Model) -> list[Stamp]:
    return [stamp_of(model.folder / name) for name in (MANIFEST, *model.files)]
