"""A checkpoint's configuration, in JSON or HyperPyYAML, as a declared model. YAML's tags are never run."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import AliasPath, BaseModel, ConfigDict, Field, ValidationError, model_validator

from ...runtime.errors import BadInput
from ...runtime.system.encoding import decode_text
from .files import check_present

KIND = "!"  # the key under which a mapping tagged `!new:`, `!name:` or `!apply:` keeps that class's name
MAX_DEPTH = 8  # of references to references

Size = Annotated[int, Field(strict=True, gt=0, le=1_000_000)]
Sizes = Annotated[tuple[Size, ...], Field(min_length=1)]
Number = Annotated[float, Field(ge=0, le=1e12)]
Share = Annotated[float, Field(ge=0, le=1)]
Rules = Iterator[tuple[str, object, bool, str]]  # a key, its value, whether that will do, and what would


def at(key: str, default: object = ...) -> Any:
    """A field that the file has under another key. Dots lead into sections."""
    return Field(default, validation_alias=AliasPath(*key.split(".")))


class ConfigSection(BaseModel):
    """A default is the official code's. A field has none where that would not be the value that we need."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    def rules(self) -> Rules:
        """What its fields must have in common."""
        return iter(())

    @model_validator(mode="after")
    def _follow_rules(self) -> Self:
        for key, value, holds, wanted in self.rules():
            if not holds:
                raise ValueError(key, value, wanted)
        return self

    @classmethod
    def read(cls, path: Path, title: str, given: object = None) -> Self:
        """From the file, unless its contents are `given`. `title` is the model that it should describe."""
        try:
            return cls.model_validate(load(path) if given is None else given)
        except ValidationError as error:
            problem = error.errors()[0]
        place, value, wanted = (
            problem["loc"],
            problem["input"],
            problem["msg"].removeprefix("Input should be "),
        )
        if problem["type"] == "value_error":
            last, value, wanted = problem["ctx"]["error"].args
            place += (last,)
        key = ".".join(map(str, place)).removesuffix(f".{KIND}")
        if problem["type"] == "missing" or not key:
            raise BadInput("config_lacks", path=path, key=key or "keys", title=title)
        if isinstance(value, _Reference):
            raise BadInput("config_dangling", path=path, key=key, name=value.text)
        shown = f"a {type(value).__name__}" if isinstance(value, dict | list) else f"{value!r:.80}"
        raise BadInput("config_refused", path=path, key=key, value=shown, title=title, wanted=wanted)


def load(path: Path) -> Any:
    check_present(path)
    try:
        text = decode_text(path.read_bytes(), str(path))
    except BadInput as error:  # a download may end inside a character
        raise BadInput("not_whole", path=path, kind="UTF-8") from error
    try:
        if path.suffix == ".json":
            return json.loads(text)
        root = yaml.load(text, _Loader)
        _resolve(root, root, set())
        return root
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        code = "not_json" if path.suffix == ".json" else "not_yaml"
        raise BadInput(code, path=path, cause=" ".join(str(error).split())) from error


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


def _resolve(node: Any, root: Any, seen: set[int]) -> None:
    """In place. A reference that leads nowhere stays, since nothing may need it."""
    if isinstance(node, dict | list) and id(node) not in seen:
        seen.add(id(node))
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            node[key] = _followed(node[key], root)
            _resolve(node[key], root, seen)


def _followed(value: Any, root: Any, depth: int = 0) -> Any:
    """`<name>`, `<name[key]>`, or a product of two of those or of whole numbers."""
    if not isinstance(value, _Reference) or depth > MAX_DEPTH:
        return value
    factors = []
    for text in map(str.strip, value.text.split("*", 1)):
        found = int(text) if text.isdecimal() else root
        for step in () if text.isdecimal() else re.findall(r"[^\[\]]+", text[1:-1]):
            if not isinstance(found, dict) or step not in found:
                return value
            found = found[step]
        factors.append(_followed(found, root, depth + 1))
    if len(factors) == 1:
        return factors[0]
    return math.prod(factors) if all(type(each) is int and each < 2**32 for each in factors) else value
