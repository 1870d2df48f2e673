"""The models that can be added for a language: those that we list, and those in their makers' own lists."""

from functools import partial

from ..runtime import catalogue, families
from ..runtime.engines.family import Entry
from ..runtime.errors import Unavailable
from ..runtime.messages import Message
from ..runtime.settings import Settings
from .install.recipes import exporter


def offers(language: str, settings: Settings) -> tuple[list[Entry], list[Message]]:
    """The entries, installed or not, and a warning for each list that could not be fetched."""
    from .install.hub import read_file

    found = catalogue.entries()
    warnings: list[Message] = []
    for family in families.families():
        try:
            found += exporter(family.name).index(partial(read_file, offline=settings.offline))
        except Unavailable as error:
            warnings.append(Message("list_left_out", family=family.title, more=error))
            found += filter(None, [family.for_language(language)])
    firsts: dict[str, Entry] = {}
    for entry in found:
        if language in entry.languages:
            firsts.setdefault(entry.name, entry)
    return list(firsts.values()), warnings
