"""`loop`: a cheap executor revises until a strong judge from another family lets it pass."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from crucible_tui.core.asking import Form
from crucible_tui.core.changes import Check
from crucible_tui.core.floor import Floor
from crucible_tui.core.messages import CrucibleError, Message, say
from crucible_tui.core.prompt import Material
from crucible_tui.core.records import Brief, Persona, Seat, Turn
from crucible_tui.formats.base import Call, Role, options_of
from crucible_tui.formats.code import setup
from crucible_tui.formats.code.setup import HARD_CAP, JUDGE, Options
from crucible_tui.formats.code.spine import Attempt, Spine, is_green
from crucible_tui.formats.shared.table import numbered, speakers

Grade = dict[str, Any]
_WEIGHTS = {"minor": 1, "major": 2, "blocking": 3}
_BUILD_LINES = 40


async def run(floor: Floor) -> None:
    spine = Spine(floor)
    attempt, ruling = await _first_round(spine)
    cap, sent_back = spine.options.cap, False
    grades: list[Grade] = []
    while True:
        grades.append(grade := ruling.ruling or {})
        revisions = len(grades) - 1
        floor.report(rulings=list(grades), cap=cap)
        feedback: list[Material] | str
        verified = None
        if grade["verdict"] == "PASS":
            verified = is_green(checks := await spine.verify(attempt))
            if verified is not False:
                feedback = "pass"
            elif sent_back or revisions >= HARD_CAP:
                feedback = "build_failed"
            else:
                feedback, sent_back = _red_build(checks[-1]), True
        elif grade["verdict"] == "REJECT":
            feedback = "reject"
        elif revisions and grades[-2]["verdict"] == "REVISE" and not _better(grade, grades[-2]):
            feedback = "regression"
        elif revisions >= cap and revisions >= (cap := await _raised(floor, cap, revisions)):
            feedback = "cap"
        else:
            feedback = _defects(grade, spine.options.criteria)
        if isinstance(feedback, str):
            floor.report(final_ruling=ruling.id)
            return spine.conclude(feedback, attempt, verified)
        [attempt] = await spine.attempt(
            [attempt.seat], len(grades) + 1, attempt, feedback, template="revise"
        )
        ruling = await spine.grade(attempt)


async def _first_round(spine: Spine) -> tuple[Attempt, Turn]:
    """Where several executors try, the best-judged attempt goes on."""
    attempts = await spine.attempt(spine.executors)
    graded = [(attempt, await spine.grade(attempt, nth=n)) for n, attempt in enumerate(attempts, 1)]

    def shortfall(pair: tuple[Attempt, Turn]) -> tuple[Any, ...]:
        attempt, grade = pair[0], pair[1].ruling or {}
        verdict = ("PASS", "REVISE", "REJECT").index(grade["verdict"])
        return verdict, not attempt.patch, _unmet(grade), _weights(grade), attempt.patch.size

    best = min(graded, key=shortfall)
    if len(spine.executors) > 1:
        spine.floor.notice(say("notice.goes_on", seat=best[0].seat))
    return best


def _weights(grade: Grade) -> list[int]:
    return sorted((_WEIGHTS[defect["severity"]] for defect in grade["defects"]), reverse=True)


def _unmet(grade: Grade) -> int:
    return sum(not score["met"] for score in grade["scores"])


def _better(now: Grade, before: Grade) -> bool:
    """Fewer defects, or milder ones. Where neither round located any, fewer unmet criteria."""
    new, old = _weights(now), _weights(before)
    if not (new or old):
        return _unmet(now) < _unmet(before)
    return len(new) < len(old) or new < old


async def _raised(floor: Floor, cap: int, revisions: int) -> int:
    if revisions >= HARD_CAP:
        return cap
    form = Form(
        f"loop/cap/{revisions}",
        "cap",
        ("stop", "raise"),
        way_out="stop",
        values={"limit": str(HARD_CAP)},
    )
    return revisions + 1 if (await floor.ask(form)).choice == "raise" else cap


def _defects(grade: Grade, criteria: Sequence[str]) -> list[Material]:
    parts = {
        "The defects": "\n".join(
            f"- {d['severity']}, at {d['at']}\n  Wrong: {d['wrong']}\n  Correct: {d['correct']}"
            for d in grade["defects"]
        ),
        "The criteria that are not met": "\n".join(
            criteria[score["criterion"] - 1] for score in grade["scores"] if not score["met"]
        ),
        "The mentor's note": grade["mentor_note"],
    }
    return [Material(title, text, whole=True) for title, text in parts.items() if text]


def _red_build(check: Check) -> list[Material]:
    output = "\n".join(check.output.split("\n")[:_BUILD_LINES])
    how = "ran out of time" if check.timed_out else "failed"
    return [Material(f"The defects: the command `{check.command}` {how}", output, priority=2)]


def cast(brief: Brief, personas: Mapping[str, Persona]) -> list[Role]:
    options, persona = options_of(brief, Options), personas["executor"]
    roles = [
        Role(
            "executor" if n == 1 else f"executor.{n}",
            numbered(persona, n) if options.lanes[1:] else persona,
            lane=lane,
        )
        for n, lane in enumerate(options.lanes or [""], 1)
    ]
    return [*roles, setup.judge_of(roles, personas[JUDGE], options.judge)]


def check(brief: Brief, seats: Sequence[Seat]) -> list[Message]:
    judge = next(seat for seat in seats if seat.rules)
    for seat in speakers(seats):
        if seat.family == judge.family:
            raise CrucibleError(
                "error.same_family", executor=seat.lane, judge=judge.lane, family=judge.family
            )
    return setup.check(brief, seats)


def forecast(brief: Brief, seats: Sequence[Seat]) -> list[Call]:
    table = [seat.id for seat in speakers(seats)]
    tries = table + table[:1] * options_of(brief, Options).cap
    return [call for seat in tries for call in (setup.work_call(seat), setup.reading_call(JUDGE))]


FORMAT = setup.code_move("loop", run=run, cast=cast, forecast=forecast, check=check)
