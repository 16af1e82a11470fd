"""What the rest of the product needs to know about a format."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Literal, TypeVar

from msgspec import Struct

from crucible_tui.core import limits
from crucible_tui.core.floor import Floor
from crucible_tui.core.messages import Message
from crucible_tui.core.records import Brief, Persona, Seat, Tier
from crucible_tui.core.state import State, from_log

T = TypeVar("T")


class Role(Struct, frozen=True):
    """A seat before it has a lane.

    `lane` is a pin from the format's own options. Where the user has not chosen, the seat's
    family will differ from that of the seats in `apart_from`, if a lane allows it.
    """

    id: str
    persona: Persona
    rules: bool = False
    benched: bool = False
    tier: Tier | None = None
    lane: str | None = None
    apart_from: tuple[str, ...] = ()


class ExpectedCall(Struct, frozen=True):
    """A call that is expected: how many words of others the seat will read, and write itself."""

    seat: str
    reads: int
    writes: int


class Format(Struct, frozen=True):
    """Raise `flow_version` when a change to `run` could misread an older session's log."""

    name: str
    flow_version: int
    run: Callable[[Floor], Awaitable[None]]
    cast: Callable[[Brief, Mapping[str, Persona]], list[Role]]
    forecast: Callable[[Brief, Sequence[Seat]], list[ExpectedCall]]
    # Raises for seats that can't run the format; returns remarks for the announcement.
    check: Callable[[Brief, Sequence[Seat]], list[Message]] = lambda brief, seats: []
    reads_standing_context: bool = False
    logs_decisions: bool = False
    always_confirms: bool = False
    can_go_on: bool = False
    # The last round that an argument of the user's can follow and still be heard.
    last_argument: int = limits.ROUNDS
    prints_speeches: bool = True
    # The tokens that every seat has to read whole.
    must_fit: Callable[[Brief], int] = lambda brief: 0
    # Whether a finished session said yes, said no, or left too much out to be relied on.
    answer: Callable[[State], Literal["yes", "no", "unsure"]] = lambda state: "yes"


def options_of(brief: Brief, kind: type[T]) -> T:
    return from_log(brief.options, kind)
