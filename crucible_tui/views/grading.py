"""What only the code moves have: scores, defects, a ranking, and how the run ended."""

from __future__ import annotations

from typing import Any

from crucible_tui.core.records import Turn
from crucible_tui.core.state import State
from crucible_tui.storage.locales import Strings
from crucible_tui.views.blocks import Block, Code, Heading, Line, change_line, check_line
from crucible_tui.views.columns import aligned

GRADING = ("scores", "defects", "ranking")
_OUTPUT_LINES = 40


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def grading_blocks(key: str, turn: Turn, state: State, t: Strings) -> list[Block]:
    ruling = turn.ruling or {}
    items, body = _objects(ruling.get(key)), list[Block]()
    criteria = dict(enumerate(state.option("criteria", list[str]) or [], 1))
    if key == "scores":
        met = {str(item.get("criterion")): item.get("met") is True for item in items}
        tones = {True: "good", False: "bad", None: "muted"}
        body += [Line(text, tone=tones[met.get(str(n))]) for n, text in criteria.items()]
    elif key == "defects":
        for item in items:
            at, severity = str(item.get("at")), t.name_of("severity", str(item.get("severity")))
            words = " → ".join(str(item[part]) for part in ("wrong", "correct") if item.get(part))
            body.append(
                Line(words, f"{at} · {severity}", True, place=at, within=str(ruling.get("judged")))
            )
    else:
        body += _score_table(items, list(criteria), state, t)
        body += [Line(f"{number}. {text}", tone="muted") for number, text in criteria.items()]
    return [Heading(t(f"ruling.{key}")), *body] if body else []


def _score_table(
    places: list[dict[str, Any]], numbers: list[int], state: State, t: Strings
) -> list[Block]:
    by_seat = {str(place.get("seat")): place for place in places}
    rows = [["", "", *map(str, numbers), t("code.lines"), t("code.verify")]]
    reasons: list[Block] = []
    for seat in state.fact("standings", list[str]) or by_seat:
        place, name = by_seat.get(seat, {}), t.seat(seat, state.seats)
        work = next((turn.id for turn in state.speeches() if turn.seat == seat), "")
        met = {
            str(s.get("criterion")): "✓" if s.get("met") is True else "✗"
            for s in _objects(place.get("scores"))
        }
        checks = state.checks_of(work)
        build = "–" if not checks else "✓" if all(check.passed for check in checks) else "✗"
        star = "★" if seat == state.facts.get("winner") else ""
        marks = (met.get(str(number), "–") for number in numbers)
        rows.append(
            [star, f"{place.get('attempt', '')} {name}", *marks, str(place.get("size", "")), build]
        )
        # The line stays without a reason, since it is the way to the attempt's diff.
        reasons.append(Line(str(place.get("reason") or "–"), name, True, place="", within=work))
    return [Code(aligned(rows)), *reasons]


def readout(state: State, t: Strings, round_number: int) -> str:
    """Where a loop stands against its cap."""
    cap = state.fact("cap", int) or state.option("cap", int)
    if state.brief.format != "loop" or cap is None:
        return ""
    return t("code.readout", round=round_number, used=max(round_number - 1, 0), cap=cap)


def outcome_blocks(state: State, t: Strings) -> list[Block]:
    if not (stop := state.facts.get("stop")):
        unsettled = state.writes_code and state.verdict == "PASS"
        return [Line(t("ending.unsettled"), tone="warn")] if unsettled else []
    winner, change = state.fact("winner", str), state.fact("change", str)
    blocks: list[Block] = [Line(t.name_of("ending", str(state.result)))]
    if winner and "standings" in state.facts:
        ending = "ending.winner" if state.result == "pass" else "ending.unverified_winner"
        blocks = [Line(t(ending, who=t.seat(winner, state.seats)))]
    if words := readout(state, t, state.last_round):
        blocks.append(Line(words, tone="muted"))
    if change:
        blocks.append(change_line(change, state, t))
    if delivered := state.facts.get("delivered"):
        words = t("code.applied") if delivered is True else t("code.committed", branch=delivered)
        blocks.append(Line(words, tone="good"))
    tried = [change] if change else [turn.id for turn in state.speeches() if stop == "build_failed"]
    for check in (check for turn_id in tried for check in state.checks_of(turn_id)):
        blocks.append(check_line(check, t))
        if not check.passed and check.output.strip():
            blocks.append(Code("\n".join(check.output.rstrip().split("\n")[:_OUTPUT_LINES])))
    return blocks
