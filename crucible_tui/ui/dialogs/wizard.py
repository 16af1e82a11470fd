"""The four steps before a code move: Move, Roster, Rubric and Run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from crucible_tui.core.messages import CrucibleError, Message
from crucible_tui.core.questions import Answer, Field, Form
from crucible_tui.core.records import in_language
from crucible_tui.formats import CODE_MOVES
from crucible_tui.formats.code.setup import HARD_CAP, USUAL_CAP, read_rubric
from crucible_tui.service.announcement import announcement
from crucible_tui.service.plan import make_plan
from crucible_tui.service.preparing import default_rubric, prepared
from crucible_tui.service.request import SessionRequest
from crucible_tui.ui.dialogs.form import FormDialog, as_written
from crucible_tui.ui.dialogs.pickers import lane_options
from crucible_tui.views.blocks import Line
from crucible_tui.workspace.git import find_repository

if TYPE_CHECKING:
    from crucible_tui.ui.app import CrucibleApp

_RELAY_SEATS = ("plan", "architect", "implement", "review")
_MOST_SEATS_OFFERED = {"loop": 3, "forge": 5, "race": 5}
Values = Mapping[str, str]


class _WizardStep(Struct, frozen=True):
    """`apply` gives the order with the step's values in it. `check` raises if they won't do."""

    fields: tuple[Field, ...]
    apply: Callable[[Values], SessionRequest]
    check: Callable[[SessionRequest], list[str]]


class _StepDialog(FormDialog):
    AUTO_FOCUS = "Composer, Choice, Button"

    def __init__(self, name: str, step: _WizardStep, first: bool) -> None:
        self._step, choices = step, ("next", "cancel") if first else ("next", "back")
        super().__init__(Form("", f"wizard_{name}", choices, fields=step.fields))

    def words(self, part: str) -> str:
        own = f"form.{self.form.name}.{part}"
        return self.t(own if self.t.has(own) else f"form.wizard.{part}")

    def remark_lines(self) -> list[Line]:
        values = self.values() or self.form.answer().values
        try:
            said = [Line(text, tone="muted") for text in self._step.check(self._step.apply(values))]
        except CrucibleError as error:
            said = [Line(self.t.render(error.message), tone="bad")]
        return [*super().remark_lines(), *said]

    def on_choice_changed(self) -> None:  # type: ignore[override]
        self.show_remarks()

    def choose(self, choice: str) -> None:
        if choice == "next":
            super().choose(choice)
        else:
            self.finish(Answer(choice, self.values()))

    def accept(self, answer: Answer) -> None:
        self._step.check(self._step.apply(answer.values))
        super().accept(answer)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


class Wizard:
    def __init__(self, app: CrucibleApp, request: SessionRequest) -> None:
        self.app, self.installation, self.request = app, app.installation, request

    async def run(self) -> SessionRequest | None:
        steps = {
            "move": self._move,
            "roster": self._roster,
            "rubric": self._rubric,
            "run": self._run,
        }
        names, place = list(steps), 0
        while place < len(names):
            step = steps[names[place]]()
            answer = await self.app.push_screen_wait(_StepDialog(names[place], step, place == 0))
            if answer is None or answer.choice == "cancel":
                return None
            self.request = step.apply(answer.values)
            place += 1 if answer.choice == "next" else -1
        return self.request

    def _move(self) -> _WizardStep:
        t = self.installation.strings
        moves = tuple(
            (m, as_written(f"{t(f'format.{m}')} — {t(f'about.format.{m}')}")) for m in CODE_MOVES
        )

        def apply(values: Values) -> SessionRequest:
            request = replace(self.request, question=values["task"])
            if values["move"] == request.format:
                return request
            return replace(
                self.request.with_options(lanes=[]),
                question=request.question,
                format=values["move"],
                seats={},
            )

        def check(request: SessionRequest) -> list[str]:
            find_repository(Path.cwd())
            return [t(f"about.format.{request.format}")]

        fields = (
            Field("task", Message.of("form.wizard.task"), self.request.question, required=True),
            Field("move", Message.of("form.wizard.move"), self.request.format, moves),
        )
        return _WizardStep(fields, apply, check)

    def _roster(self) -> _WizardStep:
        request, t = self.request, self.installation.strings
        lanes = tuple((name, as_written(label)) for name, label in lane_options(self.app))
        automatic, nobody = (
            (("", Message.of("home.automatic")), *lanes),
            (("", Message.of("form.intake.nobody")), *lanes),
        )
        if request.format == "relay":
            personas = self.installation.personas("code")
            fields = [
                Field(
                    seat,
                    as_written(in_language(personas[seat].name, t.language)),
                    request.seats.get(seat, ""),
                    automatic,
                )
                for seat in _RELAY_SEATS
            ]
        else:
            seated = prepared(self.installation, request).options.get("lanes") or [""]
            seated += [""] * (_MOST_SEATS_OFFERED[request.format] - len(seated))
            fields = [
                Field(
                    f"p{n}",
                    Message.of("form.wizard.executor", number=n),
                    lane,
                    nobody if n > 1 else automatic,
                )
                for n, lane in enumerate(seated, 1)
            ]
            fields.append(
                Field(
                    "judge",
                    Message.of("form.wizard.judge"),
                    request.options.get("judge") or "",
                    automatic,
                )
            )

        def apply(values: Values) -> SessionRequest:
            if request.format == "relay":
                return replace(request, seats={seat: lane for seat, lane in values.items() if lane})
            first, *others = (lane for name, lane in values.items() if name != "judge")
            return self.request.with_options(
                lanes=[first, *filter(None, others)], judge=values["judge"] or None
            )

        def check(request: SessionRequest) -> list[str]:
            # The rubric is the next step's business.
            sound = request.with_options(criteria=default_rubric(self.installation))
            return announcement(make_plan(self.installation, sound), t)[:-1]

        return _WizardStep(tuple(fields), apply, check)

    def _rubric(self) -> _WizardStep:
        options = prepared(self.installation, self.request).options
        caps = tuple((str(n), as_written(str(n))) for n in range(HARD_CAP + 1))
        fields = [
            Field(
                "criteria",
                Message.of("form.wizard.criteria"),
                "\n".join(f"- {c}" for c in options["criteria"]),
                long=True,
            ),
            *(
                Field(name, Message.of(f"form.wizard.{name}"), "\n".join(options.get(name, [])))
                for name in ("verify", "setup")
            ),
        ]
        if self.request.format == "loop":
            fields.append(
                Field("scope", Message.of("form.wizard.scope"), "\n".join(options.get("scope", [])))
            )
            fields.append(Field("cap", Message.of("form.wizard.cap"), str(options["cap"]), caps))

        def apply(values: Values) -> SessionRequest:
            lists = {name: _lines(values.get(name, "")) for name in ("verify", "setup", "scope")}
            # Every line is a criterion here, whether or not the user typed its dash.
            criteria = [c for line in _lines(values["criteria"]) for c in read_rubric(line)]
            return self.request.with_options(
                criteria=criteria, cap=int(values.get("cap", USUAL_CAP)), **lists
            )

        def check(request: SessionRequest) -> list[str]:
            make_plan(self.installation, request)
            return []

        return _WizardStep(tuple(fields), apply, check)

    def _run(self) -> _WizardStep:
        def check(request: SessionRequest) -> list[str]:
            plan, t = make_plan(self.installation, request), self.installation.strings
            return [*announcement(plan, t), *map(t.render, plan.remarks)]

        return _WizardStep((), lambda values: self.request, check)
