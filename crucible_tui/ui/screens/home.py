"""Home: a question box that has the focus, and what the session will use."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from importlib import import_module
from typing import Any

from msgspec.structs import replace
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from crucible_tui.core.messages import CrucibleError
from crucible_tui.formats import CODE_MOVES, NAMES
from crucible_tui.service.request import read_phrase
from crucible_tui.ui import seat_picker
from crucible_tui.ui.base import Page
from crucible_tui.ui.widgets.bars import Footer
from crucible_tui.ui.widgets.inputs import Choice, Composer
from crucible_tui.ui.widgets.rows import Rows

_WORDMARK = (
    "┏━╸┏━┓╻ ╻┏━╸╻┏┓ ╻  ┏━╸",
    "┃  ┣┳┛┃ ┃┃  ┃┣┻┓┃  ┣╸ ",
    "┗━╸╹┗╸┗━┛┗━╸╹┗━┛┗━╸┗━╸",
)
# What Home offers for each format, the default first.
MODES = {
    "debate": ("participatory", "auto", "quick"),
    "council": ("decision", "quick", "pm", "solo", "existential"),
}
_RECENT = 8


class Home(Page):
    AUTO_FOCUS = "Composer"
    BINDINGS = [("enter", "open")]
    ACTIONS = (
        *("home.start", "home.format", "home.library", "home.journal", "home.settings"),
        *("home.mode", "home.seats", "home.model", "home.sample"),
    )

    def __init__(self) -> None:
        super().__init__(id="home")
        self.request = replace(self.room.request, question="")
        self.question = Composer(verb="key.home.start")
        self._name_plate, self._plan = Static(id="name"), Static(id="plan")
        self._choices = {
            key: Choice("", [], "", name=key) for key in ("format", "mode", "seats", "model")
        }
        self._due, self._recent = Rows(self._decision_line, id="due"), Rows(self._session_line)
        self._ready = False

    def compose(self) -> ComposeResult:
        self.redraw()
        with Vertical(id="page"):
            yield self._name_plate
            yield self.question
            yield Horizontal(*self._choices.values(), id="choices")
            yield from (self._plan, self._due, self._recent)
        yield Footer()

    def on_mount(self) -> None:
        self.call_after_refresh(lambda: self.room.spawn(self._load()))

    async def _load(self) -> None:
        """All that the first frame can do without."""
        await asyncio.to_thread(import_module, "crucible_tui.ui.launcher")
        await self.room.launcher.discovered()
        self._ready = True
        self.on_screen_resume()

    def on_screen_resume(self) -> None:
        # With a session on top, none of this is in sight, and it would only slow that down.
        if self._ready and self.is_current:
            self.redraw()
            self.run_worker(self._read_lists, exclusive=True)  # type: ignore[arg-type,unused-ignore]

    def redraw(self) -> None:
        t, colours, request = self.t, self.colours, self.request
        beside = [("", ""), ("Crucible", "text"), (t("home.tagline"), "muted")]
        lines = [
            Text.assemble(
                (art, colours.ink(hue)),
                "   ",
                (words, colours.ink(tone or "text", bold=tone == "text")),
            )
            for art, hue, (words, tone) in zip(
                _WORDMARK, ("amber", "accent", "red"), beside, strict=True
            )
        ]
        self._name_plate.update(Text("\n").join(lines))
        self.question.border_title = Content(t("home.question"))
        self.question.placeholder = Content(t(f"home.example.{request.format}"))
        formats = [(name, f"{t(f'format.{name}')} — {t(f'about.format.{name}')}") for name in NAMES]
        modes = [
            (mode, f"{t(f'mode.{mode}')} — {t(f'about.{request.format}.{mode}')}")
            for mode in MODES.get(request.format, ())
        ]
        self._offer("format", formats, request.format)
        self._offer("mode", modes, request.options.get("mode"))
        self._offer("seats", *seat_picker.offer(self.room.installation, request))
        self._draw_lists()
        lanes = [("", t("home.automatic"))]
        if self._ready:
            from crucible_tui.ui.dialogs.pickers import lane_options

            lanes += lane_options(self.room)
            self._announce()
        self._choices["model"].offer(t("home.model"), lanes, request.model or "")

    def _offer(self, name: str, options: list[tuple[str, str]], value: str | None) -> None:
        value = value or (options[0][0] if options and name != "seats" else "")
        self._choices[name].offer(self.t(f"home.{name}"), options, value)
        self._choices[name].display = bool(options)

    async def _read_lists(self) -> None:
        from crucible_tui.service.journal import read_journal

        installation = self.room.installation
        recent = await asyncio.to_thread(installation.library.entries, limit=_RECENT)
        self._recent.show(recent or [None])
        # A log that can't be read is reported with the context files.
        with suppress(CrucibleError):
            self._due.show(
                [
                    entry
                    for entry in await asyncio.to_thread(read_journal, installation)
                    if entry.due
                ]
            )
        self._draw_lists()

    def _draw_lists(self) -> None:
        for rows, key in ((self._due, "home.due"), (self._recent, "home.recent")):
            rows.display, rows.border_title = bool(rows.items), Content(self.t(key))

    def _session_line(self, entry: Any, width: int) -> Text:
        from crucible_tui.ui.screens.library import session_line

        sample = Text(self.t("home.sample"), self.colours.ink("muted"))
        return session_line(self, entry, width) if entry else sample

    def _decision_line(self, entry: Any, width: int) -> Text:
        from crucible_tui.ui.screens.journal import decision_line

        return decision_line(self, entry, width)

    def on_rows_opened(self, event: Rows.Opened) -> None:
        if event.item is None:
            self.action_sample()
        elif event.item in self._due.items:
            from crucible_tui.ui.screens.journal import OutcomeDialog

            self.app.push_screen(OutcomeDialog(event.item))
        else:
            self.room.replay_saved(event.item.id)

    def _announce(self) -> None:
        from crucible_tui.service.announcement import announcement
        from crucible_tui.service.plan import make_plan

        installation, muted = self.room.installation, self.colours.ink("muted")
        if self.request.format in CODE_MOVES:
            return self._plan.update(Text(self.t("home.wizard"), muted))
        try:
            plan = make_plan(installation, replace(self.request, question=""))
        except CrucibleError as error:
            self._plan.update(Text(self.t.render(error.message), self.colours.ink("amber")))
            return
        lines = [Text(line, muted) for line in announcement(plan, self.t)]
        if not installation.lanes.names and not self.request.model:
            lines.append(Text(self.t("home.no_lanes"), self.colours.ink("amber")))
        self._plan.update(Text("\n").join(lines))
        self.room.spawn(installation.lanes.warm(plan.lanes))

    def on_choice_changed(self, event: Choice.Changed) -> None:
        name, value, request = event.choice.name, event.value, self.request
        if name == "format":
            self.request = replace(request, format=value, options={}, seats={}, arguments=())
        elif name == "model":
            self.request = replace(request, model=value or None)
        elif name == "mode":
            options = request.options | {"mode": value}
            if request.format == "council":
                options["personas"] = ["contrarian"] if value == "solo" else []
            self.request = replace(request, options=options)
        elif value == seat_picker.PICK:
            self.room.spawn(self._pick())
        else:
            self.request = seat_picker.seated(request, value)
        self.redraw()

    async def _pick(self) -> None:
        self.request = await seat_picker.pick(self.room, self.request)
        self.redraw()

    def action_open(self) -> None:
        if isinstance(self.focused, Choice):
            self.focused.action_open()

    def can(self, action: str) -> bool:
        return action not in self._choices or self._choices[action].display

    def action_format(self) -> None:
        self._choices["format"].action_open()

    def action_seats(self) -> None:
        self._choices["seats"].action_open()

    def action_library(self) -> None:
        from crucible_tui.ui.screens.library import LibraryScreen

        self.app.push_screen(LibraryScreen())

    def action_journal(self) -> None:
        from crucible_tui.ui.screens.journal import JournalScreen

        self.app.push_screen(JournalScreen())

    def action_settings(self) -> None:
        from crucible_tui.ui.screens.settings import SettingsScreen

        self.app.push_screen(SettingsScreen())

    def action_sample(self) -> None:
        from crucible_tui.storage.sessions import SAMPLE_NAME

        self.room.replay_saved(SAMPLE_NAME)

    def action_mode(self) -> None:
        self._choices["mode"].action_step(1)

    def action_model(self) -> None:
        self._choices["model"].action_open()

    def on_composer_sent(self) -> None:
        self.action_start()

    def action_start(self) -> None:
        with self.reporting():
            start = read_phrase(self.room.installation, self.question.words)
            request = self.request
            if start.format not in (None, request.format):
                request = replace(request, format=start.format, options={}, seats={}, arguments=())
            request = request.started_by(start)
            if request.has_subject or request.format in CODE_MOVES:
                self.room.launcher.start(request)
                return
            self.request = request
            self.question.fill("")
            self.redraw()
            self.room.toast(self.t("home.ask"))

    def started(self) -> None:
        """The question is on record now, so the box can let go of it."""
        self.question.fill("")
        once = {
            key: value
            for key, value in self.request.options.items()
            if key not in ("conversation", "target")
        }
        self.request = replace(self.request, options=once, arguments=())
