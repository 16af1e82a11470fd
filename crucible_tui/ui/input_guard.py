"""Keeps a key or a click from reaching a screen that it was not meant for."""

from __future__ import annotations

from typing import Any
from weakref import WeakKeyDictionary

from textual import events
from textual.app import App
from textual.screen import Screen

from crucible_tui.ui.dialogs.base import Dialog
from crucible_tui.ui.keys import as_on_the_latin_layout


class InputGuard:
    """The app's memory of which screen was in front at each key and at the last click."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._meant_for: WeakKeyDictionary[events.Key, Screen[Any]] = WeakKeyDictionary()
        self._last_press: tuple[events.MouseDown, Screen[Any]] | None = None

    def admits(self, event: events.Event) -> bool:
        if isinstance(event, events.Key):
            return self._admits_key(event, self._app.screen)
        if isinstance(event, events.MouseDown) and not event.is_forwarded:
            return not self._is_on_a_gone_widget(event) and self._admits_press(
                event, self._app.screen
            )
        if isinstance(event, events.MouseMove) and event.button and not event.is_forwarded:
            return not self._is_on_a_gone_widget(event)
        return True

    def _is_on_a_gone_widget(self, mouse: events.MouseEvent) -> bool:
        """Textual fails to select text in a widget that is removed but still drawn."""
        widget, _ = self._app.screen.get_widget_and_offset_at(mouse.x, mouse.y)
        return widget is not None and not widget.is_attached

    def _admits_key(self, key: events.Key, screen: Screen[Any]) -> bool:
        # A key that no widget took comes back, and Textual gives it to whatever is in front now.
        if key.is_forwarded:
            return self._meant_for.get(key, screen) is screen
        self._meant_for[key] = screen
        key.key = as_on_the_latin_layout(key.key)
        return not (isinstance(screen, Dialog) and screen.swallows(key))

    def _admits_press(self, press: events.MouseDown, screen: Screen[Any]) -> bool:
        """The second half of a double click must not answer what the first half opened."""
        if self._last_press:
            last, its_screen = self._last_press
            soon = press.time - last.time <= self._app.CLICK_CHAIN_TIME_THRESHOLD
            if soon and press.screen_offset == last.screen_offset and screen is not its_screen:
                return False
        self._last_press = press, screen
        return True
