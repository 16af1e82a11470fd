"""A list with one row chosen. It draws only the rows in sight, so its length costs nothing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from crucible_tui.ui.base import Chosen, RoomNode
from crucible_tui.ui.widgets.lines import fitted, strip_of


def columns(*cells: tuple[str, int, Style | str]) -> Text:
    """Each cell is (words, width, style)."""
    return Text().join(
        fitted(Text(words, style), width - 1, pad=True) + " " for words, width, style in cells
    )


class Rows(RoomNode, ScrollView, can_focus=True):
    """`draw` gets an item and the width. A click chooses a row, and a second one opens it."""

    ALLOW_SELECT = False
    BINDINGS = [
        ("down", "move(1)"),
        ("up", "move(-1)"),
        ("pagedown", "move(10)"),
        ("pageup", "move(-10)"),
        ("enter", "open"),
    ]

    @dataclass
    class Opened(Chosen):
        item: Any

    class Highlighted(Message):
        pass

    def __init__(self, draw: Callable[[Any, int], Text], **options: Any) -> None:
        super().__init__(**options)
        self._draw = draw
        # Names the columns, on a line that stays above the rows. It gets the width.
        self.heading: Callable[[int], Text] | None = None
        self.items: Sequence[Any] = []
        self.index = 0

    @property
    def chosen(self) -> Any:
        return self.items[self.index] if self.items else None

    @property
    def _above(self) -> int:
        return 1 if self.heading and any(self.items) else 0

    def show(self, items: Sequence[Any], index: int | None = None) -> None:
        self.items, self.index = items, self.index if index is None else index
        self.virtual_size = Size(0, len(items) + self._above)
        self.refresh(layout=True)
        self.action_move(0)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.items) + self._above

    def action_move(self, by: int) -> None:
        self.index = max(0, min(self.index + by, len(self.items) - 1))
        if self.size.height:
            row = Region(0, self.index, 1, 1 + self._above)
            self.scroll_to_region(row, animate=False, immediate=True)
        self.refresh()
        self.post_message(self.Highlighted())

    def action_open(self) -> None:
        if self.items:
            self.post_message(self.Opened(self.chosen))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or offset.y < self._above:
            return
        if (index := offset.y - self._above + self.scroll_offset.y) < len(self.items):
            self.action_open() if index == self.index else self.action_move(index - self.index)

    def redraw(self) -> None:
        self.refresh()

    def render_line(self, y: int) -> Strip:
        index = y - self._above + self.scroll_offset.y
        line, style, width = Text(), self.rich_style, self.size.width
        if self.heading and y < self._above:
            line = Text.assemble(" ", fitted(self.heading(width - 2), width - 2))
        elif index < len(self.items):
            lit = index == self.index and (self.has_focus or not self.can_focus)
            style += Style(bgcolor=self.colours.tint("accent")) if lit else None
            words = fitted(self._draw(self.items[index], width - 2), width - 2)
            line = Text.assemble(("▌" if lit else " ", self.colours.ink("accent")), words)
        return strip_of(line).apply_style(style).crop_extend(0, width, style)
