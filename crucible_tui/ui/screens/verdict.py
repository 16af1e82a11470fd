"""The verdict, its evidence and its dissent."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from crucible_tui.core import limits
from crucible_tui.core.asking import Field, Form
from crucible_tui.core.messages import Halt, say
from crucible_tui.core.state import FOLLOWUP, State
from crucible_tui.ui.base import Page
from crucible_tui.ui.dialogs.form import ask_form
from crucible_tui.ui.dialogs.reading import follow
from crucible_tui.ui.screens.stage import masthead, spending
from crucible_tui.ui.widgets.bars import Bar, Footer
from crucible_tui.ui.widgets.chart import support_chart
from crucible_tui.ui.widgets.document import Document
from crucible_tui.ui.widgets.drawing import Canvas, Drawable
from crucible_tui.views import blocks as b
from crucible_tui.views.markdown import verdict_as_markdown
from crucible_tui.views.ruling import caveats, detail_blocks, headline, hue_of, lead_blocks

if TYPE_CHECKING:
    from crucible_tui.ui.screens.live import LiveRoom

_TWO_COLUMNS = 120
_BESIDE = ("evolution", "prediction")


class VerdictScreen(Page):
    """With no `live` room behind it, it can only be read."""

    AUTO_FOCUS = "#ruling"
    ACTIONS = (
        *("verdict.ask", "verdict.log", "verdict.another_round", "verdict.copy", "verdict.export"),
        *("verdict.back", "verdict.leave"),
    )

    def __init__(
        self, state: State, live: LiveRoom | None = None, *, offer_log: bool = False
    ) -> None:
        super().__init__()
        self.state, self.live, self._offer_log = state, live, offer_log
        self.ruling, self.aside = Document(id="ruling"), Document(id="aside")

    def compose(self) -> ComposeResult:
        yield Bar(self._masthead, id="masthead")
        yield Horizontal(self.ruling, self.aside, id="columns")
        yield Footer()

    def _masthead(self, width: int) -> Text:
        facts = [self.t("verdict.title"), *spending(self, self.state.usage)]
        return masthead(self, self.state.question, facts, width)

    def on_mount(self) -> None:
        self.redraw()
        if self._offer_log and self.can("log"):
            self.action_log(unasked=True)

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        state, t, turn = self.state, self.t, self.state.ruling
        self.aside.display = self.app.size.width >= _TWO_COLUMNS
        lead = lead_blocks(turn, state, t) if turn else []
        later = _BESIDE if self.aside.display else ()
        details = detail_blocks(turn, state, t, without=later) if turn else []
        notes = caveats(state, t)
        warnings = [note for note in notes if note.tone == "warn"]
        quiet: list[Drawable] = [note for note in notes if note.tone != "warn"]
        side = support_chart(state, t, self.colours)
        side += detail_blocks(turn, state, t, only=later) if turn and later else []
        side += [b.Heading(t("ruling.about")), *quiet] if quiet else []
        main = [Canvas(self._headline), *lead, *warnings, *details]
        self.ruling.show([*main, *([] if self.aside.display else side), *self._followups()])
        self.aside.show(side)

    def _headline(self, width: int) -> list[Text]:
        hue, t = hue_of(self.state.verdict), self.t
        word = f"  {headline(self.state, t)}  "
        gloss = t(key) if t.has(key := f"gloss.{self.state.verdict}") else ""
        edge, cells = self.colours.ink(hue), Text(word).cell_len
        middle = Text.assemble((word, self.colours.solid(hue)), "  ", (gloss, edge))
        return [Text("▄" * cells, edge), middle, Text("▀" * cells, edge)]

    def _followups(self) -> list[Drawable]:
        blocks: list[Drawable] = []
        for turn in self.state.spoken():
            if turn.phase == FOLLOWUP:
                title = b.Heading(b.title_of(turn, self.state, self.t))
                blocks += [title, *b.turn_blocks(turn, self.state, self.t)]
        return blocks

    def on_document_followed(self, event: Document.Followed) -> None:
        follow(self, self.state, event.link)

    def can(self, action: str) -> bool:
        from crucible_tui.desk.decisions import logged_in

        live = self.live
        match action:
            case "log":
                return bool(
                    live and live.sitting.format.logs_decisions and not logged_in(self.state)
                )
            case "another_round":
                return bool(
                    live and live.sitting.format.can_go_on and self.state.last_round < limits.ROUNDS
                )
            case "ask" | "export":
                return live is not None
        return True

    def action_log(self, unasked: bool = False) -> None:
        from crucible_tui.ui.dialogs.decision import DecisionDialog

        assert self.live
        dialog = DecisionDialog(self.room.desk, self.live.session, self.ruling, unasked=unasked)
        self.app.push_screen(dialog)

    def action_ask(self) -> None:
        self.room.launcher.once(self._ask)

    async def _ask(self) -> None:
        live, state = self.live, self.state
        assert live
        table = sorted(state.table, key=lambda seat: not seat.rules)
        seats = tuple((seat.id, say("seat.named", seat=seat.id)) for seat in table)
        fields = (
            Field("question", say("column.question"), required=True),
            Field("to", say("form.ask.to"), table[0].id, seats),
        )
        if not await live.lanes_ready():
            return
        form = Form("", "ask", ("yes", "no"), fields=fields, way_out="no")
        answer = await ask_form(self.room, form, state.seats)
        if answer and answer.choice == "yes":
            await self.app.pop_screen()
            live.work_on(_follow_up(live, answer.values["question"], answer.values["to"]))

    def action_another_round(self) -> None:
        live = self.live
        assert live
        self.app.pop_screen()
        self.room.launcher.once(live.invite_another_round)

    def action_copy(self) -> None:
        self.room.copy(verdict_as_markdown(self.state, self.t))

    def action_export(self) -> None:
        assert self.live
        with self.reporting():
            self.room.toast(self.t("cli.transcript", file=self.live.sitting.write_transcript()))

    def action_back(self) -> None:
        self.app.pop_screen()

    def action_leave(self) -> None:
        self.room.spawn(self.room.launcher.leave())


async def _follow_up(live: LiveRoom, question: str, seat: str) -> None:
    try:
        await live.sitting.follow_up(question, seat)
    except Halt as halt:
        live.room.toast(live.t.tell(halt.reasons[-1]), "error")
    live.turn_to(live.pages()[-1])
