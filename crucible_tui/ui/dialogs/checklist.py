"""Pick several from a list: lanes for a panel, lenses, or personas."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from rich.segment import Segment
from rich.style import Style
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.strip import Strip
from textual.widgets import SelectionList

from crucible_tui.ui.dialogs.base import Dialog, box, button, with_hint
from crucible_tui.ui.widgets.block_view import BlockView
from crucible_tui.views.blocks import Line


class _Ticks(SelectionList[str]):
    """A selection list whose ticks show without colour. Textual draws an X in every box."""

    def render_line(self, y: int) -> Strip:
        line, row = super().render_line(y), self.scroll_offset.y + y
        if row >= self.option_count:
            return line
        label = list(line)[4:]  # After the box's two sides, its X and a space.
        mark = "◉" if self.get_option_at_index(row).value in self.selected else "○"
        return Strip(
            [
                Segment(f" {mark}", (label[0].style or Style()) + Style(meta={"option": row})),
                *label,
            ]
        )


class Checklist(Dialog[list[str]]):
    """A list to tick, of (value, label) as in a Picker. `remarks` says what the ticks mean."""

    AUTO_FOCUS = "SelectionList"
    BINDINGS = [Binding("enter", "accept", priority=True)]

    def __init__(
        self,
        title: str,
        options: Sequence[tuple[str, str]],
        ticked: Collection[str],
        remarks: Callable[[list[str]], list[Line]] = lambda values: [],
    ) -> None:
        super().__init__()
        self._title, self._options, self._remarks = title, options, remarks
        rows = [(with_hint(label, self.colours), key, key in ticked) for key, label in options]
        self._list = _Ticks(*rows, compact=True)
        self._below = BlockView(remarks(self._values))
        self._below.can_focus = False

    @property
    def _values(self) -> list[str]:
        return [value for value, _ in self._options if value in self._list.selected]

    def compose(self) -> ComposeResult:
        with box(self._title, self.t("dialog.tick")):
            yield from (self._list, self._below)
            with Horizontal(classes="buttons"):
                yield button(self.t("dialog.done"), "done", recommended=True)

    def on_selection_list_selected_changed(self) -> None:
        self._below.show(self._remarks(self._values))

    def on_button_pressed(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        self.finish(self._values)
