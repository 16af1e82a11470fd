"""`forge`: every lane implements and reviews its neighbour, a judge ranks, and the user picks."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from crucible_tui.core.asking import Field, Form
from crucible_tui.core.floor import Cue, Floor
from crucible_tui.core.lane import Shape
from crucible_tui.core.messages import say
from crucible_tui.core.prompt import Material
from crucible_tui.core.records import Brief, Seat
from crucible_tui.formats.base import Call
from crucible_tui.formats.code import setup
from crucible_tui.formats.code.spine import Attempt, Spine, is_green
from crucible_tui.formats.shared.prompts import unattributed
from crucible_tui.formats.shared.table import speakers

_REVIEW_WORDS = 200
_HEADINGS = ("Correctness", "Tests", "Risk", "Call")


async def run(floor: Floor) -> None:
    spine = Spine(floor)
    if not (attempts := spine.with_changes(await spine.attempt(spine.executors))):
        return spine.conclude("reject", None)
    reviews = await _cross_review(spine, attempts) if attempts[1:] else []
    scored = await spine.rank(attempts, 2 if attempts[1:] else 1, reviews)
    ranked, places = {a.seat: a for a, _ in scored}, {a.seat: place for a, place in scored}
    floor.report(standings=list(ranked))
    seats = tuple((seat, say("seat.named", seat=seat)) for seat in ranked)
    chosen = next(iter(ranked.values()))
    for number in count(1):
        verified = is_green(await spine.verify(chosen))
        standing = {True: "green", False: "red", None: "unverified"}[verified]
        form = Form(
            f"forge/pick/{number}",
            "winner",
            ("confirm",),
            (say(f"form.winner.{standing}", seat=chosen.seat),),
            (Field("seat", say("form.winner.field"), chosen.seat, seats),),
            diffs={seat: attempt.patch.diff for seat, attempt in ranked.items()},
        )
        picked = ranked.get((await floor.ask(form)).values.get("seat", ""), chosen)
        if picked is chosen and verified is False:
            return spine.conclude("build_failed", chosen, verified)
        if picked is chosen:
            return spine.crown(chosen, places[chosen.seat], verified)
        chosen = picked


async def _cross_review(spine: Spine, attempts: list[Attempt]) -> list[Material]:
    floor = spine.floor
    nexts = dict(zip((a.seat for a in attempts), [*attempts[1:], attempts[0]], strict=True))
    cues = [
        Cue(
            "critique",
            2,
            seat,
            spine.prompt("critique", floor.seats[seat], spine.diff_of(other)),
            _REVIEW_WORDS,
            Shape(headings=_HEADINGS),
            to=other.seat,
        )
        for seat, other in nexts.items()
    ]
    return [
        Material(
            f"A rival's review of attempt {spine.letter_of(turn.to or '')}",
            unattributed(floor, turn.text),
        )
        for turn in await floor.all_speak(cues)
        if not turn.failed
    ]


def forecast(brief: Brief, seats: Sequence[Seat]) -> list[Call]:
    table = [seat.id for seat in speakers(seats)]
    ranking = setup.reading_call(setup.JUDGE, len(table))
    return [*map(setup.work_call, table), *map(setup.reading_call, table), ranking]


FORMAT = setup.code_move("forge", run=run, cast=setup.cast_attempts, forecast=forecast)
