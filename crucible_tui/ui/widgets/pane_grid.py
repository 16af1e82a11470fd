"""The seats' panes, arranged for the room that there is, with the round at a glance."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest
from math import ceil

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.geometry import Region, Size
from textual.layout import ArrangeResult, Layout, WidgetPlacement
from textual.strip import Strip
from textual.widget import Widget

from crucible_tui.core.state import State
from crucible_tui.ui.base import Lined, RoomNode
from crucible_tui.ui.textual_internals import arrange_again
from crucible_tui.ui.widgets.glance import glance_lines
from crucible_tui.ui.widgets.lines import strip_of
from crucible_tui.ui.widgets.pane import Pane, Standing
from crucible_tui.views.report import CENTRAL_MARK

PANE_COLUMNS, MOST_PANES = 36, 6
# The cells that a pane needs inside its frame to show half of a speech of 150 words.
_READABLE = 600
_ROSTER_BESIDE = 32


def columns_for(count: int, width: int, height: int) -> int | None:
    """How many columns hold so many panes, or None if they would be too small to read."""
    rows = ceil(count / max(width // PANE_COLUMNS, 1))
    for columns in (ceil(count / rows), 1):
        inner = (width // columns - 4) * (height // ceil(count / columns) - 2)
        if count <= MOST_PANES and inner >= _READABLE:
            return columns
    return None


@dataclass
class _Grid(Layout):
    """Rows of equal height, under the roster or beside it. The last row shares all its width."""

    name = "panes"
    columns: int = 1
    roster_width: int = 0
    roster_height: int = 0

    def arrange(
        self, parent: Widget, children: list[Widget], size: Size, greedy: bool = True
    ) -> ArrangeResult:
        panes = [child for child in children if isinstance(child, Pane)]
        x0, y0 = self.roster_width, self.roster_height
        roster = Region(0, 0, x0 or size.width, y0 or size.height)
        places = [(child, roster) for child in children if child not in panes]
        rows = [panes[n : n + self.columns] for n in range(0, len(panes), self.columns)]
        for y, row in enumerate(rows):
            top, bottom = (y0 + (size.height - y0) * n // len(rows) for n in (y, y + 1))
            for x, pane in enumerate(row):
                left, right = (x0 + (size.width - x0) * n // len(row) for n in (x, x + 1))
                places.append((pane, Region.from_corners(left, top, right, bottom)))
        return [
            WidgetPlacement(
                region, widget.styles.offset.resolve(size, size), widget.styles.margin, widget
            )
            for widget, region in places
        ]


class Roster(Lined, Widget):
    """The round at a glance. It scrolls to keep the focused seat in sight."""

    ALLOW_SELECT = False

    def __init__(self, table: PaneGrid) -> None:
        super().__init__()
        self._table = table
        self._drawn: object = None
        self._lines: list[Strip] = []
        self._signs: list[tuple[int, str, bool]] = []

    def show_changes(self) -> None:
        """Its words are worked out again only if they changed, which in a stream they don't."""
        table, width = self._table, self.size.width
        standings = [*table.standings.values()]
        doing = [one.live and (one.live.stage, one.live.seconds_to_retry) for one in standings]
        turns = [(one.seat, one.turn) for one in standings]
        drawn = turns, doing, table.state.status, width, self.t, self.colours
        if width and drawn != self._drawn:
            lines = glance_lines(standings, table.state, self.t, self.colours, width - 2)
            self._drawn, self._lines = drawn, [*map(strip_of, lines)]
            self.refresh()
        signs = [self._sign_at(y) for y in range(self.size.height)]
        for y, (was, now) in enumerate(zip_longest(self._signs, signs)):
            if was != now:
                self.refresh(Region(0, y, width, 1))
        self._signs = signs

    def redraw(self) -> None:
        self.show_changes()

    def on_resize(self) -> None:
        self.show_changes()

    def _line_at(self, y: int) -> int:
        """Line 0 is the header, which is the first to go when there is no room."""
        seats, height = list(self._table.standings), self.size.height
        if height > len(seats):
            return y
        place = seats.index(self._table.current) if self._table.current in seats else 0
        return 1 + y + max(0, min(place - height // 2, len(seats) - height))

    def _seat_on(self, line: int) -> str | None:
        seats = list(self._table.standings)
        return seats[line - 1] if 0 < line <= len(seats) else None

    def _sign_at(self, y: int) -> tuple[int, str, bool]:
        table, line = self._table, self._line_at(y)
        seat = self._seat_on(line)
        lit = seat in table.in_view and len(table.in_view) < len(table.standings)
        return line, CENTRAL_MARK if seat in table.central else "▌" if lit else " ", lit

    def render_line(self, y: int) -> Strip:
        (number, sign, lit), style = self._sign_at(y), self.base_style
        mark = strip_of(Text(sign, self.colours.ink("accent" if lit else "muted")))
        line = Strip.join([mark, *self._lines[number : number + 1]])
        return line.apply_style(style).crop_extend(0, self.size.width, style)

    def on_click(self, event: events.Click) -> None:
        if seat := self._seat_on(self._line_at(event.y)):
            self._table.select(seat)


class PaneGrid(RoomNode, Container):
    """Only the panes in sight exist, so seventeen seats cost no more to draw than two."""

    def __init__(self, state: State, spare_rows: Callable[[], int]) -> None:
        """`spare_rows` evens out what comes and goes around it, so that panes stay in place."""
        super().__init__()
        self.state, self._spare_rows = state, spare_rows
        self.standings: dict[str, Standing] = {}
        self.marks: tuple[str, ...] = ()
        self.current = ""
        self.central: tuple[str, ...] = ()
        self.in_view: list[str] = []
        self.zoomed = False
        self.roster = Roster(self)
        self._grid = _Grid()
        self.panes: list[Pane] = []

    @property
    def layout(self) -> Layout:
        return self._grid

    def compose(self) -> ComposeResult:
        yield self.roster

    def centre_on(self, pair: tuple[str, ...]) -> None:
        """Opens on the pair when it is first named. From then on, the focus is the user's."""
        if pair and pair != self.central:
            self.current = pair[0]
        self.central = pair

    def present(self, standings: dict[str, Standing], marks: tuple[str, ...] = ()) -> None:
        self.standings, self.marks = standings, marks
        if self.current not in standings:
            self.current = next(iter(standings), "")
        self.redraw()

    def redraw(self) -> None:
        if not self.size.width or not self.standings:
            return
        # A screen that has just got its panes may have had nothing to focus.
        had_focus = self.has_the_focus or self.screen.focused is None
        self._arrange_panes()
        for pane, seat in zip(self.panes, self.in_view, strict=False):
            pane.present(self.standings[seat], self.marks)
        if had_focus:
            self.focus_current()
        if self.roster.display:
            self.roster.show_changes()

    def _layout(self) -> tuple[_Grid, list[str]]:
        """The first arrangement in which the panes can be read, and the seats that get one."""
        seats, width = list(self.standings), self.size.width
        count, height = len(seats), self.size.height + self._spare_rows()
        standing = self.standings[self.current]
        turn, alone = standing.live or standing.turn, [self.current]
        duel = turn and turn.phase == "duel" and turn.to in seats and turn.to
        pair = sorted([self.current, duel], key=seats.index) if duel else alone
        if self.zoomed or count == 1:
            return _Grid(), alone
        above = [
            (seats, count + 1),
            (seats, 0),
            (pair, count + 1),
            (alone, count + 1),
            (alone, count),
        ]
        for shown, rows in above:
            if columns := columns_for(len(shown), width, height - rows):
                return _Grid(columns, roster_height=rows), shown
        beside = min(_ROSTER_BESIDE if width < 120 else 46, width // 2)
        columns = columns_for(len(pair), width - beside, height)
        return _Grid(columns or 1, roster_width=beside), pair if columns else alone

    def _arrange_panes(self) -> None:
        grid, self.in_view = self._layout()
        while len(self.panes) < len(self.in_view):
            self.panes.append(Pane(self.state, self.standings[self.in_view[len(self.panes)]]))
            self.mount(self.panes[-1])
        for index, pane in enumerate(self.panes):
            pane.display = index < len(self.in_view)
        self.roster.display = bool(grid.roster_width or grid.roster_height)
        if grid != self._grid:
            self._grid = grid
            arrange_again(self)

    def on_resize(self) -> None:
        self.redraw()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Pane) and event.widget.has_focus:
            self.current = event.widget.standing.seat.id

    @property
    def has_the_focus(self) -> bool:
        return self.screen.focused in self.panes

    def focus_current(self) -> None:
        if self.current in self.in_view:
            self.screen.set_focus(
                self.panes[self.in_view.index(self.current)], scroll_visible=False
            )

    def select(self, seat: str) -> None:
        self.current = seat
        self.redraw()
        self.focus_current()

    def page(self, direction: int) -> None:
        """Scroll what is in sight. Past the end of a speech comes the next speaker's."""
        seats = list(self.standings)
        panes = [
            p for p in self.panes[: len(self.in_view)] if p.has_focus or not self.has_the_focus
        ]
        if not [pane for pane in panes if pane.page(direction)] and self.current in seats:
            onward = seats[seats.index(self.current) :: direction]
            self.current = next((seat for seat in onward if seat not in self.in_view), self.current)
            self.redraw()

    def toggle_zoom(self) -> None:
        self.zoomed = not self.zoomed
        self.select(self.current)
