"""The room: the only package that imports Textual."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crucible_tui.service.installation import Installation
    from crucible_tui.service.request import SessionRequest
    from crucible_tui.ui.app import CrucibleApp

# The kitty keyboard protocol loses input-method text in some terminals. Textual reads this once.
os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")


def open_room(
    installation: Installation,
    request: SessionRequest,
    first: Callable[[CrucibleApp], object] | None = None,
) -> int:
    """Run the interface and return the exit status. `first` is what to do instead of waiting."""
    from crucible_tui.ui.app import CrucibleApp

    app = CrucibleApp(installation, request, first)
    app.run()
    if app.refusal:
        raise app.refusal
    try:
        for line in app.parting_words:
            print(line, file=sys.stderr)
    except OSError:  # The terminal was closed.
        os._exit(app.exit_status)
    return app.return_code or app.exit_status
