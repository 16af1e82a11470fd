"""Turns a request into a plan: every input read and checked, and nothing spent."""

from __future__ import annotations

import os
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from crucible_tui.core import limits
from crucible_tui.core.evidence import PASSAGE_TOKENS, PASSAGES_FOUND, PASSAGES_GIVEN
from crucible_tui.core.lane import LaneInfo
from crucible_tui.core.messages import CrucibleError, Message, NothingToDo
from crucible_tui.core.names import split_address
from crucible_tui.core.records import Brief, ContextFile, Seat
from crucible_tui.core.text import estimate_tokens
from crucible_tui.engine.context_window import expected_tokens
from crucible_tui.formats.base import ExpectedCall
from crucible_tui.formats.catalogue import format_named
from crucible_tui.formats.request import AnyRequest, SharedOptions
from crucible_tui.lanes.pool import EMBEDDED
from crucible_tui.service.found_files import FoundFiles, FoundLink, find_files
from crucible_tui.service.installation import Installation
from crucible_tui.service.log_places import check_log
from crucible_tui.service.lookup import InstallationLookup
from crucible_tui.service.seats import assign_lanes
from crucible_tui.storage import context
from crucible_tui.storage.log_excerpt import excerpt_of
from crucible_tui.storage.session_log import Log

_INSTRUCTION_TOKENS = 750
_ROOM_AROUND_A_TARGET = 3500
_USUAL_LOOKUPS, _LOOKUP_WORDS = 3, 20
_TELLING_CHARACTERS = 2000


class Plan(Struct, frozen=True):
    """What would be done, and at what cost. `cost_usd` is None if any lane's price is unknown.

    A plan to go on with a session has that session's `log`. A gate with empty input has the
    purpose `nothing`, and begins no session. `about_inputs` says what was taken from the user's
    files and what was skipped. It names their folders and conversations, so no export holds it.
    """

    asked: SharedOptions
    brief: Brief
    seats: list[Seat] = []
    calls: int = 0
    cost_usd: float | None = 0.0
    known_cost_usd: float = 0.0
    remarks: list[Message] = []
    always_confirms: bool = False
    purpose: Literal["start", "fork", "resume", "ask", "nothing"] = "start"
    log: Log | None = None
    follow_up: str = ""
    about_inputs: list[Message] = []

    @property
    def lanes(self) -> list[str]:
        return list(dict.fromkeys(seat.lane for seat in self.seats))

    @property
    def context(self) -> list[str]:
        """The names of the files that will be sent."""
        return [file.name for file in self.brief.context]

    def __repr__(self) -> str:
        return f"<Plan for {self.brief.format}: calls={self.calls}, cost_usd={self.cost_usd}>"


def _reads_standing_files(request: AnyRequest) -> bool:
    return format_named(request.format).reads_standing_context and not request.no_context


def claude_files_to_ask_about(installation: Installation, request: AnyRequest) -> list[Path]:
    undecided = _reads_standing_files(request) and installation.setting("claude_context") is None
    return context.standing_files([context.claude_folder()]) if undecided else []


def _found(installation: Installation, request: AnyRequest) -> FoundFiles:
    if not _reads_standing_files(request):
        return FoundFiles()
    return find_files(installation, named=request.context)


def _subject(request: AnyRequest) -> str:
    """The question with what the user listed for it, or else the end of their conversation."""
    options = request.options
    listed = [getattr(options, option.field) for option in options.declared() if option.repeats]
    endings = ((document.text or "")[-_TELLING_CHARACTERS:] for document in options.documents)
    words = [request.question or " ".join(endings), *request.arguments]
    return " ".join([*words, *(str(item) for items in listed for item in items or ())])


def _standing(
    installation: Installation, request: AnyRequest, found: list[Path]
) -> tuple[list[ContextFile], list[Message]]:
    """The files as they are sent. A decision log goes whole only if the user attached it."""
    paths, files, remarks = installation.paths, [], []
    attached = {os.path.realpath(paths.locate(source)) for source in request.context}
    for file in context.load_context(found):
        if not context.is_log(file.path) or os.path.realpath(file.path) in attached:
            files.append(file)
            continue
        part = excerpt_of(file, _subject(request))
        files.append(part.file)
        if part.sent < part.total:
            counts = {"sent": part.sent, "total": part.total}
            remarks.append(
                Message.of("notice.log_excerpt", file=paths.display(file.path), **counts)
            )
    return files, remarks


def links_to_ask_about(installation: Installation, request: AnyRequest) -> list[FoundLink]:
    return [
        link
        for link in _found(installation, request).skipped
        if not link.broken and installation.remembered.get(link.setting) is None
    ]


def check_rounds(rounds: int | None, last_argument: int) -> None:
    if rounds is not None and rounds < 1:
        raise CrucibleError("error.no_rounds")
    if max(rounds or 0, last_argument + 1) > limits.ROUNDS:
        raise CrucibleError("error.too_many_rounds", limit=limits.ROUNDS)
    if rounds is not None and last_argument >= rounds:
        raise CrucibleError("error.arguments_need_rounds", rounds=last_argument + 1)


def _named(installation: Installation, request: AnyRequest) -> set[str]:
    tiers = (installation.setting(f"tiers.{tier}") for tier in ("fast", "mid", "strong"))
    chosen = [request.model, *request.seats.values(), *installation.config.seats.values(), *tiers]
    return {*installation.lanes.names, *(str(name).strip().lower() for name in chosen if name)}


