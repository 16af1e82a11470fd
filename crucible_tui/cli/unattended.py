"""Runs a session without the room. Nothing here ever waits for input."""

from __future__ import annotations

import asyncio
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from crucible_tui.cli import console
from crucible_tui.cli.console import show, show_aside
from crucible_tui.cli.options import Output
from crucible_tui.core import events
from crucible_tui.core.messages import CrucibleError, Halt, Message
from crucible_tui.core.questions import Answer, UserQuestion
from crucible_tui.core.state import State
from crucible_tui.engine.session import Session
from crucible_tui.lanes.models import Progress
from crucible_tui.service.announcement import announcement, announcement_as_data
from crucible_tui.service.installation import Installation
from crucible_tui.service.open_session import (
    OpenSession,
    addressee,
    begin,
    plan_follow_up,
    plan_resume,
    reopen,
)
from crucible_tui.service.plan import Plan, make_plan
from crucible_tui.service.request import SessionRequest
from crucible_tui.storage.session_log import Log
from crucible_tui.views import blocks, plain
from crucible_tui.views.data import as_data, dumps, nothing_as_data


class Unattended:
    def __init__(
        self, installation: Installation, output: Output, parent: State | None = None
    ) -> None:
        self.installation, self.output, self.t = installation, output, installation.strings
        self._parent = parent
        self._printed: set[str] = set()
        self._last_step = ""

    def start(self, request: SessionRequest) -> int:
        try:
            return self.conduct(
                request,
                partial(make_plan, self.installation, request),
                partial(begin, self.installation),
            )
        except CrucibleError as error:
            nothing = error.message.key in ("error.empty_diff", "error.all_left_out")
            if not (nothing and request.options.get("fail_on")):
                raise
            remarks = [self.t.render(error.message), self.t("notice.gate_empty")]
            if self.output.as_json:
                show(dumps(nothing_as_data(request.format, self.t.language, remarks)))
            show_aside(" ".join(remarks))
            return console.FINISHED

    def resume(self, log: Log, request: SessionRequest) -> int:
        for remark in log.remarks if not log.problems else ():
            self.say(remark)
        finished = log.state().status == "finished"
        planner = None if finished else partial(plan_resume, self.installation, log, request)
        if finished and self.output.dry_run:
            self.say(Message.of("cli.already_finished", id=log.began.id))
            return console.FINISHED
        return self.conduct(request, planner, partial(reopen, self.installation, log))

    def ask(self, log: Log, request: SessionRequest, to: str | None) -> int:
        seat = addressee(log.state(), to)

        async def work(opened: OpenSession, request: SessionRequest) -> int:
            state, status = opened.state, console.FINISHED
            self._printed = set(state.turns)
            try:
                await opened.follow_up(request.question, seat)
            except Halt as halt:
                self.say(halt.reasons[-1], state)
                status = console.NO_RULING
            self._show_speeches(state)
            if self.output.as_json:
                show(dumps(as_data(state, self.t)))
            if request.transcript:
                await self._write_transcript(opened)
            return status

        planner = partial(plan_follow_up, self.installation, log, request, seat)
        return self.conduct(request, planner, partial(reopen, self.installation, log), work)

    def conduct(
        self,
        request: SessionRequest,
        planner: Callable[[], Plan] | None,
        opener: Callable[..., Session],
        work: Callable[[OpenSession, SessionRequest], Awaitable[int]] | None = None,
    ) -> int:
        """Announce the plan, open the session, and do the `work`: by default, run it."""

        async def steps() -> int:
            plan = None
            for remark in await self.installation.tidy():
                self.say(remark)
            if planner:
                await self.installation.lanes.discover()
                plan = await self._prepared(planner, request)
                if self.output.dry_run:
                    return console.FINISHED
            opened = OpenSession(self.installation, opener(plan), self._answer, request)
            try:
                return await (work or self._run)(opened, request)
            finally:
                if warning := opened.close():
                    self.say(warning)

        return asyncio.run(self._interruptible(steps))

    async def _interruptible(self, steps: Callable[[], Awaitable[int]]) -> int:
        work = asyncio.ensure_future(steps())
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            with suppress(AttributeError, NotImplementedError, RuntimeError):
                number = getattr(signal, name)
                if signal.getsignal(number) != signal.SIG_IGN or name != "SIGHUP":  # nohup
                    asyncio.get_running_loop().add_signal_handler(number, work.cancel)
        try:
            return await work
        except asyncio.CancelledError:
            return console.INTERRUPTED
        finally:
            await self.installation.close()

    async def _prepared(self, planner: Callable[[], Plan], request: SessionRequest) -> Plan:
        plan = planner()
        if request.log:
            from crucible_tui.service.decisions import log_file
            from crucible_tui.storage.decision_log import DecisionLog

            DecisionLog(
                log_file(self.installation)
            )  # An unreadable log is better known before paying.
        if self.output.dry_run and self.output.as_json:
            show(dumps(announcement_as_data(plan, self.t)))
            return plan
        for remark in plan.remarks:
            self.say(remark)
        if not self.output.dry_run and self.installation.lanes.missing_models(plan.lanes):
            await self.installation.lanes.download(plan.lanes, self._progress)
            plan = planner()
        for line in announcement(plan, self.t):
            show(line + "\n") if self.output.dry_run else show_aside(line)
        return plan

    def say(self, message: Message, state: State | None = None) -> None:
        show_aside(self.t.render(message, state.seats if state else None))

    def _progress(self, progress: Progress) -> None:
        step = self.t.render(progress.message)
        if progress.total:
            tenths = int(10 * progress.done / progress.total)
            step += f" {tenths * 10}% / {progress.total / 1e6:,.0f} MB"
        if step != self._last_step:
            show_aside(step)
        self._last_step = step

    async def _answer(self, question: UserQuestion) -> Answer:
        return question.answer()

    async def _run(self, opened: OpenSession, request: SessionRequest) -> int:
        state = opened.state
        opened.session.listeners.append(partial(self._on_event, opened))
        status = console.INTERRUPTED
        try:
            if state.status != "finished":
                await opened.run()
            status = console.FINISHED if state.status == "finished" else console.NO_RULING
        except asyncio.CancelledError:
            pass
        if status == console.FINISHED:
            status = await self._finish(opened, request)
        self._show_result(opened)
        for reason in state.reasons:
            self.say(reason, state)
        show_aside(blocks.spending_of(state, self.t))
        if opened.session.save():  # If not, closing it says what became of it.
            self.say(
                Message.of("cli.saved" if state.status == "finished" else "cli.resume", id=state.id)
            )
        return status

    async def _finish(self, opened: OpenSession, request: SessionRequest) -> int:
        """Do what the flags asked for. One that fails does not stop the others."""
        brief, answer = opened.state.brief, opened.format.answer(opened.state)
        status = console.STATUS_OF_ANSWER[answer]
        if answer == "unsure":
            self.say(Message.of("notice.gate_unsure"))
        wanted = {
            self._write_transcript: request.transcript or brief.transcript,
            self._log: (request.log or (brief.log and opened.own)) and opened.format.logs_decisions,
            self._deliver: opened.state.writes_code,
        }
        for act in filter(wanted.get, wanted):
            try:
                await act(opened)
            except CrucibleError as error:
                self.say(error.message)
                status = console.NO_RULING
        return status

    async def _deliver(self, opened: OpenSession) -> None:
        from crucible_tui.service.delivery import deliver, on_offer

        state = opened.state
        if not on_offer(state):
            return
        if opened.request.apply or (state.brief.apply and opened.own):
            self.say(await deliver(self.installation, opened.session))
        else:
            self.say(Message.of("code.not_applied", id=state.id))

    async def _write_transcript(self, opened: OpenSession) -> None:
        self.say(Message.of("cli.transcript", file=str(opened.write_transcript())))

    async def _log(self, opened: OpenSession) -> None:
        from crucible_tui.service.decisions import log_decision, log_file, proposed_row

        if opened.state.verdict:
            row = proposed_row(opened.state)
            path = log_decision(self.installation, opened.session, log_file(self.installation), row)
            self.say(Message.of("decision.logged", file=str(path)))

    def _on_event(self, opened: OpenSession, event: events.Event) -> None:
        state = opened.state
        if isinstance(event, events.Noticed):
            self.say(event.notice, state)
        elif isinstance(event, events.Spoke):
            turn = event.turn
            outcome = self.t.render(turn.error) if turn.error else blocks.standing_of(turn, self.t)
            mark = "✗" if turn.failed else "✓"
            show_aside(f"{mark} {blocks.title_of(turn, state, self.t)}  {outcome}".rstrip())
            if opened.format.prints_speeches and not opened.session.live:
                self._show_speeches(state)
            for mark_on_ruling in turn.faults:
                self.say(mark_on_ruling, state)

    def _show_speeches(self, state: State) -> None:
        """Print a round once all of it is in, so that the order is the seats' and not chance's."""
        if self.output.as_json:
            return
        for turn in state.spoken():
            if turn.id not in self._printed:
                self._printed.add(turn.id)
                show(
                    plain.turn_as_text(turn, state, self.installation.locales[state.brief.language])
                    + "\n"
                )

    def _show_result(self, opened: OpenSession) -> None:
        state = opened.state
        if self.output.as_json:
            show(dumps(as_data(state, self.t)))
            return
        if opened.format.prints_speeches:
            self._show_speeches(state)
        if state.ruling_seat:
            show(plain.verdict_as_text(state, self.installation.locales[state.brief.language]))
        if self._parent and state.ruling:
            from crucible_tui.views.comparison import comparison_as_text

            show("\n" + comparison_as_text(self._parent, state, self.t))
