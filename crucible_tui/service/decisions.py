"""A ruling's row in the decision log."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date, timedelta
from pathlib import Path

from crucible_tui.core.events import LocalRecord
from crucible_tui.core.state import State
from crucible_tui.core.text import one_line
from crucible_tui.engine.session import Session
from crucible_tui.service.installation import Installation
from crucible_tui.storage import context
from crucible_tui.storage.context import DECISION_LOG, standing_files
from crucible_tui.storage.decision_log import FIELDS, DecisionLog, append_row
from crucible_tui.views.report import AnyReport

_INTENT, _DONE = "decision-log/intent", "decision-log/done"
_USUAL_REVIEW_DAYS = 60


def context_folders(installation: Installation) -> list[Path]:
    with_claude = installation.setting("claude_context") is True
    return context.context_folders(installation.paths, with_claude)


def log_files(installation: Installation) -> list[Path]:
    return standing_files(context_folders(installation), [DECISION_LOG])


def log_file(installation: Installation) -> Path:
    """The first decision log that exists, or else where one would be made."""
    return next(iter(log_files(installation)), installation.paths.context / DECISION_LOG)


def check_log_file(installation: Installation) -> None:
    """A log that can't be read is better known before anything is paid for."""
    DecisionLog(log_file(installation))


def headers(installation: Installation, language: str) -> dict[str, str]:
    # Only English and Korean column names are recognised when the table is read again.
    strings = installation.locales["ko" if language == "ko" else "en"]
    return {name: strings(f"column.{name}") for name in FIELDS}


def proposed_row(report: AnyReport, today: date | None = None) -> dict[str, str]:
    today = today or date.today()
    prediction, days = report.prediction()
    days = days if days and 0 < days <= 365 else _USUAL_REVIEW_DAYS
    return {
        "date": today.isoformat(),
        "question": one_line(report.state.question),
        "verdict": report.verdict or "",
        "prediction": one_line(prediction or ""),
        "review_date": (today + timedelta(days)).isoformat(),
    }


def logged_in(state: State) -> str | None:
    """The file that holds this session's row, if it has one."""
    done = state.records.get(_DONE)
    return str(done) if done else None


def log_decision(
    installation: Installation, session: Session, path: Path, row: Mapping[str, str]
) -> Path:
    """Append the row, unless this session has one already, even one whose write was cut off."""
    state = session.state
    if done := logged_in(state):
        return Path(done)
    earlier = state.records.get(_INTENT) if installation.store.made_here(session.path) else None
    if earlier and DecisionLog(Path(earlier["file"])).holds(earlier["row"]):
        path = Path(earlier["file"])
    else:
        DecisionLog(path)  # A file that can't be read is no attempt, and leaves no intent behind.
        session.append(LocalRecord(_INTENT, {"file": str(path), "row": dict(row)}))
        append_row(path, row, headers(installation, installation.strings.language))
    session.append(LocalRecord(_DONE, str(path)))
    return path
