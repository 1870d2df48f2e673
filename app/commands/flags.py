"""A command's flags, from the fields that declare them."""

import argparse
from collections.abc import Mapping
from typing import Any, TypeVar, get_origin

from pydantic.fields import FieldInfo

from ...runtime.validation import Declared, choices, plain_type

Fields = TypeVar("Fields", bound=Declared)


def add_flags(parser: argparse.ArgumentParser, declared: type[Declared]) -> None:
    for name, field in declared.model_fields.items():
        form = flag_form(name, field)
        if get_origin(plain_type(field)) is tuple:
            form["action"] = "append"
        parser.add_argument("--as" if name == "kind" else flag_of(name), dest=name, **form)


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def flag_form(name: str, field: FieldInfo) -> dict[str, Any]:
    """Values stay as typed, for their declaration to check."""
    about = (field.description or "").replace("%", "%%")
    if plain_type(field) is bool:
        return {"help": about, "action": argparse.BooleanOptionalAction}
    return {"help": about, "metavar": "|".join(choices(field)) or name.split("_")[-1].upper()}


def from_flags(args: argparse.Namespace, declared: type[Fields]) -> Fields:
    given: Mapping[str, object] = vars(args)
    return declared(**{name: given[name] for name in declared.model_fields})
