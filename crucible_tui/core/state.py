"""What a session's events add up to. Every view reads this, so no two can disagree."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from crucible_tui.core import events
from crucible_tui.core.changes import Check, Patch
from crucible_tui.core.messages import CrucibleError, Message
from crucible_tui.core.questions import Answer
from crucible_tui.core.records import USER, ContextFile, Seat, Status, Turn, Usage, total

FOLLOWUP = "followup"
T = TypeVar("T")


def from_log(value: Any, kind: type[T]) -> T:
    """A value that a flow can't go on without. It comes from a log, and a log from anyone."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise CrucibleError("log.cannot_continue", detail=str(error)) from error


def of_kind(value: Any, kind: type[T]) -> T | None:
    """A file from elsewhere may hold anything, and what is not of its kind is not shown."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return None


class State:
    def __init__(self, began: events.Began, rest: Iterable[events.Event] = ()) -> None:
        self.began = began
        self.id = began.id
        self.brief = began.brief
        self.budget = began.brief.budget
        self.seats = {seat.id: seat for seat in began.seats}
        self.turns: dict[str, Turn] = {}
        self.drafts: dict[str, str] = {}
        self.records: dict[str, Any] = {}
        self.removed: list[ContextFile] = []
        self.lookups: dict[str, events.LookedUp] = {}
        self.moves: dict[int, Answer] = {}
        self.moves_after_ruling: dict[int, Answer] = {}
        self.facts: dict[str, Any] = {}
        self.notices: list[Message] = []
        # A log that ends without saying how was cut off.
        self.status: Status = "interrupted"
        self.reasons: list[Message] = []
        self.spending: list[Usage] = []
        for event in rest:
            self.apply(event)

    def apply(self, event: events.Event) -> None:
        match event:
            case events.Spoke(turn):
                self.turns.pop(turn.id, None)
                self.turns[turn.id] = turn
                self.drafts.pop(turn.id, None)
                self.spending.append(turn.usage)
            case events.Tried(turn_id, usage, draft):
                self.spending.append(usage)
                if draft is not None:
                    self.drafts[turn_id] = draft
            case events.Reopened(turn_id):
                self.turns.pop(turn_id, None)
            case events.Seated(seats):
                self.seats = {seat.id: seat for seat in seats}
            case events.Recorded(key, value):
                self.records[key] = value
            case events.Reattached(context):
                self.removed += [file for file in self.brief.context if file not in context]
                self.brief = replace(self.brief, context=context)
            case events.LookedUp(key):
                self.lookups[key] = event
            case events.Moved(number, answer, after_ruling):
                (self.moves_after_ruling if after_ruling else self.moves)[number] = answer
            case events.Reported(facts):
                self.facts.update(facts)
            case events.Noticed(notice):
                self.notices.append(notice)
            case events.Resumed(_, budget):
                self.status, self.reasons, self.budget = "interrupted", [], budget
            case events.Stopped(_, status, reasons):
                self.status, self.reasons = status, reasons

    @property
    def question(self) -> str:
        """The question as the user last confirmed it."""
        return str(self.facts.get("question") or self.brief.question)

    @property
    def files(self) -> list[ContextFile]:
        """Every file and passage that a seat may have been shown."""
        return [*self.brief.context, *self.removed, *self.passages]

    @property
    def passages(self) -> list[ContextFile]:
        given = self.brief.code_around
        return [*given, *(one for record in self.lookups.values() for one in record.passages)]

    def looked_up_by(self, seat: str) -> list[ContextFile]:
        return [
            one for found in self.lookups.values() if found.seat == seat for one in found.passages
        ]

    @property
    def usage(self) -> Usage:
        return total(self.spending)

    @property
    def table(self) -> list[Seat]:
        return [seat for seat in self.seats.values() if not seat.benched]

    @property
    def speakers(self) -> list[Seat]:
        return [seat for seat in self.table if not seat.rules]

    @property
    def ruling_seat(self) -> Seat | None:
        return next((seat for seat in self.table if seat.rules), None)

    def in_order(self) -> list[Turn]:
        """Every turn, by round and seat. Follow-ups come last, each after its question."""
        place = {seat: index for index, seat in enumerate(self.seats)}

        def order(turn: Turn) -> tuple[int, ...]:
            if turn.phase == FOLLOWUP:
                return 1, turn.round, turn.seat != USER
            stage = {"speech": 0, "ruling": 1, "aside": 2, "argument": 3}[turn.kind]
            return 0, turn.round, stage, place.get(turn.seat, 0)

        return sorted(self.turns.values(), key=order)

    def spoken(self) -> list[Turn]:
        """Speeches and the user's arguments, in order."""
        return [turn for turn in self.in_order() if turn.kind in ("speech", "argument")]

    def speeches(self) -> list[Turn]:
        """The seats' speeches, without follow-ups, in order."""
        return [t for t in self.in_order() if t.kind == "speech" and t.phase != FOLLOWUP]

    @property
    def last_round(self) -> int:
        held = (t.round for t in self.turns.values() if t.kind == "speech" and t.phase != FOLLOWUP)
        return max(held, default=0)

    @property
    def ruling(self) -> Turn | None:
        """The ruling on all that was said. Further rounds make an earlier one void."""
        rulings = [turn for turn in self.turns.values() if turn.kind == "ruling"]
        # Of several attempts that were judged in one round, the ruling on the one that went on.
        rulings = [turn for turn in rulings if turn.id == self.facts.get("final_ruling")] or rulings
        if rulings and rulings[-1].ruling is not None and rulings[-1].round >= self.last_round:
            return rulings[-1]
        return None

    def patch_of(self, turn_id: object) -> Patch:
        return of_kind(self.records.get(f"patch/{turn_id}"), Patch) or Patch()

    def checks_of(self, turn_id: object) -> list[Check]:
        return of_kind(self.records.get(f"verify/{turn_id}"), list[Check]) or []

    def fact(self, name: str, kind: type[T]) -> T | None:
        return of_kind(self.facts.get(name), kind)

    def gaps(self) -> list[Turn]:
        return [turn for turn in self.speeches() if turn.failed]

    def distinct_models(self) -> int:
        return len({turn.model for turn in self.speeches() if not turn.failed})
