"""The seats' panes, arranged for the room that there is: side by side, stacked, or by a roster."""

from __future__ import annotations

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
from crucible_tui.ui.widgets.lines import spread, strip_of
from crucible_tui.ui.widgets.pane import Pane, Standing, record_of, seat_title, state_of
from crucible_tui.views.report import CENTRAL_MARK

PANE_COLUMNS, PANE_ROWS, MOST_PANES = 36, 5, 6


def columns_for(count: int, size: Size) -> int | None:
    """How many columns of panes there are, or None if it takes a roster."""
    fit = max(size.width // PANE_COLUMNS, 1)
    if count <= fit and count <= MOST_PANES:
        return max(count, 1)
    rows = ceil(count / fit)
    if fit <= 2 and count <= 3 and size.height >= count * PANE_ROWS:
        return 1
    return ceil(count / rows) if count <= MOST_PANES and size.height >= rows * 8 else None


@dataclass
class _Grid(Layout):
    """Rows of equal height. The last row's panes share all of its width."""

    name = "panes"
    columns: int = 1
    roster_width: int = 0

    def arrange(
        self, parent: Widget, children: list[Widget], size: Size, greedy: bool = True
    ) -> ArrangeResult:
        panes = [child for child in children if isinstance(child, Pane)]
        places = [
            (c, Region(0, 0, self.roster_width, size.height)) for c in children if c not in panes
        ]
        rows = [panes[n : n + self.columns] for n in range(0, len(panes), self.columns)]
        width = size.width - self.roster_width
        for y, row in enumerate(rows):
            top, bottom = (size.height * n // len(rows) for n in (y, y + 1))
            for x, pane in enumerate(row):
                left, right = (self.roster_width + width * n // len(row) for n in (x, x + 1))
                places.append((pane, Region.from_corners(left, top, right, bottom)))
        return [
            WidgetPlacement(
                region, widget.styles.offset.resolve(size, size), widget.styles.margin, widget
            )
            for widget, region in places
        ]


class Roster(Lined, Widget):
    """Everyone's state and badge, a line each. It scrolls to keep the focused seat in sight."""

    def __init__(self, table: PaneGrid) -> None:
        super().__init__()
        self._table = table
        self._drawn: list[object] = []

    def show_changes(self) -> None:
        """Only the lines that changed are drawn again, which in a stream is none."""
        looks = [self._look_of(self._seat_at(y)) for y in range(self.size.height)]
        for y, (was, now) in enumerate(zip_longest(self._drawn, looks)):
            if was != now:
                self.refresh(Region(0, y, self.size.width, 1))
        self._drawn = looks

    def _look_of(self, seat: str | None) -> object:
        if seat is None:
            return None
        standing, in_view = self._table.standings[seat], seat in self._table.in_view
        doing = standing.live and (standing.live.stage, standing.live.seconds_to_retry)
        return seat, standing.turn, doing, in_view, seat in self._table.central

    def redraw(self) -> None:
        self.refresh()

    def _seat_at(self, y: int) -> str | None:
        seats = list(self._table.standings)
        place = seats.index(self._table.current) if self._table.current in seats else 0
        index = y + max(0, min(place - self.size.height // 2, len(seats) - self.size.height))
        return seats[index] if index < len(seats) else None

    def render_line(self, y: int) -> Strip:
        table, colours, width = self._table, self.colours, self.size.width
        line, style = Text(), self.base_style
        if seat := self._seat_at(y):
            standing = table.standings[seat]
            status = state_of(standing, table.state, self.t, colours)
            name = seat_title(standing.seat, self.t, colours)
            if seat not in table.in_view:
                name.stylize("not bold")
            sign = CENTRAL_MARK if seat in table.central else "▌" if seat in table.in_view else " "
            mark = Text(sign, colours.ink("accent" if seat in table.in_view else "muted"))
            if width < 40:
                has_glyph = not status.plain[0].isalnum()
                status = status[:1] if has_glyph else Text("✓", colours.ink("muted"))
            number = record_of(standing, self.t, colours).plain.rpartition(" ")[2]
            support = Text(f" {number if number.isdigit() else '':>3} ", colours.ink("muted"))
            line = spread(mark + name, Text.assemble(status, support), width)
        return strip_of(line).apply_style(style).crop_extend(0, width, style)

    def on_click(self, event: events.Click) -> None:
        if seat := self._seat_at(event.y):
            self._table.select(seat)


class PaneGrid(RoomNode, Container):
    """Only the panes in sight exist, so seventeen seats cost no more to draw than two."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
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

    def _arrange_panes(self) -> None:
        seats, size = list(self.standings), self.size
        columns = None if self.zoomed else columns_for(len(seats), size)
        grid = _Grid(columns or 1)
        self.in_view = seats if columns else [self.current]
        if not columns and not self.zoomed:
            grid.roster_width = min(46 if size.width >= 120 else 26, size.width // 2)
            standing = self.standings[self.current]
            turn = standing.live or standing.turn
            if turn and turn.to in seats and turn.phase == "duel":
                self.in_view = sorted([self.current, turn.to], key=seats.index)
                grid.columns = 2 if size.width - grid.roster_width >= 2 * PANE_COLUMNS else 1
        while len(self.panes) < len(self.in_view):
            self.panes.append(Pane(self.state, self.standings[self.in_view[len(self.panes)]]))
            self.mount(self.panes[-1])
        for index, pane in enumerate(self.panes):
            pane.display = index < len(self.in_view)
        self.roster.display = bool(grid.roster_width)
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

    def toggle_zoom(self) -> None:
        self.zoomed = not self.zoomed
        self.select(self.current)
