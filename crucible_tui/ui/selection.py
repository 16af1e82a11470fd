"""The text that the user has selected, on the screen or in a text box."""

from __future__ import annotations

from typing import Any

from textual.screen import Screen
from textual.widgets import Input, TextArea


def take_selection(screen: Screen[Any]) -> str:
    """The selected text, which is then selected no longer. A hidden key is never given."""
    text, box = screen.get_selected_text() or "", screen.focused
    screen.clear_selection()
    if isinstance(box, TextArea):
        text = text or box.selected_text
        box.move_cursor(box.cursor_location)
    elif isinstance(box, Input) and not box.password:
        text = text or box.selected_text
        box.cursor_position = box.cursor_position
    return text
