"""Offers a ruling's row for the decision log, below the ruling so that it stays readable."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from textual.widgets import TextArea

from crucible_tui.core.messages import CrucibleError, Message
from crucible_tui.core.questions import Answer, Field, Form
from crucible_tui.engine.session import Session
from crucible_tui.formats.catalogue import (
    report_of,
)
from crucible_tui.service.decisions import check_not_skipped, log_decision, log_file, proposed_row
from crucible_tui.service.installation import Installation
from crucible_tui.storage.context import DECISION_LOG
from crucible_tui.storage.decision_log import DecisionLog
from crucible_tui.storage.paths import Paths
from crucible_tui.ui.dialogs.form import FormDialog
from crucible_tui.ui.widgets.block_view import BlockView
from crucible_tui.views.blocks import Line


def _path(written: str, paths: Paths) -> Path:
    path = paths.locate(written.strip("\"'"))
    return path / DECISION_LOG if written.endswith("/") or path.is_dir() else path


class DecisionDialog(FormDialog):
    AUTO_FOCUS = "Button"

    def __init__(
        self, installation: Installation, session: Session, behind: BlockView, *, unasked: bool
    ) -> None:
        self._session, self._behind, self._file = session, behind, log_file(installation)
        self._installation = installation
        self._row = proposed_row(report_of(session.state, self.t))
        fields = [
            Field(
                name,
                Message.of(f"column.{name}"),
                value,
                required=name in ("date", "question", "verdict"),
            )
            for name, value in self._row.items()
        ]
        file = Field(
            "file", Message.of("column.file"), self.paths.display(self._file), required=True
        )
        name = "log_append" if self._file.exists() else "log_create"
        form = Form("", name, ("yes", "no"), fields=(*fields, file), way_out="no")
        super().__init__(form, unasked=unasked)

    def remark_lines(self) -> list[Line]:
        try:
            check_not_skipped(self._installation, self._file)
            missing = [name for name in self._row if name not in DecisionLog(self._file).fields]
        except CrucibleError as error:
            return [Line(self.t.render(error.message), tone="bad")]
        names = ", ".join(self.t(f"column.{name}") for name in missing)
        return [Line(self.t("decision.no_column", names=names), tone="warn")] if missing else []

    def on_text_area_changed(self, event: TextArea.Changed) -> None:
        if event.text_area.name == "file" and (written := self.values()["file"]):
            with suppress(OSError):
                self._file = _path(written, self.paths)
                if self._file.is_file() or not self._file.exists():
                    self.show_remarks()

    def action_read(self, direction: int) -> None:
        self._behind.scroll_relative(y=6 * direction, animate=False)

    def accept(self, answer: Answer) -> None:
        row = {name: answer.values[name] for name in self._row}
        check_not_skipped(self._installation, self._file)
        path = log_decision(self._installation, self._session, self._file, row)
        self.room.toast(self.t("decision.logged", file=self.paths.display(path)))
        self.finish(answer)
