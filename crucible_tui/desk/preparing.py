"""Looks up what a format needs from this machine, so that it is on record before the first call."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from crucible_tui.core import limits
from crucible_tui.core.messages import CrucibleError
from crucible_tui.core.names import resolve_name
from crucible_tui.core.records import Persona
from crucible_tui.core.text import one_line
from crucible_tui.desk.desk import Desk
from crucible_tui.desk.orders import Order
from crucible_tui.formats import CODE_MOVES
from crucible_tui.lanes.pool import EMBEDDED

_IN_FLIGHT, _RACERS = 3, 3
_SIMILAR_DAYS, _EXISTENTIAL_DAYS, _RULINGS_SENT = 30, 90, 20
_DAY = 86_400


def prepared(desk: Desk, order: Order) -> Order:
    steps: dict[str, Callable[[Desk, Order], Order]] = {
        "council": _council,
        "review": _review,
        "panel": _panel,
    }
    step = _code_move if order.format in CODE_MOVES else steps.get(order.format)
    return step(desk, order) if step else order


def _with(order: Order, **options: Any) -> Order:
    return order.with_options(**msgspec.to_builtins(options))


def _council(desk: Desk, order: Order) -> Order:
    from crucible_tui.formats.council.setup import BENCHES, FULL_MODES

    if bench := order.options.get("bench"):
        names = {
            name: Persona(
                name,
                {c: desk.locales[c](f"bench.{name}").split(" — ")[0] for c in desk.locales.codes},
            )
            for name in BENCHES
        }
        order = _with(order, bench=resolve_name(bench, names, "error.unknown_bench"))
    order = order.with_defaults(mode="decision")
    for answer in ("action", "new"):
        limits.check_length(order.options.get(answer, ""))
    full = order.options["mode"] in FULL_MODES
    if order.question and (full or order.options.get("personas")):
        order = _with(order, past=_past(desk, order))
    return replace(order, transcript=order.transcript or full)


def _past(desk: Desk, order: Order) -> object:
    from crucible_tui.desk.journal import read_journal
    from crucible_tui.formats.council.setup import Past, PastRuling
    from crucible_tui.formats.council.similarity import is_similar
    from crucible_tui.storage.dates import readings

    now, past, similar = time.time(), Past(), []
    recent = desk.library.entries(since=now - _EXISTENTIAL_DAYS * _DAY)
    for entry in recent + desk.library.entries(limit=5 * _RULINGS_SENT)[len(recent) :]:
        if entry.format in ("debate", "council") and entry.verdict:
            day, days = (
                time.strftime("%Y-%m-%d", time.gmtime(entry.at)),
                max(int((now - entry.at) // _DAY), 0),
            )
            ruling = PastRuling(entry.id, day, days, entry.question, entry.verdict, entry.reasoning)
            similar.append(ruling)
            if len(past.rulings) < _RULINGS_SENT and not order.no_context:
                past.rulings.append(ruling)
            if entry.mode == "existential" and days <= _EXISTENTIAL_DAYS:
                past.existential_days_ago.append(days)
    on_record = {ruling.question for ruling in similar}
    with suppress(CrucibleError):  # With --no-context, an unreadable log must not be in the way.
        for row in read_journal(desk):
            if len(dates := readings(row["date"])) == 1 and row["question"] not in on_record:
                days = (date.today() - dates[0]).days
                similar.append(
                    PastRuling(row.file.name, str(dates[0]), days, row["question"], row.verdict)
                )
    past.similar = [
        ruling
        for ruling in sorted(similar, key=lambda ruling: ruling.days_ago)
        if 0 <= ruling.days_ago <= _SIMILAR_DAYS and is_similar(order.question, ruling.question)
    ][:3]
    return past


def _review(desk: Desk, order: Order) -> Order:
    from crucible_tui.core.targets import Target
    from crucible_tui.formats.review.setup import MOST_ROUNDS, USUAL_ROUNDS
    from crucible_tui.workspace.targets import read_target

    if piped := order.options.get("target"):
        target: Target | None = msgspec.convert(piped, Target)
    else:
        target = read_target(order.question, order.options.get("base"), Path.cwd())
        order = _with(order, source=order.question)
    if target and not target.files:
        left_out = ", ".join(file.path for file in target.left_out)
        key = "error.all_left_out" if left_out else "error.empty_diff"
        raise CrucibleError(key, name=target.name, files=left_out)
    rounds = USUAL_ROUNDS if order.rounds is None else min(max(order.rounds, 1), MOST_ROUNDS)
    if target:
        # A file's name says nothing of the language that its owner wants to read.
        language = order.language or desk.strings.language
        files = one_line(", ".join(file.path for file in target.files), 120)
        title = f"{target.name}: {files}" if target.kind == "diff" else target.name
        order = replace(_with(order, target=target), question=title, language=language)
    return replace(order, rounds=rounds)


def one_per_family(desk: Desk) -> list[str]:
    lanes: dict[str, str] = {}
    for name in desk.lanes.names or [EMBEDDED]:
        lanes.setdefault(desk.lanes.info(name).family, name)
    return list(lanes.values())


def _roster(desk: Desk, order: Order, fewest: int = 1) -> list[str]:
    """The lanes of seats p1 to pn: those that were pinned, or else one of each family."""
    pinned = list(order.options.get("lanes", []))
    lanes = pinned or ([order.model] if order.model else one_per_family(desk))
    seated = (re.fullmatch(r"p(\d{1,3})", name.lower()) for name in order.seats)
    count = max(len(lanes), 0 if pinned else fewest, *(int(seat[1]) for seat in seated if seat))
    configured = {} if pinned or order.model else desk.config.seats
    return [configured.get(f"p{n + 1}", lanes[n % len(lanes)]) for n in range(count)]


def _panel(desk: Desk, order: Order) -> Order:
    lanes = _roster(desk, order)
    served = (order.seats.get(f"p{n}", lane) for n, lane in enumerate(lanes, 1))
    families = {desk.lanes.info(desk.lanes.resolve(lane)).family for lane in served}
    alone = len(families) < 2 and bool(order.options.get("single_voice"))
    order = _with(order, lanes=lanes, single_voice=alone)
    return replace(order, parallel=order.parallel or _IN_FLIGHT)


def default_rubric(desk: Desk, language: str | None = None) -> list[str]:
    strings = desk.locales[language or desk.strings.language]
    return [strings(f"rubric.{name}") for name in ("task", "harm", "scope")]


def _code_move(desk: Desk, order: Order) -> Order:
    from crucible_tui.formats.code.setup import USUAL_CAP
    from crucible_tui.workspace.git import find_repository
    from crucible_tui.workspace.verifying import detect_verify

    repository = find_repository(Path.cwd())
    language = order.language or desk.locales.of_text(order.question, desk.strings.language)
    order = order.with_defaults(criteria=default_rubric(desk, language))
    commands = order.options["verify"] if "verify" in order.options else detect_verify(repository)
    order = _with(order, repository=str(repository), verify=[c for c in commands if c.strip()])
    if order.format == "loop":
        order = order.with_defaults(cap=USUAL_CAP)
    elif order.format != "relay":
        order = _with(order, lanes=_roster(desk, order, _RACERS if order.format == "race" else 2))
    return replace(order, parallel=order.parallel or _IN_FLIGHT)
