"""The models that can be added by name, and advice on which to add."""

from typing import Any

from .engines.family import Ability, Entry
from .errors import NotFound, near_matches
from .families import families
from .models import ModelFolder


def entries() -> list[Entry]:
    return [entry for family in families() for entry in family.entries]


def lookup(name: str) -> Entry | None:
    """A listed model, in any letter case, or one that a family knows by the form of its name."""
    listed = (entry for entry in entries() if entry.name.lower() == name.lower())
    return next(listed, None) or next(filter(None, (family.unlisted(name) for family in families())), None)


def find(name: str) -> Entry:
    if entry := lookup(name):
        return entry
    near = near_matches(name, [entry.name for entry in entries()])
    raise NotFound("unknown_model", name=name[:80], field="name", **near)


def advice(
    models: ModelFolder, *, language: str | None = None, ability: Ability | None = None
) -> dict[str, Any]:
    """A remedy: the smallest model that fills a need and is not installed, or else the list of all."""
    installed = models.scan()
    unlisted = [family.for_language(language) for family in families()] if language else []
    fitting = [
        entry
        for entry in (*entries(), *filter(None, unlisted))
        if entry.name not in installed
        and language in (None, *entry.languages)
        and (ability in entry.abilities if ability else entry.has_voices)
    ]
    smallest = min(fitting, key=lambda entry: entry.download_bytes, default=None)
    return to_install(smallest.name) if smallest else {"command": "models list"}


def to_install(name: str) -> dict[str, Any]:
    """The remedy of installing a model; none if it cannot be downloaded."""
    entry = lookup(name)
    return {"install": entry.name, "install_bytes": entry.download_bytes} if entry else {}
