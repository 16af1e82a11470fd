"""The declared parts of a ruling: their JSON Schema, and a reading that names every fault."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

_YES_OR_NO = {
    **dict.fromkeys(("yes", "y", "t", "on"), True),
    **dict.fromkeys(("no", "n", "f", "off"), False),
}


class Tidy(Struct, frozen=True):
    """In `Annotated`: turns what models really write into the declared form, before the check."""

    apply: Callable[[Any], Any]


def _word(value: Any) -> Any:
    return value.strip(" *_.[]`").upper() if isinstance(value, str) else value


Upper = Tidy(_word)
Lower = Tidy(lambda value: _word(value).lower() if isinstance(value, str) else value)
NotEmpty = Meta(min_length=1)
Words = Annotated[str, NotEmpty]
Truth = Annotated[bool, Tidy(lambda value: _YES_OR_NO.get(str(value).lower(), value))]
ReviewDays = Annotated[int, Meta(ge=30, le=90)]


class Part(Struct):
    pass


class Cited(Part, kw_only=True):
    seat: str = ""
    quote: Words


class Fault(Struct, frozen=True):
    place: tuple[str, ...]
    problem: str


def conform(kind: Any, value: Any, *place: str) -> tuple[Any, list[Fault]]:
    """`value` as plain data of this kind, or else None and all that is wrong with it.

    msgspec stops at its first fault, and a model gets only one more try, so each member of a list
    or a part is checked by itself.
    """
    bare, *notes = _unwrapped(kind)
    for note in notes:
        value = note.apply(value) if isinstance(note, Tidy) else value
    faults: list[Fault] = []

    def member(its_kind: Any, its_value: Any, name: object) -> Any:
        data, found = conform(its_kind, its_value, *place, str(name))
        faults.extend(found)
        return data

    if isinstance(value, str):
        value = value.strip()
    elif isinstance(value, list) and get_origin(bare) is list:
        value = [member(get_args(bare)[0], item, number) for number, item in enumerate(value)]
    elif isinstance(value, dict) and isinstance(bare, type) and issubclass(bare, Part):
        given, value = value, {}
        for field in msgspec.structs.fields(bare):
            if field.name in given:
                value[field.name] = member(field.type, given[field.name], field.name)
            elif field.required:
                faults.append(Fault((*place, field.name), "It is missing"))
    if faults:
        return None, faults
    try:
        return msgspec.to_builtins(msgspec.convert(value, kind, strict=False)), []
    except (msgspec.ValidationError, UnicodeError) as error:
        choices = ", ".join(map(repr, get_args(bare))) if get_origin(bare) is Literal else ""
        return None, [Fault(place, f"Expected one of {choices}" if choices else str(error))]


def sound_parts_of(part: type[Part], found: dict[str, Any]) -> dict[str, Any]:
    """Every field, with None for one that is at fault. A list keeps its sound items."""
    data: dict[str, Any] = {}
    for field in msgspec.structs.fields(part):
        bare, value = _unwrapped(field.type)[0], found.get(field.name)
        if get_origin(bare) is list:
            items = value if isinstance(value, list) else [value]
            kept = (conform(get_args(bare)[0], item)[0] for item in items)
            data[field.name] = [item for item in kept if item is not None]
        else:
            data[field.name] = conform(field.type, value)[0]
    return data


def _unwrapped(kind: Any) -> tuple[Any, ...]:
    return get_args(kind) if get_origin(kind) is Annotated else (kind,)


def schema_of(part: type[Part]) -> dict[str, Any]:
    """In the plainest form, for providers: an object at the top, and a type for every choice."""
    parts: dict[str, Any] = msgspec.json.schema(part)["$defs"]
    for defined in parts.values():
        for field in defined["properties"].values():
            if "enum" in field:
                field["type"] = "string"
            if field.get("default") == []:  # It would break a `minItems` that a reader adds.
                del field["default"]
    top: dict[str, Any] = parts.pop(part.__name__)
    return top | ({"$defs": parts} if parts else {})


def limited(schema: dict[str, Any], part: str, field: str, values: Sequence[str]) -> dict[str, Any]:
    """The schema with one field of one of its parts held to these values, if there are any."""
    if values:
        properties = schema["$defs"][part]["properties"]
        properties[field].get("items", properties[field]).update(enum=list(values))
    return schema
