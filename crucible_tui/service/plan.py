"""Turns an order into a plan: every input read and checked, and nothing spent."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from crucible_tui.core import limits
from crucible_tui.core.lane import LaneInfo
from crucible_tui.core.messages import CrucibleError, Message
from crucible_tui.core.names import split_address
from crucible_tui.core.records import Brief, ContextFile, Seat
from crucible_tui.core.text import estimate_tokens
from crucible_tui.engine.context_window import expected_tokens
from crucible_tui.formats import folder_of, format_named
from crucible_tui.formats.base import ExpectedCall
from crucible_tui.lanes.pool import EMBEDDED
from crucible_tui.service.installation import Installation
from crucible_tui.service.preparing import prepared
from crucible_tui.service.request import SessionRequest
from crucible_tui.service.seats import assign_lanes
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


def context_folders(installation: Installation) -> list[Path]:
    return context.context_folders(
        installation.paths, installation.setting("claude_context") is True
    )


def claude_files_to_ask_about(installation: Installation, request: SessionRequest) -> list[Path]:
    reads = format_named(request.format).reads_standing_context and not request.no_context
    undecided = installation.setting("claude_context") is None
    return context.standing_files([context.claude_folder()]) if reads and undecided else []


def _documents(installation: Installation, request: SessionRequest) -> list[ContextFile]:
    standing = format_named(request.format).reads_standing_context and not request.no_context
    found = context.standing_files(context_folders(installation)) if standing else []
    return context.load_documents([*found, *request.context])


def check_rounds(rounds: int | None, last_argument: int) -> None:
    if max(rounds or 0, last_argument + 1) > limits.ROUNDS:
        raise CrucibleError("error.too_many_rounds", limit=limits.ROUNDS)
    if rounds is not None and last_argument >= rounds:
        raise CrucibleError("error.arguments_need_rounds", rounds=last_argument + 1)


def _named(installation: Installation, request: SessionRequest) -> set[str]:
    tiers = (installation.setting(f"tiers.{tier}") for tier in ("fast", "mid", "strong"))
    chosen = [request.model, *request.seats.values(), *installation.config.seats.values(), *tiers]
    return {*installation.lanes.names, *(str(name).strip().lower() for name in chosen if name)}


def make_plan(installation: Installation, request: SessionRequest) -> Plan:
    chosen = format_named(request.format)
    limits.check_length(request.question)
    request = prepared(installation, request)
    check_rounds(request.rounds, len(request.arguments))
    subject = request.question or str(request.options.get("conversation", ""))
    language = request.language or installation.locales.of_text(
        subject[-4000:], installation.strings.language
    )
    brief = Brief(
        request.format,
        request.question,
        language,
        installation.locales[language]("language.for_models"),
        seed=random.getrandbits(31),
        options=request.options,
        context=_documents(installation, request),
        rounds=request.rounds,
        arguments=dict(enumerate(request.arguments, 1)),
        budget=request.budget,
        parallel=request.parallel,
        transcript=request.transcript,
        log=request.log,
        allow_commands=request.allow_commands,
        apply=request.apply,
    )
    seats = assign_lanes(
        installation, request, chosen.cast(brief, installation.personas(folder_of(request.format)))
    )
    if request.options.get("fail_on") and EMBEDDED in {seat.lane for seat in seats} - _named(
        installation, request
    ):
        raise CrucibleError("error.gate_embedded")
    fell_back = not installation.lanes.names and not request.model and seats[0].lane == EMBEDDED
    return plan_for(
        installation, brief, seats, remarks=[Message.of("notice.embedded")] if fell_back else []
    )


def plan_for(
    installation: Installation,
    brief: Brief,
    seats: list[Seat],
    *,
    done: int = 0,
    remarks: Iterable[Message] = (),
) -> Plan:
    """Check the seats and price the calls, less those that are `done` already."""
    chosen = format_named(brief.format)
    for argument in brief.arguments.values():
        if not split_address(limits.check_length(argument), seats)[1]:
            raise CrucibleError("error.empty_argument")
    remarks = [*remarks, *chosen.check(brief, seats)]
    whole = chosen.must_fit(brief)
    for lane in (installation.lanes.info(seat.lane) for seat in seats) if whole else ():
        window = lane.context_window
        if window and whole + min(_ROOM_AROUND_A_TARGET, window // 2) > window:
            sizes = {"tokens": f"{whole:,}", "window": f"{window:,}"}
            raise CrucibleError("error.target_too_big", lane=lane.name, **sizes)
    calls = [
        ExpectedCall(c.seat, c.reads + whole // 2, c.writes) for c in chosen.forecast(brief, seats)
    ]
    plan = priced(installation, brief, seats, calls[done:], remarks)
    return replace(plan, always_confirms=chosen.always_confirms)


def priced(
    installation: Installation,
    brief: Brief,
    seats: list[Seat],
    calls: Sequence[ExpectedCall],
    remarks: list[Message],
) -> Plan:
    lanes = {seat.id: installation.lanes.info(seat.lane) for seat in seats}
    for lane in {info.name: info for info in lanes.values()}.values():
        installation.lanes.check(lane.name)
        if brief.budget is not None and lane.price is None:
            remarks.append(Message.of("notice.budget_blind", lane=lane.name))
    costs = _costs(brief, calls, lanes)
    known = sum(cost for cost in costs if cost is not None)
    total = None if None in costs else known
    return Plan(brief, seats, len(calls), total, known, remarks)


def _costs(
    brief: Brief, calls: Sequence[ExpectedCall], lanes: dict[str, LaneInfo]
) -> list[float | None]:
    texts = [brief.question, *brief.arguments.values(), *(d.text or "" for d in brief.context)]
    shared = _INSTRUCTION_TOKENS + sum(map(estimate_tokens, texts))

    def cost(call: ExpectedCall) -> float | None:
        lane = lanes[call.seat]
        reads = shared + expected_tokens(call.reads, brief.language)
        reads = min(reads, lane.context_window or reads)
        writes = expected_tokens(call.writes, brief.language)
        return lane.price.of(reads, writes) if lane.price else None

    return [cost(call) for call in calls]
