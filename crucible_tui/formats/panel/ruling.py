"""A panel's ruling, and what code checks in it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any

from crucible_tui.core.floor import Reading
from crucible_tui.core.messages import Message
from crucible_tui.core.quotations import Source
from crucible_tui.core.records import Turn
from crucible_tui.formats.shared.parts import Cited, Lower, NotEmpty, Part, Words, limited
from crucible_tui.formats.shared.rulings import JsonReader, ensure_minority


class Point(Part):
    text: Words
    seats: Annotated[list[Annotated[str, Lower]], NotEmpty]


class PanelRuling(Part):
    verdict: Words
    consensus: list[Point]
    disagreements: list[Point]
    minority: Cited


class PanelReader(JsonReader):
    model = PanelRuling

    def __init__(self, speeches: Sequence[Turn]) -> None:
        self._speeches = speeches
        self._spoke = sorted({turn.seat for turn in speeches if not turn.failed})

    @property
    def schema(self) -> dict[str, Any]:
        return limited(super().schema, "Point", "seats", self._spoke)

    def check(self, reading: Reading, ruling: dict[str, Any], sources: Sequence[Source]) -> None:
        points = [*ruling["consensus"], *ruling["disagreements"]]
        if silent := {seat for point in points for seat in point["seats"]} - {*self._spoke}:
            reading.marks.append(Message.of("mark.never_spoke", seats=sorted(silent)))
        for point in points:
            point["seats"] = [seat for seat in dict.fromkeys(point["seats"]) if seat not in silent]
        ensure_minority(reading, ruling, self._speeches)
