"""A session from its start, or its reopening, to the files that it leaves."""

from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from crucible_tui import __version__
from crucible_tui.core import events
from crucible_tui.core.messages import CrucibleError, Message
from crucible_tui.core.names import by_seat, resolve_name
from crucible_tui.core.questions import Answer
from crucible_tui.core.records import Seat, Status, Turn
from crucible_tui.core.state import FOLLOWUP, State
from crucible_tui.engine.floor import Ask
from crucible_tui.engine.runner import Runner
from crucible_tui.engine.session import Session
from crucible_tui.formats import format_named
from crucible_tui.formats.base import ExpectedCall
from crucible_tui.lanes.pool import EMBEDDED
from crucible_tui.service.installation import Installation
from crucible_tui.service.plan import Plan, plan_for, priced
from crucible_tui.service.request import SessionRequest
from crucible_tui.service.seats import pinned_seats, seat_on
from crucible_tui.storage.session_log import Log, LogWriter, encode, read_log
from crucible_tui.storage.sessions import new_id

if TYPE_CHECKING:
    from crucible_tui.engine.code_workspace import LiveCodeWorkspace


def begin(
    installation: Installation,
    plan: Plan,
    kept: Sequence[events.Event] = (),
    own: bool = True,
    **origin: str | int | None,
) -> Session:
    """Create the session. A fork passes the events that it `kept`, and its `origin`."""
    # The embedded lane's model is only sure once it has been downloaded.
    seats = [seat_on(installation, seat, seat.lane) for seat in plan.seats]
    flow = format_named(plan.brief.format).flow_version
    began = events.Began(
        events.LOG_VERSION, new_id(), time.time(), flow, plan.brief, seats, __version__
    )
    began = replace(began, **origin)
    known = State(began, kept).notices
    rest = [*kept, *(events.Noticed(remark) for remark in plan.remarks if remark not in known)]
    return Session(
        began, rest, installation.store.create(began.id, encode([began, *rest]), own=own)
    )


def reseated(
    installation: Installation, log: Log, request: SessionRequest, only: str | None = None
) -> list[Seat]:
    """A past session's seats on this machine's lanes. The file itself never defines a lane."""
    seats = list(log.state().seats.values())
    pins = pinned_seats(request, by_seat(seats))
    own = installation.store.made_here(log.path)

    def lane_of(seat: Seat) -> str:
        if chosen := pins.get(seat.id) or request.model:
            return installation.lanes.resolve(chosen)
        # A bare model name or hub address was the user's own choice only if they ran the session.
        named_outright = own and (seat.lane == seat.model or seat.lane.startswith(f"{EMBEDDED}:"))
        if seat.lane in (*installation.lanes.names, EMBEDDED) or named_outright:
            return seat.lane
        raise CrucibleError("error.lane_gone", lane=seat.lane)

    return [seat_on(installation, seat, lane_of(seat)) for seat in seats if only in (None, seat.id)]


def check_can_continue(log: Log) -> None:
    if log.problems:
        raise CrucibleError(log.problems[0].key, **log.problems[0].values)
    if log.began.flow != format_named(log.began.brief.format).flow_version:
        raise CrucibleError("log.other_flow", id=log.began.id)


def plan_resume(installation: Installation, log: Log, request: SessionRequest) -> Plan:
    check_can_continue(log)
    if request.context or request.no_context:
        raise CrucibleError("error.context_is_fixed")
    state, remarks = log.state(), []
    inherits = request.budget is None and state.status != "finished"
    budget = state.budget if inherits else request.budget
    if request.budget is None and any(reason.key == "halt.budget" for reason in state.reasons):
        budget, remarks = None, [Message.of("notice.budget_lifted")]
    if absent := [document.name for document in state.brief.context if document.text is None]:
        remarks.append(Message.of("notice.context_absent", files=", ".join(absent)))
    done = sum(not turn.failed and turn.kind != "argument" for turn in state.turns.values())
    brief = replace(state.brief, budget=budget)
    return plan_for(
        installation, brief, reseated(installation, log, request), done=done, remarks=remarks
    )


def plan_follow_up(
    installation: Installation, log: Log, request: SessionRequest, seat: str
) -> Plan:
    """One call to one seat, so only that seat's lane has to be here."""
    check_can_continue(log)
    state = log.state()
    if state.status != "finished":
        raise CrucibleError("error.ask_unfinished", id=state.id)
    if request.context or request.no_context:
        raise CrucibleError("error.context_is_fixed")
    seats = reseated(installation, log, request, only=seat)
    words = sum(len(turn.text.split()) for turn in state.turns.values())
    brief = replace(state.brief, budget=request.budget, arguments={})
    return priced(installation, brief, seats, [ExpectedCall(seat, words, 150)], [])


