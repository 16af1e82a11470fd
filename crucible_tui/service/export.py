"""A session as something to send to others. Every kind of export goes through `shareable`."""

from __future__ import annotations

from pathlib import Path

from crucible_tui.core.messages import CrucibleError
from crucible_tui.formats.catalogue import report_of
from crucible_tui.service.installation import Installation
from crucible_tui.service.sharing import shareable
from crucible_tui.storage.files import write_atomically, write_new
from crucible_tui.storage.session_log import Log, encode
from crucible_tui.views.html import as_html
from crucible_tui.views.markdown import as_markdown, file_stem
from crucible_tui.views.memo import as_memo
from crucible_tui.views.result import dumps, result_of

SUFFIXES = {"html": ".html", "md": ".md", "memo": "-memo.md", "json": ".json", "session": ".jsonl"}


def _exported(installation: Installation, log: Log, kind: str, language: str | None) -> str:
    shared = shareable(log, installation.paths)
    if kind == "session":
        unknown = b"".join(line + b"\n" for line in shared.unknown)
        return (encode([shared.began, *shared.events]) + unknown).decode(errors="replace")
    state = shared.state()
    if kind == "json":
        return dumps(result_of(report_of(state, installation.strings_in(language))))
    report = report_of(state, installation.locales[language or state.brief.language])
    if kind == "memo":
        if not (state.ruling or report.result):
            raise CrucibleError("error.memo_unfinished")
        return as_memo(report)
    return as_markdown(report) if kind == "md" else as_html(report)


def export(
    installation: Installation, log: Log, kind: str | None, out: Path | None, language: str | None
) -> str:
    """The export's text, which is also written to `out`. Its ending gives the default kind."""
    by_ending = (name for name, end in SUFFIXES.items() if out and out.suffix.lower() == end)
    if (kind := kind or next(by_ending, "md")) not in SUFFIXES:
        raise CrucibleError("error.export_kind", name=kind, known=", ".join(SUFFIXES))
    language = language and installation.locales.check(language, "--lang")
    text = _exported(installation, log, kind, language)
    if out is not None:
        out = installation.paths.locate(out)
        if out.resolve() == log.path.resolve() or installation.store.holds(out):
            raise CrucibleError("error.export_over_session", file=str(out))
        if out.exists() and not out.is_file():
            raise CrucibleError("error.not_a_file", file=str(out))
        write_atomically(out, text.encode())
    return text


def export_to_folder(installation: Installation, log: Log, kind: str, folder: Path) -> Path:
    text = _exported(installation, log, kind, None)
    return write_new(folder, file_stem(log.state()), SUFFIXES[kind], text)
