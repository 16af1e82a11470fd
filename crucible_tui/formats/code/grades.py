"""A judge's ruling as the moves use it, once `ruling` has checked it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import msgspec

from crucible_tui.core.records import Turn
from crucible_tui.core.state import from_log


class Score(msgspec.Struct):
    criterion: int
    met: bool


class Defect(msgspec.Struct):
    severity: Literal["blocking", "major", "minor"]
    at: str
    wrong: str
    correct: str


class Grade(msgspec.Struct):
    verdict: Literal["PASS", "REVISE", "REJECT"]
    scores: list[Score]
    defects: list[Defect]
    mentor_note: str
    follow_ups: list[str]


class Rank(msgspec.Struct):
    attempt: str
    scores: list[Score]
    scored: bool = True


def unmet(scores: Sequence[Score]) -> list[int]:
    return [score.criterion for score in scores if not score.met]


def grade_in(turn: Turn) -> Grade:
    return from_log(turn.ruling, Grade)


def places_in(turn: Turn) -> list[Rank]:
    return from_log((turn.ruling or {}).get("ranking"), list[Rank])