def reopen(installation: Installation, log: Log, plan: Plan | None = None) -> Session:
    """Open a session for writing. One from elsewhere is copied in, and its file left alone."""
    check_can_continue(log)
    # A folder that was copied in could bring a git repository that runs anything, or symlinks.
    smuggled = log.state().writes_code and not installation.store.sealed(log.path)
    if smuggled or not installation.store.holds(log.path):
        # What its author allowed on their machine is not allowed on this one.
        brief = replace(
            log.began.brief, log=False, transcript=False, allow_commands=False, apply=False
        )
        began = replace(log.began, id=new_id(), brief=brief)
        lines = encode([began, *log.events]) + b"".join(line + b"\n" for line in log.unknown)
        installation.store.create(began.id, lines, own=False).close()
        path = installation.store.path_of(began.id)
    else:
        path = log.path
    writer = LogWriter(path)
    try:
        log = read_log(path)  # Again, now that nobody else can be writing.
        writer.continue_from(log)
    except CrucibleError:
        writer.close()
        raise
    session = Session(log.began, log.events, writer)
    if plan:
        carry_over(installation, session, plan)
    return session


def carry_over(installation: Installation, session: Session, plan: Plan) -> None:
    """Record the lanes and the budget that a session goes on with."""
    state = session.state
    seats = state.seats | {seat.id: seat_on(installation, seat, seat.lane) for seat in plan.seats}
    if seats != state.seats:
        session.append(events.Seated(list(seats.values())))
    if state.status == "finished":
        # A follow-up has a budget of its own, and does not make the session unfinished.
        spent = state.usage.cost_usd or 0
        state.budget = None if plan.brief.budget is None else plan.brief.budget + spent
    elif plan.brief.budget != state.budget:
        session.append(events.Resumed(time.time(), plan.brief.budget))


class OpenSession:
    """An open session and the means to run it."""

    def __init__(
        self,
        installation: Installation,
        session: Session,
        ask: Ask,
        request: SessionRequest | None = None,
    ) -> None:
        self.installation, self.session, self.state = installation, session, session.state
        self.format = format_named(self.state.brief.format)
        self.request, self.own = (
            request or SessionRequest(),
            installation.store.made_here(session.path),
        )
        workspace = (
            self._workspace(ask)
            if self.state.writes_code and self.state.status != "finished"
            else None
        )
        self.runner = Runner(session, installation.lanes.__getitem__, ask, workspace)

    def _workspace(self, ask: Ask) -> LiveCodeWorkspace:
        from crucible_tui.engine.code_workspace import LiveCodeWorkspace
        from crucible_tui.service.delivery import worktrees_for

        allowed = self.request.allow_commands or (self.own and self.state.brief.allow_commands)
        try:
            worktrees, run_limits = worktrees_for(self.installation, self.session)
        except CrucibleError:
            self.session.close()
            raise
        return LiveCodeWorkspace(
            self.session, worktrees, run_limits, ask, allow_commands=allowed, own_commands=self.own
        )

    async def run(self) -> Status:
        return await self.runner.run(self.format.run)

    def go_on(self, move: Answer) -> None:
        """Ask for another round after the ruling. `run` then holds it."""
        self.session.append(
            events.Resumed(time.time(), self.state.budget),
            events.Moved(self.state.last_round, move, after_ruling=True),
        )

    async def follow_up(self, question: str, to: str | None) -> Turn:
        """Raises Halt if the seat gives no answer."""
        from crucible_tui.formats.shared.followup import follow_up

        seat = addressee(self.state, to)
        await self.runner.aside(lambda floor: follow_up(floor, self.state, seat, question))
        return [turn for turn in self.state.spoken() if turn.phase == FOLLOWUP][-1]

    def write_transcript(self) -> Path:
        """One file for each ruling, however often it is asked for."""
        from crucible_tui.storage.files import write_new
        from crucible_tui.views.markdown import as_markdown, file_stem

        state = self.state
        size = len(state.turns)
        if state.records.get("transcript/turns") == size and "transcript" in state.facts:
            return Path(state.facts["transcript"])
        text = as_markdown(state, self.installation.locales[state.brief.language])
        path = write_new(self.installation.paths.transcripts, file_stem(state), ".md", text)
        self.session.append(
            events.LocalFacts({"transcript": str(path)}),
            events.LocalRecord("transcript/turns", size),
        )
        return path

    def close(self) -> Message | None:
        return self.session.close()


def addressee(state: State, name: str | None) -> str:
    """The seat that a follow-up goes to: the one named, or else the ruling seat."""
    if name:
        return resolve_name(name, by_seat(state.table), "error.unknown_seat")
    return (state.ruling_seat or state.table[0]).id
