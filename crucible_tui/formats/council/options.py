"""A council's options."""

from __future__ import annotations

from typing import Annotated, Literal, get_args

from pydantic import BaseModel

from crucible_tui.formats.options import Flag, FormatOptions, Private

Mode = Literal["decision", "quick", "pm", "solo", "existential"]
MODES: tuple[Mode, ...] = get_args(Mode)
FULL_MODES = ("decision", "existential")
_SHORTCUTS = {
    "solo": "One opinion, and no verdict.",
    "quick": "Five short opinions and a one-line verdict.",
    "pm": "Four opinions, a verdict and a next action.",
    "existential": "All 17, with duels.",
}


class PastRuling(BaseModel, defer_build=True):
    """An earlier ruling. `source` is its session's id, or the name of the log that holds it."""

    source: str
    date: str
    days_ago: int
    question: str
    verdict: str
    reasoning: str = ""


class Past(BaseModel, defer_build=True):
    """The user's earlier rulings, as they stood when the session began."""

    rulings: list[PastRuling] = []
    similar: list[PastRuling] = []
    existential_days_ago: list[int] = []


class CouncilOptions(FormatOptions):
    mode: Annotated[Mode, Flag("Default: decision.", shortcuts=_SHORTCUTS)] = "decision"
    personas: Annotated[
        list[str], Flag("The one speaker of --solo, or an extra member.", "persona", "NAME")
    ] = []
    bench: Annotated[
        str | None,
        Flag("Who joins: personal, strategic, idea, launch or regulated.", metavar="NAME"),
    ] = None
    action: Annotated[str, Flag("What you will do within 14 days.")] = ""
    new: Annotated[str, Flag("What is new since you last thought about it.")] = ""
    past: Annotated[Past | None, Private] = None
