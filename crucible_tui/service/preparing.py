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
from crucible_tui.formats import CODE_MOVES
from crucible_tui.lanes.pool import EMBEDDED
from crucible_tui.service.installation import Installation
from crucible_tui.service.request import SessionRequest

_IN_FLIGHT, _RACERS = 3, 3
_SIMILAR_DAYS, _EXISTENTIAL_DAYS, _RULINGS_SENT = 30, 90, 20
_DAY = 86_400


def prepared(installation: Installation, request: SessionRequest) -> SessionRequest:
    steps: dict[str, Callable[[Installation, SessionRequest], SessionRequest]] = {
        "council": _council,
        "review": _review,
        "panel": _panel,
    }
    step = _code_move if request.format in CODE_MOVES else steps.get(request.format)
    return step(installation, request) if step else request


def _with(request: SessionRequest, **options: Any) -> SessionRequest:
    return request.with_options(**msgspec.to_builtins(options))


def _council(installation: Installation, request: SessionRequest) -> SessionRequest:
    from crucible_tui.formats.council.setup import BENCHES, FULL_MODES

    if bench := request.options.get("bench"):
        names = {
            name: Persona(
                name,
                {
                    c: installation.locales[c](f"bench.{name}").split(" — ")[0]
                    for c in installation.locales.codes
                },
            )
            for name in BENCHES
        }
        request = _with(request, bench=resolve_name(bench, names, "error.unknown_bench"))
    request = request.with_defaults(mode="decision")
    for answer in ("action", "new"):
        limits.check_length(request.options.get(answer, ""))
    full = request.options["mode"] in FULL_MODES
    if request.question and (full or request.options.get("personas")):
        request = _with(request, past=_past(installation, request))
    return replace(request, transcript=request.transcript or full)


def _past(installation: Installation, request: SessionRequest) -> object:
    from crucible_tui.formats.council.setup import Past, PastRuling
    from crucible_tui.formats.council.similarity import is_similar
    from crucible_tui.service.journal import read_journal
    from crucible_tui.storage.dates import readings

    now, past, similar = time.time(), Past(), []
    recent = installation.library.entries(since=now - _EXISTENTIAL_DAYS * _DAY)
    for entry in recent + installation.library.entries(limit=5 * _RULINGS_SENT)[len(recent) :]:
        if entry.format in ("debate", "council") and entry.verdict:
            day, days = (
                time.strftime("%Y-%m-%d", time.gmtime(entry.at)),
                max(int((now - entry.at) // _DAY), 0),
            )
            ruling = PastRuling(entry.id, day, days, entry.question, entry.verdict, entry.reasoning)
            similar.append(ruling)
            if len(past.rulings) < _RULINGS_SENT and not request.no_context:
                past.rulings.append(ruling)
            if entry.mode == "existential" and days <= _EXISTENTIAL_DAYS:
                past.existential_days_ago.append(days)
    on_record = {ruling.question for ruling in similar}
    with suppress(CrucibleError):  # With --no-context, an unreadable log must not be in the way.
        for row in read_journal(installation):
            if len(dates := readings(row["date"])) == 1 and row["question"] not in on_record:
                days = (date.today() - dates[0]).days
                similar.append(
                    PastRuling(row.file.name, str(dates[0]), days, row["question"], row.verdict)
                )
    past.similar = [
        ruling
        for ruling in sorted(similar, key=lambda ruling: ruling.days_ago)
        if 0 <= ruling.days_ago <= _SIMILAR_DAYS and is_similar(request.question, ruling.question)
    ][:3]
    return past


def _review(installation: Installation, request: SessionRequest) -> SessionRequest:
    from crucible_tui.core.targets import Target
    from crucible_tui.formats.review.setup import MOST_ROUNDS, USUAL_ROUNDS
    from crucible_tui.workspace.targets import read_target

    if piped := request.options.get("target"):
        target: Target | None = msgspec.convert(piped, Target)
    else:
        target = read_target(request.question, request.options.get("base"), Path.cwd())
        request = _with(request, source=request.question)
    if target and not target.files:
        left_out = ", ".join(file.path for file in target.left_out)
        key = "error.all_left_out" if left_out else "error.empty_diff"
        raise CrucibleError(key, name=target.name, files=left_out)
    rounds = USUAL_ROUNDS if request.rounds is None else min(max(request.rounds, 1), MOST_ROUNDS)
    if target:
        # A file's name says nothing of the language that its owner wants to read.
        language = request.language or installation.strings.language
        files = one_line(", ".join(file.path for file in target.files), 120)
        title = f"{target.name}: {files}" if target.kind == "diff" else target.name
        request = replace(_with(request, target=target), question=title, language=language)
    return replace(request, rounds=rounds)


def one_per_family(installation: Installation) -> list[str]:
    lanes: dict[str, str] = {}
    for name in installation.lanes.names or [EMBEDDED]:
        lanes.setdefault(installation.lanes.info(name).family, name)
    return list(lanes.values())


def _roster(installation: Installation, request: SessionRequest, fewest: int = 1) -> list[str]:
    """The lanes of seats p1 to pn: those that were pinned, or else one of each family."""
    pinned = list(request.options.get("lanes", []))
    lanes = pinned or ([request.model] if request.model else one_per_family(installation))
    seated = (re.fullmatch(r"p(\d{1,3})", name.lower()) for name in request.seats)
    count = max(len(lanes), 0 if pinned else fewest, *(int(seat[1]) for seat in seated if seat))
    configured = {} if pinned or request.model else installation.config.seats
    return [configured.get(f"p{n + 1}", lanes[n % len(lanes)]) for n in range(count)]


def _panel(installation: Installation, request: SessionRequest) -> SessionRequest:
    lanes = _roster(installation, request)
    served = (request.seats.get(f"p{n}", lane) for n, lane in enumerate(lanes, 1))
    families = {installation.lanes.info(installation.lanes.resolve(lane)).family for lane in served}
    alone = len(families) < 2 and bool(request.options.get("single_voice"))
    request = _with(request, lanes=lanes, single_voice=alone)
    return replace(request, parallel=request.parallel or _IN_FLIGHT)


def default_rubric(installation: Installation, language: str | None = None) -> list[str]:
    strings = installation.locales[language or installation.strings.language]
    return [strings(f"rubric.{name}") for name in ("task", "harm", "scope")]


def _code_move(installation: Installation, request: SessionRequest) -> SessionRequest:
    from crucible_tui.formats.code.setup import USUAL_CAP
    from crucible_tui.workspace.git import find_repository
    from crucible_tui.workspace.verify_commands import detect_verify

    repository = find_repository(Path.cwd())
    language = request.language or installation.locales.of_text(
        request.question, installation.strings.language
    )
    request = request.with_defaults(criteria=default_rubric(installation, language))
    commands = (
        request.options["verify"] if "verify" in request.options else detect_verify(repository)
    )
    request = _with(request, repository=str(repository), verify=[c for c in commands if c.strip()])
    if request.format == "loop":
        request = request.with_defaults(cap=USUAL_CAP)
    elif request.format != "relay":
        request = _with(
            request,
            lanes=_roster(installation, request, _RACERS if request.format == "race" else 2),
        )
    return replace(request, parallel=request.parallel or _IN_FLIGHT)
