"""A session as something to send to others. It names context files and never holds them."""

from __future__ import annotations

from pathlib import Path

from msgspec.structs import replace

from crucible_tui.core.records import ContextFile
from crucible_tui.service.installation import Installation
from crucible_tui.storage.files import write_new
from crucible_tui.storage.session_log import Log, encode
from crucible_tui.views.data import as_data, dumps
from crucible_tui.views.markdown import as_markdown, file_stem

SUFFIXES = {"html": ".html", "md": ".md", "json": ".json", "session": ".jsonl"}
_PRIVATE_OPTIONS = ("conversation", "past", "repository")


def shareable(log: Log) -> Log:
    brief = log.began.brief
    brief = replace(
        brief,
        context=[ContextFile(document.name) for document in brief.context],
        options={key: value for key, value in brief.options.items() if key not in _PRIVATE_OPTIONS},
    )
    kept = [event for event in log.events if not event.private]
    return Log(log.path, replace(log.began, brief=brief), kept, log.unknown)


def exported(installation: Installation, log: Log, kind: str, language: str | None = None) -> str:
    shared = shareable(log)
    if kind == "session":
        unknown = b"".join(line + b"\n" for line in shared.unknown)
        return (encode([shared.began, *shared.events]) + unknown).decode(errors="replace")
    state = shared.state()
    if kind == "json":
        return dumps(as_data(state, installation.strings))
    strings = installation.locales[language or state.brief.language]
    if kind == "md":
        return as_markdown(state, strings)
    from crucible_tui.views.html import as_html

    return as_html(state, strings)


def export_to_folder(installation: Installation, log: Log, kind: str, folder: Path) -> Path:
    return write_new(
        folder, file_stem(log.state()), SUFFIXES[kind], exported(installation, log, kind)
    )
