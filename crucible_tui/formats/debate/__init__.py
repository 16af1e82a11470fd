"""`debate`: fixed worldviews argue a proposition over rounds, and a synthesizer rules."""

from crucible_tui.formats.base import Format
from crucible_tui.formats.debate.flow import run
from crucible_tui.formats.debate.setup import cast, check, forecast

FORMAT = Format(
    "debate",
    flow_version=1,
    run=run,
    cast=cast,
    forecast=forecast,
    check=check,
    reads_standing_context=True,
    logs_decisions=True,
    can_go_on=True,
)
