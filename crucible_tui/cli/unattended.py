"""Runs a session without the room. Nothing here ever waits for input."""

from __future__ import annotations

import asyncio
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from crucible_tui.cli import console
from crucible_tui.cli.console import show, tell
from crucible_tui.cli.options import Output
from crucible_tui.core import events
from crucible_tui.core.asking import Answer, Question
from crucible_tui.core.messages import CrucibleError, Message, say
from crucible_tui.core.state import State
from crucible_tui.desk.announcing import announcement, announcement_as_data
from crucible_tui.desk.desk import Desk
from crucible_tui.desk.orders import Order
from crucible_tui.desk.planning import Plan, make_plan
from crucible_tui.desk.sitting import Sitting, begin, plan_resume, reopen
from crucible_tui.engine.session import Session
from crucible_tui.lanes.models import Progress
from crucible_tui.storage.session_log import Log
from crucible_tui.views import blocks, plain
from crucible_tui.views.data import as_data, dumps


class Unattended:
    def __init__(self, desk: Desk, output: Output) -> None:
        self.desk, self.output, self.t = desk, output, desk.strings
        self._printed: set[str] = set()
        self._last_step = ""

    def start(self, order: Order) -> int:
        return self.conduct(order, partial(make_plan, self.desk, order), partial(begin, self.desk))

    def resume(self, log: Log, order: Order) -> int:
        for remark in log.remarks if not log.problems else ():
            self.say(remark)
        finished = log.state().status == "finished"
        planner = None if finished else partial(plan_resume, self.desk, log, order)
        if finished and self.output.dry_run:
            self.say(say("cli.already_finished", id=log.began.id))
            return console.FINISHED
        return self.conduct(order, planner, partial(reopen, self.desk, log))

    def conduct(
        self,
        order: Order,
        planner: Callable[[], Plan] | None,
        opener: Callable[..., Session],
        work: Callable[[Sitting, Order], Awaitable[int]] | None = None,
    ) -> int:
        """Announce the plan, open the session, and do the `work`: by default, run it."""

        async def steps() -> int:
            plan = None
            if planner:
                await self.desk.lanes.discover()
                plan = await self._prepared(planner, order)
                if self.output.dry_run:
                    return console.FINISHED
            sitting = Sitting(self.desk, opener(plan), self._answer)
            try:
                return await (work or self._run)(sitting, order)
            finally:
                if warning := sitting.close():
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
            await self.desk.close()

    async def _prepared(self, planner: Callable[[], Plan], order: Order) -> Plan:
        plan = planner()
        if order.log:
            from crucible_tui.desk.decisions import log_file
            from crucible_tui.storage.decision_log import DecisionLog

            DecisionLog(log_file(self.desk))  # An unreadable log is better known before paying.
        if self.output.dry_run and self.output.as_json:
            show(dumps(announcement_as_data(plan, self.t)))
            return plan
        for remark in plan.remarks:
            self.say(remark)
        if not self.output.dry_run and self.desk.lanes.missing_models(plan.lanes):
            await self.desk.lanes.download(plan.lanes, self._progress)
            plan = planner()
        for line in announcement(plan, self.t):
            show(line + "\n") if self.output.dry_run else tell(line)
        return plan

    def say(self, message: Message, state: State | None = None) -> None:
        tell(self.t.tell(message, state.seats if state else None))

    def _progress(self, progress: Progress) -> None:
        step = self.t.tell(progress.message)
        if progress.total:
            tenths = int(10 * progress.done / progress.total)
            step += f" {tenths * 10}% / {progress.total / 1e6:,.0f} MB"
        if step != self._last_step:
            tell(step)
        self._last_step = step

    async def _answer(self, question: Question) -> Answer:
        return question.answer()

    async def _run(self, sitting: Sitting, order: Order) -> int:
        state = sitting.state
        sitting.session.listeners.append(partial(self._on_event, sitting))
        status = console.INTERRUPTED
        try:
            if state.status != "finished":
                await sitting.run()
            status = console.FINISHED if state.status == "finished" else console.NO_RULING
        except asyncio.CancelledError:
            pass
        if status == console.FINISHED:
            status = self._finish(sitting, order)
        self._show_result(state)
        for reason in state.reasons:
            self.say(reason, state)
        tell(blocks.spending_of(state, self.t))
        self.say(say("cli.saved" if state.status == "finished" else "cli.resume", id=state.id))
        return status

    def _finish(self, sitting: Sitting, order: Order) -> int:
        """Write the files that were asked for. One that fails does not stop the other."""
        brief, status = sitting.state.brief, console.FINISHED
        own = self.desk.store.made_here(sitting.session.path)
        wanted = {
            self._write_transcript: order.transcript or brief.transcript,
            self._log: (order.log or (brief.log and own)) and sitting.format.logs_decisions,
        }
        for write in filter(wanted.get, wanted):
            try:
                write(sitting)
            except CrucibleError as error:
                self.say(error.message)
                status = console.NO_RULING
        return status

    def _write_transcript(self, sitting: Sitting) -> None:
        self.say(say("cli.transcript", file=str(sitting.write_transcript())))

    def _log(self, sitting: Sitting) -> None:
        from crucible_tui.desk.decisions import log_decision, log_file, proposed_row

        if sitting.state.verdict:
            row = proposed_row(sitting.state)
            path = log_decision(self.desk, sitting.session, log_file(self.desk), row)
            self.say(say("decision.logged", file=str(path)))

    def _on_event(self, sitting: Sitting, event: events.Event) -> None:
        state = sitting.state
        if isinstance(event, events.Noticed):
            self.say(event.notice, state)
        elif isinstance(event, events.Spoke):
            turn = event.turn
            outcome = self.t.tell(turn.error) if turn.error else blocks.standing_of(turn, self.t)
            mark = "✗" if turn.failed else "✓"
            tell(f"{mark} {blocks.title_of(turn, state, self.t)}  {outcome}".rstrip())
            if not sitting.session.live:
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
                    plain.turn_as_text(turn, state, self.desk.locales[state.brief.language]) + "\n"
                )

    def _show_result(self, state: State) -> None:
        if self.output.as_json:
            show(dumps(as_data(state, self.t)))
            return
        self._show_speeches(state)
        if state.ruling_seat:
            show(plain.verdict_as_text(state, self.desk.locales[state.brief.language]))
