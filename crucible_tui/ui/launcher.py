"""The steps between asking for a session and seeing it run: consent, models and cost."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import TYPE_CHECKING, Any

from crucible_tui.core.asking import Form
from crucible_tui.core.messages import CrucibleError, say
from crucible_tui.desk.announcing import announcement
from crucible_tui.desk.orders import Order
from crucible_tui.desk.planning import Plan, claude_files_to_ask_about, make_plan
from crucible_tui.desk.sitting import begin, plan_resume, reopen
from crucible_tui.engine.session import Session
from crucible_tui.storage.paths import display
from crucible_tui.storage.session_log import Log
from crucible_tui.ui.dialogs.form import ask_form, confirmed
from crucible_tui.ui.dialogs.setup import SetupDialog
from crucible_tui.ui.screens.live import LiveRoom

if TYPE_CHECKING:
    from crucible_tui.ui.app import CrucibleApp


class Launcher:
    def __init__(self, app: CrucibleApp) -> None:
        self.app, self.desk = app, app.desk
        self._discovery: asyncio.Task[None] | None = None
        self._busy = self._quitting = False

    async def discovered(self) -> None:
        self._discovery = self._discovery or asyncio.create_task(self.desk.lanes.discover())
        await asyncio.shield(self._discovery)

    def start(self, order: Order, *, from_command_line: bool = False) -> None:
        self.once(partial(self._start, order), from_command_line)

    def resume(self, log: Log, order: Order, *, from_command_line: bool = False) -> None:
        self.once(partial(self.reopened, log, order), from_command_line)

    def once(self, steps: Callable[[], Coroutine[Any, Any, object]], fatal: bool = False) -> None:
        """A second Enter must not start, and pay for, a second session."""

        async def guarded() -> None:
            try:
                await steps()
            except CrucibleError as error:
                if not fatal:
                    raise
                # What was typed in the shell is mended in the shell.
                self.app.refusal = error
                self.app.exit()
            finally:
                self._busy = False

        if not self._busy:
            self._busy = True
            self.app.spawn(guarded())

    async def _start(self, order: Order) -> None:
        if order.format == "debate":
            order = order.with_defaults(mode="participatory")
        if files := claude_files_to_ask_about(self.desk, order):
            listed = tuple(say("plain.text", text=display(path)) for path in files)
            form = Form("", "claude", ("no", "yes"), listed, way_out="later")
            answer = await ask_form(self.app, form)
            if answer and answer.choice != "later":
                self.desk.remember("claude_context", answer.choice == "yes")
        if plan := await self.cleared(partial(make_plan, self.desk, order)):
            await self.enter(begin(self.desk, plan), plan, order)
            self.app.home.started()

    async def reopened(self, log: Log, order: Order) -> LiveRoom | None:
        if log.state().status == "finished":
            return await self.enter(reopen(self.desk, log), None, order)
        plan = await self.cleared(partial(plan_resume, self.desk, log, order))
        return await self.enter(reopen(self.desk, log, plan), plan, order) if plan else None

    async def cleared(self, planner: Callable[[], Plan], *, priced: bool = True) -> Plan | None:
        """The plan, once its models are here and its cost is accepted."""
        await self.discovered()
        plan = planner()
        if self.desk.lanes.missing_models(plan.lanes):
            if not await self.app.push_screen_wait(SetupDialog(plan.lanes)):
                return None
            plan = planner()
        costly = plan.known_cost_usd > self.desk.config.confirm_above_usd
        lifted = say("notice.budget_lifted") in plan.remarks
        if priced and (costly or lifted or plan.always_confirms):
            lines = [say("plain.text", text=line) for line in announcement(plan, self.desk.strings)]
            if not await confirmed(self.app, "cost", *lines, *plan.remarks):
                return None
        return plan

    async def enter(self, session: Session, plan: Plan | None, order: Order) -> LiveRoom:
        room = LiveRoom(session, plan, order)
        room.proceed()  # The first requests need not wait for the screen to be built.
        await self.go_home()
        await self.app.push_screen(room)
        return room

    async def go_home(self) -> None:
        while len(self.app.screen_stack) > 1:
            await self.app.pop_screen()

    def _paying(self) -> bool:
        return any(isinstance(s, LiveRoom) and s.session.live for s in self.app.screen_stack)

    async def leave(self) -> None:
        if not self._paying() or await confirmed(self.app, "leave", default_yes=False):
            await self.go_home()

    async def quit(self) -> None:
        # Asking twice is a yes, so that Ctrl-C twice always gets out.
        if self._paying() and not self._quitting:
            self._quitting = True
            try:
                if not await confirmed(self.app, "quit", default_yes=False):
                    return
            finally:
                self._quitting = False
        self.app.exit()
