"""Builds prompts from templates and from what has been said."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crucible_tui.core.floor import Floor
from crucible_tui.core.prompt import Material, Prompt
from crucible_tui.core.records import USER, Seat, Turn, in_language

if TYPE_CHECKING:
    from jinja2 import Environment

_USER_NAMES = ("you", "the user", "사용자", "질문자")


@cache
def _templates() -> Environment:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    return Environment(
        loader=FileSystemLoader(Path(__file__).parent.parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def name_of(seat: Seat, language: str) -> str:
    return in_language(seat.persona.name, language)


def prompt(
    floor: Floor,
    template: str,
    seat: Seat,
    materials: Iterable[Material],
    system: str = "shared/system",
    **values: Any,
) -> Prompt:
    """Outside text belongs in `materials`, which are fenced. `values` are only ever our own."""
    brief = floor.brief
    values |= {
        "language": brief.language_name,
        "english": brief.language == "en",
        "persona": seat.persona,
        "name": name_of(seat, brief.language),
        "small": seat.small,
    }
    system, task = (
        _templates().get_template(f"{name}.j2").render(values).strip()
        for name in (system, template)
    )
    return Prompt(system, tuple(materials), task)


def background(floor: Floor, question: str) -> list[Material]:
    """The context files, then the question."""
    files = [
        Material(f"Context file: {document.name}", document.text, priority=0)
        for document in floor.brief.context
        if document.text and document.text.strip()
    ]
    return [*files, Material("The question", question, priority=3)]


def unattributed(floor: Floor, text: str) -> str:
    from crucible_tui.formats.shared.anonymity import without_vendors

    return without_vendors(text, floor.seats.values(), floor.brief.question)


def said(floor: Floor, turn: Turn) -> Material:
    """A turn under its speaker's name, as something that can be quoted."""
    if turn.seat == USER:
        audience = name_of(floor.seats[turn.to], floor.brief.language) if turn.to else "everyone"
        title = f"The user (seat: user) to {audience}, after round {turn.round}"
        return Material(title, turn.text, turn.id, USER, _USER_NAMES, priority=2)
    seat = floor.seats[turn.seat]
    title = f"{name_of(seat, floor.brief.language)} (seat: {seat.id}), round {turn.round}"
    text = unattributed(floor, turn.text) if seat.persona.anonymous else turn.text
    return Material(title, text, turn.id, seat.id, seat.persona.names)


def all_said(floor: Floor, turns: Iterable[Turn]) -> list[Material]:
    return [said(floor, turn) for turn in turns if not turn.failed]
