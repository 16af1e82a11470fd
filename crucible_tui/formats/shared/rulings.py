"""Reads a ruling leniently, then checks it strictly."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from statistics import median
from typing import Any, ClassVar

from crucible_tui.core.floor import Reading
from crucible_tui.core.messages import Message
from crucible_tui.core.quotations import Source, check_quote
from crucible_tui.core.records import Turn
from crucible_tui.core.speech import own_sentences
from crucible_tui.core.text import clean_deep, one_line
from crucible_tui.formats.shared.parts import Fault, Part, conform, schema_of, sound_parts_of

_MOST_OBJECTS_TRIED = 50
_LONGEST_REPAIR = 30_000


class JsonReader:
    """Reads replies into `model`. A subclass adds its format's own checks in `check`."""

    model: type[Part]
    # The field without which there is no ruling at all.
    essential: ClassVar[str] = "verdict"
    # Where to keep a reply in prose that names its verdict; None if only JSON will do.
    prose_field: ClassVar[str | None] = None

    @property
    def schema(self) -> dict[str, Any]:
        return schema_of(self.model)

    async def look_up(self, reply: str) -> None:
        pass

    def found_in(self, reply: str) -> dict[str, Any]:
        return find_object(reply, self.essential) or self._from_prose(reply)

    def read(self, reply: str, sources: Sequence[Source]) -> Reading:
        found = self.found_in(reply)
        ruling, faults = conform(self.model, found)
        reading = self._salvage(found, faults) if faults else Reading(ruling)
        if reading.ruling is not None:
            _trace_quotes(reading, reading.ruling, sources)
            self.check(reading, reading.ruling, sources)
        return reading

    def check(self, reading: Reading, ruling: dict[str, Any], sources: Sequence[Source]) -> None:
        pass

    def last_resort(self, reply: str, sources: Sequence[Source]) -> Reading | None:
        return None

    def _from_prose(self, reply: str) -> dict[str, Any]:
        named = re.findall(r"(?im)^[#*_ ]*(?:verdict|판결|판정)[*_ ]*:[*_ ]*(\w+)[*_. ]*$", reply)
        if self.prose_field and len({word.upper() for word in named}) == 1:
            return {"verdict": named[0], self.prose_field: reply}
        return {}

    def _salvage(self, found: dict[str, Any], faults: list[Fault]) -> Reading:
        """Keep every part that is sound, and name the others."""
        named = [f"{'.'.join(fault.place)}: {fault.problem}" for fault in faults[:12]]
        ruling = self.sound_parts(found)
        if not ruling[self.essential]:
            return Reading(None, named if found else ["No JSON object could be found in it."])
        fields = dict.fromkeys(fault.place[0] for fault in faults)
        return Reading(ruling, named, [Message.of("mark.invalid", fields=", ".join(fields))])

    def sound_parts(self, found: dict[str, Any]) -> dict[str, Any]:
        return sound_parts_of(self.model, found)


def find_object(reply: str, essential: str) -> dict[str, Any]:
    """The last JSON object with the essential field, from within prose, a fence or a wrapper."""
    with suppress(RecursionError):
        for values in (_whole_objects(reply), _repaired_objects(reply)):
            objects = [part for value in values for part in _objects_in(_lower_keys(value))]
            if holding := [part for part in objects if essential in part]:
                found: dict[str, Any] = clean_deep(holding[-1])
                return found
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
        import json_repair

        with suppress(ValueError, LookupError, AssertionError):
            yield json_repair.loads(reply[reply.index("{") :])


def _objects_in(value: Any) -> Iterator[dict[str, Any]]:
    """Inner objects first, so that the outermost is the last."""
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _objects_in(item)
    if isinstance(value, dict):
        yield value


def _lower_keys(value: Any) -> Any:
    if isinstance(value, list):
        return [_lower_keys(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", str(key).strip()).lower(): _lower_keys(item)
        for key, item in value.items()
    }


def _trace_quotes(reading: Reading, ruling: dict[str, Any], sources: Sequence[Source]) -> None:
    for cited in _objects_in(ruling):
        if "quote" in cited:
            quote = check_quote(cited["quote"], sources, cited["seat"])
            cited.update(verified=quote.verified, source=quote.source)
            if quote.verified:
                cited.update(seat=quote.seat or "", quote=quote.text)
            else:
                words = one_line(cited["quote"], 200)
                reading.faults.append(f'Nobody said this word for word: "{words}"')


def ensure_minority(reading: Reading, ruling: dict[str, Any], speeches: Sequence[Turn]) -> None:
    """If the model gave no real dissent, quote the seat whose support is furthest from the rest."""
    if (ruling.get("minority") or {}).get("verified"):
        return
    spoken = [turn for turn in speeches if not turn.failed and own_sentences(turn.text)]
    last = {turn.seat: turn for turn in spoken}
    support = {turn.seat: turn.support for turn in spoken if turn.support is not None}
    if not last:
        return
    middle = median(support.values()) if support else 0
    # With no support stated, or two seats as far out, the lower or the later one is the dissent.
    seat = max(support, key=lambda s: (abs(support[s] - middle), -support[s]), default=[*last][-1])
    sentence = max(own_sentences(last[seat].text), key=lambda words: min(len(words), 200))
    ruling["minority"] = {
        "seat": seat,
        "quote": sentence,
        "verified": True,
        "source": last[seat].id,
        "chosen_by_code": True,
    }
    reading.marks.append(Message.of("mark.minority_by_code", seat=seat))
