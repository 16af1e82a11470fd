"""The `crucible` command: arguments and wiring. Heavy modules are imported by what needs them."""

from __future__ import annotations

import atexit
import gc
import sys
from collections.abc import Sequence
from typing import NoReturn


def _start_quickly() -> None:
    # Imports make many objects and no garbage, and the default would walk them again and again.
    gc.set_threshold(50_000, 10, 10)
    # Nor is there any use in collecting on the way out.
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command with these arguments, or the process's own, and exit with its status."""
    if arguments is None:
        _start_quickly()
    import click

    from crucible_tui.cli.console import (
        BAD_INPUT,
        INTERRUPTED,
        Invocation,
        exit_status,
        prepare_streams,
    )
    from crucible_tui.cli.root import crucible
    from crucible_tui.core.messages import CrucibleError

    prepare_streams()
    invocation = Invocation()
    try:
        status = crucible.main(arguments, "crucible", standalone_mode=False, obj=invocation)
    except click.ClickException as error:
        error.show()
        status = BAD_INPUT
    except CrucibleError as error:
        invocation.complain(error.message)
        status = BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        status = INTERRUPTED
    sys.exit(exit_status(status))
