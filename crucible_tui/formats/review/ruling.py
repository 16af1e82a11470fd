"""A review's ruling, and what code checks in it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from crucible_tui.core.floor import Reading
from crucible_tui.core.messages import Message
from crucible_tui.core.quotations import Source
from crucible_tui.core.targets import Target
from crucible_tui.formats.review.objections import Objection
from crucible_tui.formats.shared.parts import Lower, Part, Upper, Words, limited
from crucible_tui.formats.shared.rulings import JsonReader


class Blocker(Part):
    id: Annotated[str, Lower]
    text: Words
    at: str | None = None


class ReviewRuling(Part):
    verdict: Annotated[Literal["SHIP", "REVISE", "BLOCK"], Upper]
    blocking: list[Blocker]
    tradeoffs: list[str]
    rationale: Words


class ReviewReader(JsonReader):
    model = ReviewRuling
    prose_field = "rationale"

    def __init__(self, standing: Sequence[Objection], target: Target | None) -> None:
        self._ids, self._target = [objection.id for objection in standing], target

    @property
    def schema(self) -> dict[str, Any]:
        return limited(super().schema, "Blocker", "id", self._ids)

    def check(self, reading: Reading, ruling: dict[str, Any], sources: Sequence[Source]) -> None:
        if dropped := [item["id"] for item in ruling["blocking"] if item["id"] not in self._ids]:
            reading.marks.append(Message.of("mark.not_standing", ids=", ".join(dropped)))
        ruling["blocking"] = [item for item in ruling["blocking"] if item["id"] in self._ids]
        for item in ruling["blocking"]:
            item["verified"] = bool(self._target and item["at"] and self._target.find(item["at"]))
        if ruling["verdict"] == "SHIP" and ruling["blocking"]:
            reading.faults.append(
                "SHIP can't go with blocking objections. Choose one or the other."
            )
            reading.marks.append(Message.of("mark.ship_with_blockers"))
