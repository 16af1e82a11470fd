"""Offers the embedded model, and says how to add a better one."""

from __future__ import annotations

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Button

from crucible_tui.core.messages import CrucibleError
from crucible_tui.lanes.models import Progress
from crucible_tui.ui.dialogs.base import Dialog, box, button
from crucible_tui.ui.dialogs.key import KeyDialog
from crucible_tui.ui.widgets.bars import Bar
from crucible_tui.ui.widgets.block_view import BlockView
from crucible_tui.ui.widgets.lines import fitted
from crucible_tui.views.blocks import Block, Heading, Line


class SetupDialog(Dialog[bool]):
    AUTO_FOCUS = "Button"

    def __init__(self, lanes: Sequence[str]) -> None:
        super().__init__(unasked=True)
        self._lanes = lanes
        self._progress: Progress | None = None
        self._troubles: list[Line] = []
        self._text = BlockView(self._blocks(), classes="remarks")
        self._text.can_focus = False
        self._bar = Bar(self._draw_progress)

    def _blocks(self) -> list[Block]:
        t, installation = self.t, self.room.installation
        found = ", ".join(installation.lanes.names)
        offers = [
            t("setup.size", model=m.name, megabytes=f"{m.megabytes:,}") if m.megabytes else m.name
            for m in installation.lanes.missing_models(self._lanes)
        ]
        return [
            *self._troubles,
            Line(t("setup.found", lanes=found) if found else t("setup.none")),
            Heading(t("setup.embedded")),
            Line(t("setup.embedded_how", models=", ".join(offers))),
            Heading(t("setup.own")),
            Line(t("setup.key"), bullet=True),
            Line(
                t("setup.address", file=self.paths.display(installation.paths.config_file)),
                bullet=True,
            ),
        ]

    def compose(self) -> ComposeResult:
        with box(self.t("setup.title"), self.t("dialog.hint")):
            with VerticalScroll(can_focus=False):
                yield self._text
            yield self._bar
            with Horizontal(classes="buttons"):
                yield button(self.t("setup.download"), "download", recommended=True)
                yield button(self.t("key.settings.key"), "key")
                yield button(self.t("setup.cancel"), "cancel")

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.name == "cancel":
            self.finish(False)
        elif event.button.name == "key":
            self.app.push_screen(KeyDialog(), self._key_entered)
        elif not any(worker.node is self and not worker.is_finished for worker in self.workers):
            self.run_worker(self._download())

    def _key_entered(self, saved: bool | None) -> None:
        if saved:
            self.call_later(self.finish, True)

    async def _download(self) -> None:
        self._troubles = []
        try:
            await self.room.installation.lanes.download(self._lanes, self.show_progress)
        except CrucibleError as error:
            self._progress = None
            self._bar.refresh()
            self._trouble(Line(self.t.render(error.message), tone="bad"))
        else:
            for trouble in self._troubles:
                self.room.toast(trouble.text, "warning")
            self.finish(True)

    def show_progress(self, progress: Progress) -> None:
        if progress.total is None:
            self._trouble(Line(self.t.render(progress.message), tone="warn"))
        else:
            self._progress = progress
            self._bar.refresh()

    def _trouble(self, line: Line) -> None:
        self._troubles.append(line)
        self._text.show(self._blocks())

    def _draw_progress(self, width: int) -> Text:
        if (progress := self._progress) is None:
            return Text()
        words, cells = self.t.render(progress.message), width // 4
        share = progress.done / progress.total if progress.total else 0
        amount = (
            f"{progress.done / 1e6:,.0f}/{progress.total / 1e6:,.0f} MB " if progress.total else ""
        )
        filled = min(round(share * cells), cells)
        bar = (
            ("━" * filled, self.colours.ink("accent")),
            ("━" * (cells - filled), self.colours.ink("border")),
        )
        return fitted(Text.assemble(*bar, f" {amount}{words}"), width)
