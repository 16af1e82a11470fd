"""The keys of the screen behind, and what the signs mean."""

from __future__ import annotations

from functools import partial
from typing import Any

from rich.text import Text
from textual.screen import Screen

from crucible_tui.ui.base import RoomNode
from crucible_tui.ui.dialogs.reading import ReadingDialog
from crucible_tui.ui.widgets.drawing import Canvas, Drawable
from crucible_tui.ui.widgets.lines import fitted
from crucible_tui.views.blocks import BADGE_GLYPHS, UNSTATED_GLYPH, Heading, Line

_CELL = 36


class HelpDialog(ReadingDialog):
    def __init__(self, about: Screen[Any]) -> None:
        t = self.t
        nodes = [about, *about.walk_children(), self.room]
        labels = {a: n.label_of(a) for n in nodes if isinstance(n, RoomNode) for a in n.ACTIONS}
        glyphs = {**BADGE_GLYPHS, "unstated": UNSTATED_GLYPH}
        blocks: list[Drawable] = [
            Heading(t("help.keys")),
            Canvas(partial(self._keys, labels)),
            Line(t("help.more"), tone="muted"),
            Heading(t("help.signs")),
            *(Line(t(f"help.{name}"), f"{g} {t(f'badge.{name}')}") for name, g in glyphs.items()),
            *(
                Line(t(f"help.{name}"), t(f"help.{name}_lead"))
                for name in ("support", "quoted", "labels")
            ),
            Heading(t("help.promise_lead")),
            Line(t("help.promise")),
        ]
        super().__init__(t("key.app.help"), blocks)

    def _keys(self, labels: dict[str, str], width: int) -> list[Text]:
        cells = [
            Text.assemble((f"{' '.join(keys):<10} ", self.colours.ink("text", bold=True)), label)
            for action, label in labels.items()
            if (keys := self.room.keymap.shown(action))
        ]
        rows = -(-len(cells) // max(width // _CELL, 1))
        return [
            Text().join(fitted(c, _CELL, pad=True) for c in cells[n::rows]) for n in range(rows)
        ]
