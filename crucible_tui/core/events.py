"""The events of a session log. A session is this list and nothing else."""

from __future__ import annotations

from typing import Any, ClassVar

from msgspec import Struct

from crucible_tui.core.messages import Message
from crucible_tui.core.questions import Answer
from crucible_tui.core.records import Brief, ContextFile, Seat, Status, Turn, Usage

LOG_VERSION = 2


class _Event(Struct, frozen=True, omit_defaults=True, tag_field="event", tag=str.lower):
    # A private event tells of this machine or of the user's other sessions. No export or fork
    # holds one.
    private: ClassVar[bool] = False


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
    """An input that could differ next time: an answer to a form, a patch, a test result."""

    key: str
    value: Any


class LocalRecord(Recorded, frozen=True):
    """What was done to this machine's files, or what an executor read there."""

    private = True


class LookedUp(_Event, frozen=True):
    """Passages that a seat was shown. No export holds them, but a fork does.

    If a `seat` asked for them, this is what it `sought`, and the `outcome` as it was told.
    """

    private = True
    key: str
    passages: list[ContextFile]
    seat: str = ""
    sought: str = ""
    outcome: str = ""


class Reattached(_Event, frozen=True):
    """The user added or removed files between rounds. These are the context from here on."""

    private = True
    context: list[ContextFile]


class Moved(_Event, frozen=True):
    """The user's choice after a round, or after the ruling on it: go on, or rule."""

    round: int
    answer: Answer
    after_ruling: bool = False


class Reported(_Event, frozen=True):
    """Results other than the ruling, such as `converged_at`."""

    facts: dict[str, Any]


class LocalFacts(Reported, frozen=True):
    """Where a session's results went on this machine, such as its transcript's path."""

    private = True


class Noticed(_Event, frozen=True):
    """Something that the user is told."""

    notice: Message


class LocalNotice(Noticed, frozen=True):
    """A notice that names the user's other sessions, or their folders."""

    private = True


class Warned(Noticed, frozen=True):
    """A notice that a model read less than it was meant to. It goes with the turn into a fork."""


class Resumed(_Event, frozen=True):
    at: float
    budget: float | None = None


class Stopped(_Event, frozen=True):
    at: float
    status: Status
    reasons: list[Message] = []


Event = (
    Began | Seated | Spoke | Tried | Reopened | Recorded | LocalRecord | LookedUp | Reattached
    | Moved | Reported | LocalFacts | Noticed | LocalNotice | Warned | Resumed | Stopped
)  # fmt: skip
