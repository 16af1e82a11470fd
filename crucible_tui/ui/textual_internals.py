"""Every use of a private name of Textual's. Check each before raising its version cap."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from contextlib import suppress
from queue import Empty
from types import SimpleNamespace
from typing import Literal

from rich.text import Text
from textual import _xterm_parser, constants
from textual._context import active_message_pump
from textual.app import App
from textual.binding import Binding
from textual.dom import DOMNode
from textual.drivers._writer_thread import WriterThread
from textual.events import Click
from textual.geometry import Size
from textual.keys import _character_to_key
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.widget import Widget
from textual.widgets import OptionList


def adjust_key_parser() -> None:
    """Let Textual read all that an input method sends."""
    # A whole word is committed as one sequence, which Textual gives up on at 32 characters.
    _xterm_parser._MAX_SEQUENCE_SEARCH_THRESHOLD = 1024  # type: ignore[misc,unused-ignore]
    # The kitty protocol is never asked for, but a terminal that was left in it must still be read.
    reading_kitty = vars(constants) | {"DISABLE_KITTY_KEY": False}
    vars(_xterm_parser)["constants"] = SimpleNamespace(**reading_kitty)


def never_wait_for_a_dead_terminal() -> None:
    """Textual's writer ends at its first error, and the loop would block on its full queue."""
    write_all = WriterThread.run

    def run(writer: WriterThread) -> None:
        with suppress(OSError):
            write_all(writer)
        writer._queue.maxsize = sys.maxsize
        with suppress(Empty):
            writer._queue.get_nowait()  # Wakes whoever is waiting already.

    WriterThread.run = run  # type: ignore[method-assign,assignment]


def ignore_clicks_on_gone_options() -> None:
    """A click names an option as it was last drawn, and a search may have removed that since."""
    choose = OptionList._on_click

    async def on_click(options: OptionList, event: Click) -> None:
        if event.style.meta.get("option", -1) < options.option_count:
            await choose(options, event)

    OptionList._on_click = on_click  # type: ignore[method-assign,assignment]


def is_at_work(screen: Widget) -> bool:
    """Whether the running code was called by the screen or by one of its widgets."""
    node = active_message_pump.get(None)
    return isinstance(node, DOMNode) and screen in node.ancestors_with_self


async def mounted(widget: Widget) -> None:
    """Wait until the widget and its children are there."""
    await widget._mounted_event.wait()


class MessageFilter:
    """Mixed into a node, which may then drop a message at the moment when it would be handled."""

    def heeds(self, message: Message) -> bool:
        raise NotImplementedError

    async def _dispatch_message(self, message: Message) -> None:
        if self.heeds(message):
            await super()._dispatch_message(message)  # type: ignore[misc]


def key_name(character: str) -> str:
    """Textual's name for the key that types a character, such as `question_mark`."""
    return _character_to_key(character)


def ignore_paging_before_layout() -> None:
    """A list with no size yet has no lines, and Textual would crash looking one up."""
    move_page = OptionList._move_page

    def if_laid_out(self: OptionList, direction: Literal[-1, 1]) -> None:
        if self.scrollable_content_region:
            move_page(self, direction)

    OptionList._move_page = if_laid_out  # type: ignore[method-assign]


def set_bindings(node: DOMNode, bindings: Iterable[Binding]) -> None:
    """Bind keys on one node, in place of whatever its class binds them to."""
    for binding in bindings:
        node._bindings.key_to_bindings[binding.key] = [binding]


def set_virtual_size(view: ScrollView, size: Size) -> None:
    """Resize what a view scrolls over. Assigning the size would lay out the whole screen again."""
    view.set_reactive(ScrollView.virtual_size, size)  # type: ignore[arg-type,unused-ignore]
    view._scroll_update(size)


def arrange_again(container: Widget) -> None:
    """Place the children afresh. Textual remembers their places until they or the size change."""
    container._clear_arrangement_cache()
    container.refresh(layout=True)


class AppWithCrashReport(App[None]):
    """An app that words its own crash report. Textual's prints local variables, and so keys."""

    def crash_report(self, error: Exception) -> str:
        """What to print on the way out, if anything."""
        raise NotImplementedError

    def crash(self, error: Exception) -> None:
        """Exit with status 1, and keep the first error for a test's pilot to raise."""
        report = self.crash_report(error)
        self._return_code = 1
        if self._exception is None:
            self._exception = error
            self._exception_event.set()
        self.panic(*([Text(report)] if report else []))

    def _handle_exception(self, error: Exception) -> None:
        self.crash(error)
