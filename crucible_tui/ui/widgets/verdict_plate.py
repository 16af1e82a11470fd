"""A session's result in large, coloured type."""

from __future__ import annotations

from rich.text import Text

from crucible_tui.ui.colours import Colours
from crucible_tui.views.report import AnyReport


def verdict_plate(report: AnyReport, colours: Colours, width: int) -> list[Text]:
    t, hue, word = report.t, report.hue(), f"  {report.headline()}  "
    gloss = t(key) if t.has(key := f"gloss.{report.result}") else ""
    edge, cells = colours.ink(hue), min(Text(word).cell_len, width)
    middle = Text.assemble((word, colours.solid(hue)), "  ", (gloss, edge))
    middle = middle if middle.cell_len <= width else middle[: len(word)]
    return [Text("▄" * cells, edge), middle, Text("▀" * cells, edge)]
