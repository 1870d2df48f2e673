"""The registration. A family NAME is two packages: runtime/engines/NAME speaks, and export/NAME installs."""

import importlib

from .engines.family import Ability, Family
from .model import Model
from .voices.voice import Voice

# Other things being equal, a role takes the earlier family's voice, and a folder is the earlier family's.
NAMES = ("cosyvoice3", "cosyvoice", "qwen3", "kokoro", "piper")


def family(name: str) -> Family:
    declared: Family = importlib.import_module(f".engines.{name}", __package__).FAMILY
    return declared


def families() -> list[Family]:
    return [family(name) for name in NAMES]


def family_of(model: Model) -> Family:
    return family(model.engine)


def abilities_of(model: Model) -> frozenset[Ability]:
    return family_of(model).abilities(model)


def follows_instructions(voice: Voice) -> bool:
    cloning = family_of(voice.model).cloning
    deaf = voice.kind == "clone" and cloning is not None and not cloning.follows_instructions
    return Ability.INSTRUCT in abilities_of(voice.model) and not deaf
