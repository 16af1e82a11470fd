"""`panel`: one model per vendor family answers blind, then critiques the others."""

from crucible_tui.formats.base import Format
from crucible_tui.formats.panel.flow import run
from crucible_tui.formats.panel.setup import cast, check, forecast

FORMAT = Format(
    "panel",
    flow_version=1,
    run=run,
    cast=cast,
    forecast=forecast,
    check=check,
    always_confirms=True,
    last_argument=2,
)
