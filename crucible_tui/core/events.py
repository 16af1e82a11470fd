"""The events of a session log. A session is this list and nothing else."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from crucible_tui.core.messages import Message
from crucible_tui.core.records import Brief, Seat, Status, Turn, Usage

LOG_VERSION = 1


class _Event(Struct, frozen=True, omit_defaults=True, tag_field="event", tag=str.lower):
    pass


class Began(_Event, frozen=True):
    """Always the first line. `flow` is the version of the format's steps."""

    version: int
    id: str
    at: float
    flow: int
    brief: Brief
    seats: list[Seat]
    product: str = ""
    parent: str | None = None
    forked_after: int | None = None
    label: str | None = None


class Seated(_Event, frozen=True):
    """The table changed: the bench was picked, or a seat was given another lane."""

    seats: list[Seat]


class Spoke(_Event, frozen=True):
    """A turn ended. It replaces a failed turn with the same id."""

    turn: Turn


class Tried(_Event, frozen=True):
    """A call that did not end its turn. `draft` is a ruling that was sent back for mending."""

    turn: str
    usage: Usage
    draft: str | None = None


class Reopened(_Event, frozen=True):
    """The user asked for a failed turn to be tried again."""

    turn: str


class Recorded(_Event, frozen=True):
    """An input that could differ next time: an answer, a test result, a side effect's state."""

    key: str
    value: Any


class Reported(_Event, frozen=True):
    """Results other than the ruling, such as `converged_at`."""

    facts: dict[str, Any]


class Noticed(_Event, frozen=True):
    notice: Message


class Resumed(_Event, frozen=True):
    at: float
    budget: float | None = None


class Stopped(_Event, frozen=True):
    at: float
    status: Status
    reasons: list[Message] = []


Event = (
    Began | Seated | Spoke | Tried | Reopened | Recorded | Reported | Noticed | Resumed | Stopped
)
