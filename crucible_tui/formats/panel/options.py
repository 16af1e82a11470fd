"""A panel's options."""

from __future__ import annotations

from typing import Annotated

from crucible_tui.formats.options import Flag, FormatOptions
from crucible_tui.formats.shared.roster import Roster


class PanelOptions(FormatOptions):
    """A panel's options. Once prepared, `single_voice` is set only where it is needed."""

    lanes: Roster = []
    single_voice: Annotated[bool, Flag("With models from only one maker, get one opinion.")] = False
