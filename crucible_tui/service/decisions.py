"""A ruling's row in the decision log."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path

from crucible_tui.core.events import LocalRecord
from crucible_tui.core.messages import CrucibleError, Message
from crucible_tui.core.state import State
from crucible_tui.core.strings import Strings
from crucible_tui.core.text import one_line
from crucible_tui.engine.session import Session
from crucible_tui.service.found_files import as_found, find_files
from crucible_tui.service.installation import Installation
from crucible_tui.storage.context import DECISION_LOG
from crucible_tui.storage.decision_log import FIELDS, REQUIRED, DecisionLog, append_row
from crucible_tui.storage.paths import Paths
from crucible_tui.views.report import AnyReport

_INTENT, _DONE = "decision-log/intent", "decision-log/done"
_USUAL_REVIEW_DAYS = 60


def log_file(installation: Installation, named: Iterable[Path | str] = ()) -> Path:
    """The first decision log that is found, or else where one would be made."""
    found = find_files(installation, [DECISION_LOG], named)
    return next(iter(found.files), installation.paths.context / DECISION_LOG)


def check_log_file(installation: Installation, named: Sequence[Path | str]) -> list[Message]:
    """A log that can't be read, or is skipped, is better known before anything is paid for."""
    DecisionLog(log_file(installation, named))
    skipped = find_files(installation, [DECISION_LOG], named).skipped
    return [link.remark(installation.paths) for link in skipped]


def check_not_skipped(installation: Installation, path: Path) -> None:
    """Choosing a folder for the log is no yes to a link that lies in it."""
    for link in find_files(installation, [DECISION_LOG]).skipped:
        if link.path == as_found(path):
            raise CrucibleError("error.log_link", **link.in_words(installation.paths))


def words_for(installation: Installation, path: Path) -> Strings:
    """The language of what is added to a log: its own, if it has one yet."""
    # Only English and Korean are recognised when the table is read again.
    language = DecisionLog(path).language or installation.strings.language
    return installation.locales["ko" if language == "ko" else "en"]


def headers(t: Strings) -> dict[str, str]:
    return {name: t(f"column.{name}") for name in FIELDS}


def unread_in(log: DecisionLog, paths: Paths, t: Strings) -> list[Message]:
    """Why what may be decisions is not listed."""

    def remark(key: str, fields: Iterable[str]) -> Message:
        names = ", ".join(t(f"column.{name}") for name in fields)
        return Message.of(key, file=paths.display(log.path), names=names)

    if log.has_only_prose:
        return [remark("journal.no_table", REQUIRED)]
    return [remark("journal.table_lacks", fields) for fields in log.lacking]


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
        # A file that can't be read is no attempt, and leaves no intent behind.
        names = headers(words_for(installation, path))
        session.append(LocalRecord(_INTENT, {"file": str(path), "row": dict(row)}))
        append_row(path, row, names)
    session.append(LocalRecord(_DONE, str(path)))
    return path
