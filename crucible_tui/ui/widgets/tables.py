"""Texts laid out in columns, each wrapped within its own."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, zip_longest

from rich.text import Text
from textual.geometry import Region

from crucible_tui.ui.colours import Colours
from crucible_tui.ui.widgets.lines import fitted, folded

GUTTER = 2


def column_widths(rows: Sequence[Sequence[Text]], width: int) -> list[int]:
    """As wide as their texts if those fit. Otherwise the widest columns give way first."""
    columns = zip_longest(*rows, fillvalue=Text())
    wanted = [
        max(line.cell_len for cell in cells for line in cell.split(allow_blank=True))
        for cells in columns
    ]
    room, widths = width - GUTTER * (len(wanted) - 1), [0] * len(wanted)
    for done, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[index] = max(min(wanted[index], room // (len(wanted) - done)), 2)
        room -= widths[index]
    return widths


def in_columns(
    rows: Sequence[Sequence[Text]], width: int, colours: Colours
) -> tuple[list[Text], list[list[Region]]]:
    """The lines of a table whose first row is its header, and where each row's cells are."""
    widths = column_widths(rows, width)
    lefts = [0, *accumulate(one + GUTTER for one in widths)]
    wrapped = [[folded(cell, one) for cell, one in zip(row, widths, strict=False)] for row in rows]
    spaced = any(len(cell) > 2 for row in wrapped[1:] for cell in row[1:])
    lines, places = list[Text](), []
    for number, row in enumerate(wrapped):
        if number == 1 or (number and spaced):
            rule = "─" if number == 1 else "╌"
            lines.append(Text(rule * (lefts[-1] - GUTTER), colours.ink("border")))
        places.append(
            [
                Region(x, len(lines), w, max(map(len, row)))
                for x, w in zip(lefts, widths, strict=False)
            ]
        )
        for parts in zip_longest(*row, fillvalue=Text()):
            padded = (fitted(part, one, pad=True) for part, one in zip(parts, widths, strict=False))
            lines.append(Text(" " * GUTTER).join(padded))
    # With more columns than cells of width, a row goes on in the next line. Nothing is cut off.
    return [
        part
        for line in lines
        for part in (folded(line, width) if line.cell_len > width else [line])
    ], places
