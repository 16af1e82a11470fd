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
from crucible_tui.core.messages import CrucibleError, Halt, Message, say
from crucible_tui.core.state import State
from crucible_tui.desk.announcing import announcement, announcement_as_data
from crucible_tui.desk.desk import Desk
from crucible_tui.desk.orders import Order
from crucible_tui.desk.planning import Plan, make_plan
from crucible_tui.desk.sitting import Sitting, addressee, begin, plan_follow_up, plan_resume, reopen
from crucible_tui.engine.session import Session
from crucible_tui.lanes.models import Progress
from crucible_tui.storage.session_log import Log
from crucible_tui.views import blocks, plain
from crucible_tui.views.data import as_data, dumps, nothing_as_data


class Unattended:
    def __init__(self, desk: Desk, output: Output, parent: State | None = None) -> None:
        self.desk, self.output, self.t = desk, output, desk.strings
        self._parent = parent
        self._printed: set[str] = set()
        self._last_step = ""

    def start(self, order: Order) -> int:
        try:
            return self.conduct(
                order, partial(make_plan, self.desk, order), partial(begin, self.desk)
            )
        except CrucibleError as error:
            nothing = error.message.key in ("error.empty_diff", "error.all_left_out")
            if not (nothing and order.options.get("fail_on")):
                raise
            remarks = [self.t.tell(error.message), self.t("notice.gate_empty")]
            if self.output.as_json:
                show(dumps(nothing_as_data(order.format, self.t.language, remarks)))
            tell(" ".join(remarks))
            return console.FINISHED

    def resume(self, log: Log, order: Order) -> int:
        for remark in log.remarks if not log.problems else ():
            self.say(remark)
        finished = log.state().status == "finished"
        planner = None if finished else partial(plan_resume, self.desk, log, order)
        if finished and self.output.dry_run:
            self.say(say("cli.already_finished", id=log.began.id))
            return console.FINISHED
        return self.conduct(order, planner, partial(reopen, self.desk, log))

    def ask(self, log: Log, order: Order, to: str | None) -> int:
        seat = addressee(log.state(), to)

        async def work(sitting: Sitting, order: Order) -> int:
            state, status = sitting.state, console.FINISHED
            self._printed = set(state.turns)
            try:
                await sitting.follow_up(order.question, seat)
            except Halt as halt:
                self.say(halt.reasons[-1], state)
                status = console.NO_RULING
            self._show_speeches(state)
            if self.output.as_json:
                show(dumps(as_data(state, self.t)))
            if order.transcript:
                await self._write_transcript(sitting)
            return status

        planner = partial(plan_follow_up, self.desk, log, order, seat)
        return self.conduct(order, planner, partial(reopen, self.desk, log), work)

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
            for remark in await self.desk.tidy():
                self.say(remark)
            if planner:
                await self.desk.lanes.discover()
                plan = await self._prepared(planner, order)
                if self.output.dry_run:
                    return console.FINISHED
            sitting = Sitting(self.desk, opener(plan), self._answer, order)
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
            status = await self._finish(sitting, order)
        self._show_result(sitting)
        for reason in state.reasons:
            self.say(reason, state)
        tell(blocks.spending_of(state, self.t))
        if sitting.session.save():  # If not, closing it says what became of it.
            self.say(say("cli.saved" if state.status == "finished" else "cli.resume", id=state.id))
        return status

    async def _finish(self, sitting: Sitting, order: Order) -> int:
        """Do what the flags asked for. One that fails does not stop the others."""
        brief, answer = sitting.state.brief, sitting.format.answer(sitting.state)
        status = console.STATUS_OF_ANSWER[answer]
        if answer == "unsure":
            self.say(say("notice.gate_unsure"))
        wanted = {
            self._write_transcript: order.transcript or brief.transcript,
            self._log: (order.log or (brief.log and sitting.own)) and sitting.format.logs_decisions,
            self._deliver: sitting.state.writes_code,
        }
        for act in filter(wanted.get, wanted):
            try:
                await act(sitting)
            except CrucibleError as error:
                self.say(error.message)
                status = console.NO_RULING
        return status

    async def _deliver(self, sitting: Sitting) -> None:
        from crucible_tui.desk.delivering import deliver, on_offer

        state = sitting.state
        if not on_offer(state):
            return
        if sitting.order.apply or (state.brief.apply and sitting.own):
            self.say(await deliver(self.desk, sitting.session))
        else:
            self.say(say("code.not_applied", id=state.id))

    async def _write_transcript(self, sitting: Sitting) -> None:
        self.say(say("cli.transcript", file=str(sitting.write_transcript())))

    async def _log(self, sitting: Sitting) -> None:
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
            if sitting.format.prints_speeches and not sitting.session.live:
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

    def _show_result(self, sitting: Sitting) -> None:
        state = sitting.state
        if self.output.as_json:
            show(dumps(as_data(state, self.t)))
            return
        if sitting.format.prints_speeches:
            self._show_speeches(state)
        if state.ruling_seat:
            show(plain.verdict_as_text(state, self.desk.locales[state.brief.language]))
        if self._parent and state.ruling:
            from crucible_tui.views.comparison import comparison_as_text

            show("\n" + comparison_as_text(self._parent, state, self.t))
