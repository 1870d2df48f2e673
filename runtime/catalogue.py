"""The models that can be added by name, and advice on which to add."""

from .engines.family import Ability, Entry
from .errors import NotFound, near_matches
from .families import families
from .messages import Message, Value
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
    raise NotFound(
        Message(
            f"No model called {name[:80]!r} can be downloaded."
            f"{near_matches(name, [e.name for e in entries()])}"
            " `cosyvoice-lite models list` shows those that can; a model of your own needs --from DIR.",
            "unknown_model",
            name=name[:80],
        ),
        field="name",
    )


def suggest(
    models: ModelFolder, *, language: str | None = None, ability: Ability | None = None
) -> str | None:
    """The name of the smallest model that fills a need and is not installed."""
    installed = models.scan()
    unlisted = [family.for_language(language) for family in families()] if language else []
    fitting = [
        entry
        for entry in (*entries(), *filter(None, unlisted))
        if entry.name not in installed
        and language in (None, *entry.languages)
        and (ability in entry.abilities if ability else entry.has_voices)
    ]
    return min(fitting, key=lambda entry: entry.download_bytes).name if fitting else None


def advice(models: ModelFolder, *, language: str | None = None, ability: Ability | None = None) -> Message:
    """A command that fills a need, or else one that shows what there is. Its values name the model."""
    name = suggest(models, language=language, ability=ability)
    if language and not ability:
        name = next((e.name for e, lacking in outdated(models) if language in lacking), name)
    if not name:
        return Message("cosyvoice-lite models list")
    return Message(f"cosyvoice-lite models add {name}", **to_install(name))


def to_install(name: str) -> dict[str, Value]:
    """The values with which a page offers to install a model; none if it cannot be downloaded."""
    entry = lookup(name)
    return {"install": entry.name, "install_bytes": entry.download_bytes} if entry else {}


def outdated(models: ModelFolder) -> list[tuple[Entry, list[str]]]:
    """The installed models that would gain languages by being added again, and which."""
    return [
        (entry, lacking)
        for model in models.usable()
        if (entry := lookup(model.name)) and entry.engine == model.engine and len(entry.languages) > 1
        if (lacking := [language for language in entry.languages if language not in model.languages])
    ]


def updates(models: ModelFolder) -> list[str]:
    return [
        f"For its voices in {', '.join(lacking)}, add {entry.name} again: "
        f"cosyvoice-lite models add {entry.name}"
        for entry, lacking in outdated(models)
    ]
