"""Reads a ruling leniently, then checks it strictly."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, ClassVar, Generic

import json_repair
from pydantic import ValidationError

from crucible_tui.core.floor import Reading
from crucible_tui.core.messages import Message
from crucible_tui.core.quotations import Source
from crucible_tui.core.rulings import Ruling
from crucible_tui.core.text import clean
from crucible_tui.formats.shared.replies import JsonReply
from crucible_tui.views.report import R

_MOST_OBJECTS_TRIED = 50
_LONGEST_REPAIR = 30_000
_MOST_FAULTS_NAMED = 12


class JsonReader(Generic[R]):
    """Reads a reply against `reply_model`. A subclass checks the `ruling_model` made from it."""

    reply_model: ClassVar[type[JsonReply]]
    ruling_model: type[R] = Ruling  # type: ignore[assignment]
    # The field without which there is no ruling at all.
    essential: ClassVar[str] = "verdict"
    # Where to keep a reply in prose that names its verdict; None if only JSON will do.
    prose_field: ClassVar[str | None] = None

    @property
    def schema(self) -> dict[str, Any]:
        return self.reply_model.plain_schema()

    async def look_up(self, reply: str) -> None:
        pass

    def found_in(self, reply: str) -> dict[str, Any]:
        return find_object(reply, self.essential) or self._from_prose(reply)

    def read(self, reply: str, sources: Sequence[Source]) -> Reading:
        found, reading = self.found_in(reply), Reading(None)
        try:
            given = self.reply_model.model_validate(found).model_dump(mode="json")
        except ValidationError as error:
            given, faults = self.reply_model.salvaged(found), error.errors(include_input=False)
            reading.faults = [
                f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
                for fault in faults[:_MOST_FAULTS_NAMED]
            ]
            if not given[self.essential]:
                return reading if found else Reading(None, ["No JSON object could be found in it."])
            fields = dict.fromkeys(str(fault["loc"][0]) for fault in faults)
            reading.marks.append(Message.of("mark.invalid", fields=", ".join(fields)))
        ruling = self.ruling_model.model_validate(given)
        self.check(reading, ruling, sources)
        stored = ruling.model_dump(mode="json")
        reading.ruling = stored if stored[self.essential] else None
        return reading

    def check(self, reading: Reading, ruling: R, sources: Sequence[Source]) -> None:
        """Mend the ruling, and add to the reading's faults and marks."""

    def last_resort(self, reply: str, sources: Sequence[Source]) -> Reading | None:
        return None

    def _from_prose(self, reply: str) -> dict[str, Any]:
        named = re.findall(r"(?im)^[#*_ ]*(?:verdict|판결|판정)[*_ ]*:[*_ ]*(\w+)[*_. ]*$", reply)
        if self.prose_field and len({word.upper() for word in named}) == 1:
            return {"verdict": named[0], self.prose_field: reply.strip()}
        return {}


def find_object(reply: str, essential: str) -> dict[str, Any]:
    """The last JSON object with the essential field, from within prose, a fence or a wrapper."""
    with suppress(RecursionError):
        for values in (_whole_objects(reply), _repaired_objects(reply)):
            objects = [part for value in values for part in _objects_in(_tidied(value))]
            if holding := [part for part in objects if essential in part]:
                return holding[-1]
    return {}


def _whole_objects(reply: str) -> Iterator[Any]:
    decoder, position = json.JSONDecoder(strict=False), 0
    for _ in range(_MOST_OBJECTS_TRIED):
        if (position := reply.find("{", position)) < 0:
            return
        try:
            value, position = decoder.raw_decode(reply, position)
            yield value
        except ValueError:
            position += 1


def _repaired_objects(reply: str) -> Iterator[Any]:
    if "{" in reply and len(reply) <= _LONGEST_REPAIR:
        with suppress(ValueError, LookupError, AssertionError):
            yield json_repair.loads(reply[reply.index("{") :])


def _objects_in(value: Any) -> Iterator[dict[str, Any]]:
    """Inner objects first, so that the outermost is the last."""
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _objects_in(item)
    if isinstance(value, dict):
        yield value


def _tidied(value: Any) -> Any:
    """With keys in one spelling, and strings clean and unpadded."""
    if isinstance(value, list):
        return [_tidied(item) for item in value]
    if not isinstance(value, dict):
        return clean(value).strip() if isinstance(value, str) else value
    return {
        re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", clean(str(key)).strip()).lower(): _tidied(item)
        for key, item in value.items()
    }
