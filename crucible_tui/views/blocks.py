"""A session as a list of simple blocks, which every view and screen then draws in its own way."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from crucible_tui.core.records import USER, Quote, Turn
from crucible_tui.core.speech import Badge, read_speech
from crucible_tui.core.state import FOLLOWUP, State
from crucible_tui.storage.locales import Strings

BADGE_GLYPHS: dict[str, str] = {
    Badge.MAINTAINED: "●",
    Badge.PARTIALLY_CONCEDED: "◐",
    Badge.SHIFTED: "◆",
}
UNSTATED_GLYPH, GAP_GLYPH = "○", "✗"


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Prose:
    """Markdown by a model."""

    text: str


@dataclass(frozen=True)
class Line:
    """Plain text. `place` is a `path:line` that it points at."""

    text: str
    lead: str = ""
    bullet: bool = False
    tone: str = ""
    place: str | None = None


@dataclass(frozen=True)
class Quotation:
    text: str
    byline: str
    verified: bool
    source: str | None = None
    hue: str = "accent"
    label: str = ""


Block = Heading | Prose | Line | Quotation


def title_of(turn: Turn, state: State, t: Strings) -> str:
    who = t.seat(turn.seat, state.seats)
    if turn.to:
        who += f" {'→' if turn.seat == USER else '×'} {t.seat(turn.to, state.seats)}"
    key = "followup" if turn.phase == FOLLOWUP else "argument" if turn.seat == USER else "speech"
    return t(f"turn.{key}", who=who, round=turn.round)


def seat_hue(seat_id: str, state: State) -> str:
    return state.seats[seat_id].persona.color if seat_id in state.seats else "accent"


def badge_glyph(turn: Turn) -> str:
    if turn.failed:
        return GAP_GLYPH
    return BADGE_GLYPHS[turn.badge] if turn.badge else UNSTATED_GLYPH if turn.owes_badge else ""


def badge_of(turn: Turn, t: Strings) -> str:
    """A glyph and a word, so that it reads without colour. Empty for an opening."""
    word = "gap" if turn.failed else turn.badge or "unstated"
    return f"{glyph} {t(f'badge.{word}')}" if (glyph := badge_glyph(turn)) else ""


def standing_of(turn: Turn, t: Strings) -> str:
    support = "" if turn.support is None else t("turn.support", support=turn.support)
    return " · ".join(filter(None, [badge_of(turn, t), support]))


def quotation(quote: Quote, state: State, t: Strings, label: str = "") -> Quotation:
    source = state.turns.get(quote.source or "") if quote.verified else None
    if source is None:
        return Quotation(quote.text, t("quote.unverified"), False, label=label)
    who = t.seat(source.seat, state.seats)
    byline = who if source.seat == USER else t("turn.speech", who=who, round=source.round)
    hue = seat_hue(source.seat, state)
    return Quotation(quote.text, t("quote.quoted", source=byline), True, source.id, hue, label)


def turn_blocks(turn: Turn, state: State, t: Strings) -> list[Block]:
    """A speech with its quotations checked, followed by whatever code has to say about it."""
    if turn.failed:
        return [Line(t.tell(turn.error) if turn.error else t("badge.gap"), tone="bad")]
    if turn.seat == USER:
        return [Prose(turn.text)]
    return [*_body(turn, state, t), *_marks(turn, t)]


def _body(turn: Turn, state: State, t: Strings) -> Iterator[Block]:
    lines = read_speech(turn.text).body.split("\n")

    def prose(start: int, end: int) -> Iterator[Prose]:
        text = "\n".join(lines[start:end])
        if text.strip("> \n"):
            yield Prose(text.strip("\n"))

    position = 0
    for quote in turn.quotes:
        yield from prose(position, quote.line)
        yield quotation(quote, state, t)
        position = quote.line + quote.lines
    yield from prose(position, len(lines))


def _marks(turn: Turn, t: Strings) -> Iterator[Line]:
    if turn.moved_without_reason:
        yield Line(t("turn.uncited"), tone="warn")
    if turn.status == "truncated":
        yield Line(t("turn.truncated"), tone="warn")
    if turn.skipped:
        yield Line(t("turn.skipped", what=", ".join(turn.skipped)), tone="warn")
    if unverified := [citation.text for citation in turn.citations if not citation.verified]:
        yield Line(t("turn.unverified", what=", ".join(unverified)), tone="warn")


def dollars(amount: float | None, t: Strings) -> str:
    if amount is None:
        return t("cost.unknown")
    if amount == 0:
        return t("cost.free")
    return "<$0.01" if amount < 0.005 else f"${amount:,.2f}"


def spending_of(state: State, t: Strings) -> str:
    usage = state.usage
    tokens = f"{usage.input_tokens + usage.output_tokens:,}"
    return t("cost.spent", count=usage.calls, tokens=tokens, cost=dollars(usage.cost_usd, t))


def legend(state: State, t: Strings) -> str:
    glyphs = {**BADGE_GLYPHS, "unstated": UNSTATED_GLYPH, "gap": GAP_GLYPH}
    used = set(map(badge_glyph, state.speeches()))
    return "  ".join(f"{g} {t(f'badge.{name}')}" for name, g in glyphs.items() if g in used)


def sections(state: State, t: Strings) -> list[tuple[str, list[Turn]]]:
    """What was said, under a title for each round."""
    grouped: dict[str, list[Turn]] = {}
    for turn in state.spoken():
        title = t("phase.followup") if turn.phase == FOLLOWUP else t("room.round", round=turn.round)
        grouped.setdefault(title, []).append(turn)
    return list(grouped.items())
