"""A ruling as blocks. It goes by the shape of the JSON, so a new format needs no code here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from crucible_tui.core.messages import Message
from crucible_tui.core.records import Quote, Turn
from crucible_tui.core.state import State
from crucible_tui.core.targets import Target
from crucible_tui.core.text import one_line
from crucible_tui.storage.locales import Strings
from crucible_tui.views.blocks import (
    Block,
    Code,
    Heading,
    Line,
    Prose,
    Quotation,
    quotation,
    seat_hue,
    title_of,
    turn_blocks,
)
from crucible_tui.views.grading import GRADING, grading_blocks, outcome_blocks

_LEADING = ("reasoning", "rationale")
_NOT_SECTIONS = ("verdict", "thin", "judged", *_LEADING)
_ORDER = ("evidence", "counter_argument", "preconditions", "minority")
_WARNINGS = (
    "one_family_left",
    "duel_off",
    "no_change",
    "tool_limit",
    "unanswered",
    "unread",
    "winner_unmet",
)
_REMARKS = ("either_or", "shortened", "restated", "bench", "left_out", "refused", "goes_on")
_TONES = {
    **dict.fromkeys(("RECOMMEND", "PROCEED", "SHIP", "pass"), "green"),
    **dict.fromkeys(("REJECT", "KILL", "BLOCK", "reject", "build_failed", "regression"), "red"),
    **dict.fromkeys(("CONDITIONAL", "REFRAME", "REVISE", "cap", "unverified"), "amber"),
    **dict.fromkeys(("UNCERTAIN", "SHELVE", "no_verdict"), "violet"),
    # Not green: it is the judge's opinion until verify agrees.
    "PASS": "cyan",
}


def hue_of(verdict: str | None) -> str:
    return _TONES.get(verdict or "", "cyan")


def headline(state: State, t: Strings, turn: Turn | None = None) -> str:
    """The verdict in a word. One that is a whole answer is given as the first paragraph."""
    if turn is None and (state.facts.get("stop") or state.result == "unverified"):
        ranked = state.facts.get("winner") and "standings" in state.facts
        return t("stop.winner") if ranked else t.name_of("stop", str(state.result))
    turn = turn or state.ruling
    if turn is None or turn.ruling is None:
        return t("stop.no_verdict" if state.writes_code else "verdict.missing")
    if "ranking" in turn.ruling:
        return t("ruling.ranking")
    verdict = str(turn.ruling.get("verdict"))
    return t.name_of("verdict", verdict) if verdict in _TONES else t("verdict.answer")


def lead_blocks(turn: Turn, state: State, t: Strings) -> list[Block]:
    """The reasoning, and the faults that the ruling stands with."""
    ruling = turn.ruling or {}
    answer = [] if str(ruling.get("verdict")) in _TONES else ["verdict"]
    blocks: list[Block] = [Prose(str(ruling[k])) for k in (*answer, *_LEADING) if ruling.get(k)]
    return blocks + [Line(t.render(mark, state.seats), tone="warn") for mark in turn.faults]


def detail_blocks(
    turn: Turn, state: State, t: Strings, *, only: Sequence[str] = (), without: Sequence[str] = ()
) -> list[Block]:
    def wanted(key: str) -> bool:
        section = "prediction" if key == "review_in_days" else key
        return section not in without and (not only or section in only)

    ruling = {key: value for key, value in (turn.ruling or {}).items() if wanted(key)}
    blocks: list[Block] = []
    for key in dict.fromkeys([*(_ORDER if "evidence" in ruling else ()), *ruling]):
        value = ruling.get(key)
        if key == "review_in_days" and value:
            blocks.append(Line(t("ruling.review_in_days", days=value), tone="muted"))
        elif key in GRADING and state.writes_code:
            blocks += grading_blocks(key, turn, state, t)
        elif key not in _NOT_SECTIONS and (body := list(_section(value, state, t))):
            blocks += [Heading(t.name_of("ruling", key)), *body]
    return blocks


def _section(value: Any, state: State, t: Strings) -> Iterator[Block]:
    if isinstance(value, list):
        yield from (_item(item, state, t) for item in value)
    elif isinstance(value, dict) and "quote" in value:
        yield _item(value, state, t)
    elif isinstance(value, dict):
        for key, words in value.items():
            if words:
                yield Line(str(words), t.name_of("ruling", key), bullet=True)
    elif value:
        yield Prose(str(value))


def _item(item: Any, state: State, t: Strings) -> Quotation | Line:
    if not isinstance(item, dict):
        return Line(str(item), bullet=True)
    if "quote" in item:
        quote = Quote(str(item["quote"]), item.get("verified") is True, str(item.get("source")))
        return quotation(quote, state, t, str(item.get("label", "")))
    if "id" in item:
        at = str(item.get("at") or "")
        found = item.get("verified") is True
        words = f"{item.get('text')}" + (f" ({t('turn.not_found')})" if at and not found else "")
        return Line(words, f"{item['id']} {at}".strip(), bullet=True, place=at if found else None)
    if isinstance(seats := item.get("seats"), list):
        names = ", ".join(t.seat(str(seat), state.seats) for seat in seats)
        return Line(f"{item.get('text')} — {names}", bullet=True)
    return Line(" ".join(str(part) for part in item.values() if part), bullet=True)


def record_blocks(state: State, t: Strings) -> list[Block]:
    """What belongs beside the ruling and comes from the record, not from the ruling seat."""
    blocks: list[Block] = []
    if objections := state.fact("objections", list[dict[str, str]]):
        target = state.option("target", Target) or Target("file", "")
        blocks.append(Heading(t("ruling.objections")))
        for item in objections:
            text, status = item.get("text", ""), item.get("status", "")
            place = next((at for at, found in target.places(text) if found), None)
            lead = f"{item.get('id')} · {t.name_of('objection', status)}"
            stands = status in ("raised", "sharpened")
            blocks.append(Line(one_line(text, 240), lead, True, "" if stands else "muted", place))
    if "letters" in state.facts:
        blocks.append(Heading(t("ruling.first_answers")))
        for turn in state.speeches():
            if turn.round == 1:
                who, hue = t.seat(turn.seat, state.seats), seat_hue(turn.seat, state)
                blocks += [Line("", who, tone=hue), *turn_blocks(turn, state, t)]
    return blocks


def caveats(state: State, t: Strings) -> list[Line]:
    """What the reader should know before trusting the verdict."""
    lines = []
    absent: dict[str, list[str]] = {}
    for gap in state.gaps():
        absent.setdefault(t.seat(gap.seat, state.seats), []).append(str(gap.round))
    for who, rounds in absent.items():
        lines.append(Line(t("caveat.absent", who=who, rounds=", ".join(rounds)), tone="warn"))
    if any(seat.small for seat in state.table):
        lines.append(Line(t("caveat.small"), tone="warn"))
    for keys, tone in ((_WARNINGS, "warn"), (_REMARKS, "muted")):
        told = (n for n in state.notices if n.key.removeprefix("notice.") in keys)
        lines += [Line(t.render(notice, state.seats), tone=tone) for notice in told]
    if skipping := [turn.seat for turn in state.speeches() if turn.skipped]:
        lines.append(
            Line(t.render(Message.of("caveat.skipped", seats=skipping), state.seats), tone="warn")
        )
    check = state.facts.get("double_check")
    if isinstance(check, dict) and check.get("round") == state.last_round:
        first, second = (
            t.name_of("verdict", str(v)) for v in (state.verdict, check.get("verdict"))
        )
        words = t(f"notice.{check.get('result')}", first=first, verdict=second)
        lines.append(Line(words, tone="muted" if check.get("result") == "held" else "warn"))
    if (models := state.distinct_models()) and not state.writes_code:
        lines.append(Line(t("caveat.models", count=models), tone="muted"))
    if state.began.label:
        lines.append(Line(state.began.label, tone="muted"))
    return lines


def verdict_blocks(state: State, t: Strings) -> list[Block]:
    """All that follows the headline; with no ruling, why there is none."""
    outcome = outcome_blocks(state, t)
    if (turn := state.ruling) is None:
        return [*outcome, *(Line(t.render(r, state.seats), tone="bad") for r in state.reasons)]
    ruling = [*lead_blocks(turn, state, t), *caveats(state, t), *detail_blocks(turn, state, t)]
    diff = state.patch_of(state.facts.get("change")).diff
    change: list[Block] = [Heading(t("code.diff")), Code(diff.rstrip("\n"), "diff")] if diff else []
    return [*outcome, *ruling, *record_blocks(state, t), *earlier_grades(state, t), *change]


def earlier_grades(state: State, t: Strings) -> list[Block]:
    """Each other round's defects and note, in a code move."""
    blocks: list[Block] = []
    for turn in state.in_order() if state.writes_code else ():
        if turn.kind == "ruling" and turn.ruling and turn is not state.ruling:
            judged = state.turns.get(str(turn.ruling.get("judged")), turn)
            blocks.append(Heading(f"{title_of(judged, state, t)}: {headline(state, t, turn)}"))
            details = detail_blocks(turn, state, t, only=("defects", "mentor_note"))
            blocks += [block for block in details if not isinstance(block, Heading)]
    return blocks


def histories(state: State) -> dict[str, list[Turn]]:
    """Each speaker's speeches. Badge histories come from the record, never from a model."""
    found: dict[str, list[Turn]] = {seat.id: [] for seat in state.speakers}
    for turn in state.speeches():
        found.setdefault(turn.seat, []).append(turn)
    return {seat: turns for seat, turns in found.items() if turns}
