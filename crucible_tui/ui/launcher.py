"""The steps between asking for a session and seeing it run: consent, models and cost."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from crucible_tui.core.messages import CrucibleError, Message
from crucible_tui.core.questions import Form
from crucible_tui.engine.session import Session
from crucible_tui.formats import CODE_MOVES
from crucible_tui.service.announcement import announcement
from crucible_tui.service.open_session import begin, plan_resume, reopen
from crucible_tui.service.plan import Plan, claude_files_to_ask_about, make_plan
from crucible_tui.service.preparing import prepared
from crucible_tui.service.request import SessionRequest
from crucible_tui.storage.paths import display
from crucible_tui.storage.session_log import Log
from crucible_tui.ui.dialogs.form import as_written, ask_form, confirmed
from crucible_tui.ui.dialogs.setup import SetupDialog
from crucible_tui.ui.screens.live import LiveRoom

if TYPE_CHECKING:
    from crucible_tui.ui.app import CrucibleApp


class Launcher:
    def __init__(self, app: CrucibleApp) -> None:
        self.app, self.installation = app, app.installation
        self._discovery: asyncio.Task[None] | None = None
        self._busy = self._quitting = False

    async def discovered(self) -> None:
        self._discovery = self._discovery or asyncio.create_task(self._look_around())
        await asyncio.shield(self._discovery)

    async def _look_around(self) -> None:
        for remark in await self.installation.tidy():
            self.app.toast(self.installation.strings.render(remark), "warning")
        await self.installation.lanes.discover()

    def start(self, request: SessionRequest, *, from_command_line: bool = False) -> None:
        self.once(partial(self._start, request, from_command_line), from_command_line)

    def resume(self, log: Log, request: SessionRequest, *, from_command_line: bool = False) -> None:
        self.once(partial(self.reopened, log, request), from_command_line)

    def fork(
        self, log: Log, after: int, request: SessionRequest, *, from_command_line: bool = False
    ) -> None:
        async def steps() -> None:
            from crucible_tui.service.fork import begin_fork, plan_fork

            planner = partial(plan_fork, self.installation, log, after, request, attended=True)
            if plan := await self.cleared(planner):
                self.app.parents[log.began.id] = log.state()
                await self.enter(begin_fork(self.installation, log, plan), plan, request)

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

    async def _completed(self, request: SessionRequest) -> SessionRequest | None:
        """The order, once the user has settled what its format leaves open."""
        if request.format == "debate":
            return request.with_defaults(mode="participatory")
        if request.format == "review" and not request.context:
            if "target" not in prepared(self.installation, request).options:
                from crucible_tui.ui.dialogs.sessions import AttachDialog, typed_path

                answer = await self.app.push_screen_wait(AttachDialog())
                if answer is None or answer.choice == "no":
                    return None
                file = answer.values["file"]
                return replace(request, context=(typed_path(file),) if file else ())
        elif request.format == "panel":
            alone = request.with_options(single_voice=True)
            if (
                not request.options.get("single_voice")
                and prepared(self.installation, alone).options["single_voice"]
            ):
                return alone if await confirmed(self.app, "one_family") else None
        return request

    async def _start(self, asked: SessionRequest, from_command_line: bool) -> None:
        await self.discovered()
        guided = asked.format in CODE_MOVES and not (from_command_line and asked.question)
        if guided:
            from crucible_tui.ui.dialogs.wizard import Wizard

            request = await Wizard(self.app, asked).run()
        else:
            request = await self._completed(asked)
        if request is None:
            return
        if files := claude_files_to_ask_about(self.installation, request):
            listed = tuple(as_written(display(path)) for path in files)
            form = Form("", "claude", ("no", "yes"), listed, way_out="later")
            answer = await ask_form(self.app, form)
            if answer and answer.choice != "later":
                self.installation.remember("claude_context", answer.choice == "yes")
        if plan := await self.cleared(
            partial(make_plan, self.installation, request), priced=not guided
        ):
            await self.enter(begin(self.installation, plan), plan, request)
            self.app.home.started()

    async def reopened(self, log: Log, request: SessionRequest, then: str = "") -> LiveRoom | None:
        """`then` is an action to take on the verdict."""
        if log.state().status == "finished":
            return await self.enter(reopen(self.installation, log), None, request, then)
        plan = await self.cleared(partial(plan_resume, self.installation, log, request))
        return (
            await self.enter(reopen(self.installation, log, plan), plan, request) if plan else None
        )

    async def cleared(self, planner: Callable[[], Plan], *, priced: bool = True) -> Plan | None:
        """The plan, once its models are here and its cost is accepted."""
        await self.discovered()
        plan = planner()
        while self.installation.lanes.missing_models(plan.lanes):
            if not await self.app.push_screen_wait(SetupDialog(plan.lanes)):
                return None
            plan = planner()
        costly = plan.known_cost_usd > self.installation.config.confirm_above_usd
        lifted = Message.of("notice.budget_lifted") in plan.remarks
        if priced and (costly or lifted or plan.always_confirms):
            lines = map(as_written, announcement(plan, self.installation.strings))
            if not await confirmed(self.app, "cost", *lines, *plan.remarks):
                return None
        return plan

    async def enter(
        self, session: Session, plan: Plan | None, request: SessionRequest, then: str = ""
    ) -> LiveRoom:
        room = LiveRoom(session, plan, request, then)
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
