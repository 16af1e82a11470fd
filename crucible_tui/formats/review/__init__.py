"""`review`: lenses raise objections and cross-examine them, and a judge rules on what stands."""

from crucible_tui.formats.base import Format
from crucible_tui.formats.review.flow import run
from crucible_tui.formats.review.setup import answer, cast, check, forecast, must_fit

FORMAT = Format(
    "review",
    flow_version=1,
    run=run,
    cast=cast,
    forecast=forecast,
    check=check,
    last_argument=3,
    prints_speeches=False,
    must_fit=must_fit,
    answer=answer,
)
