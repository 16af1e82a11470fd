"""Turns an order into a plan: every input read and checked, and nothing spent."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from crucible_tui.core import limits
from crucible_tui.core.lane import LaneInfo
from crucible_tui.core.messages import CrucibleError, Message, say
from crucible_tui.core.names import split_address
from crucible_tui.core.records import Brief, Document, Seat
from crucible_tui.core.text import estimate_tokens
from crucible_tui.desk.desk import Desk
from crucible_tui.desk.orders import Order
from crucible_tui.desk.preparing import prepared
from crucible_tui.desk.seating import assign_lanes
from crucible_tui.engine.fitting import expected_tokens
from crucible_tui.formats import folder_of, format_named
from crucible_tui.formats.base import Call
from crucible_tui.lanes.pool import EMBEDDED
from crucible_tui.storage import context

_INSTRUCTION_TOKENS = 750
_ROOM_AROUND_A_TARGET = 3500


class Plan(Struct, frozen=True):
    """`cost_usd` is an estimate, or None if any lane's price is unknown."""

    brief: Brief
    seats: list[Seat]
    calls: int
    cost_usd: float | None
    known_cost_usd: float
    remarks: list[Message]
    always_confirms: bool = False

    @property
    def lanes(self) -> list[str]:
        return list(dict.fromkeys(seat.lane for seat in self.seats))


def context_folders(desk: Desk) -> list[Path]:
    return context.context_folders(desk.paths, desk.setting("claude_context") is True)


def claude_files_to_ask_about(desk: Desk, order: Order) -> list[Path]:
    reads = format_named(order.format).reads_standing_context and not order.no_context
    undecided = desk.setting("claude_context") is None
    return context.standing_files([context.claude_folder()]) if reads and undecided else []


def _documents(desk: Desk, order: Order) -> list[Document]:
    standing = format_named(order.format).reads_standing_context and not order.no_context
    found = context.standing_files(context_folders(desk)) if standing else []
    return context.load_documents([*found, *order.context])


def check_rounds(rounds: int | None, last_argument: int) -> None:
    if max(rounds or 0, last_argument + 1) > limits.ROUNDS:
        raise CrucibleError("error.too_many_rounds", limit=limits.ROUNDS)
    if rounds is not None and last_argument >= rounds:
        raise CrucibleError("error.arguments_need_rounds", rounds=last_argument + 1)


def _named(desk: Desk, order: Order) -> set[str]:
    tiers = (desk.setting(f"tiers.{tier}") for tier in ("fast", "mid", "strong"))
    chosen = [order.model, *order.seats.values(), *desk.config.seats.values(), *tiers]
    return {*desk.lanes.names, *(str(name).strip().lower() for name in chosen if name)}


def make_plan(desk: Desk, order: Order) -> Plan:
    chosen = format_named(order.format)
    limits.check_length(order.question)
    order = prepared(desk, order)
    check_rounds(order.rounds, len(order.arguments))
    subject = order.question or str(order.options.get("conversation", ""))
    language = order.language or desk.locales.of_text(subject[-4000:], desk.strings.language)
    brief = Brief(
        order.format,
        order.question,
        language,
        desk.locales[language]("language.for_models"),
        seed=random.getrandbits(31),
        options=order.options,
        context=_documents(desk, order),
        rounds=order.rounds,
        arguments=dict(enumerate(order.arguments, 1)),
        budget=order.budget,
        parallel=order.parallel,
        transcript=order.transcript,
        log=order.log,
        allow_commands=order.allow_commands,
        apply=order.apply,
    )
    seats = assign_lanes(desk, order, chosen.cast(brief, desk.personas(folder_of(order.format))))
    if order.options.get("fail_on") and EMBEDDED in {seat.lane for seat in seats} - _named(
        desk, order
    ):
        raise CrucibleError("error.gate_embedded")
    fell_back = not desk.lanes.names and not order.model and seats[0].lane == EMBEDDED
    return plan_for(desk, brief, seats, remarks=[say("notice.embedded")] if fell_back else [])


def plan_for(
    desk: Desk, brief: Brief, seats: list[Seat], *, done: int = 0, remarks: Iterable[Message] = ()
) -> Plan:
    """Check the seats and price the calls, less those that are `done` already."""
    chosen = format_named(brief.format)
    for argument in brief.arguments.values():
        if not split_address(limits.check_length(argument), seats)[1]:
            raise CrucibleError("error.empty_argument")
    remarks = [*remarks, *chosen.check(brief, seats)]
    whole = chosen.must_fit(brief)
    for lane in (desk.lanes.info(seat.lane) for seat in seats) if whole else ():
        window = lane.context_window
        if window and whole + min(_ROOM_AROUND_A_TARGET, window // 2) > window:
            sizes = {"tokens": f"{whole:,}", "window": f"{window:,}"}
            raise CrucibleError("error.target_too_big", lane=lane.name, **sizes)
    calls = [Call(c.seat, c.reads + whole // 2, c.writes) for c in chosen.forecast(brief, seats)]
    plan = priced(desk, brief, seats, calls[done:], remarks)
    return replace(plan, always_confirms=chosen.always_confirms)


def priced(
    desk: Desk, brief: Brief, seats: list[Seat], calls: Sequence[Call], remarks: list[Message]
) -> Plan:
    lanes = {seat.id: desk.lanes.info(seat.lane) for seat in seats}
    for lane in {info.name: info for info in lanes.values()}.values():
        desk.lanes.check(lane.name)
        if brief.budget is not None and lane.price is None:
            remarks.append(say("notice.budget_blind", lane=lane.name))
    costs = _costs(brief, calls, lanes)
    known = sum(cost for cost in costs if cost is not None)
    total = None if None in costs else known
    return Plan(brief, seats, len(calls), total, known, remarks)


def _costs(brief: Brief, calls: Sequence[Call], lanes: dict[str, LaneInfo]) -> list[float | None]:
    texts = [brief.question, *brief.arguments.values(), *(d.text or "" for d in brief.context)]
    shared = _INSTRUCTION_TOKENS + sum(map(estimate_tokens, texts))

    def cost(call: Call) -> float | None:
        lane = lanes[call.seat]
        reads = shared + expected_tokens(call.reads, brief.language)
        reads = min(reads, lane.context_window or reads)
        writes = expected_tokens(call.writes, brief.language)
        return lane.price.of(reads, writes) if lane.price else None

    return [cost(call) for call in calls]
