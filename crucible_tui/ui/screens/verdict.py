"""The verdict, its evidence and its dissent."""

from __future__ import annotations

from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from crucible_tui.core import limits
from crucible_tui.core.messages import Message
from crucible_tui.core.questions import Field, Form
from crucible_tui.core.state import FOLLOWUP, State
from crucible_tui.formats import NAMES, format_named
from crucible_tui.service.request import SessionRequest
from crucible_tui.storage.locales import Strings
from crucible_tui.storage.session_log import Log
from crucible_tui.ui.base import Page
from crucible_tui.ui.colours import Colours
from crucible_tui.ui.controller import RoomController
from crucible_tui.ui.dialogs.form import ask_form
from crucible_tui.ui.dialogs.pickers import Picker
from crucible_tui.ui.dialogs.reading import ReadingDialog, follow
from crucible_tui.ui.screens.stage import masthead, spending
from crucible_tui.ui.widgets.bars import Bar, Footer
from crucible_tui.ui.widgets.block_view import BlockView
from crucible_tui.ui.widgets.chart import support_chart
from crucible_tui.ui.widgets.drawing import Canvas, Drawable
from crucible_tui.views import blocks as b
from crucible_tui.views.grading import outcome_blocks
from crucible_tui.views.markdown import verdict_as_markdown
from crucible_tui.views.ruling import (
    caveats,
    detail_blocks,
    earlier_grades,
    headline,
    hue_of,
    lead_blocks,
    record_blocks,
)

_TWO_COLUMNS = 120
_BESIDE = ("evolution", "prediction")


def verdict_plate(state: State, t: Strings, colours: Colours, width: int) -> list[Text]:
    hue, word = hue_of(state.result), f"  {headline(state, t)}  "
    gloss = t(key) if t.has(key := f"gloss.{state.result}") else ""
    edge, cells = colours.ink(hue), Text(word).cell_len
    middle = Text.assemble((word, colours.solid(hue)), "  ", (gloss, edge))
    middle = middle if middle.cell_len <= width else middle[: len(word)]
    return [Text("▄" * cells, edge), middle, Text("▀" * cells, edge)]


