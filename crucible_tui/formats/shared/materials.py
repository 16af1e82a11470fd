"""What seats are given to read: the user's files, the question, and what has been said."""

from __future__ import annotations

from collections.abc import Iterable

from crucible_tui.core.floor import Floor
from crucible_tui.core.prompt import Material
from crucible_tui.core.records import USER, Brief, Seat, Turn, in_language
from crucible_tui.formats.shared.anonymity import without_vendors

_USER_NAMES = ("you", "the user", "사용자", "질문자")


def name_of(seat: Seat, language: str) -> str:
    return in_language(seat.persona.name, language)


def context_files(brief: Brief) -> list[Material]:
    return [
        Material(f"Context file: {file.name}", file.text, priority=0, file=file)
        for file in brief.context
        if file.text and file.text.strip()
    ]


def background(floor: Floor, question: str) -> list[Material]:
    return [*context_files(floor.brief), Material("The question", question, priority=3)]


def unattributed(floor: Floor, text: str) -> str:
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
