"""A ruling as blocks. It goes by the shape of the JSON, so a new format needs no code here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from crucible_tui.core.records import Quote, Turn
from crucible_tui.core.state import State
from crucible_tui.storage.locales import Strings
from crucible_tui.views.blocks import Block, Heading, Line, Prose, Quotation, quotation

_LEADING = ("reasoning", "rationale")
_NOT_SECTIONS = ("verdict", "thin", *_LEADING)
_ORDER = ("evidence", "counter_argument", "preconditions", "minority")
_TONES = {
    **dict.fromkeys(("RECOMMEND", "PROCEED", "SHIP", "PASS"), "green"),
    **dict.fromkeys(("REJECT", "KILL", "BLOCK"), "red"),
    **dict.fromkeys(("CONDITIONAL", "REFRAME", "REVISE"), "amber"),
    **dict.fromkeys(("UNCERTAIN", "SHELVE"), "violet"),
}


def hue_of(verdict: str | None) -> str:
    return _TONES.get(verdict or "", "cyan")


def headline(state: State, t: Strings, turn: Turn | None = None) -> str:
    """The verdict in a word. One that is a whole answer is given as the first paragraph."""
    turn = turn or state.ruling
    if turn is None or turn.ruling is None:
        return t("verdict.missing")
    verdict = str(turn.ruling.get("verdict"))
    return t.name_of("verdict", verdict) if verdict in _TONES else t("verdict.answer")


def lead_blocks(turn: Turn, state: State, t: Strings) -> list[Block]:
    """The reasoning, and the faults that the ruling stands with."""
    ruling = turn.ruling or {}
    answer = [] if str(ruling.get("verdict")) in _TONES else ["verdict"]
    blocks: list[Block] = [Prose(str(ruling[k])) for k in (*answer, *_LEADING) if ruling.get(k)]
    return blocks + [Line(t.tell(mark, state.seats), tone="warn") for mark in turn.faults]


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
    return Line(" ".join(str(part) for part in item.values() if part), bullet=True)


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
    shown = ("notice.either_or", "notice.shortened", "notice.unread")
    lines += [Line(t.tell(n, state.seats), tone="muted") for n in state.notices if n.key in shown]
    check = state.facts.get("double_check")
    if isinstance(check, dict) and check.get("round") == state.last_round:
        first, second = (
            t.name_of("verdict", str(v)) for v in (state.verdict, check.get("verdict"))
        )
        words = t(f"notice.{check.get('result')}", first=first, verdict=second)
        lines.append(Line(words, tone="muted" if check.get("result") == "held" else "warn"))
    if models := state.distinct_models():
        lines.append(Line(t("caveat.models", count=models), tone="muted"))
    if state.began.label:
        lines.append(Line(state.began.label, tone="muted"))
    return lines


def verdict_blocks(state: State, t: Strings) -> list[Block]:
    """All that follows the headline; with no ruling, why there is none."""
    if (turn := state.ruling) is None:
        return [Line(t.tell(reason, state.seats), tone="bad") for reason in state.reasons]
    return [*lead_blocks(turn, state, t), *caveats(state, t), *detail_blocks(turn, state, t)]


def histories(state: State) -> dict[str, list[Turn]]:
    """Each speaker's speeches. Badge histories come from the record, never from a model."""
    found: dict[str, list[Turn]] = {seat.id: [] for seat in state.speakers}
    for turn in state.speeches():
        found.setdefault(turn.seat, []).append(turn)
    return {seat: turns for seat, turns in found.items() if turns}