class VerdictScreen(Page):
    """A verdict's page. With no `controller`, an action that writes reopens the session first."""

    AUTO_FOCUS = "#ruling"
    ACTIONS = (
        *("verdict.apply", "verdict.fix", "verdict.again", "verdict.code", "verdict.last_word"),
        *("verdict.compare", "verdict.ask", "verdict.log", "verdict.another_round"),
        *("verdict.export", "verdict.back", "verdict.leave", "verdict.copy", "verdict.fork"),
    )

    def __init__(
        self,
        record: Log,
        controller: RoomController | None = None,
        then: str = "",
        marks: tuple[str, ...] = (),
    ) -> None:
        """`then` is the action to take at once."""
        super().__init__()
        self.record, self.controller, self._then, self._marks = record, controller, then, marks
        self.state = controller.session.state if controller else record.state()
        name = self.state.brief.format
        self.format = format_named(name) if name in NAMES and not record.problems else None
        self.ruling, self.aside = BlockView(id="ruling"), BlockView(id="aside")

    def compose(self) -> ComposeResult:
        yield Bar(self._masthead, id="masthead")
        yield Horizontal(self.ruling, self.aside, id="columns")
        yield Footer()

    def _masthead(self, width: int) -> Text:
        facts = [self.t("verdict.title"), *spending(self, self.state.usage)]
        return masthead(self, self.state.question, facts, width)

    def on_mount(self) -> None:
        self.redraw()
        if self._then:
            self.call_after_refresh(getattr(self, f"action_{self._then}"))

    def action_offer(self) -> None:
        """What opens by itself after a new ruling."""
        if self.can("apply"):
            self.action_apply(unasked=True)
        elif self.can("compare"):
            self.action_compare()
        elif self.can("log"):
            self.action_log(unasked=True)

    def _opened(self, then: str) -> RoomController | None:
        if self.controller is None:
            launcher = self.room.launcher
            launcher.once(partial(launcher.reopened, self.record, SessionRequest(), then))
        return self.controller

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        state, t, turn = self.state, self.t, self.state.ruling
        wide = self.app.size.width >= _TWO_COLUMNS
        lead = lead_blocks(turn, state, t) if turn else []
        later = _BESIDE if wide else ()
        details = detail_blocks(turn, state, t, without=later) if turn else []
        notes = caveats(state, t)
        warnings = [note for note in notes if note.tone == "warn"]
        quiet: list[Drawable] = [note for note in notes if note.tone != "warn"]
        side: list[Drawable] = [*record_blocks(state, t), *earlier_grades(state, t)]
        side += support_chart(state, t, self.colours)
        side += detail_blocks(turn, state, t, only=later) if turn and later else []
        side += [b.Heading(t("ruling.about")), *quiet] if quiet else []
        self.aside.display = wide and bool(side)
        main = [Canvas(self._headline), *outcome_blocks(state, t), *lead, *warnings, *details]
        self.ruling.show(
            [*main, *([] if self.aside.display else side), *self._followups()], self._marks
        )
        self.aside.show(side, self._marks)

    def _headline(self, width: int) -> list[Text]:
        return verdict_plate(self.state, self.t, self.colours, width)

    def _followups(self) -> list[Drawable]:
        blocks: list[Drawable] = []
        for turn in self.state.spoken():
            if turn.phase == FOLLOWUP:
                title = b.Heading(b.title_of(turn, self.state, self.t))
                blocks += [title, *b.turn_blocks(turn, self.state, self.t)]
        return blocks

    def on_document_followed(self, event: BlockView.Followed) -> None:
        follow(self, self.state, event.link)

    def can(self, action: str) -> bool:
        from crucible_tui.service.decisions import logged_in

        state, chosen = self.state, self.format if self.state.status == "finished" else None
        match action:
            case "log":
                return bool(chosen and chosen.logs_decisions and not logged_in(state))
            case "another_round":
                return bool(chosen and chosen.can_go_on and state.last_round < limits.ROUNDS)
            case "apply":
                return bool(
                    chosen
                    and state.facts.get("stop") == "pass"
                    and not state.facts.get("delivered")
                )
            case "fix":
                return bool(chosen and state.ruling and (state.ruling.ruling or {}).get("blocking"))
            case "again":
                return bool(
                    chosen
                    and ("source" in state.brief.options or state.writes_code)
                    and state.result not in ("pass", "unverified")
                )
            case "code":
                return "target" in state.brief.options or bool(state.facts.get("change"))
            case "last_word":
                return "objections" in state.facts
            case "ask":
                return chosen is not None
            case "fork":
                return state.brief.format in NAMES
            case "compare":
                parent = state.began.parent
                return parent is not None and (
                    parent in self.room.parents
                    or self.room.installation.store.path_of(parent).exists()
                )
        return True

    def action_log(self, unasked: bool = False) -> None:
        from crucible_tui.ui.dialogs.decision import DecisionDialog

        if controller := self._opened("log"):
            self.app.push_screen(
                DecisionDialog(
                    self.room.installation, controller.session, self.ruling, unasked=unasked
                )
            )

    def action_apply(self, unasked: bool = False) -> None:
        from crucible_tui.ui.dialogs.code import ApplyDialog

        if controller := self._opened("apply"):
            self.app.push_screen(ApplyDialog(controller.session, unasked=unasked))

    def action_fix(self) -> None:
        from crucible_tui.service.rerun import fix_request

        self.room.launcher.start(fix_request(self.room.installation, self.state))

    def action_again(self) -> None:
        from crucible_tui.service.rerun import again

        installation = self.room.installation
        own = installation.store.made_here(self.record.path)
        self.room.launcher.start(again(installation, self.state, own=own))

    def action_code(self) -> None:
        follow(self, self.state, b.Line("", place="", within=self.state.fact("change", str)))

    def action_last_word(self) -> None:
        async def steps() -> None:
            state, t = self.state, self.t
            last = {turn.seat: turn for turn in state.speeches() if not turn.failed}
            picker = Picker(
                t("key.verdict.last_word"), [(seat, t.seat(seat, state.seats)) for seat in last]
            )
            if turn := last.get(await self.app.push_screen_wait(picker)):
                title, blocks = b.title_of(turn, state, t), b.turn_blocks(turn, state, t)
                self.app.push_screen(ReadingDialog(title, blocks, state=state))

        self.room.spawn(steps())

    def action_compare(self) -> None:
        from crucible_tui.service.fork import parent_of
        from crucible_tui.ui.screens.compare import Comparison

        with self.reporting():
            parent = self.room.parents.get(self.state.began.parent or "")
            if parent := parent or parent_of(self.room.installation, self.state):
                self.app.push_screen(Comparison(parent, self.state))

    def action_fork(self) -> None:
        from crucible_tui.ui.dialogs.sessions import offer_fork

        offer_fork(self.room, self.record, max(self.state.last_round - 1, 1))

    def action_ask(self) -> None:
        if controller := self._opened("ask"):
            controller.follow_up(self._question_and_seat)

    async def _question_and_seat(self) -> tuple[str, str] | None:
        state = self.state
        table = sorted(state.table, key=lambda seat: not seat.rules)
        seats = tuple((seat.id, Message.of("seat.named", seat=seat.id)) for seat in table)
        fields = (
            Field("question", Message.of("column.question"), required=True),
            Field("to", Message.of("form.ask.to"), table[0].id, seats),
        )
        form = Form("", "ask", ("yes", "no"), fields=fields, way_out="no")
        answer = await ask_form(self.room, form, state.seats)
        if not answer or answer.choice != "yes":
            return None
        await self.app.pop_screen()
        return answer.values["question"], answer.values["to"]

    def action_another_round(self) -> None:
        if controller := self._opened("another_round"):
            self.app.pop_screen()
            controller.another_round()

    def action_copy(self) -> None:
        self.room.copy(verdict_as_markdown(self.state, self.t))

    def action_export(self) -> None:
        from crucible_tui.ui.dialogs.sessions import ExportDialog

        self.app.push_screen(ExportDialog(self.record))

    def action_back(self) -> None:
        self.app.pop_screen()

    def label_of(self, action: str) -> str:
        if action == "verdict.leave" and self.controller and self.can("last_word"):
            return self.t("verdict.accept")
        if action == "verdict.again" and self.state.writes_code:
            return self.t("verdict.afresh")
        leaving = action == "verdict.leave" and not self.controller
        return super().label_of("replay.leave" if leaving else action)

    def action_leave(self) -> None:
        behind = self.app.screen_stack[-2]
        if self.controller:
            self.room.spawn(self.room.launcher.leave())
        else:
            self.app.pop_screen()
            self.app.call_later(behind.run_action, "leave")