def make_plan(installation: Installation, request: AnyRequest) -> Plan:
    chosen = format_named(request.format)
    limits.check_length(request.question)
    lookup = InstallationLookup(installation)
    try:
        request = chosen.prepare(request, lookup)
    except NothingToDo as empty:
        if not request.options.is_gate:
            raise
        brief = Brief(request.format, "", lookup.strings(request.language).language)
        remarks = [empty.message, Message.of("notice.gate_empty")]
        return Plan(request, brief, remarks=remarks, purpose="nothing")
    check_rounds(request.rounds, len(request.arguments))
    language = request.language or lookup.language_of(request.question)
    found, attached = _found(installation, request), installation.attacher().attach(request.context)
    standing, excerpted = _standing(installation, request, found.files)
    already = {os.path.realpath(file.path) for file in standing}
    named = [file for file in attached.files if os.path.realpath(file.path) not in already]
    named += [installation.attacher().searched_if_long(d) for d in request.options.documents]
    brief = Brief(
        request.format,
        request.question,
        language,
        installation.locales[language]("language.for_models"),
        seed=random.getrandbits(31),
        options=request.options.stored(),
        context=[*standing, *named],
        lookups=_USUAL_LOOKUPS if request.lookups is None else request.lookups,
        no_context=request.no_context,
        repository=None if request.no_context else request.options.repository_read,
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
        installation, request, chosen.cast(brief, installation.personas(chosen.persona_folder))
    )
    if request.options.is_gate and EMBEDDED in {seat.lane for seat in seats} - _named(
        installation, request
    ):
        raise CrucibleError("error.gate_embedded")
    fell_back = not installation.lanes.names and not request.model and seats[0].lane == EMBEDDED
    plan = plan_for(
        installation,
        request,
        brief,
        seats,
        remarks=[Message.of("notice.embedded")] if fell_back else [],
    )
    about = [link.remark(installation.paths) for link in found.skipped]
    about += [remark for remark in plan.about_inputs if remark not in about]
    about += [*excerpted, *attached.remarks]
    return replace(plan, about_inputs=[*about, *request.options.about_documents])


def plan_for(
    installation: Installation,
    asked: SharedOptions,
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
    plan = priced(installation, asked, brief, seats, calls[done:], remarks)
    return replace(plan, always_confirms=chosen.always_confirms)


def priced(
    installation: Installation,
    asked: SharedOptions,
    brief: Brief,
    seats: list[Seat],
    calls: Sequence[ExpectedCall],
    remarks: list[Message],
) -> Plan:
    lanes = {seat.id: installation.lanes.info(seat.lane) for seat in seats}
    for lane in {info.name: info for info in lanes.values()}.values():
        installation.lanes.check(lane.name)
        if lane.capabilities.acts_unasked:
            remarks.append(Message.of("notice.agent_unheld", lane=lane.name))
        if brief.budget is not None and lane.price is None:
            remarks.append(Message.of("notice.budget_blind", lane=lane.name))
    about = check_log(installation, asked) if asked.log else []
    calls = [*_with_lookups(brief, seats, calls)]
    costs = _costs(brief, calls, lanes)
    known = sum(cost for cost in costs if cost is not None)
    total = None if None in costs else known
    return Plan(asked, brief, seats, len(calls), total, known, remarks, about_inputs=about)


def _with_lookups(
    brief: Brief, seats: Sequence[Seat], calls: Sequence[ExpectedCall]
) -> Iterator[ExpectedCall]:
    """As if each speaker, or a code move's judge, made every lookup that it may."""
    searched = brief.repository or brief.has_searched_files
    is_code = format_named(brief.format).run_limits
    judge_looks = not brief.no_context
    looking = {
        s.id
        for s in seats
        if not s.small and (s.rules and judge_looks if is_code else searched and not s.rules)
    }
    found = PASSAGES_FOUND * PASSAGE_TOKENS // 2  # In words.
    for call in calls:
        lookups = brief.lookups if call.seat in looking else 0
        for made in range(lookups + 1):
            writes = call.writes if made == lookups else _LOOKUP_WORDS
            yield ExpectedCall(call.seat, call.reads + made * found, writes)


def expected_output(lane: LaneInfo, words: int, language: str) -> int:
    """The tokens that a reply of this many words is billed for, with the thinking before it."""
    tokens = expected_tokens(words, language) + lane.thinking_tokens
    return min(tokens, lane.max_output or tokens)


def _costs(
    brief: Brief, calls: Sequence[ExpectedCall], lanes: dict[str, LaneInfo]
) -> list[float | None]:
    texts = [brief.question, *brief.arguments.values(), *(d.text or "" for d in brief.context)]
    texts += [one.text or "" for one in brief.code_around]
    shared = _INSTRUCTION_TOKENS + sum(map(estimate_tokens, texts))
    shared += PASSAGES_GIVEN * PASSAGE_TOKENS * brief.has_searched_files

    def cost(call: ExpectedCall) -> float | None:
        lane = lanes[call.seat]
        reads = shared + expected_tokens(call.reads, brief.language)
        reads = min(reads, lane.context_window or reads)
        writes = expected_output(lane, call.writes, brief.language)
        return lane.price.of(reads, writes) if lane.price else None

    return [cost(call) for call in calls]
