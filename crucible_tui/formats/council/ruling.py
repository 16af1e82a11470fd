"""The chair's intake and ruling, and what code checks in them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from crucible_tui.core.floor import Reading
from crucible_tui.core.messages import Message
from crucible_tui.core.quotations import Source
from crucible_tui.core.records import Turn
from crucible_tui.formats.council.setup import BENCHES
from crucible_tui.formats.shared.parts import Cited, Lower, Part, ReviewDays, Upper, Words
from crucible_tui.formats.shared.rulings import JsonReader, ensure_minority

_NOTHING_SAID = re.compile(r"(?i)\W*(n/?a|none|null|tbd|not applicable|없음|해당 ?없음)?\W*")


class Intake(Part):
    """Lenient, since a name that is not on the roster is dropped and the user sees the rest."""

    restated: Words
    kind: Annotated[str | None, Lower] = None
    bench: Annotated[str | None, Lower] = None
    specialist: str | None = None
    suggested_mode: Annotated[str | None, Lower] = None


class IntakeReader(JsonReader):
    model = Intake
    essential = "restated"

    @property
    def schema(self) -> dict[str, Any]:
        schema = super().schema
        for name, values in (("kind", ["problem", "solution"]), ("bench", list(BENCHES))):
            schema["properties"][name] = {"type": "string", "enum": values}
        return schema


class QuickRuling(Part):
    verdict: Annotated[Literal["PROCEED", "SHELVE", "REFRAME"], Upper]
    reasoning: Words


class PmRuling(QuickRuling):
    next: Words


class QuickReader(JsonReader):
    model: type[Part] = QuickRuling
    prose_field = "reasoning"


class PmReader(QuickReader):
    model = PmRuling


class FullRuling(Part, kw_only=True):
    verdict: Annotated[Literal["PROCEED", "REFRAME", "KILL"], Upper]
    reasoning: Words
    central_duel: Words
    objection: Cited
    next: Words
    goals_check: str | None = None
    minority: Cited
    council_gap: str | None = None
    prediction: Words
    review_in_days: ReviewDays


class FullReader(JsonReader):
    model = FullRuling

    def __init__(self, speeches: Sequence[Turn]) -> None:
        self._speeches = sorted(speeches, key=lambda turn: turn.round)

    def check(self, reading: Reading, ruling: dict[str, Any], sources: Sequence[Source]) -> None:
        if _NOTHING_SAID.fullmatch(ruling["central_duel"] or ""):
            reading.faults.append("central_duel must say where the central duel landed.")
            reading.void = Message.of("halt.central_duel")
        if ruling["objection"] and not ruling["objection"]["verified"]:
            reading.marks.append(Message.of("mark.unverified", count=1))
        ensure_minority(reading, ruling, self._speeches)


def reader_for(mode: str, speeches: Sequence[Turn]) -> JsonReader:
    return {"quick": QuickReader(), "pm": PmReader()}.get(mode) or FullReader(speeches)
