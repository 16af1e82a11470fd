"""The part of a text file around a quotation, with line numbers and the words highlighted."""

from __future__ import annotations

from collections.abc import Sequence

from rich.text import Text

from crucible_tui.core.sentences import Span
from crucible_tui.ui.base import RoomNode
from crucible_tui.ui.widgets.drawing import Canvas, Drawable, mark_style
from crucible_tui.ui.widgets.lines import folded
from crucible_tui.views.blocks import Line

# A file can have 50,000 lines, and wrapping them all would hold up the key.
_LINES_AROUND = 200


def file_excerpt(node: RoomNode, text: str, spans: Sequence[Span]) -> list[Drawable]:
    colours, lines = node.colours, text.removesuffix("\n").split("\n")
    place = text.count("\n", 0, spans[0][0])
    first, end = max(place - _LINES_AROUND, 0), min(place + _LINES_AROUND, len(lines))
    offset = sum(len(line) + 1 for line in lines[:first])
    excerpt, digits = Text("\n".join(lines[first:end])), len(str(end))
    for start, stop in spans:
        excerpt.stylize(mark_style(colours), start - offset, stop - offset)

    def draw(width: int) -> list[Text]:
        rows = []
        for number, line in enumerate(excerpt.split(allow_blank=True), first + 1):
            ink = colours.ink("accent", bold=True) if number == place + 1 else colours.ink("muted")
            for index, row in enumerate(folded(line, width - digits - 2)):
                rows.append(Text.assemble((f"{'' if index else number:>{digits}}  ", ink), row))
        return rows

    extent = Line(
        node.t("quote.excerpt", first=first + 1, last=end, count=len(lines)), tone="muted"
    )
    before, after = [extent] * (first > 0), [extent] * (end < len(lines))
    return [*before, Canvas(draw), *after]
