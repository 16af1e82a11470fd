"""The room while a session is open: it runs the flow, and answers its questions."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec.structs import replace
from rich.text import Text
from textual.app import ComposeResult
from textual.content import Content

from crucible_tui.core import events, limits
from crucible_tui.core.messages import CrucibleError, Halt, Message
from crucible_tui.core.names import split_address
from crucible_tui.core.questions import (
    ANOTHER_ROUND,
    TO_VERDICT,
    Answer,
    Form,
    NextMove,
    UserQuestion,
)
from crucible_tui.engine.session import Session
from crucible_tui.service.open_session import OpenSession, carry_over, plan_resume
from crucible_tui.service.plan import Plan
from crucible_tui.service.request import SessionRequest
from crucible_tui.ui.dialogs.form import FormDialog
from crucible_tui.ui.dialogs.pickers import Picker, lane_options
from crucible_tui.ui.screens import live_words
from crucible_tui.ui.screens.stage import PageKey, Stage, page_of, spending
from crucible_tui.ui.screens.verdict import VerdictScreen
from crucible_tui.ui.widgets.inputs import Composer
from crucible_tui.views import blocks as b
from crucible_tui.views.ruling import headline

_FRAMES_PER_SECOND = 15
_WARNINGS = ("notice.shortened", "notice.unread", "notice.budget_blind")
_EXIT_STATUS = {"finished": 0, "incomplete": 1, "interrupted": 130}


class LiveRoom(Stage):
    ACTIONS = (
        *("room.retry", "room.next_round", "room.verdict", "room.stop", "room.change_lane"),
        *("room.pane", "room.zoom", "room.earlier", "room.later", "room.copy", "room.notices"),
        "room.code",
        "room.back",
    )

    def __init__(
        self, session: Session, plan: Plan | None, request: SessionRequest, then: str = ""
    ) -> None:
        super().__init__(session.state)
        self._then = then
        self.session, self.plan, self.request = session, plan, request
        self.opened = OpenSession(self.room.installation, session, self._answer, request)
        self.turns, self.live = self.state.in_order(), session.live
        self.page = self.pages()[-1]
        self.composer = Composer()
        self.composer.display = self.state.brief.options.get("mode") == "participatory"
        self._work: asyncio.Task[None] | None = None
        self._move: asyncio.Future[Answer] | None = None
        self._queued: str | None = None
        self._encore = self._looking_back = False
        self._flying: set[str] = set()
        # A turn may begin and end between two frames, and the room must still turn to it.
        self._spoken_since_frame: set[PageKey] = set()
        self._seconds, self._chore = 0.0, session.chore
        self._ticked = time.monotonic()
        self._shown = asyncio.Event()
        session.listeners.append(self._on_session_event)

    def compose_controls(self) -> ComposeResult:
        yield self.composer

    def on_mount(self) -> None:
        self._timer = self.set_interval(1 / _FRAMES_PER_SECOND, self._tick)
        if self.composer.display:
            self._focus_composer()
        self.redraw()
        self._shown.set()

    def _focus_composer(self) -> None:
        # A widget's own `focus` waits its turn, and keys typed meanwhile would be lost on a pane.
        self.set_focus(self.composer)

    async def on_unmount(self) -> None:
        self.session.listeners.clear()
        if self._work:
            self._work.cancel()
            await asyncio.wait([self._work])
        state, t = self.state, self.t
        ending = t("cli.saved" if state.status == "finished" else "cli.resume", id=state.id)
        verdict = [f"{t('verdict.title')}: {headline(state, t)}"] if state.result else []
        self.room.parting_words = [*verdict, ending]
        answer = self.opened.format.answer(state) if state.status == "finished" else "yes"
        self.room.exit_status = {"no": 3, "unsure": 1}.get(answer, _EXIT_STATUS[state.status])
        if warning := self.opened.close():
            self.room.parting_words = [*verdict, t.render(warning)]
            self.room.toast(t.render(warning), "error")

    # Running

    @property
    def busy(self) -> bool:
        return self._work is not None and not self._work.done()

    def proceed(self) -> None:
        self.work_on(self._run())

    def work_on(self, steps: Coroutine[Any, Any, None]) -> None:
        app = self.room

        def ended(task: asyncio.Task[None]) -> None:
            if not task.cancelled():
                if isinstance(error := task.exception(), Exception):
                    app._handle_exception(error)
                self._wake()

        self._work = asyncio.create_task(steps)
        self._work.add_done_callback(ended)
        self._wake()

    async def _run(self) -> None:
        fresh = self.state.status != "finished"
        if fresh:
            await self.opened.run()
        await self._shown.wait()
        if self.state.status != "finished":
            return
        if self.request.transcript or self.state.brief.transcript:
            with self.reporting():
                self.room.toast(self.t("cli.transcript", file=self.opened.write_transcript()))
        if self.state.ruling or self.state.result:
            await self._in_front()
            then, self._then = self._then or ("offer" if fresh else ""), ""
            self.app.push_screen(VerdictScreen(self.session.log, self, then))

    async def _in_front(self) -> None:
        """Wait for the user to close whatever they have open over the room."""
        await self._shown.wait()
        while self.app.screen is not self:
            await asyncio.sleep(0.05)

    async def _ask_form(self, form: Form) -> Answer | None:
        await self._in_front()
        answered: asyncio.Future[Answer | None] = asyncio.Future()
        dialog = FormDialog(form, self.state.seats, unasked=True)
        self.app.push_screen(dialog, lambda a: None if answered.done() else answered.set_result(a))
        try:
            return await answered
        finally:
            if answered.cancelled():
                with suppress(Exception):
                    dialog.finish(None)

    async def _answer(self, question: UserQuestion) -> Answer:
        if isinstance(question, NextMove):
            return await self._next_move(question)
        if (answer := await self._ask_form(question)) is None:
            raise Halt(Message.of("halt.unanswered"))
        return answer

    async def _next_move(self, question: NextMove) -> Answer:
        queued, self._queued = self._queued, None
        # A gap is worth a look, and perhaps a retry, before going on.
        if queued and not self.opened.runner.retryable() and (answer := self._move_for(queued)):
            return answer
        if question.converged:
            form = Form("", "converged", (TO_VERDICT, "go_on"), way_out="go_on")
            answer = await self._ask_form(form)
            if answer and answer.choice == TO_VERDICT:
                return Answer(TO_VERDICT)
        self._move = asyncio.Future()
        self._wake()
        try:
            return await self._move
        finally:
            self._move = None
            self._wake()

    def _move_for(self, wish: str) -> Answer | None:
        """The answer for a wish. An argument leaves the box only when it is really sent."""
        if wish != "argue":
            return Answer(wish)
        try:
            text = limits.check_length(self.composer.words)
            if not split_address(text, self.state.speakers)[1]:
                raise CrucibleError("error.empty_argument")
        except CrucibleError as error:
            self.room.toast(self.t.render(error.message), "warning")
            return None
        self.composer.fill("")
        return Answer(ANOTHER_ROUND, {"argument": text})

    def _wish(self, wish: str) -> None:
        if not (self._move or self._encore):
            self._queued = None if self._queued == wish or not self.busy else wish
        elif answer := self._move_for(wish):
            self._looking_back = False
            if self._encore:
                self._encore = False
                self.opened.go_on(answer)
                self.proceed()
            elif self._move and not self._move.done():
                self._move.set_result(answer)
        self.redraw()

    async def lanes_ready(self, request: SessionRequest | None = None) -> bool:
        """Check the lanes again before spending more on a session that had stopped."""
        installation, session = self.room.installation, self.session
        self.request = request or self.request
        log = session.log
        planner = partial(
            plan_resume, installation, log, replace(self.request, context=(), no_context=False)
        )
        if plan := await self.room.launcher.cleared(
            planner, priced=self.state.status != "finished"
        ):
            carry_over(installation, session, plan)
        return plan is not None

    async def invite_another_round(self) -> None:
        if await self.lanes_ready():
            self._encore = self.composer.display = True
            self.turn_to((False, self.state.last_round))
            self._focus_composer()

    # Drawing

    def _on_session_event(self, event: events.Event) -> None:
        if isinstance(event, events.Noticed) and event.notice.key in _WARNINGS:
            self.room.toast(self.t.render(event.notice, self.state.seats), "warning")
        if isinstance(event, events.Spoke):
            self._spoken_since_frame.add(page_of(event.turn))
        self.turns = self.state.in_order()
        self._wake()

    def _wake(self) -> None:
        """One timer draws every pane, and it runs only while something is changing."""
        self._flying = {""}
        if self._shown.is_set():
            self._timer.resume()

    def _tick(self) -> None:
        now, second = time.monotonic(), int(self._seconds)
        self._seconds += min(now - self._ticked, 0.5) if self.live else 0
        self._ticked = now
        if self._flying != self.live.keys():
            self._flying = set(self.live)
            active = {*map(page_of, self.live.values())} or self._spoken_since_frame
            if active and not self._looking_back:
                self.page = max(active)
            self._spoken_since_frame.clear()
            self.redraw()
        elif self.live:
            if self.is_current:
                self.table.redraw()
            if int(self._seconds) != second:
                self.header.refresh()
                self.timeline.refresh()
        elif self.session.chore != self._chore:
            self._chore = self.session.chore
            self.timeline.refresh()
        elif self._move or not self.busy:
            self._timer.pause()

    def redraw(self) -> None:
        self.composer.border_title = Content(self.t("room.composer"))
        super().redraw()

    def turn_to(self, page: tuple[bool, int]) -> None:
        self._looking_back = page != self.pages()[-1]
        super().turn_to(page)

    def facts(self) -> list[str]:
        mode = self.state.mode
        clock = "{}:{:02}".format(*divmod(int(self._seconds), 60))
        modes = [self.t.name_of("mode", str(mode))] if mode else []
        return [*super().facts(), *modes, clock, *spending(self, self.state.usage)]

    def banner_blocks(self) -> list[b.Block]:
        state, t = self.state, self.t
        if state.status == "incomplete" and not self.busy:
            return live_words.why_halted(state, t)
        if state.status == "finished" and state.ruling_seat is None and not self.page[0]:
            return live_words.hints_for_one_voice(state, t)
        opening = self.page == (False, 1) and len(self.pages()) == 1 and not state.ruling
        announced = live_words.announced(self.plan, state, t) if opening else []
        return [*super().banner_blocks(), *announced]

    def notice_blocks(self) -> list[b.Block]:
        return [*super().notice_blocks(), *live_words.announced(self.plan, self.state, self.t)]

    def status(self) -> Text:
        t, colours = self.t, self.colours
        if self._queued:
            return Text(t(f"room.queued_{self._queued}"), colours.ink("accent"))
        if work := live_words.unseen_work(self.session, t, colours):
            return work
        afterwards, number = self.page
        if not afterwards and (moves := live_words.moves_in_round(number, self.state, t, colours)):
            return moves
        return Text(t("room.your_move") if self._move or self._encore else "", colours.ink("muted"))

    # Actions

    def can(self, action: str) -> bool:
        halted = self.state.status == "incomplete" and not self.busy
        has_rounds = (
            self.opened.format.can_go_on and self.state.brief.options.get("mode") != "quick"
        )
        speaking = any(
            live.kind == "speech" and live.phase != "followup" for live in self.live.values()
        )
        may_move = bool(self._move or self._encore or (speaking and has_rounds))
        match action:
            case "next_round":
                return may_move
            case "verdict":
                return may_move or (self.state.ruling is not None and not self.busy)
            case "stop":
                return bool(self.live)
            case "retry":
                return halted or (self.busy and bool(self.opened.runner.retryable()))
            case "change_lane":
                return halted
            case "earlier" | "later":
                return self.page != self.pages()[0 if action == "earlier" else -1]
        return super().can(action)

    def on_composer_sent(self, event: Composer.Sent) -> None:
        if event.text and self.state.ruling and not (self.busy or self._encore):
            self.room.spawn(self._argue_on())
        elif event.text:
            self._wish("argue")

    async def _argue_on(self) -> None:
        await self.invite_another_round()
        self._wish("argue")

    def action_next_round(self) -> None:
        self._wish(ANOTHER_ROUND)

    def action_verdict(self) -> None:
        if self.state.ruling:
            self._encore = False
            self.app.push_screen(VerdictScreen(self.session.log, self))
        else:
            self._wish(TO_VERDICT)

    def action_stop(self) -> None:
        self._queued = None
        self.opened.runner.stop_turns()

    def action_retry(self) -> None:
        gaps = self.opened.runner.retryable()
        if self.busy and gaps:
            focused = (gap for gap in gaps if gap.seat == self.table.current)
            self.opened.runner.retry(next(focused, gaps[0]))
        elif not self.busy:
            self.room.launcher.once(self._go_again)

    async def _go_again(self, request: SessionRequest | None = None) -> None:
        if await self.lanes_ready(request):
            self.proceed()

    def action_change_lane(self) -> None:
        async def steps() -> None:
            picker = Picker(self.t("key.room.change_lane"), lane_options(self.room))
            if lane := await self.app.push_screen_wait(picker):
                last = max((turn.round for turn in self.turns), default=0)
                failed = [turn for turn in self.turns if turn.failed and turn.round == last]
                ruling = [turn for turn in failed if turn.kind != "speech"]
                pins = {turn.seat: lane for turn in ruling or failed}
                await self._go_again(replace(self.request, seats=self.request.seats | pins))

        self.room.launcher.once(steps)

    def action_pane(self, direction: int = 1) -> None:
        """Tab goes through the panes and then back to the text box."""
        seats = list(self.table.standings)
        if not (self.composer.display and seats):
            super().action_pane(direction)
        elif not self.table.has_the_focus:
            self.table.select(seats[0 if direction > 0 else -1])
        elif self.table.current == seats[-1 if direction > 0 else 0]:
            self._focus_composer()
        else:
            super().action_pane(direction)

    def action_earlier(self) -> None:
        self.step_page(-1)

    def action_later(self) -> None:
        self.step_page(1)

    def action_back(self) -> None:
        if self.table.zoomed:
            self.table.toggle_zoom()
        elif self._looking_back:
            self.turn_to(self.pages()[-1])
        elif self.composer.display and not self.composer.has_focus:
            self._focus_composer()
        elif not self.composer.words:
            self.room.spawn(self.room.launcher.leave())
