"""What the user asks for, before anything is looked up."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct, field
from msgspec.structs import replace

if TYPE_CHECKING:
    from crucible_tui.formats.phrases import Start
    from crucible_tui.service.installation import Installation


class SessionRequest(Struct, frozen=True):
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
    allow_commands: bool = False
    apply: bool = False

    @property
    def has_subject(self) -> bool:
        return bool(self.question or self.options.get("conversation") or self.format == "review")

    def with_options(self, **options: Any) -> SessionRequest:
        return replace(self, options=self.options | options)

    def with_defaults(self, **options: Any) -> SessionRequest:
        return replace(self, options=options | self.options)

    def started_by(self, start: Start) -> SessionRequest:
        """This order with a phrase's question and mode. What was asked for outright wins."""
        implied: dict[str, Any] = {"mode": start.mode} if start.mode else {}
        lanes = {slot: value for slot, value in start.slots.items() if slot != "persona"}
        if "persona" in start.slots:
            implied["personas"] = [start.slots["persona"]]
        request = replace(self, question=start.question, seats=lanes | self.seats)
        return request.with_defaults(**implied)


def read_phrase(installation: Installation, text: str) -> Start:
    from crucible_tui.formats.phrases import read_start

    def fits(slot: str, value: str) -> bool:
        from crucible_tui.core.names import is_name

        if slot == "persona":
            return is_name(value, installation.personas("council"))
        return " " not in value.strip()  # A lane, which may not have been discovered yet.

    return read_start(
        text, [installation.locales[code].table for code in installation.locales.codes], fits
    )
