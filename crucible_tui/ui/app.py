"""The application: settings that apply everywhere, and the ways in and out."""

from __future__ import annotations

import asyncio
import gc
import os
import signal
import sys
import traceback
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from textual import events
from textual.notifications import SeverityLevel
from textual.screen import Screen

from crucible_tui.core.messages import CrucibleError
from crucible_tui.lanes.faults import redact
from crucible_tui.service.installation import Installation
from crucible_tui.storage.themes import DEFAULT_THEME
from crucible_tui.ui.base import RoomNode
from crucible_tui.ui.colours import Colours
from crucible_tui.ui.dialogs.help import HelpDialog
from crucible_tui.ui.dialogs.pickers import pick_language, pick_theme, run_command
from crucible_tui.ui.external_programs import copy_with_program
from crucible_tui.ui.keys import Keymap
from crucible_tui.ui.screens.home import Home
from crucible_tui.ui.textual_internals import AppWithCrashReport, adjust_key_parser

if TYPE_CHECKING:
    from crucible_tui.formats.request import AnyRequest
    from crucible_tui.ui.launcher import Launcher

adjust_key_parser()

_SETTLED_AFTER = 1.5


def _keep_pauses_short() -> None:
    """What is loaded by now stays. The collector need not walk it between a key and its frame."""
    gc.freeze()
    gc.set_threshold(2000, 5, 50)


class CrucibleApp(RoomNode, AppWithCrashReport, inherit_bindings=False):
    TITLE = "Crucible"
    CSS_PATH = "crucible.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]
    ACTIONS = ("app.help", "app.commands", "app.theme", "app.language", "app.quit")
    QUIET = ("app.quit",)

    def __init__(
        self,
        installation: Installation,
        request: AnyRequest | None = None,
        first: Callable[[Launcher], object] | None = None,
    ) -> None:
        self.installation, self.request, self._first = installation, request, first
        self.keymap = Keymap(installation.config.keys, installation.paths.config_file)
        self.exit_status = 0
        self.parting_words: list[str] = []
        self.refusal: CrucibleError | None = None
        super().__init__()
        self.animation_level = "none"
        self.bind_actions()
        name = str(installation.setting("theme"))
        self.use_theme(name if name in installation.themes.names else DEFAULT_THEME)
        self.stylesheet.set_variables(self.get_css_variables())
        self._styled_with = self._colours

    @property
    def room(self) -> CrucibleApp:
        return self

    @property
    def colours(self) -> Colours:
        return self._colours

    @cached_property
    def launcher(self) -> Launcher:
        # It loads every format and every other screen, and the first frame waits for none.
        from crucible_tui.ui.launcher import Launcher

        return Launcher(self)

    def get_default_screen(self) -> Screen[Any]:
        self.home = Home()
        return self.home

    def on_mount(self) -> None:
        for name in ("SIGTERM", "SIGHUP", "SIGINT") if not self.is_headless else ():
            with suppress(AttributeError, NotImplementedError):
                asyncio.get_running_loop().add_signal_handler(getattr(signal, name), self.exit)
        if not self.is_headless:
            self.set_timer(_SETTLED_AFTER, _keep_pauses_short)
        if self._first:
            self._first(self.launcher)
        elif self.request:
            self.launcher.start_if_asked(self.request)

    async def on_unmount(self) -> None:
        if "launcher" in self.__dict__:
            await self.launcher.service.close()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            guard = getattr(self.screen, "swallows", None)
            if guard and guard(event):
                return
        await super().on_event(event)

    def spawn(self, work: Coroutine[Any, Any, object]) -> None:
        """Run steps that wait for dialogs. A fault that the user can mend becomes a toast."""

        async def reported() -> None:
            with self.reporting():
                await work

        self.run_worker(reported())

    def toast(self, text: str, severity: SeverityLevel = "information") -> None:
        self.notify(text, severity=severity, timeout=4 + len(text) / 25, markup=False)

    def use_theme(self, name: str) -> None:
        self._colours = Colours(name, self.installation.themes.load(name))
        theme = self._colours.as_theme()
        self.register_theme(theme)
        self.theme = theme.name
        self._redraw_all()

    def refresh_css(self, animate: bool = True) -> None:
        # Setting the first theme asks for this too, and it would parse every rule a second time.
        if self._styled_with is not self._colours:
            self._styled_with = self._colours
            super().refresh_css(animate)

    def use_language(self, code: str) -> None:
        self.installation.locales[code](
            "language.name"
        )  # Fails here, not mid-draw, if the file is bad.
        self.installation.strings = self.installation.locales[code]
        self._redraw_all()

    def _redraw_all(self) -> None:
        for screen in self.screen_stack if self.is_running else ():
            for node in screen.walk_children(with_self=True):
                if isinstance(node, RoomNode):
                    node.redraw()

    def action_help(self) -> None:
        if isinstance(self.screen, HelpDialog):
            self.screen.dismiss()
        else:
            self.push_screen(HelpDialog(self.screen))

    def can(self, action: str) -> bool:
        return action not in ("commands", "theme", "language") or not self.screen.is_modal

    def action_commands(self) -> None:
        self.spawn(run_command(self))

    def action_theme(self) -> None:
        self.spawn(pick_theme(self))

    def action_language(self) -> None:
        self.spawn(pick_language(self))

    async def action_quit(self) -> None:
        self.spawn(self.launcher.quit())

    def crash_report(self, error: Exception) -> str:
        """The traceback, with no key in it. A refusal is left for the command line to word."""
        cause = getattr(error, "error", error)
        if isinstance(cause, CrucibleError):
            self.refusal = cause
        if self.refusal:
            return ""
        return redact("".join(traceback.format_exception(cause))) + self.t("app.crashed")

    def copy(self, text: str) -> None:
        """Copy by escape sequence, and by a clipboard program for terminals that ignore it."""
        self.copy_to_clipboard(text)
        sure = not self.is_headless and copy_with_program(text, sys.platform)
        self.toast(self.t("app.copied" if sure else "app.copied_maybe"))


def run_room(
    installation: Installation,
    request: AnyRequest | None,
    first: Callable[[Launcher], object] | None,
) -> int:
    """Run the interface and return the exit status. `first` is what to do instead of waiting."""
    app = CrucibleApp(installation, request, first)
    app.run()
    if app.refusal:
        raise app.refusal
    try:
        for line in app.parting_words:
            print(line, file=sys.stderr)
    except OSError:  # The terminal was closed.
        os._exit(app.exit_status)
    return app.return_code or app.exit_status
