"""Reads a HyperPyYAML file as data: its `!new:`, `!name:` and `!apply:` tags are kept as names, never run."""

import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from ...runtime.errors import BadInput
from ...runtime.system.encoding import decode_text
from .files import check_present

KIND = "!"  # the key under which a tagged mapping keeps its class's name
REFERENCE = re.compile(r"<([^<>]+)>")
MAX_REFERENCES = 20


@dataclass(frozen=True)
class _Reference:
    text: str


class _Loader(yaml.SafeLoader):
    pass


def _tagged(loader: _Loader, tag: str, node: yaml.Node) -> object:
    if tag in ("ref", "copy"):
        return _Reference(str(node.value).strip())
    if isinstance(node, yaml.SequenceNode):
        return loader.construct_sequence(node, deep=True)
    arguments = loader.construct_mapping(node, deep=True) if isinstance(node, yaml.MappingNode) else {}
    return {**arguments, KIND: tag.rpartition(".")[2]}


_Loader.add_multi_constructor("!", _tagged)


@dataclass(frozen=True)
class Section:
    """A mapping in the file. Its getters check the value, and name it when they refuse."""

    path: Path
    root: dict[str, Any]
    values: dict[str, Any]
    prefix: str = ""
    model: str = field(kw_only=True)  # what the file should describe

    def get(self, key: str, default: Any = None) -> Any:
        value = self._resolved(key, self.values.get(key, default))
        if value is None:
            raise BadInput(f"{self.path} lacks {self.prefix}{key}. Is it a {self.model} configuration?")
        return value

    def section(self, key: str, default: dict[str, Any] | None = None) -> "Section":
        if not isinstance(values := self.get(key, default), dict):
            raise self.refusal(key, values, "a mapping")
        return replace(self, values=values, prefix=f"{self.prefix}{key}.")

    def size(self, key: str, default: int | None = None) -> int:
        return self._size(key, self.get(key, default))

    def sizes(self, key: str, default: list[int] | None = None) -> tuple[int, ...]:
        return tuple(self._size(key, item) for item in self._list(key, self.get(key, default)))

    def table(self, key: str, default: list[list[int]]) -> tuple[tuple[int, ...], ...]:
        rows = self._list(key, self.get(key, default))
        return tuple(tuple(self._size(key, item) for item in self._list(key, row)) for row in rows)

    def number(self, key: str, default: float, most: float = 1e6) -> float:
        value = self.get(key, default)
        try:
            number = float(value)  # YAML 1.1 takes 3e-3 for text
        except (TypeError, ValueError):
            number = math.nan
        if not 0 <= number <= most:
            raise self.refusal(key, value, f"a number from 0 to {most:g}")
        return number

    def require(self, key: str, wanted: object, default: object = None) -> None:
        """Refuse any value but `wanted`. `default` is what the official code takes if there is none."""
        if (value := self.get(key, default)) != wanted:
            raise self.refusal(key, value, repr(wanted))

    def refusal(self, key: str, value: object, wanted: str) -> BadInput:
        name = self.prefix.rstrip(".") if key == KIND else self.prefix + key
        shown = f"a {type(value).__name__}" if isinstance(value, dict | list) else f"{value!r:.80}"
        return BadInput(f"{self.path}: {name} is {shown}, where a {self.model} model has {wanted}.")

    def _size(self, key: str, value: Any) -> int:
        if type(value) is not int or not 0 < value <= 1_000_000:
            raise self.refusal(key, value, "a positive whole number")
        return value

    def _list(self, key: str, value: Any) -> list[Any]:
        if not isinstance(value, list) or not value:
            raise self.refusal(key, value, "a list")
        return [self._resolved(key, item) for item in value]

    def _factor(self, key: str, text: str) -> Any:
        return int(text) if text.isdecimal() else self._resolved(key, _Reference(text), products=False)

    def _resolved(self, key: str, value: Any, *, products: bool = True) -> Any:
        for _ in range(MAX_REFERENCES):
            if not isinstance(value, _Reference):
                return value
            if products and len(factors := value.text.split("*")) > 1:
                return math.prod(self._size(key, self._factor(key, text.strip())) for text in factors)
            if not (match := REFERENCE.fullmatch(value.text)):
                raise self.refusal(key, value.text, "a value or a plain `!ref <name>`")
            value = self.root
            for step in re.findall(r"[^\[\]]+", match[1]):
                if not isinstance(value, dict) or step not in value:
                    raise BadInput(
                        f"{self.path}: {self.prefix}{key} refers to {match[0]}, which is not there."
                    )
                value = value[step]
        raise BadInput(f"{self.path}: {self.prefix}{key} refers to itself.")


def read_hyperparameters(path: Path, model: str) -> Section:
    check_present(path)
    text = decode_text(path.read_bytes(), str(path))
    try:
        root = yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise BadInput(f"Cannot read {path} as YAML: {' '.join(str(error).split())}") from error
    if not isinstance(root, dict):
        raise BadInput(f"{path} is not a {model} configuration.")
    return Section(path, root, root, model=model)
