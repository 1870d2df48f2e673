"""Declared fields, checked by pydantic and refused in our own words."""

import functools
import re
from collections.abc import Hashable, Mapping
from types import UnionType
from typing import Annotated, Any, Literal, Self, TypeVar, Union, cast, get_args, get_origin

from pydantic import (
    BaseModel,
    ConfigDict,
    ModelWrapValidatorHandler,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic.fields import FieldInfo

from .errors import BadInput, TooLarge, near_matches
from .messages import Message

Kind = TypeVar("Kind")

SURROGATE = re.compile("[\ud800-\udfff]")
KINDS = {bool: "boolean", int: "integer", float: "number", tuple: "list", list: "list", dict: "mapping"}


class Declared(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: object, info: ValidationInfo) -> object:
        kind = plain_type(cls.model_fields[str(info.field_name)])
        if isinstance(value, bool) and kind in (int, float):
            raise ValueError("true and false are not numbers")
        return value.lower() if isinstance(value, str) and get_origin(kind) is Literal else value

    def but(self, **changes: object) -> Self:
        """A copy with these changes, which are checked."""
        return type(self)(**dict(self) | changes)


class CallerFields(Declared):
    """What a caller sends. None is the same as leaving a field out, and so is empty text if that may be."""

    @model_validator(mode="wrap")
    @classmethod
    def _refusing(cls, given: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(given, dict):
            return validate(given)
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        for name, value in given.items():
            check_unicode(name, "A field's name")
            check_unicode(value if isinstance(value, str) else "", name)
        try:
            return validate(
                {k: v for k, v in given.items() if v is not None and (v != "" or k not in optional)}
            )
        except ValidationError as error:
            raise refusal(error.errors()[0], cls.model_fields) from None


def refusal(problem: Mapping[str, Any], fields: Mapping[str, FieldInfo], subject: object = None) -> BadInput:
    """One of pydantic's complaints. `subject` is what to call the field, if not by its name."""
    name, *within = map(str, problem["loc"])
    about: dict[str, Any] = {"name": subject or name, "field": name}
    if problem["type"] == "missing":
        return BadInput("required", **about)
    if problem["type"] == "extra_forbidden":
        return BadInput("unknown_field", **about, **near_matches(name, fields))
    if problem["type"] == "string_too_long":
        return TooLarge("too_long", most=problem["ctx"]["max_length"], **about)
    if name not in fields or (within and plain_type(fields[name]) != tuple[str, ...]):
        return BadInput("invalid", cause=problem["msg"].removeprefix("Value error, "), **about)
    given = problem["input"]
    near = near_matches(given, choices(fields[name])) if isinstance(given, str) else {}
    return BadInput("must_be", wanted=wanted(fields[name]), value=f"{given!r:.80}", **about, **near)


def wanted(field: FieldInfo) -> Message | tuple[str, ...]:
    """What a field takes, in words."""
    kind = plain_type(field)
    noun = Message(f"kind.{KINDS.get(get_origin(kind) or kind, 'text')}")
    bounds = {
        name: getattr(each, name) for each in field.metadata for name in ("ge", "le") if hasattr(each, name)
    }
    if "le" in bounds:
        return Message("kind.between", kind=noun, least=bounds["ge"], most=bounds["le"])
    return Message("kind.at_least", kind=noun, least=bounds["ge"]) if bounds else choices(field) or noun


def choices(field: FieldInfo) -> tuple[str, ...]:
    return get_args(kind) if get_origin(kind := plain_type(field)) is Literal else ()


def plain_type(field: FieldInfo) -> Any:
    """Without its annotations, and without None."""
    kind = field.annotation
    while get_origin(kind) in (Annotated, Union, UnionType):
        kind = get_args(kind)[0]
    return kind


def check_unicode(text: str, field: str) -> None:
    if found := SURROGATE.search(text):
        point = f"{ord(found[0]):04X}"
        raise BadInput("broken_character", name=field, point=point, place=found.start(), field=field)


def parsed(kind: type[Kind], stored: object) -> Kind:
    """Stored JSON as a dataclass or the like. Fields that a later release added are passed by."""
    try:
        return cast(Kind, _adapter(cast(Hashable, kind)).validate_python(stored))
    except ValidationError as error:
        problem = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None


_adapter = functools.cache(TypeAdapter)
