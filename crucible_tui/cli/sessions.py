"""The commands that work on a past session."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec.structs import replace

from crucible_tui.cli.console import FINISHED, Invocation, question_from, show, show_aside
from crucible_tui.cli.options import (
    FILE,
    Output,
    complete_session,
    consent_options,
    json_option,
    lang_option,
    log_option,
    plain_option,
    read_options,
    session_argument,
    session_options,
)
from crucible_tui.core.messages import CrucibleError
from crucible_tui.service.installation import Installation
from crucible_tui.service.request import SessionRequest

if TYPE_CHECKING:
    from crucible_tui.storage.session_log import Log


def _read(installation: Installation, reference: str | None) -> Log:
    from crucible_tui.storage.session_log import read_log

    return read_log(installation.store.find(reference))


def _tell_damage(installation: Installation, log: Log) -> None:
    for remark in log.remarks:
        show_aside(installation.strings.render(remark))


@click.command()
@session_argument
@log_option
@consent_options
@session_options
def resume(invocation: Invocation, /, session: str | None, **given: Any) -> int:
    """Finish a session, repeating no finished call.

    SESSION is an id, the start of one, or a path. The default is the latest.
    """
    installation, request, output = read_options(invocation, given)
    log = _read(installation, session)
    if output.in_room:
        from crucible_tui.ui import open_room

        return open_room(
            installation,
            request,
            lambda app: app.launcher.resume(log, request, from_command_line=True),
        )
    from crucible_tui.cli.unattended import Unattended

    return Unattended(installation, output).resume(log, request)


@click.command()
@session_argument
@lang_option
@plain_option
@json_option
@click.pass_obj
def replay(invocation: Invocation, /, session: str | None, **given: Any) -> int:
    """Step through a session. `crucible replay sample` needs no model."""
    from crucible_tui.storage.sessions import SAMPLE_NAME

    installation, output = (
        invocation.installation(given["lang"]),
        Output(given["plain"], given["as_json"]),
    )
    if output.in_room:
        from crucible_tui.ui import open_room

        log = _read(installation, session or (None if installation.store.ids() else SAMPLE_NAME))
        return open_room(installation, SessionRequest(), lambda app: app.replay(log, alone=True))
    from crucible_tui.views.data import as_data, dumps
    from crucible_tui.views.plain import session_as_text

    log = _read(installation, session)
    _tell_damage(installation, log)
    state, t = log.state(), installation.locales[given["lang"] or log.began.brief.language]
    show(
        dumps(as_data(state, installation.strings)) if output.as_json else session_as_text(state, t)
    )
    return FINISHED


@click.command()
@click.argument("session", shell_complete=complete_session)
@click.option("--after", type=click.IntRange(0), metavar="ROUND", help="Default: the last round.")
@click.option("--argue", multiple=True, metavar="TEXT", help="Your argument after that round.")
@click.option("--rounds", type=click.IntRange(1), help="At most this many, the kept ones included.")
@log_option
@consent_options
@session_options
def fork(invocation: Invocation, /, session: str, after: int | None, **given: Any) -> int:
    """Keep a session's first rounds, change something, and run on."""
    installation, request, output = read_options(invocation, given)
    log = _read(installation, session)
    kept = log.state().last_round if after is None else after
    if output.in_room:
        from crucible_tui.ui import open_room

        return open_room(
            installation,
            request,
            lambda app: app.launcher.fork(log, kept, request, from_command_line=True),
        )
    from crucible_tui.cli.unattended import Unattended
    from crucible_tui.service.fork import begin_fork, plan_fork

    planner = partial(plan_fork, installation, log, kept, request, attended=False)
    runner = Unattended(installation, output, parent=log.state())
    return runner.conduct(request, planner, partial(begin_fork, installation, log))


@click.command()
@click.argument("session", shell_complete=complete_session)
@click.argument("question")
@click.option("--to", metavar="SEAT", help="Default: the ruling seat.")
@session_options
def ask(
    invocation: Invocation, /, session: str, question: str, to: str | None, **given: Any
) -> int:
    """Put a follow-up question to one seat. The answer joins the session."""
    from crucible_tui.cli.unattended import Unattended

    installation, request, output = read_options(invocation, given)
    if not (words := question_from(question)):
        raise CrucibleError("error.no_question")
    return Unattended(installation, output).ask(
        _read(installation, session), replace(request, question=words), to
    )


@click.command()
@session_argument
@click.option(
    "--to",
    "kind",
    type=click.Choice(["md", "html", "json", "session"], case_sensitive=False),
    help="Default: by the ending of --out, else md. A session is one file that `replay` opens.",
)
@click.option("--out", type=FILE, help="Default: standard output.")
@lang_option
@click.pass_obj
def export(
    invocation: Invocation,
    /,
    session: str | None,
    kind: str | None,
    out: Path | None,
    lang: str | None,
) -> int:
    """Write a session as Markdown, HTML, JSON or a file to replay."""
    from crucible_tui.service.export import SUFFIXES, exported
    from crucible_tui.storage.files import write_atomically

    installation = invocation.installation(lang)
    log = _read(installation, session)
    _tell_damage(installation, log)
    by_ending = (name for name, end in SUFFIXES.items() if out and out.suffix.lower() == end)
    text = exported(installation, log, kind or next(by_ending, "md"), lang)
    if out is None or str(out) in ("-", "/dev/stdout"):
        show(text)
    elif out.resolve() == log.path.resolve() or installation.store.holds(out):
        raise CrucibleError("error.export_over_session", file=str(out))
    elif out.exists() and not out.is_file():
        raise CrucibleError("error.not_a_file", file=str(out))
    else:
        write_atomically(out, text.encode())
    return FINISHED


COMMANDS = [resume, replay, fork, ask, export]
