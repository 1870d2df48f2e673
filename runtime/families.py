"""The registration. A family NAME is two packages: runtime/engines/NAME speaks, and export/NAME installs."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .engines.family import Family

# Other things being equal, a role takes the earlier family's voice, and a folder is the earlier family's.
NAMES = ("cosyvoice3", "cosyvoice", "qwen3", "kokoro", "piper")


def family(name: str) -> "Family":
    declared: Family = importlib.import_module(f".engines.{name}", __package__).FAMILY
    return declared


def families() -> list["Family"]:
    return [family(name) for name in NAMES]
