"""Pick several from a list: lanes for a panel, lenses, or personas."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from crucible_tui.ui.dialogs.base import Dialog, box
from crucible_tui.ui.widgets.block_view import BlockView
from crucible_tui.ui.widgets.rows import Rows
from crucible_tui.views.blocks import Line


class Checklist(Dialog[list[str]]):
    """Options are (value, label), as in a Picker. `remarks` says what the choice would mean."""

    BINDINGS = [Binding("space", "tick"), Binding("enter", "accept", priority=True)]

    def __init__(
        self,
        title: str,
        options: Sequence[tuple[str, str]],
        ticked: Collection[str],
        remarks: Callable[[list[str]], list[Line]] = lambda values: [],
    ) -> None:
        super().__init__()
        self._title, self._options, self._remarks = title, [*options, None], remarks
        self._ticked = set(ticked)
        self._rows, self._below = Rows(self._draw), BlockView(remarks(self._values))
        self._below.can_focus = False

    @property
    def _values(self) -> list[str]:
        return [option[0] for option in self._options if option and option[0] in self._ticked]

    def compose(self) -> ComposeResult:
        with box(self._title, self.t("dialog.tick")):
            yield self._rows
            yield self._below

    def on_mount(self) -> None:
        self._rows.show(self._options)

    def _draw(self, option: tuple[str, str] | None, width: int) -> Text:
        if option is None:
            return Text(f"⏎ {self.t('dialog.done')}", self.colours.ink("accent", bold=True))
        name, _, hint = option[1].partition(" — ")
        mark = ("◉ ", self.colours.ink("accent")) if option[0] in self._ticked else "○ "
        return Text.assemble(mark, name, (f"  {hint}", self.colours.ink("muted")))

    def on_rows_opened(self) -> None:
        self.action_tick()

    def action_tick(self) -> None:
        if self._rows.chosen is None:
            return self.action_accept()
        self._ticked ^= {self._rows.chosen[0]}
        self._rows.refresh()
        self._below.show(self._remarks(self._values))

    def action_accept(self) -> None:
        self.finish(self._values)
