"""What all dialogs share."""

from __future__ import annotations

import time
from typing import Any, ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.containers import Vertical
from textual.content import Content
from textual.notifications import SeverityLevel
from textual.screen import ModalScreen
from textual.widgets import Button, Static

from crucible_tui.ui.base import RoomNode
from crucible_tui.ui.colours import Colours

T = TypeVar("T")
GUARD_SECONDS = 0.4


class Dialog(RoomNode, ModalScreen[T]):
    """Escape closes it with None. One that opened `unasked` first waits for typing to stop."""

    ACTIONS: ClassVar[tuple[str, ...]] = ("dialog.close",)
    BINDINGS = [("left,up", "app.focus_previous"), ("right,down", "app.focus_next")]

    def __init__(self, *, unasked: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.bind_actions()
        self._deaf_until = time.monotonic() + GUARD_SECONDS if unasked else 0.0
        self.finished = False
        self._result: T | None = None

    def swallows(self, key: events.Key) -> bool:
        """A key that was meant for the screen behind must never answer the dialog."""
        now = time.monotonic()
        if now >= self._deaf_until or key.key in self.room.keymap.keys("app.quit"):
            return False
        if key.is_printable:
            self._deaf_until = now + GUARD_SECONDS
        return True

    def show_problem(self, text: str, severity: SeverityLevel) -> None:
        """Say what went wrong, in place of the last problem. A closed dialog leaves a toast."""
        if self.finished or not (frames := self.query(".box")):
            return self.room.toast(text, severity)
        self.query(".problem").remove()
        frames.first().mount(Static(Content(text), classes=f"problem -{severity}"), before=0)
        return None

    def finish(self, result: T | None) -> None:
        """The first answer stands. Under another dialog, this one closes when that has."""
        if not self.finished:
            self.finished, self._result = True, result
        if self.is_active:
            self.dismiss(self._result)

    def on_screen_resume(self) -> None:
        if self.finished:
            self.finish(None)

    def action_close(self) -> None:
        self.finish(None)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()


def box(title: str, hint: str = "", classes: str = "") -> Vertical:
    frame = Vertical(classes=f"box {classes}")
    frame.border_title, frame.border_subtitle = Content(title), Content(hint)
    return frame


def with_hint(label: str, colours: Colours) -> Content:
    """An option's label, in which what follows " — " is a quiet hint."""
    name, _, hint = label.partition(" — ")
    return Content.from_rich_text(Text.assemble(name, (f"  {hint}", colours.ink("muted"))))


def button(label: str, name: str, *, recommended: bool = False) -> Button:
    made = Button(Content(label), name=name, compact=True, classes="-first" if recommended else "")
    made.active_effect_duration = 0
    return made
