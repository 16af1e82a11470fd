"""What Home shows below its question: the choices, the estimate and the lists."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text
from textual.content import Content

from crucible_tui.core.messages import CrucibleError
from crucible_tui.core.text import clean
from crucible_tui.formats.base import Format
from crucible_tui.formats.catalogue import all_formats, default_format, format_named
from crucible_tui.formats.request import AnyRequest
from crucible_tui.service.announcement import announcement
from crucible_tui.service.journal import JournalRow, read_journal
from crucible_tui.service.library import library_of
from crucible_tui.service.mixing import as_in_the_room, makers_to_mix, mixes_unasked
from crucible_tui.service.plan import make_plan
from crucible_tui.service.request import read_phrase, started_by
from crucible_tui.storage.library import SessionSummary
from crucible_tui.ui import seat_picker
from crucible_tui.ui.dialogs.checklist import Checklist
from crucible_tui.ui.dialogs.pickers import lane_options
from crucible_tui.ui.screens.journal import (
    JournalScreen,
    OutcomeDialog,
    decision_heading,
    decision_line,
)
from crucible_tui.ui.screens.library import LibraryScreen, session_heading, session_line
from crucible_tui.ui.screens.settings import SettingsScreen
from crucible_tui.ui.widgets.attaching import with_size
from crucible_tui.ui.widgets.inputs import Choice

if TYPE_CHECKING:
    from crucible_tui.ui.screens.home import Home

_RECENT, _LANES_LISTED = 8, 4
# Among the models, the value that stands for several makers.
_MIXED = " mix"
_SCREENS = {"library": LibraryScreen, "journal": JournalScreen, "settings": SettingsScreen}


class HomeForm:
    """The request that Enter will start, kept in step with Home's widgets."""

    def __init__(self, home: Home) -> None:
        self._home, self._app, self._installation = home, home.room, home.room.installation
        asked = home.room.request
        self.request: AnyRequest = (
            asked.changed(question="") if asked else default_format().request()
        )
        self._discovered = False
        self._suggestion: Format | None = None
        # Enter may come while these are still being read, and must not leave them behind.
        self._arriving: list[Path | str] = []
        self.redraw()

    @property
    def _format(self) -> Format:
        return format_named(self.request.format)

    async def discover(self) -> None:
        await self._app.launcher.discovered()
        for source in self.request.context:
            try:
                await self._app.launcher.read([source])
            except CrucibleError as error:
                # If it stayed, every redraw would try it again.
                kept = [other for other in self.request.context if other != source]
                self.request = self.request.changed(context=kept)
                self._app.toast(self._home.t.render(error.message), "error")
        self._discovered = True
        self.refresh()

    def refresh(self) -> None:
        # With a session on top, none of this is in sight, and it would only slow that down.
        if self._discovered and self._home.is_current:
            self.redraw()
            self._home.run_worker(self._read_lists, exclusive=True)  # type: ignore[arg-type,unused-ignore]

    # Drawing

    def redraw(self) -> None:
        t, request = self._home.t, self.request
        self._home.question.placeholder = Content(t(f"home.example.{request.format}"))
        formats = [(n, f"{t(f'format.{n}')} — {t(f'about.format.{n}')}") for n in all_formats()]
        modes = [
            (mode, f"{t(f'mode.{mode}')} — {t(f'about.{request.format}.{mode}')}")
            for mode in self._format.modes
        ]
        self._offer("format", formats, request.format)
        self._offer("mode", modes, request.options.chosen.get("mode", modes[0][0] if modes else ""))
        self._offer("seats", *seat_picker.offer(self._app, request))
        self._offer("model", *self._models())
        self.suggest()
        self._home.refresh_bindings()  # A format may have no modes or seats to choose.
        self._draw_lists()
        self._home.question.attaches_drops = self._format.subject != "target"
        if self._discovered:
            self._home.question.list_attached([label for _, label in self._attachments()])
            self._announce()

    def _models(self) -> tuple[list[tuple[str, str]], str]:
        """The options as (value, label), and the value that the request has now."""
        t, request = self._home.t, self.request
        usual, mixed = [("", t("home.automatic"))], [(_MIXED, t("home.mixed"))]
        value = request.model or (_MIXED if request.mix else "")
        if not self._discovered:
            return usual + (mixed if request.mix else []), value
        lanes = lane_options(self._app)
        if mixes_unasked(self._installation, request):
            return mixed + lanes, value or _MIXED
        can_mix = request.mix or (self._format.mixes and makers_to_mix(self._installation.lanes))
        return usual + (mixed if can_mix else []) + lanes, value

    def _suggested(self) -> Format | None:
        """Whoever has named a format, in the list or by a phrase, is not second-guessed."""
        text = self._home.question.words
        if self._format is default_format():
            suited = next((one for one in all_formats().values() if one.suits(text)), None)
            with suppress(CrucibleError):  # Enter will say what is wrong with the phrase.
                if suited and not read_phrase(self._installation, text).format:
                    return suited
        return None

    def suggest(self) -> None:
        before, self._suggestion = self._suggestion, self._suggested()
        if self._suggestion is not before:
            self._home.suggestion.display = self._suggestion is not None
            self._home.refresh_bindings()
        self._home.suggestion.refresh()

    def suggestion_line(self) -> Text:
        home = self._home
        if self._suggestion is None:
            return Text()
        name = home.t(f"format.{self._suggestion.name}")
        words = home.t("home.suggestion", format=name, key=self._key_for("home.suggested"))
        line = Text(words, home.colours.ink("accent"))
        home.suggestion.target(0, line.cell_len, self.take_suggestion)
        return line

    def _key_for(self, action: str) -> str:
        """With no key of its own, an action is in the palette."""
        keymap = self._app.keymap
        return next(iter(keymap.shown(action, typing=True) + keymap.shown("app.commands")), "")

    def _attachments(self) -> list[tuple[str, str]]:
        """Each source, and its name with its size."""
        listed = []
        for source in self.request.context:
            files = []
            with suppress(CrucibleError):
                files = self._installation.attacher().attach([source]).files
            name = files[0].name if len(files) == 1 else clean(Path(source).name or str(source))
            listed.append((str(source), with_size(name, sum(file.size for file in files))))
        return listed

    def _offer(self, name: str, options: list[tuple[str, str]], value: str) -> None:
        self.choice(name).offer(self._home.t(f"home.{name}"), options, value)
        self.choice(name).display = bool(options)

    def _announce(self) -> None:
        home, installation = self._home, self._installation
        t, muted, amber = home.t, home.colours.ink("muted"), home.colours.ink("amber")
        if self._format.has_wizard:
            return home.plan.update(Text(t("home.wizard"), muted))
        request = as_in_the_room(installation, self.request.changed(question=""))
        try:
            plan = make_plan(installation, request)
        except CrucibleError as error:
            return home.plan.update(Text(t.render(error.message), amber))
        said = announcement(plan, t, installation.paths, _LANES_LISTED)
        lines = [Text(line, muted) for line in said]
        if request.mix and len({seat.family for seat in plan.seats}) > 1:
            lines.append(Text(t("home.one_for_all", key=self._key_for("home.model")), muted))
        if not installation.lanes.names and not self.request.model:
            lines.append(Text(t("home.no_lanes"), amber))
        home.plan.update(Text("\n").join(lines))
        self._app.spawn(installation.lanes.warm(plan.lanes), repeatable=True)

    async def _read_lists(self) -> None:
        self._home.recent.heading = lambda width: session_heading(self._home, width)
        self._home.due.heading = lambda width: decision_heading(self._home, width)
        recent = await asyncio.to_thread(library_of(self._installation).entries, limit=_RECENT)
        self._home.recent.show(recent or [None])
        # A log that can't be read is reported with the context files.
        with suppress(CrucibleError):
            journal = await asyncio.to_thread(read_journal, self._installation)
            self._home.due.show([row for row in journal.rows if row.due])
        self._draw_lists()

    def _draw_lists(self) -> None:
        home = self._home
        for rows, key in ((home.due, "home.due"), (home.recent, "home.recent")):
            rows.display, rows.border_title = bool(rows.items), Content(home.t(key))

    def session_line(self, entry: SessionSummary | None, width: int) -> Text:
        sample = Text(self._home.t("home.sample"), self._home.colours.ink("muted"))
        return session_line(self._home, entry, width) if entry else sample

    def decision_line(self, row: JournalRow, width: int) -> Text:
        return decision_line(self._home, row, width)

    # Acting

    def choice(self, name: str) -> Choice:
        return self._home.choices[name]

    def choose(self, name: str, value: str) -> None:
        request = self.request
        if name == "format":
            self.request = format_named(value).taking_over(request)
        elif name == "model":
            mix = value == _MIXED
            self.request = request.changed(model=None if mix else value or None, mix=mix)
        elif name == "mode":
            self.request = request.with_options(**self._format.options_for_mode(value))
        elif value == seat_picker.PICK:
            self._app.spawn(self._pick())
        else:
            self.request = seat_picker.seated(self._app, request, value)
        self.redraw()

    def take_suggestion(self) -> None:
        if self._suggestion:
            self.choose("format", self._suggestion.name)

    async def _pick(self) -> None:
        self.request = await seat_picker.pick(self._app, self.request)
        self.redraw()

    async def attach(self, sources: list[Path | str]) -> None:
        self._arriving += sources
        try:
            await self._app.launcher.read(sources)
        finally:
            self._arriving = [source for source in self._arriving if source not in sources]
        self.request = self.request.changed(
            context=[*dict.fromkeys([*self.request.context, *sources])]
        )
        self.redraw()

    async def edit_attachments(self) -> None:
        listed = self._attachments()
        dialog = Checklist(self._home.t("attach.title"), listed, dict(listed))
        if (kept := await self._app.push_screen_wait(dialog)) is not None:
            self.request = self.request.changed(
                context=[source for source in self.request.context if str(source) in kept]
            )
            self.redraw()

    def open_screen(self, name: str) -> None:
        self._app.push_screen(_SCREENS[name]())

    def open_row(self, item: SessionSummary | JournalRow | None) -> None:
        if item is None:
            self._home.action_sample()
        elif isinstance(item, JournalRow):
            self._app.push_screen(OutcomeDialog(item))
        else:
            self._app.launcher.replay_saved(item.id)

    def start(self) -> None:
        start = read_phrase(self._installation, self._home.question.words)
        request = self.request
        # A flag that has just been typed outranks a mode that was picked from the list before.
        if start.flagged and request.options.chosen.get("mode", start.mode) != start.mode:
            request = self._format.taking_over(request)
        request = started_by(request, start)
        if request.has_subject or format_named(request.format).has_wizard:
            context = [*request.context, *self._arriving]
            return self._app.launcher.start(request.changed(context=context))
        self.request = request
        self._home.question.fill("")
        self.redraw()
        self._app.toast(self._home.t("home.ask"))

    def started(self) -> None:
        """The question is on record now, so the box can let go of it."""
        self._home.question.fill("")
        options = self.request.options.without_lookups()
        self.request = self.request.changed(options=options, arguments=[])
