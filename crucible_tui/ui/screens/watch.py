"""The room on a session that another process is running, and the wait for there to be one."""

from __future__ import annotations

from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult

from crucible_tui.service.watching import Watched
from crucible_tui.storage.running import running_ids
from crucible_tui.ui.base import Page
from crucible_tui.ui.pages import PageKey, masthead, page_of, spending
from crucible_tui.ui.screens import live_words
from crucible_tui.ui.screens.stage import Stage
from crucible_tui.ui.screens.transcript import Transcript
from crucible_tui.ui.screens.verdict import VerdictScreen
from crucible_tui.ui.widgets.bars import Bar, Footer
from crucible_tui.ui.widgets.block_view import BlockView
from crucible_tui.views import blocks as b

_SECONDS_BETWEEN_LOOKS = 0.15


class Watch(Stage):
    ACTIONS = (
        *(
            "room.verdict",
            "room.transcript",
            "room.pane",
            "room.earlier",
            "room.later",
            "watch.leave",
        ),
        *("room.page_down", "room.page_up", "room.zoom", "room.copy", "room.notices", "room.code"),
    )
    QUIET = ("room.page_up",)

    def __init__(self, path: Path, *, alone: bool = False) -> None:
        """Leaving one that was opened `alone` goes back to the shell."""
        self._watched = Watched(self.paths, path)
        super().__init__(self._watched.state)
        self.live, self._alone, self._looking_back = self._watched.live, alone, False
        # The ruling that needs no showing: it has been shown, or was there from the start.
        self._ruling_seen = self.state.ruling

    def on_mount(self) -> None:
        self._catch_up()
        self.set_interval(_SECONDS_BETWEEN_LOOKS, self._look)

    def _look(self) -> None:
        if self._watched.look():
            self._catch_up()
        if (
            self.app.screen is self
            and self.can("verdict")
            and self.state.ruling != self._ruling_seen
        ):
            self.action_verdict()

    def _catch_up(self) -> None:
        self.turns = self.state.in_order()
        if not self._looking_back:
            self.page = max(map(page_of, self.live.values()), default=self.pages()[-1])
        self.redraw()

    def turn_to(self, page: PageKey) -> None:
        self._looking_back = page != self.pages()[-1]
        super().turn_to(page)

    def facts(self) -> list[str]:
        first, *rest = super().facts()
        return [f"{self.t('watch.title')} · {first}", *rest, *spending(self, self.state.usage)]

    def banner_blocks(self) -> list[b.Block]:
        if self._watched.running or self.state.status == "finished":
            return super().banner_blocks()
        why = [self.t.render(reason, self.state.seats) for reason in self.state.reasons]
        return [b.Line(" ".join([self.t("watch.stopped"), *why]), tone="warn")]

    def status(self) -> Text:
        moves = live_words.moves_in_round(self.page[1], self.state, self.t, self.colours)
        return moves if moves and not self.page[0] else Text()

    def can(self, action: str) -> bool:
        if action == "verdict":
            return self.state.ruling is not None and self.state.status == "finished"
        if action in ("earlier", "later"):
            return self.page != self.pages()[0 if action == "earlier" else -1]
        return super().can(action)

    def action_verdict(self) -> None:
        self._ruling_seen = self.state.ruling
        self.app.push_screen(VerdictScreen(self._watched.log, read_only=True))

    def action_transcript(self) -> None:
        start = None if self.live and not self._looking_back else self.page
        self.app.push_screen(Transcript(self.state, start=start, live=self.live))

    def action_earlier(self) -> None:
        self.step_page(-1)

    def action_later(self) -> None:
        self.step_page(1)

    def action_leave(self) -> None:
        self.app.exit() if self._alone else self.app.pop_screen()


class WaitingRoom(Page):
    """What `crucible watch` shows until a session is running."""

    ACTIONS = ("watch.leave",)

    def compose(self) -> ComposeResult:
        self._words = BlockView(id="waiting")
        yield Bar(lambda width: masthead(self, "", [self.t("watch.title")], width), id="masthead")
        yield from (self._words, Footer())

    def on_mount(self) -> None:
        self.redraw()
        self._timer = self.set_interval(_SECONDS_BETWEEN_LOOKS, self._look)

    def redraw(self) -> None:
        self._words.show([b.Heading(self.t("watch.waiting")), b.Line(self.t("watch.how"))])

    def _look(self) -> None:
        if self.app.screen is self and (running := running_ids(self.paths)):
            self._timer.stop()
            with self.reporting():
                self.app.switch_screen(
                    Watch(self.room.installation.store.path_of(running[-1]), alone=True)
                )

    def action_leave(self) -> None:
        self.app.exit()
