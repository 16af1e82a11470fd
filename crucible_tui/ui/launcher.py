"""The steps between asking for a session and seeing it run: consent, models and cost."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from crucible_tui.core.asking import Form
from crucible_tui.core.messages import CrucibleError, say
from crucible_tui.desk.announcing import announcement
from crucible_tui.desk.orders import Order
from crucible_tui.desk.planning import Plan, claude_files_to_ask_about, make_plan
from crucible_tui.desk.preparing import prepared
from crucible_tui.desk.sitting import begin, plan_resume, reopen
from crucible_tui.engine.session import Session
from crucible_tui.formats import CODE_MOVES
from crucible_tui.storage.paths import display
from crucible_tui.storage.session_log import Log
from crucible_tui.ui.dialogs.form import as_written, ask_form, confirmed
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
        self._discovery = self._discovery or asyncio.create_task(self._look_around())
        await asyncio.shield(self._discovery)

    async def _look_around(self) -> None:
        for remark in await self.desk.tidy():
            self.app.toast(self.desk.strings.tell(remark), "warning")
        await self.desk.lanes.discover()

    def start(self, order: Order, *, from_command_line: bool = False) -> None:
        self.once(partial(self._start, order, from_command_line), from_command_line)

    def resume(self, log: Log, order: Order, *, from_command_line: bool = False) -> None:
        self.once(partial(self.reopened, log, order), from_command_line)

    def fork(self, log: Log, after: int, order: Order, *, from_command_line: bool = False) -> None:
        async def steps() -> None:
            from crucible_tui.desk.forking import begin_fork, plan_fork

            planner = partial(plan_fork, self.desk, log, after, order, attended=True)
            if plan := await self.cleared(planner):
                self.app.parents[log.began.id] = log.state()
                await self.enter(begin_fork(self.desk, log, plan), plan, order)

        self.once(steps, from_command_line)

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

    async def _completed(self, order: Order) -> Order | None:
        """The order, once the user has settled what its format leaves open."""
        if order.format == "debate":
            return order.with_defaults(mode="participatory")
        if order.format == "review" and not order.context:
            if "target" not in prepared(self.desk, order).options:
                from crucible_tui.ui.dialogs.sessions import AttachDialog, typed_path

                answer = await self.app.push_screen_wait(AttachDialog())
                if answer is None or answer.choice == "no":
                    return None
                file = answer.values["file"]
                return replace(order, context=(typed_path(file),) if file else ())
        elif order.format == "panel":
            alone = order.with_options(single_voice=True)
            if (
                not order.options.get("single_voice")
                and prepared(self.desk, alone).options["single_voice"]
            ):
                return alone if await confirmed(self.app, "one_family") else None
        return order

    async def _start(self, asked: Order, from_command_line: bool) -> None:
        await self.discovered()
        guided = asked.format in CODE_MOVES and not (from_command_line and asked.question)
        if guided:
            from crucible_tui.ui.dialogs.wizard import Wizard

            order = await Wizard(self.app, asked).run()
        else:
            order = await self._completed(asked)
        if order is None:
            return
        if files := claude_files_to_ask_about(self.desk, order):
            listed = tuple(as_written(display(path)) for path in files)
            form = Form("", "claude", ("no", "yes"), listed, way_out="later")
            answer = await ask_form(self.app, form)
            if answer and answer.choice != "later":
                self.desk.remember("claude_context", answer.choice == "yes")
        if plan := await self.cleared(partial(make_plan, self.desk, order), priced=not guided):
            await self.enter(begin(self.desk, plan), plan, order)
            self.app.home.started()

    async def reopened(self, log: Log, order: Order, then: str = "") -> LiveRoom | None:
        """`then` is an action to take on the verdict."""
        if log.state().status == "finished":
            return await self.enter(reopen(self.desk, log), None, order, then)
        plan = await self.cleared(partial(plan_resume, self.desk, log, order))
        return await self.enter(reopen(self.desk, log, plan), plan, order) if plan else None

    async def cleared(self, planner: Callable[[], Plan], *, priced: bool = True) -> Plan | None:
        """The plan, once its models are here and its cost is accepted."""
        await self.discovered()
        plan = planner()
        while self.desk.lanes.missing_models(plan.lanes):
            if not await self.app.push_screen_wait(SetupDialog(plan.lanes)):
                return None
            plan = planner()
        costly = plan.known_cost_usd > self.desk.config.confirm_above_usd
        lifted = say("notice.budget_lifted") in plan.remarks
        if priced and (costly or lifted or plan.always_confirms):
            lines = map(as_written, announcement(plan, self.desk.strings))
            if not await confirmed(self.app, "cost", *lines, *plan.remarks):
                return None
        return plan

    async def enter(
        self, session: Session, plan: Plan | None, order: Order, then: str = ""
    ) -> LiveRoom:
        room = LiveRoom(session, plan, order, then)
        room.proceed()  # The first requests need not wait for the screen to be built.
        await self.go_home()
        await self.app.push_screen(room)
        return room

    async def go_home(self) -> None:
        while len(self.app.screen_stack) > 1:
            await self.app.pop_screen()

    def _paying(self) -> bool:
        rooms = (screen for screen in self.app.screen_stack if isinstance(screen, LiveRoom))
        return any(room.session.live or room.session.chore for room in rooms)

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
