"""Home: a question box that has the focus, and what the session will use."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from importlib import import_module
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from crucible_tui.core.messages import CrucibleError
from crucible_tui.desk.orders import read_phrase
from crucible_tui.ui.base import Page
from crucible_tui.ui.widgets.bars import Footer
from crucible_tui.ui.widgets.inputs import Choice, Composer

_WORDMARK = (
    "┏━╸┏━┓╻ ╻┏━╸╻┏┓ ╻  ┏━╸",
    "┃  ┣┳┛┃ ┃┃  ┃┣┻┓┃  ┣╸ ",
    "┗━╸╹┗╸┗━┛┗━╸╹┗━┛┗━╸┗━╸",
)
# What Home offers for each format, the default first.
MODES = {"debate": ("participatory", "auto", "quick")}
SEATINGS = {"debate": ("core", "extended")}


class Home(Page):
    AUTO_FOCUS = "Composer"
    ACTIONS = ("home.start", "home.mode", "home.model")

    def __init__(self) -> None:
        super().__init__(id="home")
        self.order = replace(self.room.order, question="")
        self.question = Composer(verb="key.home.start")
        self._name_plate, self._plan = Static(id="name"), Static(id="plan")
        self._choices = {
            key: Choice("", [], "", name=key) for key in ("format", "mode", "seats", "model")
        }
        self._ready = False

    def compose(self) -> ComposeResult:
        self.redraw()
        with Vertical(id="page"):
            yield self._name_plate
            yield self.question
            yield Horizontal(*self._choices.values(), id="choices")
            yield self._plan
        yield Footer()

    def on_mount(self) -> None:
        self.call_after_refresh(self.room.spawn, self._load())

    async def _load(self) -> None:
        """All that the first frame can do without."""
        await asyncio.to_thread(import_module, "crucible_tui.ui.launcher")
        await self.room.launcher.discovered()
        self._ready = True
        self.redraw()

    def on_screen_resume(self) -> None:
        if self._ready:
            self.redraw()

    def redraw(self) -> None:
        t, colours, order = self.t, self.colours, self.order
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
        self.question.placeholder = Content(t(f"home.example.{order.format}"))
        self._offer("format", order.format, {name: f"format.{name}" for name in MODES})
        modes, seatings = MODES[order.format], SEATINGS.get(order.format, ())
        self._offer("mode", order.options.get("mode"), {m: f"mode.{m}" for m in modes})
        seating = "extended" if order.options.get("extended") else order.options.get("bench")
        self._offer("seats", seating, {s: f"seating.{s}" for s in seatings})
        lanes = [("", t("home.automatic"))]
        if self._ready:
            from crucible_tui.ui.dialogs.pickers import lane_options

            lanes += lane_options(self.room)
            self._announce()
        self._choices["model"].offer(t("home.model"), lanes, order.model or "")

    def _offer(self, name: str, value: Any, keys: dict[str, str]) -> None:
        options = [(v, f"{self.t(key)} — {self.t(f'about.{key}')}") for v, key in keys.items()]
        self._choices[name].offer(self.t(f"home.{name}"), options, value or next(iter(keys), ""))
        self._choices[name].display = bool(keys)

    def _announce(self) -> None:
        from crucible_tui.desk.announcing import announcement
        from crucible_tui.desk.planning import make_plan

        desk, muted = self.room.desk, self.colours.ink("muted")
        try:
            plan = make_plan(desk, replace(self.order, question=""))
        except CrucibleError as error:
            self._plan.update(Text(self.t.tell(error.message), self.colours.ink("amber")))
            return
        lines = [Text(line, muted) for line in announcement(plan, self.t)]
        if not desk.lanes.names and not self.order.model:
            lines.append(Text(self.t("home.no_lanes"), self.colours.ink("amber")))
        self._plan.update(Text("\n").join(lines))
        self.room.spawn(desk.warm(plan.lanes, plan.brief.format))

    def on_choice_changed(self, event: Choice.Changed) -> None:
        name, value, order = event.choice.name, event.choice.value, self.order
        if name == "format":
            self.order = replace(order, format=value, options={}, seats={}, arguments=())
        elif name == "model":
            self.order = replace(order, model=value or None)
        elif name == "mode":
            self.order = replace(order, options=order.options | {"mode": value})
        else:
            seating = (
                {"extended": value == "extended"} if order.format == "debate" else {"bench": value}
            )
            self.order = replace(order, options=order.options | seating)
        self.redraw()

    def key_enter(self) -> None:
        if isinstance(self.focused, Choice):
            self.focused.action_open()

    def can(self, action: str) -> bool:
        return action != "mode" or bool(MODES[self.order.format])

    def action_mode(self) -> None:
        self._choices["mode"].action_step(1)

    def action_model(self) -> None:
        self._choices["model"].action_open()

    def on_composer_sent(self) -> None:
        self.action_start()

    def action_start(self) -> None:
        with self.reporting():
            start = read_phrase(self.room.desk, self.question.words)
            order = self.order
            if start.format not in (None, order.format):
                order = replace(order, format=start.format, options={}, seats={}, arguments=())
            order = order.started_by(start)
            if order.has_subject:
                self.room.launcher.start(order)
                return
            self.order = order
            self.question.fill("")
            self.redraw()
            self.room.toast(self.t("home.ask"))

    def started(self) -> None:
        """The question is on record now, so the box can let go of it."""
        self.question.fill("")
        once = {key: value for key, value in self.order.options.items() if key != "conversation"}
        self.order = replace(self.order, options=once, arguments=())
