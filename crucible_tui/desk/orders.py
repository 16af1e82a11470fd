"""What the user asks for, before anything is looked up."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crucible_tui.desk.desk import Desk
    from crucible_tui.formats.starts import Start


@dataclass(frozen=True)
class Order:
    format: str = "debate"
    question: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    model: str | None = None
    seats: dict[str, str] = field(default_factory=dict)
    context: tuple[Path, ...] = ()
    no_context: bool = False
    language: str | None = None
    rounds: int | None = None
    arguments: tuple[str, ...] = ()
    budget: float | None = None
    parallel: int | None = None
    transcript: bool = False
    log: bool = False

    @property
    def has_subject(self) -> bool:
        return bool(self.question or self.options.get("conversation"))

    def with_defaults(self, **options: Any) -> Order:
        return replace(self, options=options | self.options)

    def started_by(self, start: Start) -> Order:
        """This order with a phrase's question and mode. What was asked for outright wins."""
        implied = ({"mode": start.mode} if start.mode else {}) | start.slots
        return replace(self, question=start.question).with_defaults(**implied)


def read_phrase(desk: Desk, text: str) -> Start:
    from crucible_tui.formats.starts import read_start

    return read_start(text, [desk.locales[code].table for code in desk.locales.codes])
