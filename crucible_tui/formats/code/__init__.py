"""The code moves. `steps` holds their steps; each move only puts them in its own order."""

from crucible_tui.formats.code.forge import FORGE
from crucible_tui.formats.code.loop import LOOP
from crucible_tui.formats.code.race import RACE
from crucible_tui.formats.code.relay import RELAY

FORMATS = [LOOP, FORGE, RACE, RELAY]
