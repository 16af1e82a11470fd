"""The commands that work on a past session."""

from __future__ import annotations

from typing import Any

import click

from crucible_tui.cli.console import Invocation
from crucible_tui.cli.options import log_option, read_options, session_argument, session_options


@click.command()
@session_argument
@log_option
@session_options
def resume(invocation: Invocation, /, session: str | None, **given: Any) -> int:
    """Finish a session, repeating no finished call.

    SESSION is an id, the start of one, or a path. The default is the latest.
    """
    from crucible_tui.storage.session_log import read_log

    desk, order, output = read_options(invocation, given)
    log = read_log(desk.store.find(session))
    if output.in_room:
        from crucible_tui.ui import open_room

        return open_room(
            desk, order, lambda app: app.launcher.resume(log, order, from_command_line=True)
        )
    from crucible_tui.cli.unattended import Unattended

    return Unattended(desk, output).resume(log, order)


COMMANDS = [resume]
