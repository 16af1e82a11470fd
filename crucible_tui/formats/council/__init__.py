"""`council`: up to 17 personas give their takes and duel, and a chair decides."""

from crucible_tui.formats.base import Format
from crucible_tui.formats.council.flow import run
from crucible_tui.formats.council.setup import cast, check, forecast

FORMAT = Format(
    "council",
    flow_version=1,
    run=run,
    cast=cast,
    forecast=forecast,
    check=check,
    reads_standing_context=True,
    logs_decisions=True,
    last_argument=2,
)
